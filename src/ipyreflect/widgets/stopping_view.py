"""σ against counting time, with targets to drag."""

from collections.abc import Mapping
from typing import Any

import bqplot
import numpy as np

from ..analysis.stopping import Forecast, checked_targets, in_words
from ..model.experiment import Experiment
from ..model.node import MODEL_LOCK
from ..tables import figures
from .charts import FollowingChart, colour, figure, swatch, text_html
from .design_session import DesignSession

_MOST_BY_DEFAULT = 6


class StoppingView(FollowingChart):
    """Drag a dot up or down to change its target. Without `targets`, each starts at half of σ."""

    _session: DesignSession

    def __init__(self, experiment: Experiment, targets: Mapping[str, float] | None = None) -> None:
        super().__init__(DesignSession.of(experiment))
        info = self._session.snapshot.info
        if targets is None:
            known = [name for name in info.names if info.determined[name]][:_MOST_BY_DEFAULT]
            targets = {name: float(f"{info.sigma[name] / 2:.1g}") for name in known}
        self._targets = checked_targets(targets, info.names)
        self._shown: list[str] = []
        #: For each target, the minutes beyond the data.
        self.minutes: dict[str, float] = {}
        self._scales = scales = {"x": bqplot.LogScale(), "y": bqplot.LogScale()}
        self._lines = bqplot.Lines(scales=scales)
        self._guides = bqplot.Lines(scales=scales, line_style="dashed", stroke_width=1)
        self._dots = bqplot.Scatter(
            scales=scales, enable_move=True, restrict_y=True, default_size=170, stroke="white"
        )
        self._dots.on_drag_end(self._dragged)
        marks = [self._lines, self._guides, self._dots]
        chart = figure(
            marks,
            scales["x"],
            scales["y"],
            "further counting time (min)",
            "σ, in each parameter's unit",
        )
        chart.layout.flex = "none"
        self.children = [chart, self.message, self.menu]
        self.follow()

    @property
    def targets(self) -> Mapping[str, float]:
        return dict(self._targets)

    @targets.setter
    def targets(self, targets: Mapping[str, float]) -> None:
        with MODEL_LOCK:
            self._targets = checked_targets(targets, self._session.snapshot.info.names)
            self.redraw()

    def _dragged(self, _: Any, event: dict[str, Any]) -> None:
        self.targets = self._targets | {
            self._shown[event["index"]]: float(f"{event['point']['y']:.2g}")
        }

    def redraw(self) -> None:
        info = self._session.snapshot.info
        forecast = Forecast.of(info)
        self._shown = names = [name for name in self._targets if name in info.names]
        self.minutes = {name: forecast.minutes_to(name, self._targets[name]) for name in names}
        usual = self._session.model.minutes or 30
        finite = [minutes for minutes in self.minutes.values() if 0 < minutes < np.inf]
        times = np.geomspace(
            min([usual / 30, *np.divide(finite, 2)]),
            max([usual * 100, *np.multiply(finite, 3)]),
            60,
        )
        sigma = np.array([forecast.sigma(t) for t in times]).T[
            [info.names.index(name) for name in names]
        ]
        sigma[~np.isfinite(sigma)] = np.nan
        wanted = np.array([self._targets[name] for name in names])
        at = np.clip(list(self.minutes.values()), times[0], times[-1])
        heights = np.concatenate([sigma[sigma > 0], wanted, [] if names else [1]])
        self._scales["x"].min, self._scales["x"].max = times[0] / 1.1, times[-1] * 1.1
        self._scales["y"].min, self._scales["y"].max = heights.min() / 2, heights.max() * 2
        guides = (
            np.column_stack([np.full(at.size, times[0]), at]),
            np.column_stack([wanted, wanted]),
        )
        self._lines.labels = names
        for mark, (x, y) in (
            (self._lines, (times, sigma)),
            (self._guides, guides),
            (self._dots, (at, wanted)),
        ):
            with mark.hold_sync():
                mark.x, mark.y, mark.colors = (
                    x,
                    y,
                    [colour(index) for index in range(len(names) or 1)],
                )
        lines = (
            swatch(
                index,
                f"{name} to ±{figures(self._targets[name])} {info.units[name]}: "
                f"{in_words(self.minutes[name])}",
            )
            for index, name in enumerate(names)
        )
        self.message.value = text_html("<br>".join(lines))
