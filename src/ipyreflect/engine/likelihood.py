"""How far a model is from the data."""

from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import gammaln, xlogy

from ..arrays import Flags, Floats
from ..errors import InputError
from .problem import Curve, Problem

Statistic = Literal["poisson", "chi2", "relative"]
STATISTICS = ("auto", "poisson", "chi2")
_LEAST_MEAN = 1e-12


class Noise(NamedTuple):
    """One curve's noise. A residual is (observed - weight · model), or its Poisson deviance."""

    statistic: Statistic
    observed: Floats
    weight: Floats


_noises: WeakKeyDictionary[Curve, dict[str, Noise]] = WeakKeyDictionary()


def noise_of(curve: Curve, statistic: str = "auto") -> Noise:
    known = _noises.setdefault(curve, {})
    if statistic not in known:
        known[statistic] = _noise_of(curve, statistic)
    return known[statistic]


def _noise_of(curve: Curve, statistic: str) -> Noise:
    assert curve.r is not None
    r, dr, incident = curve.r, curve.dr, curve.incident
    has_errors = dr is not None and bool(dr.any())
    if statistic == "poisson" and not (incident.any() and (r >= 0).all()):
        raise InputError(
            f"{curve.label} is not counts: those have error bars and are never negative."
        )
    if statistic == "poisson" or (
        statistic == "auto" and (r >= 0).all() and (curve.counted or _looks_counted(curve))
    ):
        return Noise("poisson", np.round(r * incident, 6), incident)
    if curve.counted and not has_errors:
        dr, has_errors = np.sqrt(np.abs(r) / np.maximum(incident, 1e-300)), True
    if dr is None or not has_errors:
        return Noise("relative", r, (r > 0).astype(np.float64))
    # An empty bin has no error bar of its own. It gets that of one count, or its neighbours'.
    order = np.argsort(curve.q[dr > 0])
    neighbours = np.interp(curve.q, curve.q[dr > 0][order], dr[dr > 0][order])
    one_count = np.divide(1, incident, out=neighbours.copy(), where=incident > 0)
    errors = np.where(dr > 0, dr, np.where(r == 0, one_count, neighbours))
    weight: Floats = np.divide(1, errors, dtype=np.float64)
    return Noise("chi2", r * weight, weight)


def _looks_counted(curve: Curve) -> bool:
    """Whether (R/dR)² is a whole number wherever the file has the digits to show it."""
    r, dr = curve.r, curve.dr
    if r is None or dr is None or not ((r > 0) == (dr > 0)).all():
        return False
    counts = (r[r > 0] / dr[r > 0]) ** 2
    few = counts[counts < 300]
    if np.unique(few.round()).size < 3:
        return False
    off = np.abs(few - few.round())
    return bool(np.mean(off < np.minimum(0.1, 0.02 + 0.004 * few)) >= 0.9)


