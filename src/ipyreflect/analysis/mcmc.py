"""Markov chains with emcee, which mostly draw afresh from a fit to the posterior."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from ..arrays import Floats
from .progress import Progress, Report
from .samplers import MOST_KEPT, Density, Draws, covariance_root

_LEAST_CORRELATION_TIMES = 20
_HIGHEST_R_HAT = 1.05
_FEWEST_WALKERS = 40
# The effective share of weighted draws from the Fisher Gaussian above which it needs no burn-in.
_NEARLY_GAUSSIAN = 0.7


class _HeavyTailed:
    """A Student's t distribution with the mean and covariance of some samples."""

    def __init__(self, samples: Floats, degrees: int = 8) -> None:
        self._mean, self._degrees = samples.mean(axis=0), degrees
        self._root = covariance_root(np.atleast_2d(np.cov(samples.T)))
        self._whiten = np.linalg.inv(self._root).T

    def draw(self, count: int, random: Any) -> Floats:
        spread = np.sqrt(self._degrees / random.chisquare(self._degrees, (count, 1)))
        return self._mean + spread * random.standard_normal((count, self._mean.size)) @ self._root.T

    def log_density(self, x: Floats) -> Floats:
        size, degrees = self._mean.size, self._degrees
        distance = np.square((x - self._mean) @ self._whiten).sum(axis=1)
        constant = math.lgamma((degrees + size) / 2) - math.lgamma(degrees / 2)
        constant -= size / 2 * math.log(degrees * math.pi) + np.log(self._root.diagonal()).sum()
        return constant - (degrees + size) / 2 * np.log1p(distance / degrees)

    def propose(self, walkers: Floats, random: Any) -> tuple[Floats, Floats]:
        drawn = self.draw(len(walkers), random)
        return drawn, self.log_density(walkers) - self.log_density(drawn)


class _Walkers(NamedTuple):
    position: Floats
    guide: _HeavyTailed
    #: The share of steps that are differential evolution's. The others draw from the guide.
    evolving: float = 0.5

    def advance(
        self, density: Density, steps: int, random: np.random.Generator, tick: Callable[[], None]
    ) -> Any:
        import emcee

        moves = [
            (emcee.moves.DEMove(sigma=0.3), self.evolving),
            (emcee.moves.MHMove(self.guide.propose), 1 - self.evolving),
        ]
        sampler = emcee.EnsembleSampler(
            *self.position.shape, density.log_posterior, vectorize=True, moves=moves
        )
        sampler.random_state = np.random.RandomState(random.integers(2**32)).get_state()
        for _ in sampler.sample(self.position, iterations=steps, skip_initial_state_check=True):
            tick()
        return sampler


def run_mcmc(
    density: Density, wanted: int, most_steps: int, random: np.random.Generator, report: Report
) -> Draws:
    size, burning = density.low.size, partial(report, Progress("Burning in", 0.0))
    count = max(_FEWEST_WALKERS, 2 * size)
    gaussian = _HeavyTailed(density.near_best(500 * count, random), 8 + 2 * size)
    tried, log_weights = _weighted(density, gaussian, 10 * count, random, burning)
    weights = softmax(np.maximum(log_weights, -1e300))
    is_gaussian = np.ptp(weights) > 0 and 1 / (weights @ weights) > _NEARLY_GAUSSIAN * len(tried)
    if is_gaussian:
        walkers = _Walkers(random.choice(tried, count, replace=False, p=weights), gaussian, 0.1)
    else:
        walkers = _burnt_in(density, random, burning)
    draws = _sampled(density, walkers, wanted, most_steps, random, report)
    if not is_gaussian:
        _, log_weights = _weighted(density, _HeavyTailed(draws.samples), 2000, random, lambda: None)
    # By importance sampling around the chain, so it counts only the modes that the chain saw.
    draws.log_evidence = float(logsumexp(log_weights)) - math.log(log_weights.size)
    spread = np.exp(log_weights - draws.log_evidence).std()
    draws.log_evidence_error = float(spread / math.sqrt(log_weights.size))
    return draws


def _weighted(
    density: Density,
    guide: _HeavyTailed,
    count: int,
    random: np.random.Generator,
    tick: Callable[[], None],
) -> tuple[Floats, Floats]:
    """Draws from the guide, and the logarithms of their importance weights."""
    x, heights = guide.draw(count, random), []
    for part in np.array_split(x, 10):
        tick()
        heights.append(density.log_posterior(part))
    return x, np.concatenate(heights) - guide.log_density(x)


def _burnt_in(density: Density, random: np.random.Generator, tick: Callable[[], None]) -> _Walkers:
    size = density.low.size
    count = max(_FEWEST_WALKERS, 4 * size)
    best = density.near_best(10 * count, random)
    best = best[np.argsort(-density.log_posterior(best))[: 5 * count]]
    walkers = _Walkers(best[random.permutation(len(best))[:count]], _HeavyTailed(best))
    for _ in range(3):
        sampler = walkers.advance(density, 30 + 3 * size, random, tick)
        position, heights = sampler.get_chain()[-1].copy(), sampler.get_log_prob()[-1]
        stranded = heights < np.median(heights) - 12 - 3 * math.sqrt(size)
        position[stranded] = position[random.choice(np.flatnonzero(~stranded), stranded.sum())]
        walkers = _Walkers(position, _HeavyTailed(sampler.get_chain(discard=15, flat=True)))
    return walkers


def _sampled(
    density: Density,
    walkers: _Walkers,
    wanted: int,
    most_steps: int,
    random: np.random.Generator,
    report: Report,
) -> Draws:
    chain, draws = np.empty((0, *walkers.position.shape)), Draws(walkers.position)
    steps, thin, fraction = 100, 1, 0.0
    while True:
        text = f"Sampling: {draws.effective:.0f} effective" if len(chain) else "Sampling"
        progress = Progress(text, fraction, partial(lambda d: d, draws))
        sampler = walkers.advance(density, steps * thin, random, partial(report, progress))
        walkers = walkers._replace(position=sampler.get_chain()[-1])
        chain = np.concatenate([chain, sampler.get_chain(thin=thin)])
        draws = _judged(chain[len(chain) // 10 :], thin, float(sampler.acceptance_fraction.mean()))
        long_enough = draws.diagnostics["steps"] / draws.diagnostics["autocorrelation time"]
        fraction = min(draws.effective / wanted, long_enough / _LEAST_CORRELATION_TIMES, 0.99)
        if (draws.converged and draws.effective >= wanted) or len(chain) * thin >= most_steps:
            return draws
        if len(chain) >= 1000:  # so memory does not grow with the length of the run
            chain, thin = chain[1::2], thin * 2
        steps = max(25, len(chain) // 4)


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
        chain[:: math.ceil(steps * walkers / MOST_KEPT)].reshape(-1, size),
        steps * walkers / longest,
        steps > _LEAST_CORRELATION_TIMES * longest and r_hat < _HIGHEST_R_HAT,
        diagnostics={
            "steps": steps * thin,
            "autocorrelation time": longest * thin,
            "R-hat": r_hat,
            "acceptance": acceptance,
        },
    )
