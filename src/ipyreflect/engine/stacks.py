"""From parameter values to slabs, for our own samples."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from ..arrays import Floats
from ..model.layers import Row
from ..model.term import Term
from .kernel import CHANNELS


class Stack(Protocol):
    """The sample in one state (contrast, spin, …)."""

    labels: Sequence[str]

    def __call__(self, values: Floats) -> Sequence[Floats]:
        """For each row of values, slabs as (thickness, SLD, absorption, roughness), fronting first.

        The number of slabs can differ from one row to the next. Where spins can flip, three more
        columns hold the magnetic SLD, its angle to the field, and the index in CHANNELS.
        """


class RowStack:
    """Rows of Terms, evaluated for many parameter sets at once."""

    def __init__(
        self, rows: list[Row], index: Mapping[Any, int], spin: str | None, flips: bool
    ) -> None:
        self.labels: Sequence[str] = [row.label for row in rows]
        self._spin, self._flips = spin, flips
        computed: dict[Term, int] = {}

        def column(term: Term) -> int:
            if term.operation == "reference":
                return index[term.operands[0]]
            return ~computed.setdefault(term, len(computed))  # counted from the end

        self._columns = np.array([[column(term) for term in row[1:]] for row in rows])
        terms = [term.rebound(index.__getitem__) for term in reversed(computed)]
        self._constants = np.array([t.operands[0] if t.operation == "number" else 0 for t in terms])
        self._formulas = [
            (i - len(terms), t) for i, t in enumerate(terms) if t.operation != "number"
        ]

    def __call__(self, values: Floats) -> Sequence[Floats]:
        known = values.shape[1]
        extended = np.empty((len(values), known + self._constants.size))
        extended[:, :known], extended[:, known:] = values, self._constants
        for column, term in self._formulas:
            extended[:, column] = term.of_rows(values)
        table = extended[:, self._columns]
        slabs, solvent, magnetic = table[..., :4], table[..., 4:5], table[..., 5]
        if self._spin and not self._flips:
            slabs[..., 1] += magnetic if self._spin == "up" else -magnetic
        if solvent.any():
            slabs[..., 1:3] += solvent * (slabs[:, -1:, 1:3] - slabs[..., 1:3])
        if self._spin and self._flips:
            channel = np.full(solvent.shape, CHANNELS.index(self._spin))
            slabs = np.concatenate(
                [slabs, table[..., 5:6] * (1 - solvent), table[..., 6:], channel], axis=-1
            )
        return slabs  # type: ignore[return-value]