class Likelihood:
    """Residuals whose squares add up to -2 ln L, less a constant. Planned curves have none.

    Counts get the Poisson deviance, data with error bars χ², and data with neither the difference
    in ln R divided by `scatter`. `floor` is a relative systematic error on top of counts (which
    makes them negative binomial) or of error bars.
    """

    def __init__(
        self, problem: Problem, statistic: str = "auto", scatter: float = 1.0, floor: float = 0.0
    ) -> None:
        self.problem, self.scatter, self.floor = problem, scatter, floor
        size = problem.incident.size
        self.observed, self.weight = np.zeros(size), np.zeros(size)
        self.poisson, self.relative = np.zeros(size, bool), np.zeros(size, bool)
        self.statistics: dict[str, Statistic] = {}
        for curve, where in zip(problem.curves, problem.slices, strict=True):
            if curve.r is not None and curve.r.size:
                kind, self.observed[where], self.weight[where] = noise_of(curve, statistic)
                self.statistics[curve.label] = kind
                self.poisson[where], self.relative[where] = kind == "poisson", kind == "relative"
        self.used: Flags = self.weight > 0
        self.poisson &= self.used
        self.relative &= self.used
        if floor:
            widening = np.where(self.poisson | self.relative, 1, np.hypot(1, floor * self.observed))
            self.observed, self.weight = self.observed / widening, self.weight / widening

    def below(self, highest_q: float) -> "Likelihood":
        """The same noise on the points up to `highest_q` alone."""
        return self.within([curve.q <= highest_q for curve in self.problem.curves])

    def within(self, chosen: list[Flags]) -> "Likelihood":
        """The same noise on the chosen points of each curve."""
        curves = tuple(map(Curve.subset, self.problem.curves, chosen))
        kept = np.concatenate(chosen)
        part = Likelihood(replace(self.problem, curves=()), scatter=self.scatter, floor=self.floor)
        part.problem = replace(self.problem, curves=curves)
        for name in ("observed", "weight", "poisson", "relative", "used"):
            setattr(part, name, getattr(self, name)[kept])
        return part

    @cached_property
    def _counts(self) -> tuple[slice | Flags, Floats, Floats]:
        which = slice(None) if self.poisson.all() else self.poisson
        counts = self.observed[which]
        return which, counts, xlogy(counts, counts) - counts

    def residuals(self, r: Floats) -> Floats:
        """Positive where the data lie above the model `r`, which can have a row for each trial."""
        expected = r * self.weight
        residuals = self.observed - expected
        if self.poisson.any():
            which, counts, offset = self._counts
            mean = np.maximum(expected[..., which], _LEAST_MEAN)
            deviance = 2 * (mean - counts * np.log(mean) + offset)
            if self.floor:
                shape = self.floor**-2
                deviance += 2 * (
                    counts - mean - (counts + shape) * np.log1p((counts - mean) / (mean + shape))
                )
            # Close to the data that difference loses its digits, and the Gaussian limit is exact.
            gaussian = (counts - mean) / np.sqrt(mean * (1 + self.floor**2 * mean))
            close = np.abs(counts - mean) < 1e-4 * mean
            residuals[..., which] = np.where(
                close, gaussian, np.copysign(np.sqrt(np.abs(deviance)), gaussian)
            )
        if self.relative.any():
            ratio = self.observed[self.relative] / np.maximum(r[..., self.relative], 1e-20)
            residuals[..., self.relative] = np.log(ratio) / self.scatter
        return residuals * self.used

    def misfit(self, r: Floats) -> Floats:
        """The sum of squared residuals, for each row of `r`."""
        return np.square(self.residuals(r)).sum(axis=-1)

    @property
    def log_normalisation(self) -> float:
        """ln L where every residual is zero."""
        counts, gaussian = self.observed[self.poisson], self.used & ~self.poisson
        errors = np.where(
            self.relative, self.observed * self.scatter, 1 / np.where(gaussian, self.weight, 1)
        )
        of_counts = np.sum(xlogy(counts, counts) - counts - gammaln(counts + 1))
        return float(of_counts - np.log(np.sqrt(2 * np.pi) * errors[gaussian]).sum())

    def weights(self, r: Floats) -> Floats:
        """One over each point's variance, given the model."""
        r = np.maximum(r, 1e-20)
        if self.relative.all():
            return (r * self.scatter) ** -2
        mean = np.maximum(r * self.weight, _LEAST_MEAN)
        counted = self.weight**2 / (mean * (1 + self.floor**2 * mean))
        return np.select(
            [self.poisson, self.relative], [counted, (r * self.scatter) ** -2], self.weight**2
        )

    def pull(self, r: Floats) -> Floats:
        """∂ ln L / ∂r at each point."""
        safe = np.maximum(r, 1e-20)
        logarithmic = safe * np.log(np.where(self.relative, self.observed / safe, 1))
        linear = self.observed / np.where(self.used, self.weight, 1) - r
        return self.weights(r) * np.where(self.relative, logarithmic, linear)

    def residuals_by_curve(self, r: Floats) -> dict[str, Floats]:
        residuals = self.residuals(r) if self.statistics else r
        runs = zip(self.problem.curves, self.problem.slices, strict=True)
        return {
            curve.label: residuals[where] for curve, where in runs if curve.label in self.statistics
        }
