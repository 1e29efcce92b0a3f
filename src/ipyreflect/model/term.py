"""Arithmetic on parameters, kept as a tree. Links and the bilayer's formulas are both Terms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

OPERATORS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "negative": np.negative,
}
FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "tanh": np.tanh,
    "min": np.minimum,
    "max": np.maximum,
}
_UFUNCS = OPERATORS | FUNCTIONS


@dataclass(frozen=True)
class Term:
    """A number, a reference to a value kept elsewhere, or an operation on other Terms."""

    operation: str
    operands: tuple[Any, ...]

    def evaluate(self, look_up: Callable[[Any], Any]) -> Any:
        """The value, given each reference's. Arrays broadcast; a failure gives NaN or ∞."""
        with np.errstate(all="ignore"):
            return self._evaluate(look_up)

    def of_rows(self, values: np.ndarray) -> Any:
        """The value for each row of `values`, where the references are column numbers."""
        return self.evaluate(values.T.__getitem__)

    def _evaluate(self, look_up: Callable[[Any], Any]) -> Any:
        if self.operation == "number":
            return self.operands[0]
        if self.operation == "reference":
            return look_up(self.operands[0])
        return _UFUNCS[self.operation](*(term._evaluate(look_up) for term in self.operands))

    def references(self) -> Iterator[Any]:
        if self.operation == "reference":
            yield self.operands[0]
        elif self.operation != "number":
            for term in self.operands:
                yield from term.references()

    def rebound(self, replace: Callable[[Any], Any]) -> "Term":
        """The same arithmetic on other references."""
        if self.operation == "number":
            return self
        if self.operation == "reference":
            return reference(replace(self.operands[0]))
        return Term(self.operation, tuple(term.rebound(replace) for term in self.operands))

    def __add__(self, other: "Term") -> "Term":
        return Term("+", (self, other))

    def __mul__(self, other: "Term") -> "Term":
        return Term("*", (self, other))

    def __truediv__(self, other: "Term") -> "Term":
        return Term("/", (self, other))


def number(value: float) -> Term:
    return Term("number", (float(value),))


def reference(target: Any) -> Term:
    return Term("reference", (target,))


ZERO = number(0)
