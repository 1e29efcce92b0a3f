"""A recommended plan."""

import copy
import csv
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...model.experiment import Experiment
from ...model.holder import Named
from ...model.materials import D2O, H2O
from ...model.measurement import Measurement
from ...tables import Table, Tabular, figures
from ..fisher import Information


def mixture(contrast: float | None) -> str:
    """H2O:D2O by volume, where the contrast is that of some water."""
    if contrast is None or not H2O - 0.01 <= contrast <= D2O + 0.01:
        return ""
    heavy = round(100 * (contrast - H2O) / (D2O - H2O))
    return f"{100 - heavy}:{heavy}"


@dataclass(repr=False, eq=False)
class Plan(Tabular):
    """`measurements` in the order in which to run them. The model changes only on `.apply()`."""

    experiment: Experiment = field(compare=False)
    measurements: list[Measurement]
    #: No plan does better than this one divided by its efficiency.
    efficiency: float
    #: Minutes lost in changes.
    changeover: float
    #: With this plan, and with the experiment's present one. The data count in both.
    info: Information
    current: Information
    #: The counting time in which the present plan would do as well. NaN if there is none.
    current_minutes: float
    recorded_as = "plan"

    @property
    def minutes(self) -> float:
        """The beam time in all, changes included."""
        return sum(measurement.minutes for measurement in self.measurements) + self.changeover

    @property
    def sigma(self) -> Named[float]:
        return self.info.sigma

    @property
    def gain(self) -> float:
        """How many times longer the present plan would take."""
        return self.current_minutes / self.minutes if self.minutes else math.nan

    @property
    def minutes_saved(self) -> float:
        return self.current_minutes - self.minutes

    def apply(self) -> None:
        """Put these measurements in the place of the planned ones."""
        self.experiment.measurements = copy.deepcopy(self.measurements)

    @property
    def summary(self) -> str:
        if not self.measurements:
            return "The data have reached the targets already."
        count = len(self.measurements)
        text = f"{count} measurement{'s' * (count > 1)} in {figures(self.minutes, 4)} min"
        text += f", at least {math.floor(1000 * self.efficiency) / 10:g} % efficient."
        if math.isinf(self.current_minutes):
            return f"{text} The present plan would never do as well."
        if math.isnan(self.gain):
            return text
        needed = f"{figures(self.current_minutes)} min ({figures(self.gain)} times as long)"
        return f"{text} The present plan would need {needed}."

    def run_sheet(self) -> Table:
        return run_sheet(self.measurements)

    def to_csv(self) -> str:
        """The run sheet."""
        return run_sheet_csv(self.measurements)

    def table(self) -> Table:
        rows = []
        for name, sigma in self.info.sigma.items():
            before = self.current.sigma[name]
            change = f"{sigma / before - 1:+.0%}" if math.isfinite(sigma + before) else ""
            rows.append((name, figures(sigma), figures(before), self.info.units[name], change))
        sheet = self.run_sheet()
        below = Table(("parameter", "σ", "with the present plan", "unit", "change"), rows)
        return Table(sheet.header, sheet.rows, [self.summary], below)


def run_sheet(measurements: Sequence[Measurement]) -> Table:
    columns = {
        "angle (°)": [f"{m.angle:g}" for m in measurements],
        "minutes": [f"{m.minutes:g}" for m in measurements],
        "contrast": ["" if m.contrast is None else f"{m.contrast:g}" for m in measurements],
        "H2O:D2O": [mixture(m.contrast) for m in measurements],
        "spin": [m.spin or "" for m in measurements],
        "sample": [
            "bare" if m.bare else f"model {m.model}" if m.model else "" for m in measurements
        ],
    }
    used = {"run": [str(n + 1) for n in range(len(measurements))]} | {
        k: v for k, v in columns.items() if any(v)
    }
    return Table(list(used), list(zip(*used.values(), strict=True)))


def run_sheet_csv(measurements: Sequence[Measurement]) -> str:
    """A spreadsheet would read 40:60 as a time, so the ratio is two columns."""
    sheet, text = run_sheet(measurements), io.StringIO()
    for row in (sheet.header, *sheet.rows):
        cells = [
            part
            for title, cell in zip(sheet.header, row, strict=True)
            for part in _cells(title, cell)
        ]
        csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue()


def _cells(title: str, cell: str) -> list[str]:
    if title != "H2O:D2O":
        return [cell]
    return ["H2O (%)", "D2O (%)"] if cell == title else [*cell.split(":"), ""][:2]
