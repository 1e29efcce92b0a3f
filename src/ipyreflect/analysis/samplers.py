"""The density that the samplers draw from, and nested sampling with dynesty."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from ..arrays import Floats
from .fit import FitResult
from .inversion import covariance_within
from .objective import Objective
from .progress import Progress, Report
from .search import search_box, thickest

MOST_KEPT = 20_000


@dataclass
class Draws:
    """Equally weighted samples, and what the sampler can say of them."""

    samples: Floats
    effective: float = math.nan
    converged: bool = False
    log_evidence: float = math.nan
    log_evidence_error: float = math.nan
    diagnostics: dict[str, float] = field(default_factory=dict)


class Density:
    """The posterior within a box, which stands in for ranges that are open."""

    def __init__(self, best: FitResult, random: np.random.Generator, *, whole_box: bool) -> None:
        problem = self.problem = best.problem
        free, x = problem.free, problem.x
        sigma = np.sqrt(best.info.covariance.diagonal())
        reach = np.where(list(best.info.determined.values()), 10 * sigma, 0)
        low, high = search_box(problem)
        self.low = np.maximum(np.minimum(low, x - reach), free.low)
        self.high = np.minimum(np.maximum(high, x + reach), free.high)
        self.covariance = covariance_within(best.info.matrix, (self.high - self.low) / 12**0.5)
        visited = (
            random.uniform(self.low, self.high, (20, x.size))
            if whole_box
            else self.near_best(50, random)
        )
        self._objective = Objective(
            best.likelihood, x, _margin(problem, thickest(problem, visited))
        )
        self._constant = best.likelihood.log_normalisation
        self._informed = free.prior_weight > 0
        self._width = np.where(self._informed, free.prior_weight, 1) ** -0.5
        self._tails = [ndtr((end - free.prior_mean) / self._width) for end in (self.low, self.high)]
        gaussian = math.sqrt(2 * math.pi) * self._width * (self._tails[1] - self._tails[0])
        self._log_volume = float(
            np.log(np.where(self._informed, gaussian, self.high - self.low)).sum()
        )

    def near_best(self, count: int, random: np.random.Generator) -> Floats:
        """From the Fisher Gaussian, folded back at the bounds."""
        x, span = self.problem.x, self.high - self.low
        drawn = x + random.standard_normal((count, x.size)) @ covariance_root(self.covariance).T
        return self.high - np.abs((drawn - self.low) % (2 * span) - span)

    def log_posterior(self, x: Floats) -> Floats:
        """ln(likelihood × prior) of each row, both normalised."""
        inside = ((x >= self.low) & (x <= self.high)).all(axis=1)
        result = np.full(len(x), -np.inf)
        if inside.any():
            result[inside] = self._constant - self._log_volume - self._objective(x[inside]) / 2
        return result

    def log_likelihood(self, x: Floats) -> float:
        free = self.problem.free
        misfit = self._objective(x[None])[0] - np.square(x - free.prior_mean) @ free.prior_weight
        return self._constant - float(misfit) / 2

    def from_unit_cube(self, unit: Floats) -> Floats:
        x = self.low + unit * (self.high - self.low)
        if self._informed.any():
            quantile = ndtri(self._tails[0] + unit * (self._tails[1] - self._tails[0]))
            x = np.where(self._informed, self.problem.free.prior_mean + self._width * quantile, x)
        return np.clip(x, self.low, self.high)


def _margin(problem: Any, thick: Floats) -> float:
    values = problem.expand(np.vstack([problem.x, thick]))
    depths = np.array(
        [[slabs[:, 0].sum() + 50 for slabs in stack(values)] for stack in problem.stacks]
    )
    return 1.2 * float((depths[:, 1] / depths[:, 0]).max())


def covariance_root(covariance: Floats) -> Floats:
    """A Cholesky factor that does not mind the parameters' units."""
    sigma = np.sqrt(covariance.diagonal())
    scaled = covariance / sigma / sigma[:, None] + 1e-10 * np.eye(sigma.size)
    return sigma[:, None] * np.linalg.cholesky(scaled)


def run_nested(
    density: Density, wanted: int, most_steps: int, random: np.random.Generator, report: Report
) -> Draws:
    from dynesty import NestedSampler
    from dynesty.utils import resample_equal

    size, tolerance = density.low.size, 0.5
    live = max(25 * size, wanted // 5)
    sampler = NestedSampler(
        density.log_likelihood, density.from_unit_cube, size, nlive=live, rstate=random, bootstrap=0
    )
    remaining = math.inf
    for point in sampler.sample(dlogz=tolerance, maxiter=most_steps * 20):
        remaining = point.delta_logz
        fraction = 1 / (1 + math.log(max(remaining / tolerance, 1)) / 3)
        report(Progress("Nested sampling", fraction, lambda: Draws(sampler.live_v.copy())))
    sampler.add_final_live(print_progress=False)
    results = sampler.results
    weights = results.importance_weights()
    samples = resample_equal(results.samples, weights, rstate=random)[:MOST_KEPT]
    diagnostics = {
        "live points": live,
        "likelihood calls": float(np.sum(results.ncall)),
        "ln Z still to come": remaining,
    }
    evidence = float(results.logz[-1]), float(results.logzerr[-1])
    return Draws(
        samples, float(1 / (weights @ weights)), remaining < 1.1 * tolerance, *evidence, diagnostics
    )
