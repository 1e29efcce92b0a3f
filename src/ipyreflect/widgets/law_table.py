"""The GrowthView's table: the laws, the rest of the sample, and how much of the data is used."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..model.kinetics import Kinetics
from ..model.series import Series
from ..model.traits import checked_number
from .edits import typed_number
from .fields import Fields, group, plain_field
from .protocol import Field, Group, TablePart
from .sample_table import sample_table

_NO_NOISE = 1e9


@dataclass(frozen=True)
class Degradation:
    """Fewer points or fewer photons than were measured. None leaves the series as it is."""

    points: int | None = None
    counts: float | None = None

    def of(self, series: Series, seed: int = 0) -> Series:
        # The seed stays, so that a slider takes points away and does not shuffle them.
        noisy = (
            series if self.counts is None or series.r is None else series.noisy(self.counts, seed)
        )
        return noisy if self.points is None else noisy.sparse(self.points, seed)

    def changed(self, what: str, value: float | str, series: Series) -> "Degradation":
        number = None if value == "" else checked_number(what, typed_number(what, value), 1)
        if what == "points":
            return Degradation(
                None if number is None or number >= series.present.sum() else round(number),
                self.counts,
            )
        if series.r is None:
            raise InputError("The series is only a plan, so it has no counts to lower.")
        return Degradation(self.points, None if number is None or number >= _NO_NOISE else number)

    def row(self, series: Series) -> Group:
        def slider(name: str, value: float | None, most: float) -> Field:
            settings: dict[str, Any] = {
                "low": 1,
                "high": most,
                "whole": True,
                "inherited": value is None,
            }
            fill = float(np.log(value or most) / np.log(max(most, 2)))
            return plain_field(name, name, name, value or most, step=0.05, fill=fill, **settings)

        sliders = [
            slider("points", self.points, int(series.present.sum())),
            slider("counts", self.counts, _NO_NOISE),
        ]
        return group("degradation", "what if", [*sliders], captioned=True, detail="fewer data")


def law_table(kinetics: Kinetics, fields: Fields, degradation: Degradation) -> TablePart:
    rows = []
    for law in kinetics.laws:
        name = law.targets[0].name
        shown: list[Field | None] = [fields.parameter(p, label) for label, p in law.own.items()]
        rows.append(
            group(
                fields.editor.id_of(law),
                name.rpartition(".")[0] or name,
                shown,
                captioned=True,
                detail=name.rpartition(".")[2] if len(law.targets) == 1 else "growth",
            )
        )
    driven = {fields.editor.id_of(parameter) for parameter in kinetics.driven}
    for row in sample_table(kinetics.sample, fields)["groups"]:
        row["fields"], row["more"] = (
            [f for f in row["fields"] if f and f["id"] not in driven],
            [f for f in row["more"] if f["id"] not in driven],
        )
        row.update({"captioned": True, "removable": False, "siblings": None, "warning": ""})
        rows.append(row)
    settings: list[Field | None] = [
        fields.parameter(parameter) for parameter in kinetics.own.values()
    ]
    rows.append(group("settings", "set-up", settings, captioned=True))
    return TablePart(
        columns=[],
        groups=[degradation.row(kinetics.series), *rows],
        addable=["series"],
        menus=[],
        summary="",
    )
