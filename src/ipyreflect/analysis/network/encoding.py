"""From points anywhere in (t, q) to the picture that the network sees."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from ...arrays import Floats

Singles = NDArray[np.float32]
FRAMES, BINS, CHANNELS = 32, 64, 4
#: The counts at total reflection that stand for data without errors.
EXACT = 1e10


def bin_position(q: Floats, ends: tuple[float, float]) -> Floats:
    """From 0 to BINS. Even in √q, for roughness leaves the finest fringes at low q."""
    low, high = np.sqrt(ends)
    return (np.sqrt(q) - low) / (high - low) * BINS


class Encoder:
    """For one set of points. Those outside the range in q are left out.

    A cell holds ln(counts / usual counts), which fades to 0 as the counts do; how far that can be
    relied on; and where in the cell its points lie. So full, sparse and noisy series look alike.
    """

    def __init__(
        self, time: Floats, q: Floats, ends: tuple[float, float], usual: Floats | Singles
    ) -> None:
        """`time` runs from 0 to 1, and `usual` is ln R of a usual series at each bin's centre."""
        across, down = bin_position(q, ends), np.clip(time * FRAMES, 0, FRAMES - 1e-6)
        self.inside = (across >= 0) & (across < BINS)
        cell = np.where(self.inside, down.astype(int) * BINS + across.astype(int), 0)
        expected = np.exp(np.interp(across, np.arange(BINS) + 0.5, usual))
        factors = [
            np.ones(q.size),
            expected,
            *(expected * (2 * (x % 1) - 1) for x in (across, down)),
        ]
        self._sums = [
            csc_array(
                ((self.inside * factor).astype(np.float32), cell, np.arange(q.size + 1)),
                shape=(FRAMES * BINS, q.size),
            )
            for factor in factors
        ]

    def __call__(self, caught: Singles, incident: Singles) -> Singles:
        """From points × series to one picture for each series. A missing point has no counts."""
        seen = np.maximum(self._sums[0] @ caught, 0)
        expected, across, down = (sums @ incident for sums in self._sums[1:])
        reliance = 1 - 1 / np.sqrt(1 + expected)
        share = reliance / np.maximum(expected, 1e-20)
        ratio = np.clip(np.log((seen + 0.5) / (expected + 0.5)), -5, 5)
        channels = np.stack([ratio.T, reliance.T, (across * share).T, (down * share).T], axis=-1)
        return channels.reshape(-1, FRAMES, BINS, CHANNELS)
