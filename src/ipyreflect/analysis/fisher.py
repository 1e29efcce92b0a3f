"""Fisher information, and the uncertainties that follow from it."""

from collections.abc import Callable
from functools import cached_property
from itertools import combinations

import numpy as np

from ..arrays import Flags, Floats
from ..engine.jacobian import Sensitivity, sensitivity
from ..engine.problem import Problem
from ..engine.series_forward import forward_of
from ..errors import InputError, unknown_name
from ..model.holder import Named
from ..model.traits import checked_number
from ..tables import Table, Tabular, figures
from .ellipse import Ellipse
from .inversion import Inversion

# Below this eigenvalue, the error of a quick Jacobian could show in σ.
_WELL_CONDITIONED = 1e-5


def information(problem: Problem, weigh: Callable[[Floats], Floats] | None = None) -> "Information":
    """`weigh` gives one over each point's variance from the model. By default that is s / r."""
    forward = forward_of(problem, margin=1)
    found = sensitivity(forward)
    if not found.faint:
        quick = Information(problem, found, weigh)
        if quick.inversion.weakest_exceeds(_WELL_CONDITIONED):
            return quick
    return Information(problem, sensitivity(forward, precise=True), weigh)


def counting_weights(incident: Floats, r: Floats) -> Floats:
    """s / r: one over the variance of each point. It is 0 where nothing reflects."""
    return np.divide(incident, r, out=np.zeros(r.shape), where=r > 1e-25)


class Information(Tabular):
    """The Fisher matrix of the free parameters. Arrays are in the order of `names`.

    `sigma` is the uncertainty to expect of a fit. `conditional_sigma` holds only if all the other
    parameters are known, and can be hundreds of times smaller.
    """

    def __init__(
        self, problem: Problem, found: Sensitivity, weigh: Callable[[Floats], Floats] | None = None
    ) -> None:
        self.problem, self.sensitivity = problem, found
        self.names = list(problem.free.names)
        self.weights = weigh(found.r) if weigh else counting_weights(problem.incident, found.r)
        self._whitened = found.jacobian * np.sqrt(self.weights)
        self.matrix: Floats = self._whitened @ self._whitened.T + np.diag(problem.free.prior_weight)
        self.inversion = Inversion(self.matrix)

    @property
    def covariance(self) -> Floats:
        return self.inversion.covariance

    @property
    def correlation(self) -> Floats:
        return self.inversion.correlation

    @cached_property
    def values(self) -> Named[float]:
        return self._named(self.problem.x)

    @cached_property
    def units(self) -> Named[str]:
        return Named(zip(self.names, self.problem.free.units, strict=True))

    @cached_property
    def sigma(self) -> Named[float]:
        """√(g⁻¹)ᵢᵢ; ∞ for a parameter that the data cannot tell apart from others."""
        return self._named(np.sqrt(self.covariance.diagonal()))

    @cached_property
    def conditional_sigma(self) -> Named[float]:
        """1/√gᵢᵢ."""
        with np.errstate(divide="ignore"):
            return self._named(1 / np.sqrt(self.matrix.diagonal()))

    @cached_property
    def information(self) -> Named[float]:
        """gᵢᵢ, in 1/unit²."""
        return self._named(self.matrix.diagonal())

    @cached_property
    def determined(self) -> Named[bool]:
        """False where σ exceeds the range or, without one, the value and its kind's usual span."""
        free = self.problem.free
        widest = np.where(free.ranged, free.span, np.maximum(free.span, np.abs(self.problem.x)))
        return Named(
            zip(self.names, (self.covariance.diagonal() <= widest**2).tolist(), strict=True)
        )

    def most_entangled(self, name: str) -> tuple[str, float] | None:
        """The parameter that is most correlated with this one, and the correlation."""
        index = self._index(name)
        row = self.correlation[index].copy()
        row[index] = 0
        other = int(np.abs(row).argmax())
        return (self.names[other], float(row[other])) if row[other] else None

    def sources(self, name: str, *, conditional: bool = False) -> Named[tuple[Floats, Floats]]:
        """For each run: q, and each point's share of what is known about a parameter.

        One more percent of counts in a point lowers the variance by its share of a percent.
        With `conditional`, or where σ is infinite, the shares are those of gᵢᵢ.
        """
        index = self._index(name)
        if conditional or self.inversion.undetermined[index]:
            shares = self._whitened[index] ** 2 / (self.matrix[index, index] or 1)
        else:
            row = self.inversion.pseudo_inverse[index]
            shares = (row @ self._whitened) ** 2 / row[index]
        runs = zip(self.problem.curves, self.problem.slices, strict=True)
        return Named((curve.label, (curve.q, shares[where])) for curve, where in runs)

    def matrix_of(self, points: slice | Flags) -> Floats:
        """The Fisher matrix of some of the points alone, without the priors."""
        return self._whitened[:, points] @ self._whitened[:, points].T

    @cached_property
    def conditional_pairs(self) -> tuple[Floats, Floats]:
        """At [i, j]: σ of i, and its correlation with j, if all but these two were known."""
        sigma = np.array(list(self.conditional_sigma.values()))
        scale = np.where(np.isfinite(sigma), sigma, 0)
        correlation = np.clip(-self.matrix * scale * scale[:, None], -1, 1)
        left = 1 - correlation**2
        with np.errstate(divide="ignore"):
            return sigma[:, None] / np.sqrt(np.where(left > 1e-12, left, 0)), correlation

    def ellipse(self, x: str, y: str, k: float = 1, *, conditional: bool = False) -> Ellipse:
        """The k-σ ellipse of two parameters. With `conditional`, all others count as known."""
        i, j = self._index(x), self._index(y)
        if i == j:
            raise InputError(f"An ellipse needs two parameters, not {x} twice.")
        if conditional:
            pair_sigma, pair_correlation = self.conditional_pairs
            sigma, correlation = (pair_sigma[i, j], pair_sigma[j, i]), pair_correlation[i, j]
        else:
            sigma, correlation = (self.sigma[x], self.sigma[y]), self.correlation[i, j]
        return Ellipse(
            (x, y),
            (self.units[x], self.units[y]),
            (self.values[x], self.values[y]),
            (float(sigma[0]), float(sigma[1])),
            float(correlation),
            checked_number("k", k, 0),
        )

    def ellipses(
        self, k: float = 1, *, conditional: bool = False
    ) -> dict[tuple[str, str], Ellipse]:
        """The ellipse of every pair."""
        pairs = combinations(self.names, 2)
        return {pair: self.ellipse(*pair, k, conditional=conditional) for pair in pairs}

    def table(self) -> Table:
        rows = [
            (
                name,
                figures(self.values[name], 6),
                figures(self.sigma[name]) if self.determined[name] else "not determined",
                self.units[name],
                figures(self.conditional_sigma[name]),
                figures(self.information[name]),
            )
            for name in self.names
        ]
        header = ("parameter", "value", "σ", "unit", "conditional σ", "information (1/unit²)")
        note = "Conditional σ holds only if every other parameter is known."
        return Table(header, rows, [note if rows else "No parameter is free.", *self.problem.notes])

    def _named(self, array: Floats) -> Named[float]:
        return Named(zip(self.names, array.tolist(), strict=True))

    def _index(self, name: str) -> int:
        if name not in self.names:
            raise unknown_name("free parameter", name, self.names)
        return self.names.index(name)
