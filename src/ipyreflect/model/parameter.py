"""One adjustable number of a model."""

import math
from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter
from typing import Any, NamedTuple, Self
from weakref import ReferenceType, WeakSet

from traitlets import Instance

from ..errors import InputError
from ..tables import figures
from .kinds import Kind
from .link import Link, parse_link
from .node import Node, batch
from .term import Term, reference
from .traits import Checked, Flag, Maybe, Name, checked_number

NO_RANGE = (-math.inf, math.inf)


class Prior(NamedTuple):
    """Gaussian knowledge from elsewhere: a mean and one sigma."""

    mean: float
    width: float


def _pair(name: str, value: Any, meaning: str) -> tuple[Any, Any]:
    items = () if isinstance(value, str) or not isinstance(value, Iterable) else tuple(value)
    if len(items) != 2:
        raise InputError(f"{name} must be a pair ({meaning}), not {value!r}.")
    return items[0], items[1]


class _RangeTrait(Checked[tuple[float, float]]):
    def convert(self, name: str, value: Any) -> tuple[float, float]:
        ends = _pair(name, NO_RANGE if value is None else value, "low, high")
        low, high = (
            unbounded if end is None or end == unbounded else checked_number(name, end)
            for end, unbounded in zip(ends, NO_RANGE, strict=True)
        )
        if low >= high:
            raise InputError(f"{name} must run from low to high, not from {low:g} to {high:g}.")
        return low, high


class _PriorTrait(Checked[Prior]):
    def convert(self, name: str, value: Any) -> Prior:
        mean, width = _pair(name, value, "mean, width")
        width = checked_number(f"The width of {name}", width, 1e-100)
        return Prior(checked_number(f"The mean of {name}", mean), width)


class _ValueTrait(Checked[float]):
    def validate(self, obj: Any, value: Any) -> float:
        return obj.checked(value)


