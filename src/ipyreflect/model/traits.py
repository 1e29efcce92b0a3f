"""Traits whose refusals name the object, the value and what was expected."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any, Generic, TypeVar

import numpy as np
from traitlets import TraitType

from .. import limits
from ..arrays import Floats, checked_array
from ..errors import InputError
from .node import Node

T = TypeVar("T")


def checked_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a finite float from `low` to `high`."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, float | Real):
        raise InputError(f"{name} must be a number, not {value!r}.")
    number = float(value)
    if not math.isfinite(number):
        raise InputError(f"{name} must be finite, not {number}.")
    if number < low:
        raise InputError(f"{name} must be at least {low:g}, not {number:g}.")
    if number > high:
        raise InputError(f"{name} must be at most {high:g}, not {number:g}.")
    return number


def checked_whole(name: str, value: Any, low: float, high: float) -> int:
    number = checked_number(name, value, low, high)
    if not number.is_integer():
        raise InputError(f"{name} must be a whole number, not {number:g}.")
    return int(number)


def checked_choice(name: str, value: Any, choices: Iterable[T]) -> T:
    """The one of `choices` that `value` names, in any letter case."""
    for choice in choices:
        if str(choice).lower() == str(value).lower():
            return choice
    raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")


def checked_q(name: str, values: Any) -> Floats:
    q = checked_array(name, values, negative=False)
    if q.size > limits.POINTS:
        raise InputError(f"{name} has {q.size} points; the limit is {limits.POINTS}.")
    if q.size and q.max() > limits.LARGEST_Q:
        raise InputError(f"{name} reaches {q.max():g}; the limit is {limits.LARGEST_Q:g} 1/Å.")
    return q


class Checked(TraitType[T, Any], Generic[T]):
    """A trait that hands each new value, and the name to refuse it by, to `convert`."""

    default_value: Any = None

    def convert(self, name: str, value: Any) -> T:
        raise NotImplementedError

    def validate(self, obj: Node, value: Any) -> T:
        return self.convert(obj.describe(str(self.name)), value)


class Number(Checked[float]):
    def __init__(self, low: float, high: float, unit: str = "") -> None:
        super().__init__()
        self.low, self.high, self.unit = low, high, unit

    def convert(self, name: str, value: Any) -> float:
        return checked_number(name, value, self.low, self.high)


class Count(Checked[int]):
    def __init__(self, low: int, high: int) -> None:
        super().__init__()
        self.low, self.high = low, high

    def convert(self, name: str, value: Any) -> int:
        return checked_whole(name, value, self.low, self.high)


class Flag(Checked[bool]):
    def convert(self, name: str, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise InputError(f"{name} must be True or False, not {value!r}.")
        return bool(value)


class Choice(Checked[T]):
    def __init__(self, *choices: T) -> None:
        super().__init__(allow_none=None in choices)
        self.choices = choices

    def convert(self, name: str, value: Any) -> T:
        return checked_choice(name, value, self.choices)


class Name(Checked[str]):
    def __init__(self, *, optional: bool = False) -> None:
        super().__init__()
        self.optional = optional

    def validate(self, obj: Node, value: Any) -> str:
        return self.convert("name", value)  # an object cannot be described before it has a name

    def convert(self, name: str, value: Any) -> str:
        if not isinstance(value, str) or not (value.strip() or self.optional):
            raise InputError(f"A name must be some text, not {value!r}.")
        if len(value) > limits.NAME_CHARACTERS:
            raise InputError(f"A name can have at most {limits.NAME_CHARACTERS} characters.")
        if "`" in value:
            raise InputError(f"The name {value!r} holds a `, which links use to quote names.")
        return value.strip()


class Column(Checked[Floats]):
    """A read-only row of numbers, one for each point."""

    def __init__(self, *, negative: bool = True) -> None:
        super().__init__()
        self.negative = negative

    def convert(self, name: str, value: Any) -> Floats:
        array = checked_array(name, value, negative=self.negative)
        if array.ndim != 1:
            raise InputError(f"{name} must be one row of numbers, not of shape {array.shape}.")
        return array


class QColumn(Column):
    def convert(self, name: str, value: Any) -> Floats:
        return checked_q(name, super().convert(name, value))


class Maybe(Checked[T | None]):
    """Another trait, or None."""

    def __init__(self, trait: Checked[T]) -> None:
        super().__init__(allow_none=True)
        self.trait = trait

    def convert(self, name: str, value: Any) -> T:
        return self.trait.convert(name, value)


class One(Checked[T]):
    def __init__(self, kind: type[T]) -> None:
        super().__init__()
        self.kind = kind

    def convert(self, name: str, value: Any) -> T:
        if not isinstance(value, self.kind):
            raise InputError(f"{name} must be a {self.kind.__name__}, not {type(value).__name__}.")
        return value


class Many(Checked[tuple[T, ...]]):
    """A tuple, so that no change can be made in place and go unseen."""

    def __init__(self, *kinds: type[T]) -> None:
        super().__init__()
        self.kinds = kinds

    def convert(self, name: str, value: Any) -> tuple[T, ...]:
        single = isinstance(value, (*self.kinds, str)) or not isinstance(value, Iterable)
        items = (value,) if single else tuple(value)
        for item in items:
            if not isinstance(item, self.kinds):
                expected = " or ".join(kind.__name__ for kind in self.kinds)
                raise InputError(f"Each of {name} must be a {expected}, not {item!r}.")
        if len(set(map(id, items))) < len(items):
            raise InputError(f"{name} holds the same object twice.")
        return items
