"""What the bqplot views share."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import bqplot
import ipywidgets

from ..analysis.progress import Report
from .chart_export import COLOURS, ExportableChart
from .jobs import BackgroundJob
from .protocol import Frame
from .session import Session, message_of

_INK = "var(--jp-ui-font-color1, #888)"


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def figure(
    marks: Sequence[Any], x: Any, y: Any, x_label: str, y_label: str, title: str = ""
) -> bqplot.Figure:
    def axis(scale: Any, label: str, **more: Any) -> bqplot.Axis:
        ticks = (
            {"tick_format": "~g", "tick_values": _log_ticks(scale)}
            if isinstance(scale, bqplot.LogScale)
            else {}
        )
        return bqplot.Axis(
            scale=scale,
            label=label,
            grid_lines="solid",
            grid_color="#8882",
            label_color=_INK,
            **ticks,
            **more,
        )

    return bqplot.Figure(
        marks=list(marks),
        axes=[axis(x, x_label), axis(y, y_label, side="left", label_offset="48px")],
        title=title,
        title_style={"font-size": "13px", "fill": _INK},
        fig_margin={"top": 28 if title else 12, "bottom": 45, "left": 68, "right": 16},
        layout=ipywidgets.Layout(height="330px", flex="1 1 340px", min_width="0", width="auto"),
        padding_y=0.03,
    )


def _log_ticks(scale: bqplot.LogScale) -> list[float] | None:
    """Over a short range bqplot labels every tick, and the labels run together."""
    if not (scale.min and scale.max and 5 < scale.max / scale.min < 300):
        return None
    ticks = (multiple * 10.0**power for power in range(-12, 12) for multiple in (1, 2, 5))
    return [tick for tick in ticks if scale.min <= tick <= scale.max]


def side_by_side(*children: Any) -> ipywidgets.Box:
    return ipywidgets.Box(
        children, layout=ipywidgets.Layout(flex_flow="row wrap", align_items="center")
    )


def text_html(inner: str) -> str:
    """Markup that is already escaped, kept from MathJax and spaced like text."""
    return f'<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.5">{inner}</div>'


def swatch(index: int, text: str) -> str:
    dot = f'<span style="color:{colour(index)}">●</span>'
    return f'<span style="white-space:nowrap">{dot} {escape(text)}</span>'


def legend(names: Sequence[str]) -> str:
    return " &ensp; ".join(swatch(index, name) for index, name in enumerate(names))


def close_all(widget: Any) -> None:
    """ipywidgets keeps a widget for ever unless it is closed, so a redrawn figure must be."""
    for name in ("children", "marks", "axes"):
        for child in getattr(widget, name, ()):
            close_all(child)
    for part in (*getattr(widget, "scales", {}).values(), getattr(widget, "layout", None)):
        if part is not None:
            part.close()
    widget.close()


class FollowingChart(ExportableChart):
    """Redraws when its session's model changes."""

    parts: list[str] = []
    displayed = True

    def __init__(self, session: Session[Any]) -> None:
        super().__init__()
        self._session, self._drawn = session, -1
        self.message = ipywidgets.HTML()

    def follow(self) -> None:
        self.redraw()
        self._drawn = self._session.model.revision
        self._session.attach(self)

    def redraw(self) -> None:
        raise NotImplementedError

    def show_frame(self, frame: Frame) -> None:
        # bqplot is too slow to keep up with a drag, so it catches up at the end.
        if frame["dragging"] or self._drawn == self._session.model.revision:
            return
        self._drawn = self._session.model.revision
        try:
            self.redraw()
        except Exception as error:
            self.message.value = text_html(escape(message_of(error)))

    def close(self) -> None:
        if session := getattr(self, "_session", None):
            session.detach(self)
        super().close()


class JobChart(ExportableChart):
    """Runs a study in the background, with progress and Cancel, and then draws it."""

    def __init__(
        self, title: str, work: Callable[[Report], Any], draw: Callable[[Any], list[Any]]
    ) -> None:
        self._title, self._work, self._draw = title, work, draw
        self._job: BackgroundJob | None = None
        self._button = ipywidgets.Button(layout=ipywidgets.Layout(width="100px"))
        self._progress = ipywidgets.FloatProgress(max=1, layout=ipywidgets.Layout(width="140px"))
        self._status, self._body = ipywidgets.HTML(), ipywidgets.VBox()
        super().__init__()
        self.children = [
            side_by_side(self._button, self.menu, self._progress, self._status),
            self._body,
        ]
        self._button.on_click(
            lambda _: self.cancel() if self._job and self._job.running else self.run()
        )
        self.run()

    @property
    def result(self) -> Any:
        """None until the study has finished."""
        return self._job.result if self._job else None

    def run(self) -> None:
        """Start again, on the model as it is now."""
        self.cancel()
        job = self._job = BackgroundJob(self._title, self._work, lambda: self._show(job), 0.2)
        self._show(job)
        job.start()

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()

    def wait(self, seconds: float | None = None) -> Any:
        return self._job.wait(seconds) if self._job else None

    def _show(self, job: BackgroundJob) -> None:
        if job is not self._job:
            return
        described = job.describe()
        self._button.description = "Cancel" if job.running else "Run again"
        self._progress.value = described["progress"] or 0
        self._progress.layout.display = None if job.running else "none"
        self._status.value = text_html(escape(described["text"]))
        if job.result is not None:
            old, self._body.children = self._body.children, self._draw(job.result)
            for child in old:
                close_all(child)

    def close(self) -> None:
        if getattr(self, "_job", None):
            self.cancel()
        super().close()
