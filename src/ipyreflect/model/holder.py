"""Model objects that own parameters."""

from collections.abc import Iterable, Mapping
from typing import Any, Self, TypeVar, overload
from weakref import ReferenceType

from ..errors import InputError, unknown_name
from ..tables import Table, figures
from .kinds import Kind
from .node import Node
from .parameter import NO_RANGE, Parameter

T = TypeVar("T")


class Named(dict[str, T]):
    """A dict by parameter name, whose KeyError offers the nearest names."""

    def __missing__(self, name: str) -> T:
        raise unknown_name("parameter", name, self)


class Quantity:
    """An attribute that gives a Parameter, and sets its value when a number is assigned."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, holder: None, owner: type) -> Self: ...
    @overload
    def __get__(self, holder: "Holder", owner: type) -> Parameter: ...
    def __get__(self, holder: "Holder | None", owner: type) -> Any:
        if holder is None:
            return self
        if self.name not in holder._own:
            raise AttributeError(f"{holder.describe(self.name)} does not exist.")
        return holder._own[self.name]

    def __set__(self, holder: "Holder", value: float) -> None:
        self.__get__(holder, type(holder)).value = value


class Holder(Node):
    """A node with Quantity attributes."""

    def __init__(self) -> None:
        super().__init__()
        self._own: dict[str, Parameter] = {}

    def _create(
        self, label: str, value: Any, cls: type[Parameter] = Parameter, **settings: Any
    ) -> None:
        kind = getattr(type(self), label).kind
        self._own[label] = cls(label, value, kind=kind, owner=self, **settings)

    @property
    def own(self) -> Mapping[str, Parameter]:
        """This object's own parameters, by their short names."""
        return self._own

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        """Every parameter at or below this object, by its full name."""
        return by_unique_name((p.name, p) for p in self.walk() if isinstance(p, Parameter))

    def children(self) -> Iterable[Node]:
        return self._own.values()

    def _check_links_stay_inside(self) -> None:
        inside = set(self.parameters.values())
        for parameter in inside:
            for source in parameter.source.term.references() if parameter.source else ():
                if source not in inside:
                    raise InputError(
                        f"{parameter.name} is linked to {source.name}, which would not be part "
                        f"of the model. Unlink {parameter.name} first."
                    )

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        for parameter in self._own.values():
            if not parameter.foreign:
                parameter._owner = ReferenceType(self)


def by_unique_name(items: Iterable[tuple[str, T]]) -> Named[T]:
    """Each object once, under its first name. A name that recurs gets " (2)", " (3)" …"""
    named: Named[T] = Named()
    seen = set()
    for name, item in items:
        if id(item) not in seen:
            seen.add(id(item))
            unique, count = name, 1
            while unique in named:
                count += 1
                unique = f"{name} ({count})"
            named[unique] = item
    return named


def parameter_table(parameters: Mapping[str, Parameter], notes: Iterable[str] = ()) -> Table:
    """The parameters that matter: those fixed at zero are left out."""
    rows = [
        (
            name,
            figures(p.value, 6),
            p.unit,
            f"= {p.expression}" if p.expression else p.status,
            "" if p.range == NO_RANGE else "{} to {}".format(*map(figures, p.bounds)),
            "{} ± {}".format(*map(figures, p.prior)) if p.prior else "",
        )
        for name, p in parameters.items()
        if p.value or p.status != "fixed"
    ]
    return Table(("parameter", "value", "unit", "state", "range", "prior"), rows, tuple(notes))
