"""Whether the Fisher σ will match what sampling finds.

The Fisher matrix takes the model to be linear, and ignores bounds. So the true model is probed 2σ
along each parameter's valley, and the bounds are held against the Gaussian.
"""

import numpy as np
from scipy.special import ndtr

from ..arrays import Floats
from ..engine.series_forward import forward_of
from ..model.holder import Named
from ..tables import Table, Tabular, figures
from .fisher import Information

_PROBE = 2.0  # σ
# Set by sampling random stacks; benchmarks/trust.py measures how well they hold on new ones.
_MOST_LOST_TO_BOUNDS = 0.3  # of the variance
_MOST_BEND = 1.0  # σ
_MOST_MISFIT = 3.0  # in χ², where the quadratic gives 4


class Verdict(Tabular):
    """`trust` and `reasons` by name. `only_bounded` marks doubts that can only make σ smaller."""

    def __init__(self, info: Information, *, probe: bool = True) -> None:
        self._info = info
        self.reasons = Named(dict.fromkeys(info.names, ""))
        self.only_bounded = Named(dict.fromkeys(info.names, False))
        if not (info.names and probe):
            return
        bounded, bend, misfit = _scores(info)
        for index, name in enumerate(info.names):
            if not info.determined[name]:
                self.doubt(name, "The data do not determine it.")
            elif bend[index] > _MOST_BEND or misfit[index] > _MOST_MISFIT:
                self.doubt(name, "The likelihood is far from Gaussian, so sample it.")
            elif bounded[index] > _MOST_LOST_TO_BOUNDS:
                self.doubt(name, "A nearby bound makes the true σ smaller.")
                self.only_bounded[name] = True

    def doubt(self, name: str, reason: str) -> None:
        self.reasons[name], self.only_bounded[name] = reason, False

    @property
    def trust(self) -> Named[bool]:
        return Named((name, not reason) for name, reason in self.reasons.items())

    @property
    def trusted(self) -> bool:
        """Whether every σ can be."""
        return not any(self.reasons.values())

    def table(self) -> Table:
        info = self._info
        rows = [
            (n, figures(info.sigma[n]), info.units[n], why or "trust")
            for n, why in self.reasons.items()
        ]
        return Table(("parameter", "σ", "unit", "verdict"), rows)


def _scores(info: Information) -> tuple[Floats, Floats, Floats]:
    """For each parameter: the variance that bounds take, the valley's bend, and its walls."""
    problem, covariance = info.problem, info.inversion.pseudo_inverse
    free, x = problem.free, problem.x
    sigma = np.sqrt(np.maximum(covariance.diagonal(), 1e-300))
    shared = (covariance / sigma / sigma[:, None]) ** 2
    bounded = shared @ (1 - _variance_within((free.low - x) / sigma, (free.high - x) / sigma))

    moves = _PROBE * np.vstack([covariance, -covariance]) / np.tile(sigma, 2)[:, None]
    # A probe stops at the bounds, and at a distance where σ has long since lost its meaning.
    farthest = np.maximum(free.span, np.abs(x))
    room = np.minimum(np.where(moves > 0, free.high - x, x - free.low), farthest)
    length = np.clip(room / np.maximum(np.abs(moves), 1e-200), 0, 1).min(axis=1)
    moves *= length[:, None]
    r, jacobian, _ = info.sensitivity
    with np.errstate(all="ignore"):
        probed = forward_of(problem, margin=1)(x + moves)
    departure = np.nan_to_num(probed - r - moves @ jacobian) * problem.allows(x + moves)[:, None]
    departure /= np.maximum(length, 0.5)[:, None] ** 2  # what a full probe would have met
    # Other parameters can take up part of the departure. That bends the valley; the rest closes it.
    pull = (departure * info.weights) @ jacobian.T
    shift = pull @ covariance
    left = np.square(departure) @ info.weights - (pull * shift).sum(axis=1)
    bend = np.abs(shift / sigma).max(axis=0)
    return bounded, bend, (shared * left.reshape(2, -1).max(axis=0)).max(axis=1)


def _variance_within(low: Floats, high: Floats) -> Floats:
    """The variance of a unit Gaussian that is cut at `low` and `high`."""
    low, high = np.clip(low, -8, -1e-3), np.clip(high, 1e-3, 8)
    mass = ndtr(high) - ndtr(low)
    at_low, at_high = (np.exp(-(end**2) / 2) / np.sqrt(2 * np.pi) / mass for end in (low, high))
    return 1 + low * at_low - high * at_high - (at_low - at_high) ** 2
