"""A refnx parameter seen as one of ours."""

import math
from typing import Any

from traitlets import Bunch

from ..errors import InputError
from . import kinds
from .link import Link
from .parameter import NO_RANGE, Parameter, Prior


class RefnxParameter(Parameter):
    """Edits are written to the refnx parameter. refnx has no events, so `refresh` reads it back."""

    foreign = True
    _reading = False

    def __init__(self, original: Any, kind: kinds.Kind | None = None) -> None:
        self._original = original
        self._bounds_seen: Any = None
        name = str(original.name or "parameter").replace("`", "'").strip() or "parameter"
        span = abs(float(original.value)) or 1.0
        kind = kind or kinds.Kind(_unit(original.units), span=span)
        super().__init__(name, max(kind.low, 0), kind=kind)
        self.refresh()

    @property
    def original(self) -> Any:
        return self._original

    @property
    def locked(self) -> str | None:
        if self._original.constraint is None or not self._ready:
            return super().locked
        return super().locked or f"{self.name} has a refnx constraint, so it cannot be set."

    def _refuse_if_derived(self) -> None:
        if self.source is None:
            self._refuse_if_locked()

    def refresh(self) -> None:
        original = self._original
        state: dict[str, Any] = {"value": float(original.value), "free": bool(original.vary)}
        if self.source and getattr(original.constraint, "link", None) is not self.source:
            state["source"] = None
        bounds = original.bounds
        seen: Any = (float(bounds.lb), float(bounds.ub)) if hasattr(bounds, "lb") else bounds
        if seen != self._bounds_seen:
            self._bounds_seen = seen
            state |= (
                _from_interval(*seen) if isinstance(seen, tuple) else _from_distribution(seen.rv)
            )
        self._reading = True
        try:
            self.assign(state)
        finally:
            self._reading = False

    def _announce(self, changes: list[Bunch]) -> None:
        if not self._reading:
            self._write({change.name for change in changes})
        super()._announce(changes)

    def _write(self, changed: set[str]) -> None:
        original = self._original
        if "source" in changed:
            if self.source is None:
                original.constraint = None
            else:
                sources = [parameter.original for parameter in self.source.term.references()]
                original.set_constraint(LinkConstraint(self.source), args=tuple(sources))
        if original.constraint is None:
            original.value = self.value
            if changed & {"free", "source"}:
                original.vary = self.free
        if changed & {"range", "prior"}:
            original.bounds = refnx_bounds(self.range, self.prior)

    def __setattr__(self, name: str, value: Any) -> None:
        if self._ready and name in ("value", "free", "range", "prior"):
            self.refresh()  # or an assignment that matches a stale copy would be skipped
        super().__setattr__(name, value)

    def check_usable(self) -> None:
        """refnx lets any value through, and reads a thickness of -20 as +20."""
        if not (math.isfinite(self.value) and self.kind.low <= self.value <= self.kind.high):
            raise InputError(f"The refnx parameter {self.name!r} cannot be {self.value:g}.")


class LinkConstraint:
    """One of our links as a refnx constraint. Unlike a lambda, it can be copied and pickled."""

    def __init__(self, link: Link) -> None:
        self.link: Link | None = link
        sources = list(link.term.references())
        self.term = link.term.rebound(sources.index)

    def __call__(self, *sources: Any) -> float:
        return float(self.term.evaluate(lambda index: float(sources[index].value)))

    def __getstate__(self) -> dict[str, Any]:
        return {"link": None, "term": self.term}


def _unit(units: str | None) -> str:
    return {"10**-6 Å**-2": kinds.SLD_UNIT, "Å**2": "Å²", "Å**3": "Å³"}.get(
        units or "", units or ""
    )


def _from_interval(low: float, high: float) -> dict[str, Any]:
    return {"range": (low, high) if low < high else NO_RANGE, "prior": None}


def _from_distribution(distribution: Any) -> dict[str, Any]:
    """A distribution that is neither flat nor Gaussian counts as the Gaussian of equal spread."""
    if not hasattr(distribution, "dist"):
        raise InputError("A refnx prior must be a frozen scipy.stats distribution.")
    state = _from_interval(*map(float, distribution.support()))
    if distribution.dist.name == "truncnorm":
        names = ("a", "b", "loc", "scale")
        given = dict(zip(names, distribution.args, strict=False)) | distribution.kwds
        state["prior"] = Prior(float(given.get("loc", 0)), float(given.get("scale", 1)))
    elif distribution.dist.name != "uniform" and math.isfinite(distribution.std()):
        state["prior"] = Prior(float(distribution.mean()), float(distribution.std()))
    return state


def refnx_bounds(ends: tuple[float, float], prior: Prior | None) -> Any:
    if prior is None:
        return ends
    from scipy import stats

    if ends == NO_RANGE:
        return stats.norm(*prior)
    return stats.truncnorm(*((end - prior.mean) / prior.width for end in ends), *prior)
