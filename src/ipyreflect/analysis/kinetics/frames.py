"""Each frame fitted by itself, with no law: the baseline, and the check on a law."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Indices
from ...engine.series_forward import SeriesForward
from ...engine.series_problem import SeriesProblem
from ...engine.smearing import Rule
from ...model.holder import Named
from ...tables import Table, Tabular, figures, plus_minus
from ..objective import Descent
from ..search import search_box
from .noise import likelihood_at
from .search import thickest_visible

_TEMPLATE_POINTS = 400_000
_TEMPLATE_Q = 300
_ROUGHEST = 60.0  # Å


@dataclass(frozen=True, repr=False)
class FrameFits(Tabular):
    """`trajectory` and `sigma` by name, for each of `t`. NaN where a frame has too few points."""

    t: Floats
    trajectory: Named[Floats]
    sigma: Named[Floats]
    #: The model at every point, and which points are in frames that could be fitted.
    r: Floats
    fitted: np.ndarray

    def table(self) -> Table:
        return trajectory_table(self.t, self.trajectory, self.sigma, [])


def trajectory_table(
    t: Floats, values: Named[Floats], sigma: Named[Floats], notes: list[str]
) -> Table:
    shown: list[int] = np.unique(np.linspace(0, t.size - 1, 9).round().astype(int)).tolist()
    rows = [
        [
            figures(t[i], 4),
            *(plus_minus(values[n][i], sigma[n][i]) for n in values),
        ]
        for i in shown
    ]
    return Table(["t", *values], rows, notes)


def frame_columns(problem: SeriesProblem) -> list[int]:
    """What the laws drive, and what else is free in the layers that they drive."""
    layers = {problem.names[column].rpartition(".")[0] for column in problem.driven} - {""}
    beside = [
        c for c in problem.free.columns.tolist() if problem.names[c].rpartition(".")[0] in layers
    ]
    inputs = {column for drive in problem.drives for column in drive.inputs}
    return [*problem.driven, *(column for column in beside if column not in inputs)]


def _box(problem: SeriesProblem, columns: list[int], course: Floats) -> tuple[Floats, Floats]:
    """Wide enough for any thickness that can be seen, whatever the law says."""
    free = problem.free
    limits = dict(zip(problem.driven, np.hstack([d.limits for d in problem.drives]).T, strict=True))
    searched = dict(zip(free.columns.tolist(), np.transpose(search_box(problem)), strict=True))
    widest = {"thickness": thickest_visible(problem), "roughness": _ROUGHEST}
    ends = []
    for column, values in zip(columns, course.T, strict=True):
        reach = max(np.abs(values).max() / 2, 1)
        low, high = searched.get(column, (values.min() - reach, values.max() + reach))
        kind = problem.names[column].rpartition(".")[2]
        if kind in widest and column not in free.columns[free.ranged]:
            low, high = 0, max(1.1 * values.max(), widest[kind])
        ends.append(np.clip([low, high], *limits.get(column, (-np.inf, np.inf))))
    return np.transpose(ends)[0], np.transpose(ends)[1]


class _Frames:
    """Costs and normal equations of all frames at once, each with values of its own."""

    def __init__(self, problem: SeriesProblem, level: float) -> None:
        self.problem, self.columns = problem, frame_columns(problem)
        self.forward, self.likelihood = (
            SeriesForward(problem, margin=2),
            likelihood_at(problem, level),
        )
        self.base = problem.in_time(problem.values[None])
        self.course = self.base[0][:, self.columns]
        self.low, self.high = _box(problem, self.columns, self.course)

    def model(self, x: Floats) -> Floats:
        frames = np.repeat(self.base, len(x), axis=0)
        frames[..., self.columns] = x
        return self.forward.of_frames(self.problem.linked_frames(frames))

    def by_frame(self, values: Floats) -> Floats:
        """Sums over each frame's points, along the last axis."""
        starts = np.searchsorted(self.problem.frame, np.arange(self.problem.times.size))
        return np.add.reduceat(values, starts, axis=-1)

    def cost(self, x: Floats) -> Floats:
        return np.nan_to_num(
            self.by_frame(self.likelihood.residuals(self.model(x)) ** 2), nan=np.inf
        )

    def normal_equations(self, x: Floats) -> tuple[Floats, Floats]:
        steps = 1e-6 * (self.high - self.low)
        r = self.model(x + (np.eye(x.shape[1] + 1, x.shape[1], -1) * steps)[:, None])
        jacobian = (r[1:] - r[0]) / steps[:, None]
        matrix = self.by_frame(jacobian * jacobian[:, None] * self.likelihood.weights(r[0]))
        return matrix.transpose(2, 0, 1), self.by_frame(jacobian * self.likelihood.pull(r[0])).T

    def descend(self, start: Floats, steps: int) -> tuple[Floats, Floats]:
        descent = Descent(
            np.clip(start, self.low, self.high), self.low, self.high, self.high - self.low
        )
        descent.cost = self.cost(descent.x[None])[0]

        def cost_of(trials: Floats) -> Floats:
            rows = descent.moving
            x = np.repeat(descent.x[None], len(trials) // rows.size, axis=0)
            x[:, rows] = trials.reshape(rows.size, len(x), -1).transpose(1, 0, 2)
            return self.cost(x)[:, rows].T.ravel()

        for _ in range(steps):
            if descent.moving.size:
                matrix, gradient = self.normal_equations(descent.x)
                descent.step(cost_of, matrix[descent.moving], gradient[descent.moving], 0.02)
        return descent.x, descent.cost

    def best_templates(self, random: np.random.Generator) -> Floats:
        """For each frame, the best of many curves that are spread over the whole box."""
        from scipy.stats import qmc

        problem, curve = self.problem, self.problem.curves[0]
        rule, column = self._common_grid()
        count = int(np.clip(_TEMPLATE_POINTS / rule.nodes.size, 32, 4000))
        x = qmc.scale(qmc.Halton(self.low.size, seed=random).random(count), self.low, self.high)
        values = np.repeat(self.base[:, :1], count, axis=1)
        values[..., self.columns] = x
        slabs = self.forward.frame_slabs(curve.parts[0][0], problem.linked_frames(values))[0]
        r = problem.values[curve.scale] * rule.apply(slabs) + problem.values[curve.background]
        model = np.log(np.maximum(np.nan_to_num(r), 1e-20))
        assert curve.r is not None
        usable, shape = curve.r > 0, (problem.times.size, model.shape[1])
        weights = usable * self.likelihood.weights(np.abs(curve.r)) * curve.r**2
        weight, weighted = (
            np.bincount(problem.frame * shape[1] + column, each, shape[0] * shape[1]).reshape(shape)
            for each in (weights, weights * np.log(np.where(usable, curve.r, 1)))
        )
        return x[(weight @ (model**2).T - 2 * weighted @ model.T).argmin(axis=1)]

    def _common_grid(self) -> tuple[Rule, Indices]:
        """One grid in q for the templates of all frames, and each point's nearest place in it."""
        curve = self.problem.curves[0]
        q, first = np.unique(curve.q, return_index=True)
        kept = np.unique(np.linspace(0, q.size - 1, _TEMPLATE_Q).round().astype(int))
        one = curve.subset(first[kept])
        alone = replace(self.problem, curves=(one,), frame=np.zeros(kept.size, np.intp))
        nearest = np.searchsorted((one.q[1:] + one.q[:-1]) / 2, curve.q)
        return SeriesForward(alone, margin=2).rules()[0], nearest


def fit_frames(
    problem: SeriesProblem, level: float, random: np.random.Generator, *, from_law: bool = True
) -> FrameFits:
    """With `from_law`, the law's values are a start too, so no frame ends worse than the law."""
    every = problem.subset(np.ones(problem.frame.size, bool))
    frames = _Frames(every, level)
    x, cost = frames.descend(frames.best_templates(random), 8)
    earlier, later = np.vstack([x[:1], x[:-1]]), np.vstack([x[1:], x[-1:]])
    for start in [frames.course] if from_law else [earlier, later]:
        other, other_cost = frames.descend(start, 8)
        x, cost = np.where((other_cost < cost)[:, None], other, x), np.minimum(cost, other_cost)
    r = frames.model(x[None])[0]
    points = frames.by_frame(frames.likelihood.used.astype(np.float64))
    enough = points > x.shape[1]
    scaled = frames.normal_equations(x)[0] + np.diag(12 / (frames.high - frames.low) ** 2)
    variance = (
        np.einsum("kii->ki", np.linalg.inv(scaled))
        * (cost / np.maximum(points - x.shape[1], 1))[:, None]
    )

    def by_name(values: Floats) -> Named[Floats]:
        full = np.full((problem.times.size, x.shape[1]), np.nan)
        full[np.unique(problem.frame)[enough]] = values[enough]
        return Named(zip((problem.names[column] for column in frames.columns), full.T, strict=True))

    fitted = (points > 3 * x.shape[1])[every.frame]
    return FrameFits(problem.times, by_name(x), by_name(np.sqrt(np.abs(variance))), r, fitted)
