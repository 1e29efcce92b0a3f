"""The Reflectivity panel: model lines, and points with their error bars."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, cast

import numpy as np
from scipy.special import gammaln, ndtr

from ..analysis.fisher import Information
from ..arrays import Floats
from ..engine.forward import Forward
from ..engine.likelihood import Likelihood
from ..engine.problem import Curve, Problem
from .protocol import Chart, Mark, ReflectivityPart, Trace

_NOTHING = np.empty(0)
_SMALL_MEAN = 15
_SMALL_COUNTS = np.arange(45)


def reflectivity_part(
    problem: Problem, r: Floats, info: Information | None, selected: str | None
) -> ReflectivityPart:
    """`r` is the model at the problem's points."""
    smooth = replace(
        problem, curves=tuple(_dense(curve, problem.values) for curve in problem.curves)
    )
    lines = Forward(smooth).curve()
    sources = info.sources(selected) if info and selected and selected in info.sigma else {}
    residuals = Likelihood(problem).residuals_by_curve(r)
    traces = []
    for index, curve in enumerate(problem.curves):
        if curve.r is None:
            points, errors = _simulated(curve, r[problem.slices[index]], seed=index)
        else:
            points, errors = curve.r, np.zeros(curve.q.size) if curve.dr is None else curve.dr
        traces.append(
            Trace(
                label=curve.label,
                colour=index,
                measured=curve.r is not None,
                line_q=smooth.curves[index].q,
                line_r=lines[smooth.slices[index]],
                q=curve.q,
                r=points,
                dr=errors,
                residuals=residuals.get(curve.label, _NOTHING),
                shares=sources[curve.label][1] if sources else _NOTHING,
            )
        )
    return ReflectivityPart(
        traces=traces,
        shares_of=selected if sources else None,
        asymmetry=_asymmetry(problem, traces),
    )


def _asymmetry(problem: Problem, traces: list[Trace]) -> Chart | None:
    """(up - down) / (up + down), for runs of opposite spin that cover the same q."""
    spins = [
        (curve.spin, trace)
        for curve, trace in zip(problem.curves, traces, strict=True)
        if curve.q.size
    ]
    downs, marks = [trace for spin, trace in spins if spin == "down"], list[Mark]()
    for up in (trace for spin, trace in spins if spin == "up"):
        index = next(
            (
                i
                for i, d in enumerate(downs)
                if np.allclose(d["line_q"][[0, -1]], up["line_q"][[0, -1]], rtol=0.2)
            ),
            None,
        )
        if index is None:
            continue
        down = downs.pop(index)
        for kind, q, r in (("points", "q", "r"), ("line", "line_q", "line_r")):
            one, other = cast(Any, up), cast(Any, down)
            order = np.argsort(other[q])
            opposite = np.interp(one[q], other[q][order], other[r][order], np.nan, np.nan)
            with np.errstate(all="ignore"):
                ratio = (one[r] - opposite) / (one[r] + opposite)
            marks.append(
                Mark(
                    kind=cast(Any, kind),
                    label="",
                    colour=up["colour"],
                    x=one[q],
                    y=ratio,
                    spread=_NOTHING,
                )
            )
    return (
        Chart(
            title="",
            x_label="q (Å⁻¹)",
            y_label="spin asymmetry",
            log=False,
            marks=marks,
            cursor=None,
            span=np.zeros(1),
        )
        if marks
        else None
    )


def _dense(curve: Curve, values: Floats) -> Curve:
    """The curve at points about one sigma apart: smearing leaves no finer detail."""
    positive = curve.q > 0
    if not positive.any():
        return curve
    q, sigma = curve.q[positive], curve.sigma(values)[positive]
    low, high = q.min(), q.max()
    count = math.log(high / low) / max(float(np.mean(sigma / q)), 1e-6)
    dense = low * (high / low) ** np.linspace(0, 1, int(min(max(count, 150), 1500)))
    order = np.argsort(q)
    dq = None if curve.dq is None else np.interp(dense, q[order], sigma[order])
    return replace(curve, q=dense, dq=dq, incident=np.zeros(dense.size), r=None, dr=None)


def _simulated(curve: Curve, r: Floats, seed: int) -> tuple[Floats, Floats]:
    counts = steady_counts(np.maximum(r * curve.incident, 0), _deviates(seed, r.size))
    incident = np.where(curve.incident > 0, curve.incident, np.nan)
    return counts / incident, np.sqrt(counts) / incident


@lru_cache(maxsize=64)
def _deviates(seed: int, size: int) -> Floats:
    return np.random.default_rng(seed).standard_normal(size)


def steady_counts(mean: Floats, deviates: Floats) -> Floats:
    """Poisson counts at fixed quantiles, so that they move smoothly with the mean."""
    # The Cornish-Fisher expansion; scipy's exact quantile would take longer than the whole frame.
    counts = np.round(mean + np.sqrt(mean) * deviates + (deviates**2 - 1) / 6)
    small = mean < _SMALL_MEAN
    log_mean = np.log(np.maximum(mean[small, None], 1e-300))
    chances = np.exp(_SMALL_COUNTS * log_mean - mean[small, None] - gammaln(_SMALL_COUNTS + 1))
    counts[small] = (chances.cumsum(axis=1) < ndtr(deviates[small, None])).sum(axis=1)
    return np.maximum(counts, 0)
