"""The information in a minute of every measurement that could be made."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...engine.counts import planned_rate
from ...engine.forward import Forward
from ...engine.freeze import Freezer
from ...engine.jacobian import sensitivity
from ...engine.portable import detached
from ...engine.problem import Problem
from ...model.experiment import Experiment
from ...model.measurement import Measurement
from ..fisher import counting_weights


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
        self._own, prototypes = self.frozen.curves[: len(own)], self.frozen.curves[len(own) :]
        bins = [planned_rate(experiment.instrument, geometry) for geometry in geometries]
        self.curves = [
            replace(curve, q=q, incident=rate) for curve, (q, rate) in product(prototypes, bins)
        ]

    def matrices(self, values: Floats | None = None) -> tuple[Floats, Floats, Floats]:
        """For a minute of each candidate; for the data and priors; and for each planned measurement."""
        problem = self.frozen if values is None else replace(self.frozen, values=values)
        found = curve_matrices(replace(problem, curves=(*self._own, *self.curves)))
        own, measured = (
            found[: len(self._own)],
            np.array([curve.r is not None for curve in self._own], bool),
        )
        return (
            found[len(self._own) :],
            own[measured].sum(axis=0) + np.diag(problem.free.prior_weight),
            own[~measured],
        )


def curve_matrices(problem: Problem) -> Floats:
    """One Fisher matrix for each curve. Curves of the same state share their Jacobian's grid."""
    r, jacobian, _ = sensitivity(Forward(problem, margin=1), precise=True)
    whitened = jacobian * np.sqrt(counting_weights(problem.incident, r))
    size = len(jacobian)
    return np.array(
        [whitened[:, where] @ whitened[:, where].T for where in problem.slices]
    ).reshape(-1, size, size)
