"""The corner plot: samples as histograms, beside the Fisher Gaussian."""

from itertools import combinations

import numpy as np
from scipy.ndimage import gaussian_filter

from ..analysis.posterior import Posterior
from .protocol import CornerPart

_BINS = 24
_MOST_PARAMETERS = 20
# What the ellipses of 1, 2 and 3 σ hold.
_PROBABILITIES = 1 - np.exp(-(np.arange(1, 4) ** 2) / 2)


def corner_part(posterior: Posterior) -> CornerPart:
    info, shown = posterior.fit.info, slice(_MOST_PARAMETERS)
    samples, centre = posterior.samples[:, shown], info.problem.x[shown]
    sigma = np.sqrt(info.covariance.diagonal())[shown]
    spread = np.maximum(samples.std(axis=0), 1e-300)
    reach = 3.3 * np.minimum(sigma, 2 * spread)  # a wildly wrong ellipse must not hide the samples
    low = np.minimum(np.quantile(samples, 0.001, axis=0) - spread / 2, centre - reach)
    high = np.maximum(np.quantile(samples, 0.999, axis=0) + spread / 2, centre + reach)
    bins = np.clip((samples - low) / (high - low) * _BINS, 0, _BINS - 1).astype(np.intp).T
    maps, levels = [], []
    for row, column in sorted(pair[::-1] for pair in combinations(range(len(bins)), 2)):
        counts = np.bincount(bins[row] * _BINS + bins[column], minlength=_BINS**2)
        # Enough smoothing for the samples at hand. More would widen the contours.
        smooth = gaussian_filter(
            counts.reshape(_BINS, _BINS).astype(float), 0.6 if len(samples) > 3000 else 0.9
        )
        descending = np.sort(smooth.ravel())[::-1]
        levels.append(
            descending[np.searchsorted(descending.cumsum() / descending.sum(), _PROBABILITIES)]
        )
        maps.append(smooth)
    return CornerPart(
        names=posterior.names[shown],
        units=list(posterior.units.values())[shown],
        bins=_BINS,
        low=low,
        high=high,
        centre=centre,
        sigma=sigma,
        sampled_sigma=spread,
        correlation=info.correlation[shown, shown],
        histograms=np.array([np.bincount(each, minlength=_BINS) / each.size for each in bins]),
        maps=np.array(maps),
        levels=np.array(levels),
    )