class Parameter(Node):
    """A number with a unit that is free, fixed, or linked to others.

    `range` is (low, high), where None leaves an end open. `prior` is (mean, width).
    """

    label = Name()
    value = _ValueTrait()
    free = Flag()
    #: Fixed on purpose, so that a fit leaves even a scale or a background alone.
    held = Flag()
    range = _RangeTrait()
    prior = Maybe(_PriorTrait())
    source = Instance(Link, allow_none=True)
    #: True where the number lives in another library's object.
    foreign = False

    def __init__(
        self,
        name: str,
        value: float,
        *,
        unit: str = "",
        free: bool = False,
        range: tuple[float | None, float | None] | None = None,
        prior: tuple[float, float] | None = None,
        kind: Kind | None = None,
        owner: Node | None = None,
    ) -> None:
        super().__init__()
        self._kind = kind or Kind(unit)
        self._owner = None if owner is None else ReferenceType(owner)
        self._trait_values.update(label="", source=None, held=False)
        self.label = name
        self.range, self.prior, self.free = range, prior, free
        self.value = value
        self._finish()

    def _start_alone(self) -> None:
        super()._start_alone()
        self._followers: WeakSet[Parameter] = WeakSet()
        self._followed: tuple[Parameter, ...] = ()

    @property
    def kind(self) -> Kind:
        return self._kind

    @kind.setter
    def kind(self, kind: Kind) -> None:
        self._kind = kind

    @property
    def unit(self) -> str:
        return self._kind.unit

    @property
    def name(self) -> str:
        """The full name, such as "top.thickness"."""
        owner = self._owner and self._owner()
        return owner.describe(self.label) if owner else self.label

    @property
    def term(self) -> Term:
        return reference(self)

    @property
    def bounds(self) -> tuple[float, float]:
        """The range within the physical limits."""
        return max(self.range[0], self._kind.low), min(self.range[1], self._kind.high)

    @property
    def ranged(self) -> bool:
        """Whether both ends of `bounds` mean something, as a user's or a fraction's do."""
        low, high = self.bounds
        given = [math.isfinite(end) for end in self.range]
        return all(given) or (given[1] and self._kind.low == 0) or high - low <= self._kind.span

    @property
    def expression(self) -> str | None:
        """The link as text, with today's names; None if there is no link."""
        if self.source is None:
            return None
        names = {parameter: name for name, parameter in self._scope().items()}
        return self.source.text(lambda parameter: names.get(parameter, parameter.name))

    @property
    def locked(self) -> str | None:
        """Why this parameter cannot be set, if it cannot."""
        if self.source is None:
            return None
        return f"{self.name} follows the link {self.expression!r}. Unlink it first."

    @property
    def status(self) -> str:
        return "linked" if self.locked else "free" if self.free else "fixed"

    def vary(self, low: float | None = None, high: float | None = None) -> Self:
        """Free the parameter. An end that is given replaces that end of the range."""
        with batch:
            self.refresh()
            self._refuse_if_locked()
            old_low, old_high = self.range
            self.range = (old_low if low is None else low, old_high if high is None else high)
            self.free = True
        return self

    def fix(self, value: float | None = None) -> Self:
        """Hold the parameter where it is, or at `value`."""
        with batch:
            if value is not None:
                self.value = value
            self.free, self.held = False, True
        return self

    def link(self, expression: str) -> Self:
        """Make the value follow arithmetic on other parameters, such as "2 * top.roughness"."""
        if not isinstance(expression, str):
            raise InputError(f"The link of {self.name} must be text, not {expression!r}.")
        with batch:
            self.refresh()
            self._refuse_if_derived()
            try:
                self.follow(parse_link(expression, self._scope()))
            except InputError as error:
                raise InputError(f"Cannot link {self.name}: {error}") from None
        return self

    def follow(self, link: Link) -> None:
        """Take the value from a link that is already parsed."""
        self._refuse_cycle(link)
        value = float(link.term.evaluate(lambda parameter: parameter.value))
        checked_number(self.name, value, self._kind.low, self._kind.high)
        self._check_followers(value)
        self.assign({"source": link, "value": value, "free": False})

    def unlink(self, *, free: bool = True) -> Self:
        """Drop the link and keep the value. The parameter is then free, unless `free=False`."""
        with batch:
            self.refresh()
            self._refuse_if_derived()
            if self.source is not None:
                low, high = self.range
                widened = (min(low, self.value), max(high, self.value))
                self.assign({"source": None, "free": free, "range": widened})
        return self

    def describe(self, trait: str) -> str:
        return f"{self.name}.{trait}"

    def checked(self, value: Any) -> float:
        """`value` as a float, if this parameter and all that follow it can take it."""
        self._refuse_if_locked()
        number = checked_number(self.name, value, self._kind.low, self._kind.high)
        self._check_range(number)
        self._check_followers(number)
        return number

    def check(self) -> None:
        if self.free:
            self._refuse_if_locked()
        if self.source is None:
            self._check_range(self.value)

    def _check_range(self, value: float) -> None:
        low, high = self.range
        if not low <= value <= high:
            raise InputError(f"{self.name} = {value:g} is outside its range, {low:g} to {high:g}.")

    def _refuse_if_locked(self) -> None:
        if reason := self.locked:
            raise InputError(reason)

    def _refuse_if_derived(self) -> None:
        """Raise if something other than the user's own link sets the value."""

    def _refuse_cycle(self, link: Link) -> None:
        paths = [[self, parameter] for parameter in link.term.references()]
        seen = set()
        for path in paths:
            if path[-1] is self:
                raise InputError(f"that makes a cycle, {' → '.join(p.name for p in path)}.")
            if path[-1] not in seen:
                seen.add(path[-1])
                paths.extend([*path, parameter] for parameter in path[-1]._followed)

    def _downstream(self, value: float) -> dict["Parameter", float]:
        """The values that all followers take when this parameter has `value`."""
        affected = list(self._followers)
        for parameter in affected:
            affected.extend(other for other in parameter._followers if other not in affected)
        values = {self: value}
        for parameter in in_link_order(affected):
            assert parameter.source
            values[parameter] = float(
                parameter.source.term.evaluate(lambda p: values.get(p, p.value))
            )
        del values[self]
        return values

    def _check_followers(self, value: float) -> None:
        if self._followers:
            for follower, result in self._downstream(value).items():
                name = f"{follower.name}, which follows {self.name} = {value:g},"
                checked_number(name, result, follower.kind.low, follower.kind.high)

    def _settle(self, holders: list[Node], layout: bool) -> None:
        if self._followers:
            values = self._downstream(self.value).items()
            stored = [(follower, follower._store({"value": value})) for follower, value in values]
            for follower, changes in stored:
                follower._announce(changes)
        for holder in holders:
            holder.value_changed()

    def _adopt(self) -> None:
        for parameter in self._followed:
            parameter._followers.discard(self)
        self._followed = tuple(self.source.term.references()) if self.source else ()
        for parameter in self._followed:
            parameter._followers.add(self)

    def _scope(self) -> dict[str, "Parameter"]:
        """The parameters that a link can name: the sample's, or else the experiment's."""
        holders = self.holders()[1:]
        scopes = [node for node in holders if getattr(node, "is_link_scope", False)]
        scope: dict[str, Parameter] = {}
        for node in scopes[:1] or holders:
            scope.update(getattr(node, "parameters", {}))
        return scope

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        del state["_followers"], state["_followed"]
        return state | {"_owner": None}

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        state = f"= {self.expression}" if self.expression else self.status
        if self.range != NO_RANGE:
            state += ", {} to {}".format(*map(figures, self.bounds))
        amount = f"{figures(self.value, 6)} {self.unit}".strip()
        return f"<{self.name} = {amount} ({state})>"


def in_link_order(linked: Iterable[Parameter]) -> list[Parameter]:
    """Linked parameters, each after those of them that it follows."""
    graph: Mapping[Parameter, Iterable[Parameter]] = {p: p._followed for p in linked}
    return [p for p in TopologicalSorter(graph).static_order() if p in graph]
