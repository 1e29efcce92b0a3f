"""Simulate a plan many times and fit each outcome: do the fits behave as Fisher says?"""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, checked_array
from ..engine.forward import Forward
from ..engine.freeze import freeze
from ..engine.likelihood import Likelihood
from ..engine.portable import detached
from ..engine.problem import Problem
from ..errors import InputError
from ..model.experiment import Experiment
from ..model.holder import Named
from ..model.traits import checked_choice, checked_whole
from ..tables import Table, Tabular, figures
from .curves import draw_counts
from .fisher import information
from .fit import METHODS, solve
from .objective import polish
from .parallel import run_trials
from .progress import Progress, Report, silent

_STATISTICS = ("poisson", "paper")


class Recipe(NamedTuple):
    method: str
    statistic: str
    time_factor: float = 1.0


class Refit(NamedTuple):
    values: Floats
    sigma: Floats
    #: A minimum other than the one around the truth was the better.
    elsewhere: bool


def _refit(problem: Problem, recipe: Recipe, random: np.random.Generator) -> Refit:
    expected = Forward(problem).curve() * problem.incident * recipe.time_factor
    counts, curves = draw_counts(expected, random), []
    for curve, where in zip(problem.curves, problem.slices, strict=True):
        incident, caught = curve.incident * recipe.time_factor, counts[where]
        safe = np.where(incident > 0, incident, 1)
        noisy = replace(
            curve, incident=incident, r=caught / safe, dr=np.sqrt(caught) / safe, counted=True
        )
        curves.append(noisy.subset(caught > 0 if recipe.statistic == "paper" else incident > 0))
    simulated = replace(problem, curves=tuple(curve for curve in curves if curve.q.size))
    if not simulated.curves:
        raise InputError("The plan gives no counts to fit. Count for longer.")
    statistic = "chi2" if recipe.statistic == "paper" else "poisson"
    result = solve(simulated, recipe.method, statistic, random)
    x, sigma = result.problem.x, np.sqrt(result.info.covariance.diagonal())
    nearest = (
        x if recipe.method == "local" else polish(Likelihood(simulated, statistic), problem.x)[0]
    )
    return Refit(x, sigma, bool((np.abs(x - nearest) > sigma).any()))


def planned_problem(experiment: Experiment) -> Problem:
    """The planned measurements alone, ready for any thread."""
    problem = freeze(experiment)
    planned = tuple(curve for curve in problem.curves if curve.r is None)
    if not planned or not problem.x.size:
        raise InputError("A study needs planned measurements and free parameters.")
    return detached(replace(problem, curves=planned))


def _recipe(method: str, statistic: str) -> Recipe:
    return Recipe(
        checked_choice("method", method, METHODS),
        checked_choice("statistic", statistic, _STATISTICS),
    )


def refit_study(
    experiment: Experiment,
    trials: int = 200,
    *,
    method: str = "global",
    statistic: str = "poisson",
    seed: int = 0,
    executor: Executor | None = None,
    progress: Report = silent,
) -> "RefitStudy":
    """Bias, scatter, coverage and second minima of fits to the simulated plan.

    `statistic="paper"` is χ² with √N errors and without empty bins, as in Durant et al.
    """
    problem, recipe = planned_problem(experiment), _recipe(method, statistic)
    count = checked_whole("trials", trials, 2, 1e6)

    def relay(step: Progress) -> None:
        so_far = step.partial
        progress(replace(step, partial=so_far and (lambda: RefitStudy(problem, so_far()))))

    return RefitStudy(problem, run_trials(problem, _refit, [recipe] * count, seed, executor, relay))


