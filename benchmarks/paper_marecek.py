"""Mareček et al. (2022): co-refinement and a network for a growing film."""

from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import numpy as np

import ipyreflect as ir
from films import KINDS, dip, errors, random_film
from ipyreflect.exporting.drawing import drawn
from ipyreflect.exporting.figure import Axes, Curve, Figure, Map
from paper_durant import save
from timing import SHARED, report

POINTS = (15, 25, 50, 100, 200, 500, 1000, 2000, 4000)
COUNTS = (5, 10, 30, 100, 300, 1e3, 1e4, 1e5, 1e6)
# The least points, and the least counts, for thickness, roughness and SLD.
TABLE_1 = {
    "single frames": ("1700, 2200, 1700", "1e5, 5e5, 1e5"),
    "co-refinement": ("200, 200, 200", "300, 1000, 500"),
    "network": ("240, 200, 200", "30, 10, 500"),
}


def write(figure: Figure, file: Path) -> None:
    file.with_suffix(".png").write_bytes(drawn([figure], "png"))
    file.with_suffix(".csv").write_text(figure.csv(), "utf-8-sig")


def figure_2(folder: Path, series: Any, manual: Any) -> None:
    maps, rows = {"experiment": series.r}, []
    results = {"network": ir.predict, "single frames": ir.fit_each_frame, "co-refinement": ir.fit}
    for name, method in results.items():
        result = method(film := ir.growth(series))
        if hasattr(result, "apply"):
            result.apply()
        maps[name] = (
            ir.simulate(film).r if hasattr(result, "apply") else result.r.reshape(series.shape)
        )
        rms = np.sqrt(np.mean(np.log10(maps[name] / series.r) ** 2))
        rows.append((name, f"{rms:.3f}", *errors(result.trajectory, manual).round(2)))
    report("Mareček, Figs. 2 and 3", ("method", "rms in log R", *KINDS), rows)
    pictures = {
        n: Map("log₁₀ R", series.q, series.t, np.log10(r), (-5, 0)) for n, r in maps.items()
    }
    plots = [
        Axes("q (Å⁻¹)", "exposure", map=picture, title=name) for name, picture in pictures.items()
    ]
    write(Figure([plots[:2], plots[2:]], cell=(3.4, 2.6)), folder / "marecek_2")


def figure_3(folder: Path, series: Any, manual: Any) -> None:
    cases = {
        "all the data": lambda seed: series,
        "200 points": lambda seed: series.sparse(200, seed),
        "300 counts": lambda seed: series.noisy(300, seed),
    }
    rows = []
    for title, degraded in cases.items():
        fitted = ir.fit(ir.growth(degraded(0))).trajectory
        predicted = [ir.predict(ir.growth(degraded(seed))).trajectory for seed in range(20)]
        row = []
        for name, unit in (
            ("film.thickness", "Å"),
            ("film.sld", "10⁻⁶ Å⁻²"),
            ("film.roughness", "Å"),
        ):
            curves = [Curve("faint", "network", 2, series.t, each[name]) for each in predicted]
            curves.append(Curve("line", "co-refinement", 0, series.t, fitted[name]))
            curves.append(Curve("points", "their manual fits", 6, series.t, manual[name]))
            row.append(Axes("exposure", f"{name} ({unit})", curves, title=title, legend=not row))
        rows.append(row)
    write(Figure(rows, cell=(2.8, 2.2)), folder / "marecek_3")


def figure_4_and_table_1(folder: Path, series: Any, manual: Any, pool: Executor) -> None:
    options = {
        "points": POINTS,
        "counts": COUNTS,
        "trials": 5,
        "simulated": False,
        "executor": pool,
    }
    study = save(ir.DegradationView(ir.growth(series), manual, **options), folder / "marecek_4")
    # The paper's line: twice the least error of any method on all the data.
    lines = {
        name: 2 * min(study.median(name, method) for method in TABLE_1) for name in study.names
    }

    def least(method: str, kind: str, amounts: tuple[float, ...]) -> str:
        found = []
        for name, line in lines.items():
            good = [study.median(name, method, **{kind: amount}) <= line for amount in amounts]
            enough = [amount for index, amount in enumerate(amounts) if all(good[index:])]
            found.append(f"{enough[0]:g}" if enough else "more")
        return ", ".join(found)

    rows = [
        (method, least(method, "points", POINTS), points, least(method, "counts", COUNTS), counts)
        for method, (points, counts) in TABLE_1.items()
    ]
    report(
        "Mareček, Table 1 (thickness, roughness, SLD)",
        ("method", "points", "theirs", "counts", "theirs"),
        rows,
    )
    print(
        "The line:",
        np.round(list(lines.values()), 2),
        "No data:",
        np.round([study.median(n, "no data") for n in lines], 2),
    )


def reproduce(folder: Path, pool: Executor) -> None:
    for plot in ("maps", "trajectory"):  # Fig. 1 is a diagram around one simulated film
        ir.export(random_film(1, counts=1e6), folder / f"marecek_1_{plot}.png", plot)
    series, manual = dip(SHARED)
    figure_2(folder, series, manual)
    figure_3(folder, series, manual)
    figure_4_and_table_1(folder, series, manual, pool)
