"""What a fit minimises, and Levenberg-Marquardt descent on it for many starts at once."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats
from ..engine.jacobian import sensitivity
from ..engine.likelihood import Likelihood
from ..engine.problem import Problem
from ..engine.series_forward import forward_of

_BATCH_NUMBERS = 2_000_000
_DAMPING_TRIALS = np.array([0.1, 1, 10])


class Objective:
    """-2 ln(likelihood × prior) of rows of free values, less a constant, on one fixed grid."""

    def __init__(self, likelihood: Likelihood, anchor: Floats, margin: float = 1.3) -> None:
        self.likelihood, self.problem = likelihood, likelihood.problem
        self.forward = forward_of(self.problem.at(anchor), margin=margin)
        self._batch = max(1, _BATCH_NUMBERS // self.forward.cost)

    def __call__(self, x: Floats) -> Floats:
        if len(x) > self._batch:
            return np.concatenate(
                [self(x[i : i + self._batch]) for i in range(0, len(x), self._batch)]
            )
        free = self.problem.free
        with np.errstate(all="ignore"):
            cost = self.likelihood.misfit(self.forward(x))
        cost += np.square(x - free.prior_mean) @ free.prior_weight
        return np.where(np.isfinite(cost) & self.problem.allows(x), cost, np.inf)

    def linearised(self, x: Floats, steps: Floats) -> tuple[Floats, Floats]:
        """For each row: the Fisher matrix, and the gradient of ln(likelihood × prior)."""
        rows, size = x.shape
        if rows > 1 and rows * (size + 1) > self._batch:
            halves = [self.linearised(half, steps) for half in np.array_split(x, 2)]
            return np.concatenate([h for h, _ in halves]), np.concatenate([g for _, g in halves])
        signed = np.where(x + steps > self.problem.free.high, -steps, steps)
        moved = x[:, None] + np.eye(size + 1, size, -1) * signed[:, None]
        with np.errstate(all="ignore"):
            r = np.nan_to_num(self.forward(moved.reshape(-1, size)).reshape(rows, size + 1, -1))
        return self._normal_equations(x, r[:, 0], (r[:, 1:] - r[:, :1]) / signed[..., None])

    def linearised_exactly(self, x: Floats) -> tuple[Floats, Floats]:
        """The same for one row at the anchor, with the engine's careful differences."""
        found = sensitivity(self.forward, x[0])
        return self._normal_equations(x, found.r[None], found.jacobian[None])

    def _normal_equations(self, x: Floats, r: Floats, jacobian: Floats) -> tuple[Floats, Floats]:
        free, likelihood = self.problem.free, self.likelihood
        matrix = (jacobian * likelihood.weights(r)[:, None]) @ jacobian.transpose(0, 2, 1)
        gradient = (jacobian @ likelihood.pull(r)[..., None])[..., 0]
        return matrix + np.diag(free.prior_weight), gradient + (
            free.prior_mean - x
        ) * free.prior_weight


class Descent:
    """Rows of free values going downhill within a box, each with its own damping."""

    def __init__(self, x: Floats, low: Floats, high: Floats, reach: Floats) -> None:
        self.x, self.cost = x.copy(), np.full(len(x), np.inf)
        self._low, self._high, self._reach = low, high, reach
        self._damping = np.full(len(x), 1e-2)
        self.moving = np.arange(len(x))

    def step(
        self,
        cost_of: Callable[[Floats], Floats],
        matrix: Floats,
        gradient: Floats,
        tolerance: float,
    ) -> None:
        """One step of the rows in `moving`. Those that gain less than `tolerance` come to rest."""
        rows = self.moving
        x, size = self.x[rows], self.x.shape[1]
        pinned = ((x <= self._low) & (gradient < 0)) | ((x >= self._high) & (gradient > 0))
        # The second term stops a parameter with almost no effect from leaping across its range.
        scale = ~pinned / np.sqrt(np.einsum("kii->ki", matrix) + (3 / self._reach) ** 2)
        damping = self._damping[rows, None] * _DAMPING_TRIALS
        systems = (matrix * scale[:, None] * scale[..., None])[:, None] + damping[
            ..., None, None
        ] * np.eye(size)
        moves = (
            np.linalg.solve(systems, (gradient * scale)[:, None, :, None])[..., 0] * scale[:, None]
        )
        trials = np.clip(x[:, None] + np.nan_to_num(moves), self._low, self._high)
        costs = cost_of(trials.reshape(-1, size)).reshape(len(rows), -1)
        best = np.arange(len(rows)), costs.argmin(axis=1)
        better = costs[best] < self.cost[rows]
        gain = np.subtract(self.cost[rows], costs[best], out=np.zeros(len(rows)), where=better)
        self.x[rows[better]], self.cost[rows[better]] = trials[best][better], costs[best][better]
        self._damping[rows] = np.where(
            better, np.maximum(damping[best], 1e-9), damping[:, -1] * 100
        )
        # A small gain under heavy damping is no sign of the bottom.
        settled = better & (gain < tolerance * (1 + self.cost[rows] / 300)) & (damping[best] < 1)
        self.moving = rows[~settled & (self._damping[rows] < 1e4)]


def descend(
    objective: Objective,
    x: Floats,
    low: Floats,
    high: Floats,
    steps: int,
    tolerance: float,
    tick: Callable[[], None],
) -> tuple[Floats, Floats]:
    """Where each row comes to rest within `steps`, and its cost."""
    descent = Descent(x, low, high, high - low)
    descent.cost = objective(x)
    for _ in range(steps):
        if not descent.moving.size:
            break
        tick()
        descent.step(
            objective,
            *objective.linearised(descent.x[descent.moving], 1e-5 * (high - low)),
            tolerance,
        )
    return descent.x, descent.cost


def polish(
    likelihood: Likelihood,
    x: Floats,
    tick: Callable[[Floats], None] | None = None,
    *,
    steps: int = 300,
    tolerance: float = 1e-4,
) -> tuple[Floats, float]:
    """The nearest minimum, on a grid that follows the sample, within the parameters' ranges."""
    problem: Problem = likelihood.problem
    free = problem.free
    reach = np.maximum(free.span, np.abs(x))
    descent = Descent(x[None], free.low, free.high, reach)
    for _ in range(steps):
        objective = Objective(likelihood, descent.x[0])
        descent.cost = objective(descent.x)
        if not (x.size and np.isfinite(descent.cost[0])):
            break
        if descent.moving.size:
            descent.step(objective, *objective.linearised_exactly(descent.x), tolerance)
        elif (better := _off_the_floor(objective, descent.x[0], descent.cost[0], reach)) is None:
            break
        else:
            descent = Descent(better[None], free.low, free.high, reach)
        if tick:
            tick(descent.x[0])
    return descent.x[0], float(descent.cost[0])


def _off_the_floor(objective: Objective, x: Floats, cost: float, reach: Floats) -> Floats | None:
    """A roughness of 0 has no slope, even where a larger one fits better. So try some."""
    free = objective.problem.free
    nudges = np.diag(reach)[x - free.low < 0.01 * reach]
    if not nudges.size:
        return None
    trials = np.minimum(x + np.concatenate([share * nudges for share in (0.02, 0.1)]), free.high)
    costs = objective(trials)
    return trials[costs.argmin()] if costs.min() < cost - 1e-3 else None