class RefitStudy(Tabular):
    """`fitted` has a row for each trial and a column for each of `names`."""

    def __init__(self, problem: Problem, refits: list[Refit]) -> None:
        info = information(problem)
        self.names, self.units, self.truth, self.sigma = (
            info.names,
            info.units,
            info.values,
            info.sigma,
        )
        self.fitted = np.array([refit.values for refit in refits]).reshape(-1, len(self.names))
        self._own_sigma = np.array([refit.sigma for refit in refits]).reshape(self.fitted.shape)
        self.errors = self.fitted - problem.x
        #: How many trials ended in another minimum than the one around the truth.
        self.second_minima = sum(refit.elsewhere for refit in refits)

    def _named(self, values: Floats) -> Named[float]:
        return Named(zip(self.names, values.tolist(), strict=True))

    @property
    def bias(self) -> Named[float]:
        return self._named(self.errors.mean(axis=0))

    @property
    def scatter(self) -> Named[float]:
        return self._named(self.errors.std(axis=0, ddof=1))

    @property
    def coverage(self) -> Named[float]:
        """How often a fit's own ±1σ holds the truth. It should be 68 %."""
        return self._named((np.abs(self.errors) <= self._own_sigma).mean(axis=0))

    @property
    def summary(self) -> str:
        return f"{len(self.fitted)} trials, of which {self.second_minima} ended in another minimum."

    def table(self) -> Table:
        bias, scatter, coverage, root = (
            self.bias,
            self.scatter,
            self.coverage,
            len(self.fitted) ** 0.5,
        )
        rows = [
            (
                name,
                f"{figures(bias[name], 2)} ± {figures(scatter[name] / root, 2)}",
                figures(scatter[name]),
                figures(self.sigma[name]),
                self.units[name],
                f"{coverage[name]:.0%}",
            )
            for name in self.names
        ]
        return Table(
            ("parameter", "bias", "scatter", "Fisher σ", "unit", "1σ coverage"),
            rows,
            [self.summary],
        )


def time_study(
    experiment: Experiment,
    factors: Sequence[float] = (1, 3, 10, 30, 100, 300, 1000),
    trials: int = 20,
    *,
    method: str = "global",
    statistic: str = "poisson",
    seed: int = 0,
    executor: Executor | None = None,
    progress: Report = silent,
) -> "TimeStudy":
    """σ and the errors of fits, when every counting time is multiplied by each of `factors`."""
    problem, recipe = planned_problem(experiment), _recipe(method, statistic)
    multiples = np.unique(checked_array("factors", factors))
    if multiples.size < 2 or multiples[0] <= 0:
        raise InputError("factors must be two or more different positive numbers.")
    count = checked_whole("trials", trials, 1, 1e6)
    cases = [
        recipe._replace(time_factor=factor) for factor in multiples.tolist() for _ in range(count)
    ]
    refits = run_trials(
        problem, _refit, cases, seed, executor, lambda step: progress(replace(step, partial=None))
    )
    return TimeStudy(problem, multiples, refits)


class TimeStudy(Tabular):
    """By name, with one value for each of `minutes`: Fisher's `sigma`, the fits' own `fit_sigma`,
    and their mean absolute `error`."""

    def __init__(self, problem: Problem, factors: Floats, refits: list[Refit]) -> None:
        self.names, self.factors = list(problem.free.names), factors
        self.units = Named(zip(self.names, problem.free.units, strict=True))
        self.minutes = factors * sum(curve.minutes or 0 for curve in problem.curves)
        shape = (factors.size, -1, len(self.names))
        errors = np.abs(np.reshape([refit.values for refit in refits], shape) - problem.x)
        own = np.reshape([refit.sigma for refit in refits], shape)
        found = information(problem)
        longer = (information(problem, lambda r, f=f: f * found.weights) for f in factors)  # type: ignore[misc]
        fisher = np.array([list(info.sigma.values()) for info in longer])
        self.sigma, self.fit_sigma, self.error = (
            Named(zip(self.names, array.T, strict=True))
            for array in (fisher, np.median(own, axis=1), errors.mean(axis=1))
        )

    def slope(self, values: Floats) -> float:
        """Of log(values) against log(time). Counting statistics give -0.5."""
        if not (np.isfinite(values) & (values > 0)).all():
            return float("nan")
        return float(np.polyfit(np.log(self.factors), np.log(values), 1)[0])

    @property
    def summary(self) -> str:
        first, last = map(figures, self.minutes[[0, -1]].tolist())
        return f"From {first} to {last} min. Counting gives slopes of -0.5."

    def table(self) -> Table:
        rows = [
            (
                name,
                *(
                    figures(self.slope(series[name]))
                    for series in (self.sigma, self.fit_sigma, self.error)
                ),
            )
            for name in self.names
        ]
        return Table(
            ("parameter", "slope of Fisher σ", "of the fits' σ", "of their error"),
            rows,
            [self.summary],
        )
