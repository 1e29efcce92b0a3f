"""Confidence ellipses."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..tables import Table, Tabular, figures


@dataclass(frozen=True, repr=False)
class Ellipse(Tabular):
    """The points with x'C⁻¹x = k² about `centre`, for two parameters."""

    names: tuple[str, str]
    units: tuple[str, str]
    centre: tuple[float, float]
    sigma: tuple[float, float]
    correlation: float
    k: float

    @property
    def probability(self) -> float:
        """How much of the probability lies inside."""
        return 1 - math.exp(-(self.k**2) / 2)

    def points(self, count: int = 100) -> Floats:
        """A closed outline, as a row of x and a row of y. It is NaN if a σ is infinite."""
        if not math.isfinite(sum(self.sigma)):
            return np.full((2, count), np.nan)
        angle = np.linspace(0, 2 * np.pi, count)
        unit = np.cos([angle, angle - math.acos(self.correlation)])
        return np.array(self.centre)[:, None] + self.k * np.array(self.sigma)[:, None] * unit

    def table(self) -> Table:
        rows = [
            (name, figures(centre, 6), f"± {figures(self.k * sigma)}", unit)
            for name, centre, sigma, unit in zip(
                self.names, self.centre, self.sigma, self.units, strict=True
            )
        ]
        note = (
            f"The {self.k:g}σ ellipse holds {self.probability:.0%} of the probability. "
            f"Correlation {self.correlation:+.3f}."
        )
        return Table(("parameter", "centre", "extent", "unit"), rows, [note])
