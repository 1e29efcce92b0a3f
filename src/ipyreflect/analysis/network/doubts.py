"""Holding a network's answer against its training, the data and the law."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...engine.series_forward import SeriesForward
from ...engine.series_problem import SeriesProblem
from ..kinetics.frames import frame_columns
from ..kinetics.noise import (
    FIRST_LEVEL,
    WORST_LEVEL,
    likelihood_at,
    misfit_complaints,
    systematic_level,
)
from ..kinetics.search import growth_drives, resolution_complaints
from .domain import Domain
from .estimate import Estimate, coarsely
from .weights import Network

ALREADY_THERE = "the film was already there at the start"
_FEWEST_POINTS = 15  # no training map had fewer
# The chance of being foreign that is let through: the first for a well-trained network, and up to
# the second for one that doubts everything. Set on simulations; see benchmarks/network.py.
_MOST_FOREIGN = (0.02, 0.3)
_STOPS_APART = 12  # Å
_CLEARLY_BETTER = 7  # in χ², for the best of many stops also gains by chance


def complaints_about(problem: SeriesProblem, network: Network, found: Estimate) -> list[str]:
    complaints = []
    if found.points < _FEWEST_POINTS:
        complaints.append(f"the network needs {_FEWEST_POINTS} points within its range of q")
    if found.foreign > np.clip(3 * network.usual_doubt, *_MOST_FOREIGN):
        complaints.append("the series is unlike those that the network was trained on")
    if found.head_start > 3:
        complaints.append(ALREADY_THERE)
    for column, (course, _, wide) in zip(
        frame_columns(problem), found.courses.swapaxes(0, 1), strict=True
    ):
        name = problem.names[column]
        if name.endswith("thickness") and np.median(wide) > 10 + 0.15 * course.max():
            complaints.append(f"the network cannot determine {name}")
        else:
            complaints += resolution_complaints(problem, name, course)
    check = _Check(problem, network.domain, found)
    complaints += misfit_complaints(check.misfit())
    if not complaints and any(check.may_have_stopped(d.targets[0]) for d in growth_drives(problem)):
        complaints.append("a growth that stopped earlier fits the data better")
    return complaints


def pace_complaints(problem: SeriesProblem, found: Estimate) -> list[str]:
    """The network follows a growth that pauses, but no values of the law do."""
    frames = np.unique(np.linspace(0, problem.frame[-1], 16).round().astype(int))
    for drive in growth_drives(problem):
        column = drive.targets[0]
        course, _, wide = found.courses[:, frame_columns(problem).index(column), frames]
        by_law = coarsely(problem).in_time(problem.values[None], problem.times[frames])[
            0, :, column
        ]
        if (np.abs(by_law - course) > 5 + 0.05 * course.max() + wide).any():
            return ["the growth pauses or changes its pace, which the law's values cannot follow"]
    return []


class _Check:
    """The curves of an answer at a thousand points or so."""

    def __init__(self, problem: SeriesProblem, domain: Domain, found: Estimate) -> None:
        self._problem, self._courses = problem, found.courses
        small, values = problem.thinned(16, 60), found.values[0].copy()
        if "resolution" in domain.flaws:  # smearing would take longer than all the rest
            values[small.curves[0].resolution] = 0
            small = replace(small, curves=(replace(small.curves[0], dq=None),))
        self._small = replace(small, values=values)
        self._model = self._curves(self._small)

    def _curves(self, layout: SeriesProblem) -> Floats:
        frames = np.tile(layout.values, (1, layout.times.size, 1))
        frames[0][:, frame_columns(self._problem)] = np.transpose(
            [np.interp(layout.times, self._problem.times, course) for course in self._courses[0]]
        )
        return SeriesForward(layout, margin=1, once=True).of_frames(layout.linked_frames(frames))[0]

    def misfit(self) -> float:
        """The relative misfit that noise does not explain, where that is enough to matter."""
        if self._small.incident.any():
            return systematic_level(self._small, self._model, least=WORST_LEVEL)
        # A point in a fringe's minimum is far off for any slight error, so no point counts for more
        # than a factor of e. That lowers the misfit of a wrong answer too, by about a quarter.
        residuals = likelihood_at(self._small, 1).residuals(self._model)
        return 1.3 * float(np.sqrt(np.mean(np.minimum(residuals**2, 1))))

    def may_have_stopped(self, column: int) -> bool:
        """With few points, the network can carry a steady growth on past its end. So try some."""
        small, curve, last = self._small, self._small.curves[0], self._problem.frame[-1]
        course, narrow, _ = self._courses[:, frame_columns(self._problem).index(column), : last + 1]
        ends = np.arange(course[0] + 10, course[-1] - 2 * narrow[-1] - 15, _STOPS_APART)
        if not ends.size:
            return False
        times = np.interp(ends, np.maximum.accumulate(course), self._problem.times[: last + 1])
        q, first, place = np.unique(curve.q, return_index=True, return_inverse=True)
        tiled = np.tile(first, times.size)
        dq = None if curve.dq is None else curve.dq[tiled]
        grid = replace(
            curve, q=curve.q[tiled], dq=dq, incident=curve.incident[tiled], r=None, dr=None
        )
        frame = np.repeat(np.arange(times.size), q.size)
        stopped = self._curves(replace(small, curves=(grid,), times=times, frame=frame))
        later = small.times[small.frame] > times[:, None]
        rivals = np.where(later, stopped.reshape(-1, q.size)[:, place], self._model)
        residuals = likelihood_at(small, FIRST_LEVEL).residuals(np.vstack([self._model, rivals]))
        own, *others = np.minimum(residuals**2, 9).sum(axis=1)
        return bool(min(others) < own - _CLEARLY_BETTER)
