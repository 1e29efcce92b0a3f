"""The simulate-and-refit studies and the noise comparison, as charts."""

from dataclasses import replace
from typing import Any

import bqplot
import ipywidgets
import numpy as np
from scipy.special import ndtri

from ..analysis.kinetics.study import METHODS, DegradationStudy, degradation_study
from ..analysis.noise import NoiseComparison, compare_noise
from ..analysis.studies import RefitStudy, TimeStudy, refit_study, time_study
from ..model.experiment import Experiment
from ..model.kinetics import Kinetics
from ..tables import Tabular, with_unit
from .charts import JobChart, colour, figure, legend, side_by_side, text_html
from .series_charts import course_unit


def _with_table(charts: list[Any], key: str, result: Tabular) -> list[Any]:
    rows = replace(result.table(), notes=()).html()
    table = f'<div class="jp-RenderedHTMLCommon" style="line-height:1.3">{rows}</div>'
    return [side_by_side(*charts), ipywidgets.HTML(text_html(key)), ipywidgets.HTML(table)]


def _colours(count: int) -> list[str]:
    return [colour(index) for index in range(count)]


class RefitView(JobChart):
    """`ir.refit_study` in the background, which takes the same keywords."""

    def __init__(self, experiment: Experiment, trials: int = 200, **options: Any) -> None:
        super().__init__(
            "Refitting",
            lambda report: refit_study(experiment, trials, progress=report, **options),
            _refits,
        )


def _refits(study: RefitStudy) -> list[Any]:
    count = len(study.errors)
    ranks = np.unique(np.linspace(0, count - 1, 200).round().astype(int))
    expected = ndtri((ranks + 0.5) / count)
    pulls = np.sort(study.errors / np.array(list(study.sigma.values())), axis=0)[ranks]
    scales = {"x": bqplot.LinearScale(), "y": bqplot.LinearScale(min=-5, max=5)}
    marks = [
        bqplot.Lines(
            x=expected,
            y=expected,
            scales=scales,
            colors=["#8a8f96"],
            labels=["Fisher"],
            line_style="dashed",
        ),
        bqplot.Lines(
            x=expected,
            y=np.clip(pulls.T, -5, 5),
            scales=scales,
            colors=_colours(len(study.names)),
            labels=study.names,
        ),
    ]
    labels = (
        "Gaussian quantile",
        "(fitted − true) / Fisher σ",
        "Fits on the dashed line scatter as Fisher predicts",
    )
    chart = figure(marks, scales["x"], scales["y"], *labels)
    return _with_table([chart], legend(study.names), study)


class TimeStudyView(JobChart):
    """`ir.time_study` in the background, which takes the same keywords."""

    def __init__(self, experiment: Experiment, **options: Any) -> None:
        super().__init__(
            "Refitting", lambda report: time_study(experiment, progress=report, **options), _times
        )


def _times(study: TimeStudy) -> list[Any]:
    def chart(title: str, points: dict[str, Any], factor: float) -> Any:
        scales = {"x": bqplot.LogScale(), "y": bqplot.LogScale()}
        common = {"x": study.minutes, "scales": scales, "colors": _colours(len(study.names))}
        expected, found = (np.array(list(each.values())) for each in (study.sigma, points))
        expected, found = (
            np.where(np.isfinite(each) & (each > 0), each, np.nan) for each in (expected, found)
        )
        marks = [
            bqplot.Lines(
                y=factor * expected,
                stroke_width=1,
                labels=[f"{n}, Fisher" for n in study.names],
                **common,
            ),
            bqplot.Lines(
                y=found,
                stroke_width=0,
                marker="circle",
                marker_size=30,
                labels=study.names,
                **common,
            ),
        ]
        return figure(
            marks,
            scales["x"],
            scales["y"],
            "counting time (min)",
            "in each parameter's unit",
            title,
        )

    charts = [
        chart("σ of the fits", study.fit_sigma, 1),
        chart("Mean error of the fits", study.error, np.sqrt(2 / np.pi)),
    ]
    return _with_table(charts, f"{legend(study.names)} &ensp; Lines: what Fisher predicts.", study)


class NoiseView(JobChart):
    """`ir.compare_noise` as a chart."""

    def __init__(self, experiment: Experiment, seed: int = 0) -> None:
        super().__init__("Simulating", lambda _: compare_noise(experiment, seed), _noise)


def _noise(comparison: NoiseComparison) -> list[Any]:
    q = comparison.together.q
    scales = {
        "x": bqplot.LogScale(min=q[q > 0].min() / 1.05, max=q.max() * 1.05),
        "y": bqplot.LogScale(min=0.5),
    }

    def chart(kind: str) -> Any:
        marks = []
        for index, counts in enumerate(comparison.slices):
            caught, style = getattr(counts, kind), {"scales": scales, "colors": [colour(index)]}
            marks.append(
                bqplot.Scatter(
                    x=counts.q[caught > 0],
                    y=caught[caught > 0],
                    default_size=9,
                    labels=[counts.label],
                    **style,
                )
            )
        return figure(marks, scales["x"], scales["y"], "q (Å⁻¹)", "counts", kind.capitalize())

    return _with_table(
        [chart("measured"), chart("simulated")],
        legend([s.label for s in comparison.slices]),
        comparison,
    )


class DegradationView(JobChart):
    """`ir.degradation_study` in the background, which takes the same arguments."""

    def __init__(self, kinetics: Kinetics, reference: Any = None, **options: Any) -> None:
        super().__init__(
            "Refitting",
            lambda report: degradation_study(kinetics, reference, progress=report, **options),
            _degradation,
        )


def _degradation(study: DegradationStudy) -> list[Any]:
    sources = list(dict.fromkeys(condition.source for condition in study.errors))

    def chart(name: str, kind: str, label: str) -> Any:
        amounts = sorted({condition.amount for condition in study.errors if condition.kind == kind})
        scales = {
            "x": bqplot.LogScale(min=amounts[0] / 1.2, max=amounts[-1] * 1.2),
            "y": bqplot.LogScale(),
        }
        marks = [
            bqplot.Lines(
                x=amounts,
                y=[
                    [max(study.median(name, method, source, **{kind: a}), 1e-3) for a in amounts]
                    for method in METHODS
                ],
                scales=scales,
                colors=_colours(len(METHODS)),
                labels=[f"{method}, {source}" for method in METHODS],
                marker="circle",
                marker_size=20,
                line_style="solid" if source == "measured" else "dashed",
            )
            for source in sources
        ]
        return figure(
            marks,
            scales["x"],
            scales["y"],
            label,
            with_unit("error", course_unit(name)),
            name,
        )

    labels = {"points": "points", "counts": "counts at total reflection"}
    kinds = [kind for kind in labels if any(condition.kind == kind for condition in study.errors)]
    charts = [chart(name, kind, labels[kind]) for kind in kinds for name in study.names]
    return _with_table(charts, f"{legend(METHODS)} &ensp; Dashed: simulated films.", study)
