"""What each panel draws, as a figure to export."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np

from ..analysis.ellipse import Ellipse
from ..arrays import Floats
from ..errors import InputError
from ..exporting.figure import Axes, Curve, Figure, Map
from ..model.kinds import SLD_UNIT
from ..tables import with_unit
from .protocol import Chart, ChartsPart, CornerPart, ProfilePart, ReflectivityPart, UncertaintyPart

Q = "q (Å⁻¹)"
_MOST_ELLIPSES = 10


def _reflectivity(part: ReflectivityPart, options: Collection[str]) -> Figure:
    if "asymmetry" in options and part["asymmetry"]:
        return Figure([[_chart(part["asymmetry"])]])
    power, curves, misfits = 4 * ("rq4" in options), [], []
    for trace in part["traces"]:
        label, colour, q, line_q = trace["label"], trace["colour"], trace["q"], trace["line_q"]
        kind = "measured" if trace["measured"] else "simulated"
        curves.append(
            Curve(
                "points",
                f"{label}, {kind}",
                colour,
                q,
                trace["r"] * q**power,
                trace["dr"] * q**power,
                label,
            )
        )
        curves.append(
            Curve(
                "line",
                f"{label}, model",
                colour,
                line_q,
                trace["line_r"] * line_q**power,
                entry=label,
            )
        )
        if trace["residuals"].size:
            misfits.append(Curve("points", label, colour, q, trace["residuals"]))
    log_x = "linear" not in options
    main = Axes(Q, "R·q⁴ (Å⁻⁴)" if power else "reflectivity R", curves, log_x=log_x, log_y=True)
    below = Axes(Q, "misfit (σ)", misfits, log_x=log_x, legend=False, height=0.25)
    return Figure([[main], *[[below]] * bool(misfits)], shared=True)


def _profile(part: ProfilePart, _: Collection[str]) -> Figure:
    curves = [
        Curve("line", line["label"], line["colour"], line["x"], line["y"]) for line in part["lines"]
    ]
    return Figure([[Axes("depth (Å)", f"SLD ({SLD_UNIT})", curves)]])


def _uncertainty(part: UncertaintyPart, options: Collection[str]) -> Figure:
    estimates, information = part["parameters"], "information" in options
    sigma, conditional, places = (
        part["sigma"],
        part["conditional_sigma"],
        np.arange(len(estimates), dtype=float),
    )
    with np.errstate(divide="ignore"):
        lengths = conditional**-2.0 if information else sigma
        pinned = part["pinned_conditional_sigma"] ** -2.0 if information else part["pinned_sigma"]
    curves = []
    for index, estimate in enumerate(estimates):
        lost, here = not (information or estimate["determined"]), slice(index, index + 1)
        label = (
            f"{estimate['name']}: not determined"
            if lost
            else with_unit(estimate["name"], estimate["unit"])
        )
        curves.append(
            Curve(
                "row",
                label,
                7 if lost else 5,
                lengths[here] * (np.nan if lost else 1),
                places[here],
            )
        )
    curves += [Curve("points", "others known", 6, conditional, places)] * (not information)
    curves += [Curve("points", "other plan", 1, pinned, places)] * bool(pinned.size)
    label = "Fisher information (1/unit²)" if information else "σ, in each parameter's unit"
    others = part["pinned_sigma"] if pinned.size else np.full(sigma.size, np.nan)
    numbers = [
        (
            "parameter",
            "unit",
            "value",
            "sigma",
            "conditional sigma",
            "sigma of the other plan",
            "doubt",
        ),
        *(
            (e["name"], e["unit"], e["value"], *rest, e["doubt"])
            for e, *rest in zip(estimates, sigma, conditional, others, strict=True)
        ),
    ]
    height = max(1.6, 0.6 + 0.2 * len(estimates))
    return Figure([[Axes(label, "", curves, log_x=True)]], cell=(4.2, height), numbers=numbers)


def _rings(centre: Floats, sigma: Floats, correlation: float, colour: int) -> list[Curve]:
    shape = (centre[0], centre[1]), (sigma[0], sigma[1]), float(np.clip(correlation, -1, 1))
    outlines = {k: Ellipse(("", ""), ("", ""), *shape, k).points() for k in (1, 2, 3)}
    return [Curve("line", f"{k}σ", colour, x, y) for k, (x, y) in outlines.items()]


def _ellipses(part: UncertaintyPart, options: Collection[str]) -> Figure:
    estimates, conditional = part["parameters"], "conditional" in options
    count, centre = len(estimates), np.array([each["value"] for each in estimates])
    correlation = part["pair_correlation" if conditional else "correlation"].reshape(count, count)
    sigma = (
        part["pair_sigma"].reshape(count, count)
        if conditional
        else np.tile(part["sigma"][:, None], count)
    )
    labels = [with_unit(each["name"], each["unit"], "\n") for each in estimates]
    numbers: list[Any] = [
        ("x", "y", "value of x", "value of y", "sigma of x", "sigma of y", "correlation")
    ]
    rows = []
    for j in range(1, count):
        pairs = [(i, centre[[i, j]], sigma[[i, j], [j, i]], correlation[i, j]) for i in range(j)]
        numbers += [
            (estimates[i]["name"], estimates[j]["name"], *at, *size, r) for i, at, size, r in pairs
        ]
        if count <= _MOST_ELLIPSES:
            rows.append(
                [
                    Axes(labels[i], labels[j], _rings(at, size, r, 0), legend=False)
                    for i, at, size, r in pairs
                ]
            )
    if not rows:  # too many ellipses to see, or none
        order = np.arange(1.0, count + 1)
        matrix = (
            Map("correlation", order, order, correlation, (-1, 1), diverging=True)
            if count
            else None
        )
        return Figure([[Axes("parameter", "parameter", map=matrix)]], numbers=numbers)
    side = max(1.3, 2.8 / len(rows))
    return Figure(rows, shared=True, cell=(side, side), numbers=numbers)


def _corner(part: CornerPart, _: Collection[str]) -> Figure:
    bins, count = part["bins"], len(part["names"])
    labels = [with_unit(*each, "\n") for each in zip(part["names"], part["units"], strict=True)]
    steps = (part["high"] - part["low"]) / bins
    centres = part["low"][:, None] + steps[:, None] * (np.arange(bins) + 0.5)
    maps, levels = iter(part["maps"].reshape(-1, bins, bins)), iter(part["levels"].reshape(-1, 3))
    correlation, rows = part["correlation"].reshape(count, count), []
    for j, shares in enumerate(part["histograms"].reshape(count, bins)):
        row = []
        for i in range(j):
            rings = _rings(part["centre"][[i, j]], part["sigma"][[i, j]], correlation[i, j], 1)
            sampled = Map("samples", centres[i], centres[j], next(maps), levels=next(levels))
            row.append(Axes(labels[i], labels[j], rings, sampled, legend=False))
        histogram = Curve("bars", "samples", 0, centres[j], shares)
        rows.append([*row, Axes(labels[j], "share", [histogram], legend=False)])
    side = max(1.3, 3.2 / count)
    return Figure(rows, shared=True, cell=(side, side))


def _chart(chart: Chart) -> Axes:
    curves = [
        Curve(
            m["kind"],
            m["label"],
            m["colour"],
            m["x"],
            m["y"],
            m["spread"] if m["spread"].size else None,
        )
        for m in chart["marks"]
    ]
    return Axes(
        chart["x_label"], chart["y_label"], curves, title=chart["title"], log_y=chart["log"]
    )


def _charts(part: ChartsPart, _: Collection[str]) -> Figure:
    plots = list(map(_chart, part["charts"]))
    if part["shared_x"]:
        plots = [
            replace(
                each,
                title="",
                y_label=with_unit(each.title, each.y_label, "\n"),
                legend=each is plots[0],
            )
            for each in plots
        ]
    return Figure([[each] for each in plots], part["shared_x"], (4.2, max(1.3, 3.6 / len(plots))))


def maps_figure(t: Floats, q: Floats, data: Floats, model: Floats, at_points: Floats) -> Figure:
    with np.errstate(all="ignore"):
        logs = [
            np.log10(np.where(each > 0, each, np.nan)) for each in (data, model, data / at_points)
        ]
    if not np.isfinite(logs[1]).any():
        raise InputError("The model is zero everywhere, so there is nothing to draw.")
    limits = (float(np.nanquantile(logs[1], 0.002)), float(np.nanmax(logs[1])))
    pictures = {
        "data": Map("log₁₀ R", q, t, logs[0], limits),
        "model": Map("log₁₀ R", q, t, logs[1], limits),
        "residual": Map("log₁₀ data/model", q, t, logs[2], (-0.5, 0.5), diverging=True),
    }
    row = [
        Axes(Q, "t", map=m, title=title) for title, m in pictures.items() if np.isfinite(m.z).any()
    ]
    return Figure([row], shared=True, cell=(2.5, 2.6))


#: For each panel with a plot: the part that it draws, and how. The maps need more than their part.
FIGURES: dict[str, tuple[str, Callable[[Any, Collection[str]], Figure]]] = {
    "reflectivity": ("reflectivity", _reflectivity),
    "profile": ("profile", _profile),
    "uncertainty": ("uncertainty", _uncertainty),
    "ellipses": ("uncertainty", _ellipses),
    "corner": ("corner", _corner),
    "cuts": ("cuts", _charts),
    "film": ("film", _charts),
    "trajectory": ("trajectory", _charts),
}
