"""The GrowthView's line charts."""

from collections.abc import Sequence

import numpy as np

from ..analysis.fisher import Information
from ..analysis.kinetics.fit import course_and_band
from ..analysis.kinetics.frames import FrameFits, frame_columns
from ..analysis.kinetics.search import growth_drives
from ..analysis.network.prediction import Prediction
from ..arrays import Floats
from ..engine.profile import sld_profile
from ..engine.series_problem import SeriesProblem
from ..model.kinds import SLD_UNIT
from ..model.layer_by_layer import GrowthCourse
from ..tables import figures
from .protocol import Chart, ChartsPart, Mark
from .series_maps import Raster

_NOTHING = np.empty(0)
_MOST_CHARTS = 3


def _mark(
    kind: str, colour: int, x: Floats, y: Floats, label: str = "", spread: Floats = _NOTHING
) -> Mark:
    return Mark(kind=kind, label=label, colour=colour, x=x, y=y, spread=spread)  # type: ignore[typeddict-item]


def _chart(
    title: str,
    x: str,
    y: str,
    marks: list[Mark],
    *,
    log: bool = False,
    cursor: float | None = None,
    span: Floats = _NOTHING,
) -> Chart:
    return Chart(title=title, x_label=x, y_label=y, log=log, marks=marks, cursor=cursor, span=span)


def course_unit(name: str) -> str:
    return {"thickness": "Å", "roughness": "Å", "sld": SLD_UNIT}.get(name.rpartition(".")[2], "")


def cut_charts(raster: Raster, model: Floats, cursor: tuple[float, float]) -> ChartsPart:
    row, column = (
        int(np.abs(raster.t - cursor[0]).argmin()),
        int(np.abs(raster.q - cursor[1]).argmin()),
    )

    def cut(x: Floats, where: tuple[int | slice, int | slice]) -> list[Mark]:
        # A point that fills several pixels is drawn once, in their middle.
        data = raster.data[where]
        first = np.flatnonzero(np.diff(data, prepend=np.nan) != 0)
        middles = np.add.reduceat(x, first) / np.diff(first, append=x.size)
        return [_mark("points", 6, middles, data[first]), _mark("line", 0, x, model[where])]

    along_q = _chart(
        f"t = {figures(raster.t[row])}",
        "q (Å⁻¹)",
        "R",
        cut(raster.q, (row, slice(None))),
        log=True,
        cursor=cursor[1],
    )
    along_t = _chart(
        f"q = {figures(raster.q[column])} Å⁻¹",
        "t",
        "R",
        cut(raster.t, (slice(None), column)),
        log=True,
        cursor=cursor[0],
    )
    return ChartsPart(charts=[along_q, along_t], shared_x=False)


def film_charts(problem: SeriesProblem, time: float) -> ChartsPart:
    """The SLD profile and the monolayers at one time, on axes that hold the whole series."""
    values, times = problem.values[None], np.sort([problem.times[0], time, problem.times[-1]])
    now = int(np.searchsorted(times, time))
    stack = problem.stacks[problem.curves[0].parts[0][0]]
    profiles = [sld_profile(slabs) for slabs in stack(problem.in_time(values, times)[0])]
    depths = np.concatenate([z[[0, -1]] for z, _ in profiles])
    z, sld = profiles[now]
    line = _mark(
        "line", 0, np.array([depths.min(), *z, depths.max()]), np.array([sld[0], *sld, sld[-1]])
    )
    charts = [_chart(f"t = {figures(time)}", "depth (Å)", f"SLD ({SLD_UNIT})", [line])]
    for drive in growth_drives(problem)[:1]:
        assert isinstance(drive.course, GrowthCourse)
        covered = drive.course.coverages(
            problem.values[drive.inputs], problem.clock(values, times)[0]
        )
        count = max(int((covered[-1] > 0.003).sum()), 3)
        bars = _mark("bars", 0, np.arange(1.0, count + 1), covered[now, :count])
        charts.append(_chart("", "monolayer", "coverage", [bars], span=np.array([0.0, 1.0])))
    return ChartsPart(charts=charts, shared_x=False)


def trajectory_charts(
    info: Information,
    frames: FrameFits | None,
    time: float | None,
    prediction: Prediction | None = None,
    repeats: Sequence[Floats] = (),
) -> ChartsPart:
    problem = info.problem
    assert isinstance(problem, SeriesProblem)
    columns, charts = frame_columns(problem)[:_MOST_CHARTS], []
    t = problem.times
    if prediction and not prediction.trusted:
        prediction = None  # the toolbar says why
    laws = zip(columns, *course_and_band(info, columns, t), strict=True)
    for index, (column, course, band) in enumerate(laws):
        name = problem.names[column]
        marks = [_mark("line", 0, t, course, "law ± 1σ", band)]
        if frames and name in frames.trajectory:
            marks.append(_mark("points", 1, frames.t, frames.trajectory[name], "single frames"))
        if prediction and name in prediction.trajectory:
            marks += [
                _mark("faint", 2, prediction.t, other[index], "other noise") for other in repeats
            ]
            guess = prediction.trajectory[name], "network ± 1σ", prediction.band[name]
            marks.append(_mark("line", 2, prediction.t, *guess))
        charts.append(_chart(name, "t", course_unit(name), marks, cursor=time))
    return ChartsPart(charts=charts, shared_x=True)
