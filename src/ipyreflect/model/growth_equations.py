"""The compiled integrator of layer-by-layer growth. docs/growth.md has the equations."""

import math
from functools import lru_cache

import numba
import numpy as np

from .. import limits
from ..arrays import Floats

_FULL = 1 - 1e-12


def moments(values: Floats, clock: Floats, steps: float) -> Floats:
    """Thickness and roughness in monolayers, as rows × frames × 2. NaN past the limit."""
    return np.array(
        [
            _moments(row.tobytes(), times.tobytes(), steps)
            for row, times in zip(values, clock, strict=True)
        ]
    )


@lru_cache(maxsize=32)  # the curves, the Jacobian and the bands of one picture share their rows
def _moments(value_bytes: bytes, time_bytes: bytes, steps: float) -> Floats:
    values, times = np.frombuffer(value_bytes), np.frombuffer(time_bytes)
    if not values[:4].max() * times.max() <= limits.MONOLAYERS:
        return np.full((times.size, 2), np.nan)
    covered = coverages(values, times, steps)
    thickness = covered.sum(axis=1)
    variance = covered @ np.arange(1.0, 2 * covered.shape[1], 2) - thickness**2
    return np.column_stack([thickness, np.sqrt(np.maximum(variance, 0))])


def coverages(values: Floats, times: Floats, steps: float) -> Floats:
    """θ of each monolayer at each time. The times must not fall."""
    deposited = float(values[:4].max() * times[-1])
    # Rough growth is at worst Poisson, whose tail ends some 7σ above its mean.
    covered = np.zeros((times.size, int(deposited + 7 * math.sqrt(deposited)) + 6))
    _integrate(values.copy(), times.copy(), covered, np.zeros((8, covered.shape[1] + 1)), steps)
    return covered


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _integrate(values: Floats, times: Floats, covered: Floats, work: Floats, steps: float) -> None:
    """RK4 with a step that varies smoothly with the rates, and cubic interpolation to the times.

    It is written as bare loops, which halves the time that numba takes to compile it.
    """
    layers = covered.shape[1]
    rate, threshold, theta, trial, slope, total, before, slope_before = 0, 1, 2, 3, 4, 5, 6, 7
    a, b, c, d, g = values[4], values[5], values[6], values[7], values[8]
    top = 1 - math.tanh(d / 2)
    crossing = 2 * math.atanh(1 - c / a * top) - d if a > c else 0.0
    fastest = 0.0
    for n in range(layers + 1):
        work[rate, n] = values[n if n < 3 else 3]
        fastest = work[rate, n] if work[rate, n] > fastest else fastest
        if n < crossing:
            critical = a * (1 - math.tanh((n + d) / 2)) / top
        else:
            critical = g + (c - g) * math.exp(-b * (n - crossing))
        work[threshold, n] = math.sqrt(-math.log(1 - critical))
    step = 1 / (steps * fastest)
    frame, count, first, last = 0, 0, 0, 4
    while frame < times.size:
        for stage in range(4):
            below = 1.0
            for n in range(first, last):
                here = work[theta, n] if stage == 0 else work[trial, n]
                feeding = 1.0
                if here < _FULL:
                    excess = (
                        math.sqrt(-math.log(1 - here)) - work[threshold, n] if here > 0 else 0.0
                    )
                    feeding = 1 - math.exp(-excess * excess) if excess > 0 else 0.0
                change = work[rate, n] * (below - here) + work[rate, n + 1] * (here - feeding)
                below = feeding
                if stage == 0:
                    work[slope, n], work[total, n] = change, 0.0
                work[total, n] += change * (1.0 if stage == 0 or stage == 3 else 2.0)
                work[trial, n] = work[theta, n] + change * step * (1.0 if stage == 2 else 0.5)
            if stage == 0:  # both ends of the last step are known now, and their slopes
                while frame < times.size and times[frame] <= count * step:
                    s = times[frame] / step - (count - 1)
                    for n in range(last):
                        rise = work[theta, n] - work[before, n]
                        bow = (1 - s) * (step * work[slope_before, n] - rise) - s * (
                            step * work[slope, n] - rise
                        )
                        covered[frame, n] = (
                            1.0 if n < first else work[before, n] + s * rise + s * (1 - s) * bow
                        )
                    frame += 1
        for n in range(first, last):
            work[before, n], work[slope_before, n] = work[theta, n], work[slope, n]
            work[theta, n] += step / 6 * work[total, n]
        count += 1
        # Only the monolayers that are neither full nor out of reach take part.
        while first < last - 1 and work[before, first] > _FULL:
            first += 1
        while last < layers and work[theta, last - 3] > 0:
            last += 1
