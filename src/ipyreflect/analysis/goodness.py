"""Whether a model describes the data."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, xlogy

from ..arrays import Floats
from ..engine.likelihood import Likelihood

# Chance gets this many standard deviations out about once in 10,000 times.
_UNLIKELY = 3.7
_FEW_COUNTS = 10


@dataclass(frozen=True)
class Goodness:
    #: The misfit over what a right model would give. It is 1 where there are no error bars.
    reduced_chi2: float
    #: Why the model does not describe the data; empty if it does.
    complaints: tuple[str, ...]


def goodness(likelihood: Likelihood, r: Floats) -> Goodness:
    """Test the size of the residuals, in all and in each data set, and their trend along q."""
    problem = likelihood.problem
    residuals = likelihood.residuals(r)
    mean, variance = expected_misfit(likelihood, r)
    points = int(likelihood.used.sum())
    fitted = min(problem.x.size, points)
    mean *= 1 - fitted / max(points, 1)
    tested = likelihood.used & ~likelihood.relative

    def excess(chosen: np.ndarray) -> tuple[float, bool]:
        expected, spread = mean[chosen].sum(), variance[chosen].sum()
        if expected <= 0:
            return 1.0, False
        ratio = float(np.square(residuals[chosen]).sum() / expected)
        cube_root_spread = math.sqrt(spread) / expected / 3  # Wilson and Hilferty's normal form
        unlikely = (ratio ** (1 / 3) - 1 + cube_root_spread**2) / cube_root_spread > _UNLIKELY
        return ratio, unlikely and ratio > 1.2

    reduced, too_large = excess(tested)
    complaints = [f"χ²/N is {reduced:.3g}"] if too_large else []
    if points <= problem.x.size:
        complaints.append("there are no more points than free parameters")
    for curve, where in zip(problem.curves, problem.slices, strict=True):
        own = np.zeros(r.size, bool)
        own[where] = likelihood.used[where]
        ratio, own_too_large = excess(own & tested)
        if own_too_large and not too_large:
            complaints.append(f"χ²/N of {curve.label} is {ratio:.3g}")
        # Bins with few counts lean one way even under the right model.
        own &= ~likelihood.poisson | (r * likelihood.weight > _FEW_COUNTS)
        along_q = residuals[own][np.argsort(curve.q[own[where]], kind="stable")]
        if not too_large and np.square(along_q).sum() > 0.05 * along_q.size:
            trend = (along_q[1:] @ along_q[:-1]) / (along_q @ along_q)
            if trend > max(0.5, (_UNLIKELY + 0.5) / math.sqrt(along_q.size)):
                complaints.append(f"the residuals of {curve.label} follow a pattern")
    return Goodness(reduced, tuple(complaints))


def expected_misfit(likelihood: Likelihood, r: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of each squared residual: 1 and 2, except where counts are few."""
    mean, variance = np.ones(r.size), np.full(r.size, 2.0)
    few = likelihood.poisson & (r * likelihood.weight < _FEW_COUNTS)
    expected, counts = np.maximum((r * likelihood.weight)[few, None], 1e-12), np.arange(40)
    log_likelihood = counts * np.log(expected) - expected
    chance = np.exp(log_likelihood - gammaln(counts + 1))
    deviance = 2 * (xlogy(counts, counts) - counts - log_likelihood)
    mean[few] = (chance * deviance).sum(axis=1)
    variance[few] = (chance * deviance**2).sum(axis=1) - mean[few] ** 2
    return mean, variance
