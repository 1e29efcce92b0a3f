"""What a network is trained on, and so what it can be asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Floats
from ...engine.series_problem import SeriesProblem
from ...errors import InputError, unknown_name
from ...model.kinetics import Kinetics, growth
from ...model.layer_by_layer import RATES
from ...model.series import Series
from ...model.traits import checked_number
from ..kinetics.frames import frame_columns
from ..search import search_box

Ranges = dict[str, tuple[float, float]]
#: Where trajectories are predicted, as shares of the duration. Most happens early.
KNOTS = np.linspace(0, 1, 33) ** 1.4


@dataclass(frozen=True)
class Domain:
    """All of it is plain data, which a weights file holds as JSON."""

    #: Every parameter of the model that was simulated, in the engine's order, and its laws.
    values: dict[str, float]
    laws: list[str]
    #: The parameters that are predicted, and those whose trajectories are.
    ranges: Ranges
    courses: list[str]
    q: tuple[float, float]
    duration: float
    counts: tuple[float, float]
    #: Parameters that stray from their values, by a random share of the way into these ranges.
    flaws: Ranges = field(default_factory=dict)
    #: A few simulations leave the ranges for these, so that the network learns what is foreign.
    beyond: Ranges = field(default_factory=dict)
    #: Parameters that the network is told.
    given: Ranges = field(default_factory=dict)
    #: Of a growing film, in Å. Its `rates` are scaled to reach it, and any series is stretched to
    #: the duration, for growth looks the same at every pace.
    final_thickness: tuple[float, float] | None = None
    rates: list[str] = field(default_factory=list)
    #: How long before the first frame a film may have begun, in durations.
    head_start: float = 0.0

    @cached_property
    def predicted(self) -> list[str]:
        return list(dict.fromkeys([*self.ranges, *self.flaws, *["start"] * bool(self.head_start)]))

    @cached_property
    def outputs(self) -> int:
        return len(self.predicted) + len(self.courses) * KNOTS.size

    def place(self, name: str) -> slice:
        """Where a trajectory, or else a predicted parameter, stands among the outputs."""
        if name not in self.courses:
            return slice(index := self.predicted.index(name), index + 1)
        start = len(self.predicted) + self.courses.index(name) * KNOTS.size
        return slice(start, start + KNOTS.size)

    def columns(self, names: Mapping[str, object] | list[str]) -> list[int]:
        order = list(self.values)
        return [order.index(name) for name in names]

    def context(self, values: Floats, start_unknown: Floats) -> Floats:
        """What the network is told beside the series, for each row of all values."""
        low, high = np.reshape(list(self.given.values()), (-1, 2)).T
        told = 2 * (values[:, self.columns(self.given)] - low) / (high - low) - 1
        return np.column_stack([told, start_unknown])


def law_names(problem: SeriesProblem) -> list[str]:
    return [drive.law for drive in problem.drives]


def domain_of(
    kinetics: Kinetics,
    problem: SeriesProblem,
    ranges: Mapping[str, tuple[float, float]],
    flaws: Mapping[str, tuple[float, float]],
    counts: tuple[float, float] | None,
) -> Domain:
    """Free parameters without a range here take their own, or the one that a fit would search."""
    own = dict(zip(problem.free.names, np.transpose(search_box(problem)).tolist(), strict=True))
    set_by_others = {*problem.driven, *(column for column, _ in problem.links)}
    allowed = [name for column, name in enumerate(problem.names) if column not in set_by_others]
    for name in {*ranges, *flaws} - {*allowed}:
        raise unknown_name("parameter that can vary", name, allowed)
    curve, duration = problem.curves[0], float(problem.clock(problem.values[None]).max())
    if not own and not ranges:
        raise InputError("No parameter is free, so there is nothing to learn.")
    if not (duration > 0 and curve.q.max() > 0):
        raise InputError("Training needs a series that lasts some time, at q above 0.")
    if counts is None:
        usual = float(np.median(curve.incident))
        counts = (usual / 30, usual * 30) if usual else (3, 1e7)
    learnt, beyond = {name: _ends(name, ends) for name, ends in {**own, **ranges}.items()}, {}
    strays = {name: _ends(name, ends) for name, ends in flaws.items() if name not in learnt}
    for name, (low, high) in (learnt | strays).items():
        kind = kinetics.parameters[name].kind
        if low < kind.low or high > kind.high:
            raise InputError(f"{name} can only lie between {kind.low:g} and {kind.high:g}.")
        if name in learnt:
            beyond[name] = (max(2 * low - high, kind.low), min(2 * high - low, kind.high))
    return Domain(
        values=dict(zip(problem.names, problem.values.tolist(), strict=False)),
        laws=law_names(problem),
        ranges=learnt,
        courses=[problem.names[column] for column in frame_columns(problem)],
        q=(0.97 * float(curve.q.min()), 1.03 * float(curve.q.max())),
        duration=duration,
        counts=_ends("counts", counts, 1e-3),
        flaws=strays,
        beyond=beyond,
    )


def _ends(name: str, ends: Any, least: float = -np.inf) -> tuple[float, float]:
    if np.shape(ends) != (2,):
        raise InputError(f"The range of {name} must be (low, high).")
    low, high = (checked_number(f"The range of {name}", end, least) for end in ends)
    if low >= high:
        raise InputError(f"The range of {name} must rise, not go from {low:g} to {high:g}.")
    return low, high


def growth_plan() -> Kinetics:
    """The model of the shipped network, on the grid of Mareček et al."""
    return growth(Series(np.linspace(0.01, 0.14, 109), np.linspace(0, 16, 80)))


def growth_domain(problem: SeriesProblem) -> Domain:
    """Wider than the paper's ranges, which real films of other materials leave."""
    ranges = {
        "G1": (0.45, 1.3),
        "G2": (0.45, 1.2),
        "G3": (0.6, 1.3),
        "G4": (0.9, 1.7),
        "a": (0.12, 0.65),
        "b": (0.05, 1.0),
        "c": (0.07, 0.42),
        "d": (-7.5, 0.5),
        "g": (0.0005, 0.125),
        "film.sld": (6, 19),
    }
    flaws = {
        "film.isld": (0, 0.05),
        "oxide.thickness": (4, 26),
        "oxide.sld": (15.5, 19.5),
        "oxide.isld": (0, 0.45),
        "oxide.roughness": (1, 6),
        "Si.sld": (19.5, 20.5),
        "Si.isld": (0, 0.6),
        "Si.roughness": (0, 4),
        "scale": (0.75, 1.2),
        "background": (0, 5e-6),
        "resolution": (0, 6),
        "q_offset": (-0.0012, 0.0012),
    }
    return replace(
        domain_of(growth_plan(), problem, ranges, flaws, (3, 1e7)),
        beyond={"film.sld": (0, 32), "Si.sld": (2, 45), "oxide.thickness": (4, 300)},
        q=(0.015, 0.22),
        given={"monolayer": (12.5, 18.5)},
        final_thickness=(20, 650),
        rates=list(RATES),
        head_start=1.2,
    )
