"""Tables of numbers in text, however they are separated, and the lines above them."""

import csv
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from .. import limits
from ..arrays import Flags, Floats
from ..errors import InputError

_COMMENT = ("#", "%", "!", "//", "*", '"#')
_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "-", "--"}
_DECIMAL = re.compile(r"[-+]?\d*[.,]\d+([eE][-+]?\d+)?")
_TYPOGRAPHY = str.maketrans({"\N{MINUS SIGN}": "-", "\N{NO-BREAK SPACE}": " ", "\ufeff": ""})


class Dialect(NamedTuple):
    separator: str | None  # None: any white space
    decimal: str

    def cells(self, line: str) -> list[str]:
        if self.separator is None:
            return [cell.strip("\"'") for cell in line.split()]
        cells = line.split(self.separator)
        if '"' in line and len(line) < csv.field_size_limit():
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        return [cell.strip() for cell in cells]

    def number(self, cell: str) -> float | None:
        """NaN for a missing value, None for text."""
        if self.decimal == ",":
            if "." in cell:
                return None
            cell = cell.replace(",", ".")
        try:
            return None if "_" in cell else float(cell)
        except ValueError:
            if re.fullmatch(r"[-+]?[\d.]+[dD][-+]?\d+", cell):  # Fortran's exponent
                return Dialect(None, ".").number(cell.lower().replace("d", "e"))
            return math.nan if cell.lower() in _MISSING else None

    def row(self, line: str) -> list[float | None]:
        if self.decimal == "." and "_" not in line:
            with suppress(ValueError):  # most rows are nothing but numbers
                return list(map(float, line.split(self.separator)))
        plain = unicodedata.normalize("NFKC", line.partition(" #")[0])
        return [self.number(cell) for cell in self.cells(plain)]


_DIALECTS = [
    Dialect(separator, decimal) for decimal in ".," for separator in (",", ";", "|", "\t", None)
]


@dataclass
class Block:
    """Rows of numbers, with NaN for what is missing, and the text that came before them."""

    preamble: list[str]
    numbers: Floats
    dialect: Dialect
    #: A matrix's label in its top left cell.
    corner: str = ""

    @property
    def filled(self) -> Flags:
        """The columns that hold any number. A trailing separator leaves one empty."""
        return np.asarray(~np.isnan(self.numbers).all(axis=0))


def read_blocks(
    text: str, starts_block: Callable[[str, int, Dialect], bool], *, corner: bool = False
) -> list[Block]:
    """`starts_block(line, width, dialect)` says whether text between rows begins a new table.

    With `corner`, the first row may begin with a label, or be one cell short.
    """
    if (count := max(text.count("\n"), text.count("\r"))) > limits.TABLE_CELLS // 4:
        raise InputError(f"it has {count} lines; the limit is {limits.TABLE_CELLS // 4}.")
    lines = (text if text.isascii() else text.translate(_TYPOGRAPHY)).splitlines()
    spread = lines[:: 1 + len(lines) // 50_000]
    dialect, shape = _layout([line for line in spread if _could_be_row(line)])
    if len(lines) * len(shape) > limits.TABLE_CELLS:
        raise InputError(f"it holds more than the limit of {limits.TABLE_CELLS} numbers.")
    tables: list[tuple[list[str], list[list[float | None]]]] = []
    pending: list[str] = []
    label = ""
    for count, line in enumerate(lines, 1):
        if not line.strip(' \t,;|"\x1a'):
            continue
        row = dialect.row(line) if _could_be_row(line) else []
        while len(row) > len(shape) and row[-1] != row[-1]:  # a separator at the end
            row.pop()
        if corner and not tables and row and _is_axis(row[1:]):
            if len(row) == len(shape) and row[0] is None:
                label = dialect.cells(line)[0]
                row = [math.nan if cell is None else cell for cell in row]
            elif len(row) == len(shape) - 1 > 2 and all(map(_is_value, row)):
                row.insert(0, math.nan)
        if len(row) == len(shape) and _fits(row, shape):
            if not tables or (
                pending and any(starts_block(t, len(shape), dialect) for t in pending)
            ):
                tables.append((pending, []))
            tables[-1][1].append(row)
            pending = []
            if len(tables[-1][1]) > limits.POINTS and not corner:
                raise InputError(
                    f"a curve in it has more than the limit of {limits.POINTS} points."
                )
        elif _is_damaged_row(row, shape, line, among_rows=bool(tables) and not pending):
            raise InputError(
                f"line {count} is not {sum(shape)} numbers like the rest: {line.strip()[:80]!r}."
            )
        else:
            pending.append(line)
    return [
        Block(above, np.array(rows, dtype=np.float64), dialect, label) for above, rows in tables
    ]


def _could_be_row(line: str) -> bool:
    first = line.lstrip()[:2]
    return first[:1].isdigit() or (not first.startswith(_COMMENT) and any(map(str.isdigit, line)))


def _is_value(cell: float | None) -> bool:
    return cell is not None and cell == cell


def _is_axis(cells: list[float | None]) -> bool:
    """Whether these are numbers, but for a stray cell or a separator at the end."""
    values = sum(map(_is_value, cells))
    return values == len(cells) or values >= max(3, len(cells) - 2)


def _layout(lines: list[str]) -> tuple[Dialect, tuple[bool, ...]]:
    """The dialect in which most lines hold numbers, and which of their cells do."""
    sample = lines[:: max(1, len(lines) // 60)]
    sample = sample[: max(3, 200_000 // (1 + max(map(len, sample), default=0)))]
    best: tuple[tuple[int, int], Dialect, tuple[bool, ...]] | None = None
    signs = {None, ".", *"".join(sample)}
    for dialect in (dialect for dialect in _DIALECTS if {*dialect} <= signs):
        rows = [row for row in map(dialect.row, sample) if sum(map(_is_value, row)) >= 2]
        shapes = Counter(tuple(cell is not None for cell in row) for row in reversed(rows))
        for shape, count in shapes.most_common(1):
            # Text cells count against a dialect: they are what a wrong separator leaves.
            score = (count * (1 if all(shape) else 0) + count, -shape.count(False))
            if best is None or score > best[0]:
                best = (score, dialect, shape)
    if best is None:
        raise InputError("it holds no table of two or more columns of numbers.")
    _, dialect, shape = best
    # Otherwise a column in the other style would pass for labels, and the rest would move up.
    for cells in map(dialect.cells, sample[len(sample) // 2 :][:3]):
        if len(cells) == len(shape) and any(
            not numeric and _DECIMAL.fullmatch(cell)
            for cell, numeric in zip(cells, shape, strict=True)
        ):
            raise InputError("some columns have decimal points, and others decimal commas.")
    return dialect, shape


def _fits(row: list[float | None], shape: tuple[bool, ...]) -> bool:
    return None not in compress(row, shape) and any(map(_is_value, row))


def _is_damaged_row(
    row: list[float | None], shape: tuple[bool, ...], line: str, among_rows: bool
) -> bool:
    if not row:
        return False
    values = sum(map(_is_value, row))
    if among_rows:
        return bool(re.match(r"""[\s"']*[-+.,]?\d""", line)) or values >= 2
    # Above the table, whole numbers are a title's or a count of the rows.
    fractions = sum(_is_value(cell) and not float(cell or 0).is_integer() for cell in row)
    starts_as_number = bool(re.match(r"""[\s"']*[-+]?\d*[.,]\d""", line))
    if len(row) == len(shape):
        return (
            values > 0
            if starts_as_number
            else fractions >= max(1, len(row) - 1) and ":" not in line and "=" not in line
        )
    return starts_as_number and fractions >= 2
