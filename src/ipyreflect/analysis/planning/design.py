"""Sharing a budget among candidates: a convex problem, with a bound on how well it can be done.

Every criterion φ is a variance, and 1/φ is concave in the times. So its tangent at any plan is a
bound on all plans, which is the equivalence theorem.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.optimize import minimize

from ...arrays import Floats, Indices

#: "each" is the largest single variance, which is what targets in physical units ask about.
Criterion = Literal["A", "D", "E", "each"]
# A prior 100 spans wide keeps every matrix invertible. It only lowers φ, so the bound still holds.
_RIDGE = 1e-4
SHARPEST = 400
_SHARPNESS = (8, 60, SHARPEST)


@dataclass(frozen=True)
class Design:
    """All arrays have the scenario first, and are in units of each parameter's span."""

    #: scenarios × candidates × parameters × parameters, for one unit of the budget.
    rates: Floats
    known: Floats
    #: scenarios × quantities × parameters: what is of interest, weighted.
    interest: Floats
    criterion: Criterion = "A"
    worst_case: bool = False

    def only(self, candidates: Indices | list[int]) -> "Design":
        return replace(self, rates=self.rates[:, candidates])

    @property
    def is_smooth(self) -> bool:
        return self.criterion in ("A", "D") and not self.worst_case

    def _pieces(self, times: Floats) -> tuple[Floats, Floats]:
        """The variances among which the largest counts, and for each the rows whose they are."""
        matrix = (
            self.known
            + np.tensordot(times, self.rates, (0, 1))
            + _RIDGE * np.eye(self.known.shape[-1])
        )
        solved = np.linalg.solve(matrix, self.interest.transpose(0, 2, 1)).transpose(0, 2, 1)
        covariance = solved @ self.interest.transpose(0, 2, 1)
        if self.criterion in ("A", "each"):
            return np.maximum(np.einsum("sii->si", covariance), 1e-300), np.asarray(solved, float)
        variances, directions = np.linalg.eigh(covariance)
        return np.maximum(variances, 1e-300), np.asarray(
            directions.transpose(0, 2, 1) @ solved, np.float64
        )

    def value(self, times: Floats) -> float:
        """φ itself."""
        variances, _ = self._pieces(times)
        if self.criterion == "D":
            each = _geometric_mean(variances, axis=1)
        else:
            each = variances.mean(axis=1) if self.criterion == "A" else variances.max(axis=1)
        return float(each.max() if self.worst_case else each.mean())

    def smoothed(self, times: Floats, sharpness: float) -> tuple[float, float, Floats]:
        """φ with soft maxima, a factor that takes it below the true φ, and its -∂/∂times."""
        variances, rows = self._pieces(times)
        if self.criterion == "A":
            soft, weights = variances.mean(axis=1), np.full(variances.shape, 1 / variances.shape[1])
        elif self.criterion == "D":
            soft = _geometric_mean(variances, axis=1)
            weights = soft[:, None] / variances / variances.shape[1]
        else:
            soft, weights = _soft_maximum(variances, sharpness)
        total = weights.sum(axis=1) if self.criterion in ("E", "each") else np.ones(soft.size)
        value, shares = (
            _soft_maximum(soft, sharpness)
            if self.worst_case
            else (soft.mean(), np.full(soft.size, 1 / soft.size))
        )
        pull = np.einsum("sq,sqi,sqj->sij", weights * shares[:, None], rows, rows)
        slopes = np.tensordot(pull, self.rates, ((0, 1, 2), (0, 2, 3)))
        # Weights that add up to at most 1 make a mean, and no mean exceeds a maximum.
        return float(value), 1 / float(total.max() * shares.sum()), slopes

    def solve(
        self, start: Floats, budget: float, sharpness: tuple[float, ...] = _SHARPNESS
    ) -> Floats:
        """The best times for these few candidates."""
        shares = start / start.sum()
        for sharp in sharpness[-1:] if self.is_smooth else sharpness:
            if shares.size == 1:
                break

            def objective(x: Floats, sharp: float = sharp) -> tuple[float, Floats]:
                value, _, slopes = self.smoothed(np.maximum(x, 0) * budget, sharp)
                return np.log(value), -slopes * budget / value

            adds_up = {"type": "eq", "fun": lambda x: x.sum() - 1, "jac": np.ones_like}
            found = minimize(
                objective,
                shares,
                jac=True,
                method="SLSQP",
                bounds=[(0, 1)] * shares.size,
                constraints=adds_up,
                options={"ftol": 1e-8, "maxiter": 80},
            )
            x = np.where(found.x > 1e-5, found.x, 0)
            if x.sum() > 0 and objective(x / x.sum())[0] <= objective(shares)[0] + 1e-6:
                shares = x / x.sum()
        return shares * budget

    def optimum(self, budget: float) -> tuple[Floats, Floats, float]:
        """The best times of all candidates, and the slopes and value there of a lower φ."""
        count = self.rates.shape[1]
        times = np.full(count, budget / count)
        for _ in range(25):  # multiplicative steps find the region; the rest is exact
            times *= np.sqrt(np.maximum(self.smoothed(times, _SHARPNESS[0])[2], 1e-300))
            times *= budget / times.sum()
        size = self.known.shape[-1]
        support = np.argsort(-times)[: 3 * size + 5]
        for sharp in _SHARPNESS[-1:] if self.is_smooth else _SHARPNESS:
            for _ in range(25):
                solved = self.only(support).solve(times[support] + 1e-4 * budget, budget, (sharp,))
                times = np.zeros(count)
                times[support] = solved
                value, below, slopes = self.smoothed(times, sharp)
                if budget * slopes.max() - times @ slopes < 3e-4 * value:
                    break
                support = np.union1d(np.flatnonzero(times), np.argsort(-slopes)[: size + 2])
        return times, slopes * below, value * below


def least_possible(value: float, used: float, steepest: float) -> float:
    """No plan has a lower φ. `used` is Σ times · slopes; `steepest` is budget × top slope."""
    return value**2 / (value + max(steepest - used, 0))


def _geometric_mean(values: Floats, axis: int) -> Floats:
    return np.exp(np.log(values).mean(axis=axis))


def _soft_maximum(values: Floats, sharpness: float) -> tuple[Floats, Floats]:
    """The norm along the last axis, and its derivatives."""
    highest = values.max(axis=-1, keepdims=True)
    norm = highest * ((values / highest) ** sharpness).sum(axis=-1, keepdims=True) ** (
        1 / sharpness
    )
    return norm[..., 0], (values / norm) ** (sharpness - 1)
