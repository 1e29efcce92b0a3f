"""The noise of a series. Real ones depart from any model by more than their counts explain."""

import math

import numpy as np
from scipy.optimize import brentq

from ...arrays import Floats
from ...engine.likelihood import Likelihood
from ...engine.series_problem import SeriesProblem
from ...errors import InputError
from ..fisher import Information, information
from ..goodness import expected_misfit

FIRST_LEVEL = 0.25
_LEAST_LEVEL, _HIGHEST_LEVEL = 1e-4, 5.0
WORST_LEVEL = 0.55


def likelihood_at(problem: SeriesProblem, level: float) -> Likelihood:
    """`level` is the relative error beyond counts or error bars, if there are any."""
    if problem.curves[0].r is None:
        raise InputError("The series is only a plan, so there is nothing to fit.")
    return Likelihood(problem, scatter=level, floor=level)


def systematic_level(problem: SeriesProblem, r: Floats, least: float = _LEAST_LEVEL) -> float:
    """The level at which the model `r` has the misfit that a right model should, or `least`."""
    plain = likelihood_at(problem, 1.0)
    points = int(plain.used.sum())
    left = max(1 - problem.x.size / max(points, 1), 0.3)
    if plain.relative.any():
        return max(math.sqrt(plain.misfit(r) / (points * left)), least)
    wanted = left * expected_misfit(plain, r)[0][plain.used].sum()

    def excess(log_level: float) -> float:
        return float(likelihood_at(problem, math.exp(log_level)).misfit(r) - wanted)

    ends = math.log(least), math.log(_HIGHEST_LEVEL)
    if excess(ends[0]) <= 0:
        return least
    if excess(ends[1]) >= 0:
        return _HIGHEST_LEVEL
    return math.exp(brentq(excess, *ends, xtol=0.03))


def misfit_complaints(level: float) -> list[str]:
    return [f"the data lie a factor of {math.exp(level):.2g} off the model"] * (level > WORST_LEVEL)


def redundancy(problem: SeriesProblem, residuals: Floats) -> float:
    """How many points count as one, given how alike neighbouring residuals are along q and t."""
    q, frame = problem.curves[0].q, problem.frame
    factor = 1.0
    for order, lines in ((np.lexsort((q, frame)), frame), (np.lexsort((frame, q)), q)):
        neighbours = np.diff(lines[order]) == 0
        first, second = residuals[order][:-1][neighbours], residuals[order][1:][neighbours]
        norm = math.sqrt((first @ first) * (second @ second))
        alike = float(first @ second) / norm if norm else 0.0
        if alike > 2 / math.sqrt(max(first.size, 1)):
            run = residuals.size / (residuals.size - first.size)
            factor *= min((1 + alike) / max(1 - alike, 1e-3), run)
    return factor


def series_information(problem: SeriesProblem, r: Floats, share: float = 1.0) -> Information:
    """Of a plan, by its counts. Of data, allowing for their misfit to the model `r`.

    `share` is the part of all points that a thinned problem holds.
    """
    if problem.curves[0].r is None:
        if not problem.incident.any():
            raise InputError("A planned series needs counts=, to have any information.")
        return information(
            problem, lambda model: problem.incident / np.maximum(model, 1e-20) / share
        )
    likelihood = likelihood_at(problem, systematic_level(problem, r))
    alike = redundancy(problem, likelihood.residuals(r))
    # Thinning loses information only if the points were independent.
    return information(
        problem, lambda model: likelihood.weights(model) / (alike if alike > 2 else alike * share)
    )
