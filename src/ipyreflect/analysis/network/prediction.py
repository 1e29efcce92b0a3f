"""A network's answer, as the result of a fit."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...engine.series_problem import SeriesProblem
from ...errors import InputError
from ...io.files import PathLike
from ...model.holder import Named
from ...model.kinetics import Kinetics
from ...model.traits import checked_choice
from ...tables import plus_minus
from ..kinetics.fit import KineticFit, KineticTask
from ..kinetics.frames import frame_columns
from .doubts import ALREADY_THERE, complaints_about, pace_complaints
from .estimate import Estimate, estimate
from .weights import Network, as_network


def predict(kinetics: Kinetics, network: Network | PathLike | None = None) -> "Prediction":
    """The parameters and trajectories in a few milliseconds, with no fit and no starting values.

    The shipped network is for `ir.growth` with X-rays. `network` is from `ir.train`, or its file.
    """
    return predicted(KineticTask(kinetics), as_network(network))


class _Attempt(NamedTuple):
    problem: SeriesProblem
    found: Estimate
    complaints: list[str]


def predicted(task: KineticTask, network: Network) -> "Prediction":
    def attempt(problem: SeriesProblem) -> _Attempt:
        found = estimate(problem, network)
        return _Attempt(problem, found, complaints_about(problem, network, found))

    best = attempt(task.problem)
    if best.complaints and network.domain.head_start and task.with_start:
        # As in a fit: the commonest cause is a film that was already there in the first frame.
        second = attempt(task.with_start)
        best = second if not second.complaints or ALREADY_THERE in best.complaints else best
    result = Prediction(*best)
    result.task = task
    return result


def try_predicted(task: KineticTask, network: Network | None = None) -> "Prediction | None":
    """None for a model or a series that the network is not made for."""
    network = as_network(network)
    try:
        return predicted(task, network)
    except InputError:
        return None


class Prediction(KineticFit):
    """`sigma` and `band` hold the truth in 68 % of simulated films; see `interval` for 95 %.

    The trajectories are predicted directly, and so follow a film that strays from its law.
    `info`, `correlation` and the residuals are those of the law at the predicted `values`.
    """

    recorded_as = "prediction"

    def __init__(self, problem: SeriesProblem, found: Estimate, complaints: list[str]) -> None:
        self._begin(
            problem.at(found.x(problem)), np.empty((0, problem.x.size)), np.random.default_rng(0)
        )
        sigma, wide = found.values[1:, problem.free.columns]
        names = [problem.names[column] for column in frame_columns(problem)]
        self.trajectory, self.band, wide_band = (
            Named(zip(names, each, strict=True)) for each in found.courses
        )
        self.sigma = Named(zip(self.names, sigma.tolist(), strict=True))
        self._halves = {
            0.68: Named(self.sigma | self.band),
            0.95: Named(dict(zip(self.names, wide.tolist(), strict=True)) | wide_band),
        }
        self.complaints = tuple(complaints or pace_complaints(self.problem, found))
        self.trusted = not self.complaints

    def interval(self, name: str, level: float = 0.95) -> tuple[Floats, Floats]:
        """Low and high, at a `level` of 0.68 or 0.95: of a trajectory, or else of a parameter."""
        half = self._halves[float(checked_choice("level", str(level), ("0.68", "0.95")))][name]
        centre = self.trajectory[name] if name in self.trajectory else self.values[name]
        return centre - half, centre + half

    @property
    def covariance(self) -> Floats:
        sigma = np.array(list(self.sigma.values()))
        return self.correlation * sigma * sigma[:, None]

    @cached_property
    def determined(self) -> Named[bool]:
        return Named(dict.fromkeys(self.names, True))

    @property
    def left_open(self) -> list[str]:
        """The parameters whose σ is more than a fifth of their value or their usual span."""
        scale = np.maximum(self.problem.free.span / 2, np.abs(self.problem.x))
        return [n for n, size in zip(self.names, scale, strict=True) if self.sigma[n] > 0.2 * size]

    @property
    def summary(self) -> str:
        if not self.trusted:
            return f"Not trusted: {'; '.join(self.complaints)}. Use a fit."
        name, course = next(iter(self.trajectory.items()))
        end = plus_minus(course[-1], self.band[name][-1])
        return f"The network's prediction agrees with the data: {name} ends at {end}."
