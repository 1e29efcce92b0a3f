"""The one immutable form that every analysis works on."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, Protocol, Self

import numpy as np

from ..arrays import FWHM_PER_SIGMA, Flags, Floats, Indices
from .stacks import Stack


class Formula(Protocol):
    def of_rows(self, values: Floats) -> Floats:
        """One result for each row of all values."""


@dataclass(frozen=True, eq=False)
class FreeParameters:
    """What is known of each free parameter, in the order of the Fisher matrix."""

    names: tuple[str, ...]
    units: tuple[str, ...]
    #: Where each stands in the vector of all values.
    columns: Indices
    #: The user's range within the physical limits, and which ends are more than a formality.
    low: Floats
    high: Floats
    closed_below: Flags
    closed_above: Flags
    #: The physical upper limit, which not even a finite difference may cross.
    ceiling: Floats
    #: The width of the range, or what stands in for it.
    span: Floats
    #: NaN where it has to be found from the slabs.
    linear_over: Floats
    prior_mean: Floats
    #: 1 / width², or 0 where there is no prior.
    prior_weight: Floats

    @property
    def ranged(self) -> Flags:
        return self.closed_below & self.closed_above

    def without(self, column: int) -> Self:
        kept = self.columns != column
        parts: dict[str, Any] = {
            name: tuple(compress(each, kept)) if isinstance(each, tuple) else each[kept]
            for name, each in vars(self).items()
        }
        return replace(self, **parts)


@dataclass(frozen=True, eq=False)
class Curve:
    """One run. Its model is scale · Σ weight · (R of a stack, smeared) + background."""

    label: str
    q: Floats
    #: One sigma for each point, or None to go by the resolution parameter.
    dq: Floats | None
    incident: Floats
    #: (index of a stack, weight)
    parts: tuple[tuple[int, float], ...]
    #: Columns in the vector of all values.
    scale: int
    background: int
    resolution: int
    q_offset: int | None = None
    #: What was measured, if anything.
    r: Floats | None = None
    dr: Floats | None = None
    #: Whether `incident` was recorded, and not estimated from the error bars.
    counted: bool = False
    spin: str | None = None
    #: The counting time, where it is known.
    minutes: float | None = None

    def subset(self, kept: Flags | Indices) -> Self:
        """The curve with only some of its points."""
        arrays = {name: getattr(self, name) for name in ("q", "dq", "incident", "r", "dr")}
        return replace(self, **{name: a[kept] for name, a in arrays.items() if a is not None})

    def sigma(self, values: Floats) -> Floats:
        """One sigma in q for each point."""
        if self.dq is not None:
            return self.dq
        return self.q * (abs(float(values[self.resolution])) / (100 * FWHM_PER_SIGMA))


@dataclass(frozen=True, eq=False)
class Problem:
    """Parameters, a function from them to reflectivities, incident counts, and any observations."""

    #: Every parameter's value, then the constants that stand in for parameters.
    values: Floats
    names: tuple[str, ...]
    free: FreeParameters
    #: (column, formula), in the order in which they must be evaluated.
    links: tuple[tuple[int, Formula], ...]
    stacks: tuple[Stack, ...]
    curves: tuple[Curve, ...]
    notes: tuple[str, ...] = ()
    #: (column, low, high): the physical limits of linked parameters.
    link_limits: tuple[tuple[int, float, float], ...] = ()

    @property
    def x(self) -> Floats:
        """The free parameters' values."""
        return self.values[self.free.columns]

    def expand(self, x: Floats) -> Floats:
        """All values, in one row for each row of free values."""
        values = np.empty((len(x), self.values.size))
        values[:] = self.values
        values[:, self.free.columns] = x
        return self.linked(values)

    def linked(self, values: Floats) -> Floats:
        """Work out the links in each row of `values`, in place."""
        for column, formula in self.links:
            values[:, column] = formula.of_rows(values)
        return values

    def allows(self, x: Floats) -> Flags:
        """For each row of free values, whether every linked parameter is within its limits."""
        allowed = np.ones(len(x), bool)
        if self.link_limits:
            values = self.expand(x)
            for column, low, high in self.link_limits:
                allowed &= (values[:, column] >= low) & (values[:, column] <= high)
        return allowed

    def at(self, x: Floats) -> Self:
        """The same problem at other free values."""
        return replace(self, values=self.expand(x[None])[0])

    @cached_property
    def slices(self) -> list[slice]:
        """Where each curve stands among all points."""
        slices, start = [], 0
        for curve in self.curves:
            slices.append(slice(start, start + curve.q.size))
            start += curve.q.size
        return slices

    @cached_property
    def incident(self) -> Floats:
        return np.concatenate([np.empty(0), *(curve.incident for curve in self.curves)])
