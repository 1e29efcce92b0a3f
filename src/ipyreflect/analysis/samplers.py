"""Drawing from the posterior with emcee and dynesty."""

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from scipy.special import logsumexp, ndtr, ndtri

from ..arrays import Floats
from .fit import FitResult
from .objective import Objective
from .progress import Progress, Report
from .search import search_box, thickest

_MOST_KEPT = 20_000
_TAIL_DEGREES = 8
_LEAST_CORRELATION_TIMES = 20
_HIGHEST_R_HAT = 1.05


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
        self.covariance = np.linalg.inv(
            best.info.matrix + np.diag(12 / (self.high - self.low) ** 2)
        )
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
        drawn = x + random.standard_normal((count, x.size)) @ _root(self.covariance).T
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


def _root(covariance: Floats) -> Floats:
    """A Cholesky factor that does not mind the parameters' units."""
    sigma = np.sqrt(covariance.diagonal())
    scaled = covariance / sigma / sigma[:, None] + 1e-10 * np.eye(sigma.size)
    return sigma[:, None] * np.linalg.cholesky(scaled)


class _HeavyTailed:
    """A Student's t distribution with the mean and covariance of some samples."""

    def __init__(self, samples: Floats) -> None:
        self._mean, self._root = samples.mean(axis=0), _root(np.atleast_2d(np.cov(samples.T)))
        self._whiten = np.linalg.inv(self._root).T

    def draw(self, count: int, random: Any) -> Floats:
        spread = np.sqrt(_TAIL_DEGREES / random.chisquare(_TAIL_DEGREES, (count, 1)))
        return self._mean + spread * random.standard_normal((count, self._mean.size)) @ self._root.T

    def log_density(self, x: Floats) -> Floats:
        size, degrees = self._mean.size, _TAIL_DEGREES
        distance = np.square((x - self._mean) @ self._whiten).sum(axis=1)
        constant = math.lgamma((degrees + size) / 2) - math.lgamma(degrees / 2)
        constant -= size / 2 * math.log(degrees * math.pi) + np.log(self._root.diagonal()).sum()
        return constant - (degrees + size) / 2 * np.log1p(distance / degrees)

    def propose(self, walkers: Floats, random: Any) -> tuple[Floats, Floats]:
        drawn = self.draw(len(walkers), random)
        return drawn, self.log_density(walkers) - self.log_density(drawn)


def run_mcmc(
    density: Density, wanted: int, most_steps: int, random: np.random.Generator, report: Report
) -> Draws:
    """Half of the moves are differential evolution's. The other half draw afresh from a fit to the
    burn-in, which on a near-Gaussian posterior gives an independent sample every few steps."""
    import emcee

    size = density.low.size
    walkers = max(40, 4 * size)

    def advance(
        start: Floats, steps: int, guide: Floats, text: str, show: Any, fraction: float
    ) -> Any:
        moves = [
            (emcee.moves.DEMove(sigma=0.3), 0.5),
            (emcee.moves.MHMove(_HeavyTailed(guide).propose), 0.5),
        ]
        sampler = emcee.EnsembleSampler(
            walkers, size, density.log_posterior, vectorize=True, moves=moves
        )
        sampler.random_state = np.random.RandomState(random.integers(2**32)).get_state()
        for _ in sampler.sample(start, iterations=steps, skip_initial_state_check=True):
            report(Progress(text, fraction, show))
        return sampler

    guide = density.near_best(50 * walkers, random)
    guide = guide[np.argsort(-density.log_posterior(guide[: 10 * walkers]))[: 5 * walkers]]
    position = guide[random.permutation(len(guide))[:walkers]]
    for _ in range(3):
        sampler = advance(position, 30 + 3 * size, guide, "Burning in", None, 0.0)
        guide, position = sampler.get_chain(discard=15, flat=True), sampler.get_chain()[-1].copy()
        heights = sampler.get_log_prob()[-1]
        stranded = heights < np.median(heights) - 12 - 3 * math.sqrt(size)
        position[stranded] = position[random.choice(np.flatnonzero(~stranded), stranded.sum())]

    chain, draws, steps, fraction = np.empty((0, walkers, size)), Draws(guide), 100, 0.0
    thin = 1
    while True:
        text = f"Sampling: {draws.effective:.0f} effective" if len(chain) else "Sampling"
        sampler = advance(
            position, steps * thin, guide, text, partial(lambda d: d, draws), fraction
        )
        position = sampler.get_chain()[-1]
        chain = np.concatenate([chain, sampler.get_chain(thin=thin)])
        draws = _judged(chain[len(chain) // 10 :], thin, float(sampler.acceptance_fraction.mean()))
        long_enough = draws.diagnostics["steps"] / draws.diagnostics["autocorrelation time"]
        fraction = min(draws.effective / wanted, long_enough / _LEAST_CORRELATION_TIMES, 0.99)
        if (draws.converged and draws.effective >= wanted) or len(chain) * thin >= most_steps:
            break
        if len(chain) >= 1000:  # so memory does not grow with the length of the run
            chain, thin = chain[1::2], thin * 2
        steps = max(50, len(chain) // 4)
    draws.log_evidence, draws.log_evidence_error = _evidence(density, draws.samples, random)
    return draws


def _judged(chain: Floats, thin: int, acceptance: float) -> Draws:
    from emcee.autocorr import integrated_time

    steps, walkers, size = chain.shape
    with np.errstate(all="ignore"):
        longest = float(np.nan_to_num(integrated_time(chain, tol=0), nan=steps).max())
    halves = np.concatenate([chain[: steps // 2], chain[steps // 2 : steps // 2 * 2]], axis=1)
    within = np.maximum(halves.var(axis=0, ddof=1).mean(axis=0), 1e-300)
    r_hat = float(np.sqrt(1 + halves.mean(axis=0).var(axis=0, ddof=1) / within).max())
    longest = max(longest, 1)
    return Draws(
        chain[:: math.ceil(steps * walkers / _MOST_KEPT)].reshape(-1, size),
        steps * walkers / longest,
        steps > _LEAST_CORRELATION_TIMES * longest and r_hat < _HIGHEST_R_HAT,
        diagnostics={
            "steps": steps * thin,
            "autocorrelation time": longest * thin,
            "R-hat": r_hat,
            "acceptance": acceptance,
        },
    )


def _evidence(
    density: Density, samples: Floats, random: np.random.Generator
) -> tuple[float, float]:
    """By importance sampling around the chain, so it counts only the modes that the chain saw."""
    proposal = _HeavyTailed(samples)
    x = proposal.draw(2000, random)
    log_weights = density.log_posterior(x) - proposal.log_density(x)
    mean = float(logsumexp(log_weights)) - math.log(len(x))
    return mean, float(np.exp(log_weights - mean).std() / math.sqrt(len(x)))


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
    samples = resample_equal(results.samples, weights, rstate=random)[:_MOST_KEPT]
    diagnostics = {
        "live points": live,
        "likelihood calls": float(np.sum(results.ncall)),
        "ln Z still to come": remaining,
    }
    evidence = float(results.logz[-1]), float(results.logzerr[-1])
    return Draws(
        samples, float(1 / (weights @ weights)), remaining < 1.1 * tolerance, *evidence, diagnostics
    )
