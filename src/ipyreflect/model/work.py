"""What a project keeps beside the model itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import InputError
from ..tables import Table, Tabular
from .instrument import Instrument, Monochromatic
from .measurement import Measurement


@dataclass(frozen=True, eq=False)
class Pinned:
    """A plan that is kept for comparison, with its scale, background and resolution."""

    measurements: tuple[Measurement, ...]
    instrument: Instrument | Monochromatic
    settings: Mapping[str, float]


@dataclass(frozen=True, eq=False, repr=False)
class Record(Tabular):
    """A fit, prediction, posterior or plan as plain data. It prints as the result did."""

    summary: str
    trusted: bool
    shown: Table
    values: Mapping[str, float] = field(default_factory=dict)
    sigma: Mapping[str, float] = field(default_factory=dict)
    trajectory: Mapping[str, Any] = field(default_factory=dict)
    band: Mapping[str, Any] = field(default_factory=dict)
    measurements: tuple[Measurement, ...] = ()

    def table(self) -> Table:
        return self.shown


@dataclass(frozen=True, eq=False)
class Work:
    pinned: Pinned | None = None
    #: The latest of each kind: "fit", "prediction", "posterior" and "plan".
    results: Mapping[str, Record] = field(default_factory=dict)
    #: What a document's monitor watches, and its targets.
    watch: str = ""
    targets: Mapping[str, float] = field(default_factory=dict)

    def with_result(self, result: Any) -> "Work":
        if not hasattr(result, "recorded_as"):
            raise InputError(
                "A project holds fits, predictions, posteriors and plans, "
                f"not {type(result).__name__}."
            )
        names = ("values", "sigma", "trajectory", "band")
        parts: dict[str, Any] = {name: dict(getattr(result, name, {})) for name in names}
        record = Record(
            result.summary,
            bool(getattr(result, "trusted", True)),
            result.table(),
            measurements=tuple(getattr(result, "measurements", ())),
            **parts,
        )
        earlier = {kind: old for kind, old in self.results.items() if kind != result.recorded_as}
        return replace(self, results=earlier | {result.recorded_as: record})
