"""σ and information against a contrast, an angle or a parameter, or against two of them."""

from collections.abc import Mapping
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Floats, checked_array
from ...engine.freeze import static_experiment
from ...errors import InputError
from ...model import kinds
from ...model.experiment import Experiment
from ...model.holder import Named
from ...model.materials import D2O, H2O
from ...model.measurement import Measurement
from ...model.node import batch
from ...tables import Table, Tabular, figures
from ..inversion import Inversion
from .candidates import Candidates, State

_USUAL_PLAN = ((0.7, 15), (2.0, 60))


def default_values(experiment: Experiment, name: str, count: int) -> Floats:
    if name == "contrast":
        return np.linspace(H2O, D2O, count)
    if name == "angle":
        return np.geomspace(0.2, 4, count)
    parameter = experiment.parameters[name]
    reach = np.inf if parameter.ranged else max(abs(parameter.value), parameter.kind.span) * 0.9
    low, high = parameter.bounds
    return np.linspace(max(low, parameter.value - reach), min(high, parameter.value + reach), count)


def scanned_runs(experiment: Experiment, point: Mapping[str, float]) -> list[Measurement]:
    """The measurements that stand for one point of a scan over contrast, angle or both."""
    planned = list(experiment.measurements) or [Measurement(*run) for run in _USUAL_PLAN]
    states = list(dict.fromkeys(State.of(m) for m in planned))
    first = [m for m in planned if State.of(m) == states[0]]
    if "contrast" in point:
        states = list(dict.fromkeys(state._replace(contrast=point["contrast"]) for state in states))
    if "angle" in point:
        minutes = sum(m.minutes for m in first)
        return [state.measurement(point["angle"], minutes, first[0].points) for state in states]
    return [state.measurement(m.angle, m.minutes, m.points) for state in states for m in first]


def scan(
    experiment: Experiment,
    x: str,
    y: str | None = None,
    *,
    values: ArrayLike | None = None,
    y_values: ArrayLike | None = None,
    further: bool = False,
) -> "Scan":
    """`x` and `y` are "contrast", "angle", or a parameter's name. The data always count.

    A contrast is measured at the plan's angles and times, and an angle for the plan's whole time.
    They replace the plan or, with `further`, add to it.
    """
    static_experiment(experiment)
    if x == y:
        raise InputError(f"A map needs two different quantities, not {x} twice.")
    with batch:
        given = {x: values} | ({} if y is None else {y: y_values})
        axes = {
            name: default_values(experiment, name, 100 if y is None else 20)
            if own is None
            else checked_array(name, own).ravel()
            for name, own in given.items()
        }
        if not all(axis.size for axis in axes.values()):
            raise InputError("A scan needs at least one value along each axis.")
        of_plan = [name for name in axes if name in ("contrast", "angle")]
        of_sample = [name for name in axes if name not in of_plan]
        parameters = experiment.parameters
        for name in of_sample:
            for end in (axes[name].min(), axes[name].max()):
                parameters[name].checked(end)
        cells = [
            scanned_runs(experiment, dict(zip(of_plan, point, strict=True))) if of_plan else []
            for point in product(*(axes[n].tolist() for n in of_plan))
        ]
        states = {
            state: n
            for n, state in enumerate(dict.fromkeys(State.of(m) for runs in cells for m in runs))
        }
        geometries = {(m.angle, m.points): m for runs in cells for m in runs}
        candidates = Candidates(experiment, list(states), list(geometries.values()))
    column = {geometry: n for n, geometry in enumerate(geometries)}
    times = np.zeros((len(cells), len(candidates)))
    for row, runs in zip(times, cells, strict=True):
        for m in runs:
            row[states[State.of(m)] * len(column) + column[m.angle, m.points]] += m.minutes
    problem, matrices = candidates.frozen, []
    for point in product(*(axes[name] for name in of_sample)):
        changed = problem.values.copy()
        changed[[problem.names.index(name) for name in of_sample]] = point
        rates, known, planned = candidates.matrices(problem.linked(changed[None])[0])
        matrices.append(
            known
            + (planned.sum(axis=0) if further or not of_plan else 0)
            + np.tensordot(times, rates, 1)
        )
    order, size = [*of_sample, *of_plan], problem.x.size
    stacked = np.reshape(matrices, (*(axes[name].size for name in order), size, size))
    stacked = stacked.transpose(*(order.index(name) for name in axes), -2, -1)
    units = {"contrast": kinds.SLD_UNIT, "angle": "°"} | {
        name: parameters[name].unit for name in of_sample
    }
    return Scan(
        axes,
        units | dict(zip(problem.free.names, problem.free.units, strict=True)),
        list(problem.free.names),
        stacked,
    )


class Scan(Tabular):
    """`sigma` and `information` by name, each with one axis for each of `axes`."""

    def __init__(
        self, axes: dict[str, Floats], units: dict[str, str], names: list[str], matrices: Floats
    ) -> None:
        self.axes, self.units, self.names, self.matrices = axes, units, names, matrices
        flat = matrices.reshape(int(np.prod(matrices.shape[:-2])), len(names), len(names))
        sigma = np.sqrt([Inversion(matrix).covariance.diagonal() for matrix in flat]).reshape(
            matrices.shape[:-1]
        )
        self.sigma = Named(zip(names, np.moveaxis(sigma, -1, 0), strict=True))
        self.information = Named(zip(names, np.einsum("...ii->i...", matrices), strict=True))

    def best(self, name: str) -> dict[str, float]:
        """Where this parameter's σ is least."""
        place = np.unravel_index(self.sigma[name].argmin(), self.sigma[name].shape)
        return {
            axis: float(values[index])
            for (axis, values), index in zip(self.axes.items(), place, strict=True)
        }

    def table(self) -> Table:
        rows = [
            (n, figures(self.sigma[n].min()), self.units[n], *map(figures, self.best(n).values()))
            for n in self.names
        ]
        return Table(("parameter", "least σ", "unit", *(f"at {axis}" for axis in self.axes)), rows)
