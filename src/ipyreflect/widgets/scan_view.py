"""A scan as a chart that follows the model. A click puts that point into the plan."""

from typing import Any

import bqplot
import ipywidgets
import numpy as np

from ..analysis.planning.scan import Scan, scan, scanned_runs
from ..model.experiment import Experiment
from ..model.history import all_or_nothing
from ..model.traits import checked_choice
from ..tables import with_unit
from .charts import FollowingChart, colour, figure, legend, side_by_side, text_html
from .design_session import DesignSession

_UNITS = {
    "σ": "in each parameter's unit",
    "relative σ": "1 at each parameter's best",
    "information": "per unit squared",
}


class ScanView(FollowingChart):
    """`ir.scan`, with the same keywords: lines, or for two quantities a map."""

    _session: DesignSession
    scan: Scan

    def __init__(
        self, experiment: Experiment, x: str, y: str | None = None, **options: Any
    ) -> None:
        super().__init__(DesignSession.of(experiment))
        self._request, self._further = (x, y, options), bool(options.get("further"))
        self.scan = scan(experiment, x, y, **options)
        self._measure = ipywidgets.ToggleButtons(
            options=list(_UNITS), style={"button_width": "110px"}
        )
        self._parameter = ipywidgets.Dropdown(
            options=self.scan.names, layout={"display": None if y else "none"}
        )
        labels = [with_unit(name, self.scan.units[name]) for name in self.scan.axes]
        across = bqplot.LogScale() if x == "angle" else bqplot.LinearScale()
        up = bqplot.LogScale() if y in (None, "angle") else bqplot.LinearScale()
        self._scales, self._shades = {"x": across, "y": up}, bqplot.ColorScale(scheme="viridis")
        self._lines = bqplot.Lines(scales=self._scales)
        # bqplot reports clicks on points, and not on lines, so the points are there to be hit.
        looks: dict[str, Any] = (
            {"marker": "square", "default_size": 330}
            if y
            else {"opacities": [0], "default_size": 150}
        )
        self._points = bqplot.Scatter(
            scales=self._scales | {"color": self._shades}, stroke_width=0, **looks
        )
        self._points.on_element_click(lambda _, event: self._clicked(event["data"]))
        for scale, name in zip((across, up), self.scan.axes, strict=False):
            values = self.scan.axes[name]
            half = (
                (values[1] / values[0]) ** 0.5
                if name == "angle" and values.size > 1
                else np.ptp(values) / 2 / max(values.size - 1, 1)
            )
            ends = (
                (values.min() / half, values.max() * half)
                if name == "angle"
                else (values.min() - half, values.max() + half)
            )
            scale.min, scale.max = map(float, ends)
        self._chart = figure(
            [self._lines, self._points], across, up, labels[0], labels[1] if y else ""
        )
        self._chart.layout.flex = "none"
        if y:
            self._chart.layout.width, self._chart.layout.height = "480px", "420px"
            self._chart.fig_margin = self._chart.fig_margin | {"right": 48, "bottom": 44}
        for control in (self._measure, self._parameter):
            control.observe(lambda _: self._draw(), "value")
        self.children = [
            side_by_side(self._measure, self._parameter, self.menu),
            self._chart,
            self.message,
        ]
        self._draw()
        self._drawn = experiment.revision
        self._session.attach(self)

    @property
    def measure(self) -> str:
        """What is drawn: "σ", "relative σ" (over its least in the scan) or "information"."""
        return self._measure.value

    @measure.setter
    def measure(self, measure: str) -> None:
        self._measure.value = checked_choice("measure", measure, self._measure.options)

    def redraw(self) -> None:
        x, y, options = self._request
        self.scan = scan(self._session.model, x, y, **options)
        if list(self._parameter.options) != self.scan.names:
            self._parameter.options = self.scan.names
        self._draw()

    def choose(self, **point: float) -> None:
        """Do what a click does, as one undo step: choose(contrast=2.07)."""
        experiment, history = self._session.model, self._session.history
        of_plan = {name: value for name, value in point.items() if name in ("contrast", "angle")}
        history.checkpoint()
        with all_or_nothing(experiment):
            for name in point.keys() - of_plan.keys():
                experiment.parameters[name].value = point[name]
            if of_plan:
                kept = experiment.measurements if self._further else ()
                experiment.measurements = [*kept, *scanned_runs(experiment, of_plan)]
        history.checkpoint()

    def _clicked(self, data: dict[str, float]) -> None:
        axes = zip(self.scan.axes.items(), (data["x"], data["y"]), strict=False)
        self.choose(
            **{
                name: float(np.clip(float(f"{at:.3g}"), values.min(), values.max()))
                for (name, values), at in axes
            }
        )

    def _draw(self) -> None:
        measure = self._measure.value
        of_sigma = measure != "information"
        found = self.scan.sigma if of_sigma else self.scan.information
        x, *y = self.scan.axes.values()
        shown = {
            name: np.where(np.isfinite(values) & (values > 0), values, np.nan)
            for name, values in found.items()
        }
        if measure == "relative σ":
            shown = {name: v / np.fmin.reduce(v, axis=None) for name, v in shown.items()}
        if y and self._parameter.value in shown:
            logs = np.log10(shown[self._parameter.value]).ravel()
            known = np.isfinite(logs)
            across, up = (grid.ravel()[known] for grid in np.meshgrid(x, y[0], indexing="ij"))
            with self._points.hold_sync():
                self._points.x, self._points.y, self._points.color = (
                    across,
                    up,
                    -logs[known] if of_sigma else logs[known],
                )
            self._points.labels = [f"{'−' * of_sigma}log₁₀ {measure} of {self._parameter.value}"]
            ends = (
                "from {:.2g} to {:.2g}".format(*10 ** np.percentile(logs[known], [0, 100]))
                if known.any()
                else "is nowhere finite"
            )
            self.message.value = text_html(
                f"{measure} {ends}; yellow is best. Click a point to use it."
            )
        elif not y:
            heights = np.array(list(shown.values())).reshape(-1, x.size)
            with self._lines.hold_sync():
                self._lines.labels = list(shown)
                self._lines.x, self._lines.y, self._lines.colors = (
                    x,
                    heights,
                    [colour(n) for n in range(len(shown) or 1)],
                )
            with self._points.hold_sync():
                self._points.x, self._points.y = (
                    np.broadcast_to(x, heights.shape)[heights > 0],
                    heights[heights > 0],
                )
            self._chart.axes[1].label = f"{measure}, {_UNITS[measure]}"
            self.message.value = text_html(
                f"{legend(self.scan.names)} &ensp; Click a line to use that point."
            )
