"""The information in a minute of every measurement that could be made."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...engine.counts import planned_rate
from ...engine.forward import Forward
from ...engine.freeze import Freezer
from ...engine.jacobian import sensitivity
from ...engine.portable import detached
from ...engine.problem import Curve, Problem
from ...model.experiment import Experiment
from ...model.measurement import Measurement
from ..fisher import counting_weights

_NUMBERS_AT_ONCE = 2_000_000


class State(NamedTuple):
    """How the sample is prepared and looked at."""

    contrast: float | None = None
    spin: str | None = None
    bare: bool = False
    model: int = 0

    @classmethod
    def of(cls, measurement: Measurement) -> "State":
        return cls(measurement.contrast, measurement.spin, measurement.bare, measurement.model)

    def measurement(self, angle: float, minutes: float, points: int) -> Measurement:
        return Measurement(angle, minutes, points, **self._asdict())


class Candidates:
    """Each state in each geometry, frozen beside the experiment's data and its present plan.

    A geometry is a Measurement of which only the angle and the bins count.
    """

    def __init__(
        self, experiment: Experiment, states: Sequence[State], geometries: Sequence[Measurement]
    ) -> None:
        own = experiment.runs
        runs = {**own, **{f"\0{n}": state.measurement(1, 1, 1) for n, state in enumerate(states)}}
        self.frozen = detached(Freezer(experiment).problem(runs))
        self._own, self._states = self.frozen.curves[: len(own)], self.frozen.curves[len(own) :]
        self._bins = [planned_rate(experiment.instrument, geometry) for geometry in geometries]

    def __len__(self) -> int:
        return len(self._states) * len(self._bins)

    def curve(self, candidate: int) -> Curve:
        """A minute of it."""
        state, geometry = divmod(candidate, len(self._bins))
        q, rate = self._bins[geometry]
        return replace(self._states[state], q=q, incident=rate)

    def rates(self, free: Floats, chosen: Iterable[int]) -> Floats:
        """The matrices of some candidates alone, at these free values."""
        return curve_matrices(replace(self.frozen.at(free), curves=tuple(map(self.curve, chosen))))

    def matrices(
        self, values: Floats, tick: Callable[[], None] = lambda: None
    ) -> tuple[Floats, Floats, Floats]:
        """For a minute of each candidate; for the data and priors; and for each planned run."""
        curves = (*self._own, *map(self.curve, range(len(self))))
        # Whole states go together, and so few that memory stays small and Cancel is heard.
        of_state = sum(q.size for q, _ in self._bins) * (1 + 2 * self.frozen.x.size)
        step = max(len(self._bins), 1) * max(1, _NUMBERS_AT_ONCE // max(of_state, 1))
        ends, parts = [0, *range(len(self._own) + step, len(curves), step), len(curves)], []
        for start, end in pairwise(ends):
            tick()
            parts.append(
                curve_matrices(replace(self.frozen, values=values, curves=curves[start:end]))
            )
        found = np.concatenate(parts)
        own, measured = (
            found[: len(self._own)],
            np.array([c.r is not None for c in self._own], bool),
        )
        known = own[measured].sum(axis=0) + np.diag(self.frozen.free.prior_weight)
        return found[len(self._own) :], known, own[~measured]


def curve_matrices(problem: Problem) -> Floats:
    """One Fisher matrix for each curve. Curves of the same state share their Jacobian's grid."""
    r, jacobian, _ = sensitivity(Forward(problem, margin=1), precise=True)
    whitened = jacobian * np.sqrt(counting_weights(problem.incident, r))
    size = len(jacobian)
    return np.array(
        [whitened[:, where] @ whitened[:, where].T for where in problem.slices]
    ).reshape(-1, size, size)
