"""A plot as plain data, from which both its picture and its CSV are made."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ..arrays import Floats


@dataclass(frozen=True)
class Curve:
    """`error` is a bar on points and a band on lines. A "row" is a named bar of length x."""

    kind: Literal["line", "dashed", "faint", "points", "bars", "row"]
    label: str
    colour: int
    x: Floats
    y: Floats
    error: Floats | None = None
    #: In the legend, where that is not the label.
    entry: str = ""


@dataclass(frozen=True)
class Map:
    """z[y, x], in colours from `limits`, or as filled contours at `levels`."""

    label: str
    x: Floats
    y: Floats
    z: Floats
    limits: tuple[float, float] | None = None
    diverging: bool = False
    levels: Floats | None = None


@dataclass(frozen=True)
class Axes:
    x_label: str
    y_label: str
    curves: Sequence[Curve] = ()
    map: Map | None = None
    title: str = ""
    log_x: bool = False
    log_y: bool = False
    legend: bool = True
    #: Relative to a plot of usual height.
    height: float = 1.0


@dataclass(frozen=True)
class Figure:
    """Rows of axes. With `shared`, a column has one x axis, and a row one y label."""

    rows: Sequence[Sequence[Axes]]
    shared: bool = False
    #: The width and the usual height of one plot, in inches.
    cell: tuple[float, float] = (4.2, 3.0)
    #: In the place of the curves' own numbers, where those are only a drawing.
    numbers: Sequence[Sequence[Any]] = field(default=())

    def csv(self) -> str:
        return as_csv(self.numbers or self._records())

    def _records(self) -> Iterator[Sequence[Any]]:
        everything = [axes for row in self.rows for axes in row]
        maps = any(axes.map for axes in everything)
        yield ("series", "x quantity", "x", "y quantity", "y", "error", *["value"] * maps)
        for axes in everything:
            for curve in axes.curves:
                name = ": ".join(filter(None, [axes.title, curve.label])) or curve.kind
                errors = np.full(len(curve.x), np.nan) if curve.error is None else curve.error
                for x, y, error in zip(curve.x, curve.y, errors, strict=True):
                    yield (name, axes.x_label, x, axes.y_label, y, error, *[""] * maps)
            if picture := axes.map:
                name = ": ".join(filter(None, [axes.title, picture.label]))
                for y, row in zip(picture.y, picture.z, strict=True):
                    for x, z in zip(picture.x, row, strict=True):
                        yield (name, axes.x_label, x, axes.y_label, y, "", z)


def as_csv(rows: Iterable[Sequence[Any]]) -> str:
    def cell(value: Any) -> str:
        if not isinstance(value, str):
            return "" if math.isnan(value) else repr(float(value))
        # A spreadsheet would run such text as a formula.
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value

    text = io.StringIO()
    # With every text quoted, a semicolon or tab in a name cannot begin a cell either.
    for row in rows:
        cells = [cell(value) for value in row]
        risky = any(isinstance(v, str) and {*v} & {*";\t"} for v in row)
        csv.writer(
            text, lineterminator="\n", quoting=csv.QUOTE_ALL if risky else csv.QUOTE_MINIMAL
        ).writerow(cells)
    return text.getvalue()
