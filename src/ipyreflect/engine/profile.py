"""SLD against depth."""

import numpy as np
from scipy.special import ndtr

from ..arrays import Floats


def interface_depths(slabs: Floats) -> Floats:
    return np.concatenate([[0], np.cumsum(slabs[1:-1, 0])])


def sld_profile(slabs: Floats) -> tuple[Floats, Floats]:
    """Depths in Å from the first interface, closest together at interfaces, and the SLD there."""
    depths, widths = interface_depths(slabs), np.maximum(np.abs(slabs[1:, 3]), 1e-3)
    margin = 5 + 0.06 * depths[-1]
    ends = [(depths - 4 * widths).min() - margin, (depths + 4 * widths).max() + margin]
    around = np.linspace(-4, 4, max(2, min(25, 1000 // depths.size)))
    z = np.unique(np.concatenate([ends, (depths[:, None] + widths[:, None] * around).ravel()]))
    sld = np.full(z.size, slabs[0, 1])
    steps = np.diff(slabs[:, 1])
    for start in range(0, depths.size, 200):  # in blocks, to bound the memory
        block = slice(start, start + 200)
        sld += ndtr((z[:, None] - depths[block]) / widths[block]) @ steps[block]
    return z, sld
