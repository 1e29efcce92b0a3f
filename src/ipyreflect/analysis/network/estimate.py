"""Asking a network about a series."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...engine.series_problem import SeriesProblem
from ...errors import InputError
from ...model.layer_by_layer import GrowthCourse
from ...tables import figures
from ..kinetics.frames import frame_columns
from .domain import KNOTS, Domain, law_names
from .encoding import EXACT, Encoder
from .weights import Network, as_network


class Estimate(NamedTuple):
    """The first axis of each array is the median, and the half-widths that hold 68 % and 95 %."""

    #: 3 × all values of the problem. Those that were not predicted have no width.
    values: Floats
    #: 3 × frame_columns(problem) × frames
    courses: Floats
    #: How many points the network saw, and the chance that they are unlike its training.
    points: int
    foreign: float
    #: The least thickness of a growing film at its start, if that start was not to be found.
    head_start: float

    def x(self, problem: SeriesProblem) -> Floats:
        """The free values, moved within their σ so that the laws follow the trajectories.

        Each parameter's own median would not do that, for they make up for one another.
        """
        free, driven = problem.free, len(problem.driven)
        x, sigma = (
            np.clip(self.values[0, free.columns], free.low, free.high),
            self.values[1, free.columns],
        )
        frames = np.unique(np.linspace(0, problem.times.size - 1, 16).round().astype(int))
        wanted, band = self.courses[:2, :driven, frames].reshape(2, -1)
        steps = 0.2 * sigma * np.where(free.high - x > x - free.low, 1, -1)
        moved = problem.expand(x + np.eye(x.size + 1, x.size, -1) * steps)
        courses = coarsely(problem).in_time(moved, problem.times[frames])[..., problem.driven]
        base, *others = (courses.swapaxes(1, 2).reshape(len(moved), -1) - wanted) / (band + 1e-30)
        if not np.isfinite(slopes := (np.array(others) - base)).all():
            return x
        move = np.linalg.solve(slopes @ slopes.T + 0.5**2 * np.eye(x.size), -slopes @ base)
        return np.clip(x + move * steps, free.low, free.high)


def coarsely(problem: SeriesProblem) -> SeriesProblem:
    """Its growths take a third of the time to integrate, and err by 0.03 Å, or 0.5 at worst."""
    drives = (
        d._replace(course=GrowthCourse(6.0)) if isinstance(d.course, GrowthCourse) else d
        for d in problem.drives
    )
    return replace(problem, drives=tuple(drives))


def try_estimate(problem: SeriesProblem, network: Network | None = None) -> Estimate | None:
    """None for a model or a series that the network is not made for."""
    network = as_network(network)  # a damaged installation must not pass unseen
    try:
        return estimate(problem, network)
    except InputError:
        return None


def estimate(problem: SeriesProblem, network: Network) -> Estimate:
    domain, curve = network.domain, problem.curves[0]
    _check_model(problem, domain)
    if curve.r is None:
        raise InputError("The series is only a plan, so there is nothing to predict from.")
    clock = problem.clock(problem.values[None])[0]
    if "start" in domain.ranges:  # the network counts from where the start stood in training
        clock = np.maximum(problem.times - domain.values["start"], 0)
    last = float(clock[problem.frame[-1]])
    duration = last if domain.rates else domain.duration
    if not 0 < last <= duration * 1.001:
        raise InputError(
            f"The series lasts {figures(last)}, and the network knows those of up to "
            f"{figures(domain.duration)}."
            if last
            else "The series needs frames after its start."
        )
    encode = Encoder(clock[problem.frame] / duration, curve.q, domain.q, network.arrays["usual"])
    if not (curve.r[encode.inside] > 0).any():
        raise InputError(
            "The network needs points above zero, at q from {:.3g} to {:.3g} 1/Å.".format(*domain.q)
        )
    incident = (np.minimum(curve.incident, EXACT) if curve.incident.any() else 0 * curve.q + EXACT)[
        :, None
    ]
    picture = encode(
        (np.clip(curve.r[:, None], -1e6, 1e6) * incident).astype("f4"), incident.astype("f4")
    )
    start_unknown = problem.start in problem.free.columns and bool(domain.head_start)
    *answer, foreign = network(
        picture, domain.context(problem.values[None], np.array([start_unknown]))
    )
    outputs = np.vstack(answer)

    values = np.vstack([problem.values, 0 * problem.values, 0 * problem.values])
    predicted = [n for n in domain.predicted if n != "start" or start_unknown or n in domain.ranges]
    values[:, domain.columns(predicted)] = outputs[
        :, [domain.predicted.index(n) for n in predicted]
    ]
    values[:, domain.columns(domain.rates)] *= domain.duration / duration
    if start_unknown:
        values[:, problem.start] *= duration / domain.duration
        values[0, problem.start] += problem.values[problem.start]
    names = list(domain.values)
    courses = np.array(
        [
            _between_knots(outputs[:, domain.place(names[c])], clock / duration)
            if names[c] in domain.courses
            else np.repeat(values[:, c, None], clock.size, axis=1)
            for c in frame_columns(problem)
        ]
    ).swapaxes(0, 1)
    driven = len(problem.driven)
    limits = np.hstack([drive.limits for drive in problem.drives])[..., None]
    courses[0, :driven] = np.clip(courses[0, :driven], *limits)

    first, spread = outputs[::2, domain.place(domain.courses[0]).start]
    head_start = float(first - spread) if domain.rates and not start_unknown else 0.0
    return Estimate(values, courses, int(encode.inside.sum()), float(foreign[0]), head_start)


def _between_knots(knots: Floats, time: Floats) -> Floats:
    """Frames that are not measured yet go on straight, with quickly widening intervals."""
    course = np.array([np.interp(time, KNOTS, row) for row in knots])
    ahead, slope = np.maximum(time - 1, 0), (knots[0, -1] - knots[0, -9]) / (1 - KNOTS[-9])
    course[0] += slope * ahead
    course[1:] *= 1 + 2 * ahead
    return course


def _check_model(problem: SeriesProblem, domain: Domain) -> None:
    """Parameters are matched by their place, so that layers may have other names."""
    trained = list(domain.values)
    kinds = [[name.rpartition(".")[2] for name in names] for names in (problem.names, trained)]
    if kinds[0] != kinds[1] or law_names(problem) != domain.laws:
        model = "ir.growth" if domain.rates else f"the laws {', '.join(domain.laws)}"
        raise InputError(
            f"The network was trained for another sample or other laws ({model}). "
            "ir.train makes one for this model."
        )
    free, linked = set(problem.free.columns.tolist()), {column for column, _ in problem.links}
    for column, (name, value) in enumerate(zip(trained, problem.values.tolist(), strict=False)):
        own = problem.names[column]
        if column in free and name not in domain.predicted:
            raise InputError(f"The network does not predict {own}. Fix it, or use ir.fit.")
        if column in free or column in problem.driven or column == problem.start:
            continue
        low, high = (domain.ranges | domain.flaws | domain.given).get(
            name, [domain.values[name]] * 2
        )
        slack = 1e-6 * max(abs(low), abs(high))
        if (
            name not in domain.rates
            and column not in linked
            and not low - slack <= value <= high + slack
        ):
            span = figures(low) if low == high else f"{figures(low)} to {figures(high)}"
            raise InputError(
                f"{own} is {figures(value)}, and the network was trained on {span}. "
                "Use ir.fit, or train a network with ir.train."
            )
