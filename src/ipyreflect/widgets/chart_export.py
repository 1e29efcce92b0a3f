"""Exporting the bqplot views, and their still pictures."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import bqplot
import ipywidgets
import numpy as np

from ..errors import InputError
from ..exporting.figure import Axes, Curve, Figure, Map
from ..io.files import PathLike
from ..model.holder import Holder
from .exports import export_to
from .protocol import Exportable, Toolbar
from .session import Session
from .still import with_still
from .view import LiveView

# Okabe and Ito's colours, but for the two that vanish on white or on black.
COLOURS = ["#2b8fd0", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8a8f96"]


class _ChartSession(Session[Holder]):
    def __init__(self, chart: "ExportableChart") -> None:
        super().__init__(Holder())
        self._chart = chart

    def figure(self, name: str, options: Collection[str] = ()) -> Figure:
        plots = [_axes(each) for each in _figures(self._chart)]
        if not plots:
            raise InputError("There is nothing to export yet.")
        width = 3 if len(plots) % 3 == 0 else 2
        return Figure([plots[i : i + width] for i in range(0, len(plots), width)])

    def part(self, name: str) -> Toolbar:
        kinds = [Exportable(label=k.upper(), what="chart", format=k) for k in ("svg", "png", "csv")]
        return Toolbar(editing=None, actions=[], exports=kinds, job=None, notes=[])


class _ExportMenu(LiveView):
    PANELS = ("toolbar",)


class ExportableChart(ipywidgets.VBox):
    """A box of bqplot figures, with an Export menu that it can put among its children."""

    def __init__(self) -> None:
        super().__init__()
        self._exporter = _ChartSession(self)
        self.menu = _ExportMenu(self._exporter, None, layout={"width": "230px", "flex": "none"})

    def export(self, path: PathLike) -> None:
        """The chart as .svg or .png, or its numbers as .csv."""
        export_to(self._exporter, path, "chart", ())

    def _repr_mimebundle_(self, **given: Any) -> Any:
        bundle = super()._repr_mimebundle_(**given)
        return with_still(bundle, self.model_id, lambda: [self._exporter.figure("chart")])

    def close(self) -> None:
        if menu := getattr(self, "menu", None):
            menu.close()
        super().close()


def _figures(widget: Any) -> Iterator[Any]:
    if isinstance(widget, bqplot.Figure):
        yield widget
    for child in getattr(widget, "children", ()):
        yield from _figures(child)


def _axes(figure: Any) -> Axes:
    across, up = figure.axes
    curves, picture = [], None
    # Marks without labels are only there to be clicked or dragged.
    for mark in (mark for mark in figure.marks if mark.labels and np.size(mark.y)):
        if isinstance(mark, bqplot.Scatter) and mark.color is not None:
            picture = _map(mark.labels[0], mark.x, mark.y, mark.color)
            continue
        dots = isinstance(mark, bqplot.Scatter) or mark.stroke_width == 0
        kind: Any = "points" if dots else "dashed" if mark.line_style == "dashed" else "line"
        xs, ys = np.broadcast_arrays(*np.atleast_2d(mark.x, mark.y))
        for x, y, label, colour in zip(xs, ys, mark.labels, mark.colors, strict=False):
            curves.append(
                Curve(
                    kind,
                    label,
                    COLOURS.index(colour),
                    x.astype(float),
                    y.astype(float),
                    entry=label.removesuffix(", Fisher"),
                )
            )
    logs = [isinstance(axis.scale, bqplot.LogScale) for axis in (across, up)]
    return Axes(across.label, up.label, curves, picture, figure.title, *logs)


def _map(label: str, x: Any, y: Any, values: Sequence[float]) -> Map:
    (across, columns), (up, rows) = (np.unique(each, return_inverse=True) for each in (x, y))
    z = np.full((up.size, across.size), np.nan)
    z[rows, columns] = values
    return Map(label, across, up, z)
