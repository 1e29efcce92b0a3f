"""Holding a network's answer against its training, the data and the law."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...engine.series_forward import SeriesForward
from ...engine.series_problem import SeriesProblem
from ..kinetics.frames import frame_columns
from ..kinetics.noise import likelihood_at, misfit_complaints, systematic_level
from ..kinetics.search import growth_drives, resolution_complaints
from .domain import Domain
from .estimate import Estimate
from .weights import Network

ALREADY_THERE = "the film was already there at the start"
_FEWEST_POINTS = 15  # no training map had fewer
# The chance of being foreign that is let through: the first for a well-trained network, and up to
# the second for one that doubts everything. Set on simulations; see benchmarks/network.py.
_MOST_FOREIGN = (0.02, 0.3)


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
    misfit = _misfit(problem, network.domain, found.values[0], found.courses[0])
    return [*complaints, *misfit_complaints(misfit)]


def pace_complaints(problem: SeriesProblem, found: Estimate) -> list[str]:
    """The network follows a growth that pauses, but no values of the law do."""
    frames = np.unique(np.linspace(0, problem.frame[-1], 16).round().astype(int))
    for drive in growth_drives(problem):
        column = drive.targets[0]
        course, _, wide = found.courses[:, frame_columns(problem).index(column), frames]
        by_law = problem.in_time(problem.values[None], problem.times[frames])[0, :, column]
        if (np.abs(by_law - course) > 5 + 0.05 * course.max() + wide).any():
            return ["the growth pauses or changes its pace, and the law cannot follow"]
    return []


def _misfit(problem: SeriesProblem, domain: Domain, values: Floats, courses: Floats) -> float:
    """The relative misfit that noise does not explain, on a thousand points or so."""
    small = problem.thinned(16, 60)
    values = values.copy()
    if "resolution" in domain.flaws:  # smearing would take longer than all the rest
        values[small.curves[0].resolution] = 0
        small = replace(small, curves=(replace(small.curves[0], dq=None),))
    frames = np.tile(values, (1, small.times.size, 1))
    frames[0][:, frame_columns(problem)] = courses.T[np.searchsorted(problem.times, small.times)]
    small = replace(small, values=values)
    model = SeriesForward(small, margin=1, once=True).of_frames(small.linked_frames(frames))[0]
    if small.incident.any():
        return systematic_level(small, model)
    # A point in a fringe's minimum is far off for any slight error, so no point counts for more
    # than a factor of e. That lowers the misfit of a wrong answer too, by about a quarter.
    residuals = likelihood_at(small, 1).residuals(model)
    return 1.3 * float(np.sqrt(np.mean(np.minimum(residuals**2, 1))))
