"""A series on an even grid of pixels: the data, the model, and their difference."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Indices
from ..engine.series_forward import forward_of
from ..engine.series_problem import SeriesProblem
from ..model.series import Series
from .protocol import MapsPart

_LEVELS = 254


def _axis(values: Floats, most: int) -> Floats:
    """The values themselves if they are evenly spaced and few enough, or else even pixels."""
    distinct = np.unique(values)
    if distinct.size == 1:
        return distinct
    even = np.ptp(np.diff(distinct)) < 0.05 * np.diff(distinct).mean() and distinct.size >= 20
    return np.linspace(
        distinct[0], distinct[-1], min(distinct.size, most) if even else min(most, 200)
    )


def _nearest(ordered: Floats, wanted: Floats) -> Indices:
    return np.searchsorted((ordered[1:] + ordered[:-1]) / 2, wanted)


class Raster:
    """Which point each pixel shows. It depends on the series, and not on the model's values."""

    def __init__(self, series: Series, problem: SeriesProblem, most: tuple[int, int]) -> None:
        curve, known = problem.curves[0], series.q_grid[np.isfinite(series.q_grid)]
        self.t, self.q = _axis(series.t, most[0]), _axis(known, most[1])
        row = np.unique(series.q_grid[np.isfinite(series.q_grid).sum(axis=1).argmax()])
        row = row[np.isfinite(row)]
        # A point fills the pixels up to its neighbours, but one of a few fixed q is only a stripe.
        gaps = np.interp(self.q, row, np.gradient(row)) if row.size >= 10 else np.ptp(self.q) / 30
        reach = np.maximum(0.55 * gaps, 0.51 * np.ptp(self.q) / max(self.q.size - 1, 1))
        starts = np.searchsorted(problem.frame, np.arange(series.t.size + 1))
        shown = np.full((self.t.size, self.q.size), -1)
        for pixels, frame in zip(shown, _nearest(series.t, self.t), strict=True):
            points = starts[frame] + np.argsort(curve.q[starts[frame] : starts[frame + 1]])
            if points.size:
                nearest = points[_nearest(curve.q[points], self.q)]
                pixels[:] = np.where(np.abs(curve.q[nearest] - self.q) <= reach, nearest, -1)
        self._filled = shown >= 0
        picked = np.zeros(curve.q.size, bool)
        picked[shown[self._filled]] = True
        self._source = (np.cumsum(picked) - 1)[shown[self._filled]]
        self._picked = problem.subset(picked)
        q, order = np.tile(self.q, self.t.size), np.argsort(curve.q)
        dq = (
            None
            if curve.dq is None
            else np.tile(np.interp(self.q, curve.q[order], curve.dq[order]), self.t.size)
        )
        pixels_curve = replace(curve, q=q, dq=dq, incident=np.zeros(q.size), r=None, dr=None)
        self._pixels = replace(
            problem,
            curves=(pixels_curve,),
            times=self.t,
            frame=np.repeat(np.arange(self.t.size), self.q.size),
        )
        shown_t = self._picked.times[self._picked.frame]
        self._on_pixels = shown_t.size == q.size and np.allclose(
            [shown_t, self._picked.curves[0].q], [self.t[self._pixels.frame], q], rtol=1e-5
        )
        points = self._picked.curves[0]
        self.data = self._spread(points.r)
        # One count is added to both sides of a residual, or every empty bin would be far too low.
        self._one_count = self._spread(1 / points.incident) if points.counted else 0.0

    def _spread(self, values: Floats | None) -> Floats:
        grid = np.full(self._filled.shape, np.nan)
        if values is not None:
            grid[self._filled] = values[self._source]
        return grid

    def evaluate(self, problem: SeriesProblem) -> tuple[Floats, Floats]:
        """The model at each pixel, and at the point that each pixel shows."""

        def on(grid: SeriesProblem) -> Floats:
            return forward_of(problem.on_points_of(grid), 1).curve()

        model = on(self._pixels).reshape(self._filled.shape)
        return model, model if self._on_pixels else self._spread(on(self._picked))

    def part(self, model: Floats, at_points: Floats, cursor: tuple[float, float]) -> MapsPart:
        with np.errstate(all="ignore"):
            data, logs = np.log10(np.maximum(self.data, 1e-30)), np.log10(np.maximum(model, 1e-30))
            sides = [np.maximum(each + self._one_count, 1e-30) for each in (self.data, at_points)]
            residual = np.log10(sides[0] / sides[1])
        # The data set the colours, so that they hold still while the model is dragged.
        basis = data[self.data > 0] if (self.data > 0).any() else logs
        low, high = (
            float(np.floor(np.quantile(basis, 0.002))),
            float(np.ceil(np.quantile(basis, 0.95) - 0.2)),
        )
        low -= 3 * (np.mean(self.data == 0) > 0.1)  # the model goes on where the photons end
        limits = [min(max(low, high - 12), high - 1), high]

        def coloured(values: Floats, start: float, end: float) -> np.ndarray:
            levels = 1 + np.clip((values - start) / (end - start), 0, 1) * _LEVELS
            return np.nan_to_num(levels).astype(np.uint8)

        return MapsPart(
            t=self.t,
            q=self.q,
            data=coloured(data, *limits),
            model=coloured(logs, *limits),
            residual=coloured(residual, -0.5, 0.5),
            limits=limits,
            residual_limit=0.5,
            cursor=list(cursor),
        )
