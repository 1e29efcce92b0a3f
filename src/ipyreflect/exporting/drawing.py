"""Figures as SVG and PNG, in the size and style of a journal."""

import io
import threading
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from .figure import Axes, Curve, Figure, Map

# Okabe and Ito's, in the order of the views.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#c4669a", "#cf8f00", "#3da5e0", "#212121", "#8a8f96")
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "xtick.direction": "in",
    "ytick.direction": "in",
    "svg.fonttype": "none",  # text stays text, to edit
    "svg.hashsalt": "ipyreflect",  # the same figure gives the same file
}
_STYLING = threading.Lock()  # matplotlib's settings are global


def drawn(figures: Sequence[Figure], kind: str, dpi: int = 300) -> bytes:
    """Side by side, as "svg" or "png"."""
    import matplotlib.figure
    import matplotlib.style

    widths = [each.cell[0] * max(map(len, each.rows)) + 0.4 * each.shared for each in figures]
    height = max(each.cell[1] * sum(row[0].height for row in each.rows) + 0.3 for each in figures)
    content = io.BytesIO()
    with (
        _STYLING,
        matplotlib.style.context(["default", _STYLE]),
        warnings.catch_warnings(action="ignore"),
    ):
        page = matplotlib.figure.Figure((sum(widths), height), layout="constrained")
        places = page.subfigures(1, len(figures), width_ratios=widths, squeeze=False)[0]
        for place, figure in zip(places, figures, strict=True):
            _draw_figure(place, figure)
        page.savefig(
            content, format=kind, dpi=dpi, metadata={"Date": None} if kind == "svg" else {}
        )
    return content.getvalue()


def _plain(text: str) -> str:
    """A $ in a user's name must not begin mathematics."""
    return text.replace("$", r"\$")


def _draw_figure(place: Any, figure: Figure) -> None:
    heights = [row[0].height for row in figure.rows]
    grid = place.add_gridspec(len(figure.rows), max(map(len, figure.rows)), height_ratios=heights)
    tops: dict[int, Any] = {}
    for down, row in enumerate(figure.rows):
        for across, axes in enumerate(row):
            plot = place.add_subplot(
                grid[down, across], sharex=tops.get(across) if figure.shared else None
            )
            tops.setdefault(across, plot)
            _draw_axes(plot, axes)
            if figure.shared:
                plot.label_outer()
            if figure.cell[0] < 2:
                plot.locator_params(axis="x", nbins=2)


def _draw_axes(plot: Any, axes: Axes) -> None:
    plot.set(xlabel=_plain(axes.x_label), ylabel=_plain(axes.y_label), title=_plain(axes.title))
    plot.set(xscale="log" if axes.log_x else "linear", yscale="log" if axes.log_y else "linear")
    if axes.map:
        _draw_map(plot, axes.map)
    named: dict[str, tuple[Any, ...]] = {}
    for curve in axes.curves:
        handle = _draw_curve(plot, curve)
        if curve.label and curve.kind != "row":  # a run's points and its line share an entry
            label = _plain(curve.entry or curve.label)
            named[label] = (*named.get(label, ())[:1], handle)
    if rows := [curve for curve in axes.curves if curve.kind == "row"]:
        plot.set_yticks([row.y[0] for row in rows], [_plain(row.label) for row in rows])
        plot.set_ylim(len(rows) - 0.4, -0.6)
        plot.tick_params(axis="y", length=0)
    if axes.legend and named and (len(named) > 1 or rows):
        labels = [f" {label}" for label in named]  # one that began with _ would be left out
        above = {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": 2, "borderaxespad": 0.2}
        crowded = bool(rows) or len(named) > 4
        plot.legend(named.values(), labels, **(above if crowded else {}))
        if crowded:  # the title goes above the legend
            plot.set_title(_plain(axes.title), pad=8 + 10.5 * -(-len(named) // 2))
    for axis in (plot.xaxis, plot.yaxis):
        _tidy_ticks(axis)


def _tidy_ticks(axis: Any) -> None:
    """Over a short range, matplotlib's own labels on a logarithmic axis run into each other."""
    from matplotlib import ticker

    low, high = sorted(axis.get_view_interval())
    if axis.get_scale() == "log" and high < 300 * low:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter(ticker.FormatStrFormatter("%g"))
        axis.set_minor_formatter(ticker.NullFormatter())


def _draw_curve(plot: Any, curve: Curve) -> Any:
    colour, (x, y) = _COLOURS[curve.colour % len(_COLOURS)], (curve.x, curve.y)
    if curve.kind == "row":
        return plot.barh(y, np.where(np.isfinite(x), x, np.nan), 0.6, color=colour)
    if curve.kind == "bars":
        return plot.bar(x, y, 0.9 * (x[1] - x[0] if len(x) > 1 else 1), color=colour, alpha=0.7)
    if curve.kind == "points":
        return plot.errorbar(
            x, y, curve.error, fmt="o", ms=2.2, mew=0, lw=0.5, color=colour, alpha=0.75
        )
    if curve.error is not None:
        plot.fill_between(x, y - curve.error, y + curve.error, color=colour, alpha=0.22, lw=0)
    style: dict[str, Any] = {"dashed": {"ls": "--", "lw": 0.9}, "faint": {"lw": 0.5, "alpha": 0.45}}
    return plot.plot(x, y, color=colour, **style.get(curve.kind, {"lw": 1.1}))[0]


def _draw_map(plot: Any, picture: Map) -> None:
    if picture.levels is not None:
        for level in picture.levels[picture.levels < picture.z.max()]:
            plot.contourf(
                picture.x, picture.y, picture.z, [level, np.inf], colors=_COLOURS[0], alpha=0.3
            )
        return
    low, high = picture.limits or (None, None)
    shades = "RdBu_r" if picture.diverging else "viridis"
    mesh = plot.pcolormesh(
        picture.x, picture.y, picture.z, cmap=shades, vmin=low, vmax=high, rasterized=True
    )
    plot.figure.colorbar(mesh, ax=plot, label=_plain(picture.label), pad=0.02)
