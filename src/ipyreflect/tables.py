"""Results as tables: aligned text in a terminal, HTML in a notebook."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape


@dataclass(frozen=True)
class Table:
    """Rows of text under a header, with notes below."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    below: "Table | None" = None

    def text(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(len(cell) for cell in column) for column in zip(*lines, strict=True)]
        aligned = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        return "\n".join([*aligned, *self.notes, *(["", self.below.text()] if self.below else [])])

    def html(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            inner = (f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells)
            return f"<tr>{''.join(inner)}</tr>"

        body = "".join(row("td", cells) for cells in self.rows)
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        table = f"<table><thead>{row('th', self.header)}</thead><tbody>{body}</tbody></table>"
        below = self.below.html() if self.below else ""
        # The classes stop MathJax from reading a $ in a name as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{notes}{below}</div>'


class Tabular:
    """Something that prints as its `table()`."""

    def table(self) -> Table:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.table().text()

    def _repr_html_(self) -> str:
        return self.table().html()


def with_unit(name: str, unit: str, between: str = " ") -> str:
    return f"{name}{between}({unit})" if unit else name


def figures(value: float, digits: int = 3) -> str:
    """`value` to so many significant figures, with an exponent only where it is shorter."""
    if math.isnan(value):
        return "n/a"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:.{max(digits, 6)}g}".replace("e-0", "e-").replace("e+0", "e")


def plus_minus(value: float, sigma: float) -> str:
    """The value goes as far as its σ's second figure."""
    digits = 5
    if value and 0 < sigma < math.inf and math.isfinite(value):
        digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(sigma)) + 2
    return f"{figures(value, min(digits, 9)) if digits > 0 else 0} ± {figures(sigma, 2)}"


def finite(number: float) -> float | None:
    """JSON has no infinity, so null stands for it."""
    return number if math.isfinite(number) else None
