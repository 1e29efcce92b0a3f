"""Independent values: Parratt's recursion, a dense convolution and plain differences.

Nothing here uses refnx or ipyreflect.
"""

import numpy as np
from scipy.integrate import solve_ivp

FWHM = 2 * np.sqrt(2 * np.log(2))


def parratt(q, slabs):
    """Slabs are rows of (thickness, SLD, absorption, roughness), fronting first."""
    slabs = np.asarray(slabs, dtype=float)
    sld = (slabs[:, 1] - slabs[0, 1] - 1j * (slabs[:, 2] + 1e-30)) * 1e-6
    sld[0] = 0
    below = np.sqrt(q**2 / 4 - 4 * np.pi * sld[-1])
    amplitude = 0
    for layer in range(len(slabs) - 1, 0, -1):
        above = np.sqrt(q**2 / 4 - 4 * np.pi * sld[layer - 1])
        damping = np.exp(-2 * above * below * slabs[layer, 3] ** 2)
        fresnel = (above - below) / (above + below) * damping
        if layer < len(slabs) - 1:
            amplitude = amplitude * np.exp(2j * below * slabs[layer, 0])
        amplitude = (fresnel + amplitude) / (1 + fresnel * amplitude)
        below = above
    return np.abs(amplitude) ** 2


def convolution(q, sigma, slabs, intervals=3000):
    """A function from slabs like these to smeared R, by Simpson's rule.

    Intervals are halved until R is straight on each. An even grid, however dense, now and then
    lands on a resonance below the critical edge, and then gets the derivatives badly wrong.
    """
    edges = np.geomspace((q - 7 * sigma).min(), (q + 7 * sigma).max(), intervals)
    low, high, done = edges[:-1], edges[1:], []
    for _ in range(25):
        middle = (low + high) / 2
        left, centre, right = (parratt(x, slabs) for x in (low, middle, high))
        bent = np.abs(left + right - 2 * centre) > 1e-5
        done.append(np.stack([low[~bent], high[~bent]]))
        low, high = np.hstack([low[bent], middle[bent]]), np.hstack([middle[bent], high[bent]])
    low, high = np.hstack([*done, np.stack([low, high])])
    nodes, which = np.unique(np.hstack([low, (low + high) / 2, high]), return_inverse=True)
    lengths = np.bincount(which, np.outer([1, 4, 1], high - low).ravel())
    weights = np.exp(-0.5 * ((nodes - q[:, None]) / sigma[:, None]) ** 2) * lengths
    weights /= weights.sum(axis=1, keepdims=True)
    return lambda other: weights @ parratt(nodes, other)


def smeared(q, slabs, sigma, intervals=3000):
    return convolution(q, sigma, slabs, intervals)(slabs)


def fisher_sigma(q, incident, slabs, entries, resolution, background):
    """Marginal and conditional σ of the slab entries (row, column), by central differences."""
    curve = convolution(q, q * resolution / 100 / FWHM, slabs, intervals=6000)
    columns = []
    for entry in entries:
        step = np.zeros_like(slabs)
        step[entry] = 1e-5 if entry[1] == 1 else 1e-3
        columns.append((curve(slabs + step) - curve(slabs - step)) / (2 * step[entry]))
    whitened = np.array(columns) * np.sqrt(incident / (curve(slabs) + background))
    norms = np.linalg.norm(whitened, axis=1)
    unit = whitened / norms[:, None]
    return np.sqrt(np.linalg.inv(unit @ unit.T).diagonal()) / norms, 1 / norms


def growth_by_scipy(times, G1, G2, G3, G4, a, b, c, d, g, layers=90, tolerance=1e-11):
    """Thickness and roughness of layer-by-layer growth with monolayers of 16.6 Å."""
    n = np.arange(layers + 1)
    rate, top = np.array([G1, G2, G3, G4])[np.minimum(n, 3)], 1 - np.tanh(d / 2)
    crossing = 2 * np.arctanh(1 - c / a * top) - d if a > c else 0
    later = g + (c - g) * np.exp(-b * np.maximum(n - crossing, 0))
    critical = np.where(n < crossing, a * (1 - np.tanh((n + d) / 2)) / top, later)[:-1]

    def slopes(_, theta):
        excess = np.sqrt(-np.log(1 - np.clip(theta, 0, 1 - 1e-15))) - np.sqrt(-np.log(1 - critical))
        feeding = 1 - np.exp(-(np.maximum(excess, 0) ** 2))
        return rate[:-1] * (np.append(1, feeding[:-1]) - theta) + rate[1:] * (theta - feeding)

    theta = solve_ivp(
        slopes, (0, times[-1]), np.zeros(layers), t_eval=times, rtol=tolerance, atol=tolerance / 100
    ).y
    variance = (2 * n[1:] - 1) @ theta - theta.sum(axis=0) ** 2
    return 16.6 * theta.sum(axis=0), 16.6 * np.sqrt(np.abs(variance))
