"""Which points of a series to measure, and how to share a dose among them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...engine.freeze_series import freeze_series
from ...engine.jacobian import sensitivity
from ...engine.series_forward import forward_of
from ...model.kinetics import Kinetics
from ...model.series import Series
from ...model.traits import checked_number, checked_whole
from ...tables import Table, Tabular, figures
from ..fisher import counting_weights
from ..kinetics.fit import course_slopes
from ..kinetics.frames import frame_columns
from ..kinetics.study import random_film
from .design import Design, least_possible
from .goal import checked_interest

# A share that is spread over all points, so that the fit can tell a film from its aliases.
_SPREAD = 0.1


@dataclass(repr=False, eq=False)
class SeriesPlan(Tabular):
    """`series` is the plan: its `counts` are the dose for each (t, q), and 0 where not to go."""

    kinetics: Kinetics
    series: Series
    efficiency: float
    #: The variance with the same dose spread evenly, over that of this plan.
    gain: float

    def apply(self) -> None:
        self.kinetics.series = self.series

    def table(self) -> Table:
        assert self.series.counts is not None
        q, counts = self.series.q_grid[self.series.present], self.series.counts[self.series.present]
        distinct, which = np.unique(q, return_inverse=True)
        shares = np.bincount(which, counts) / counts.sum()
        rows = [
            (figures(each, 4), f"{share:.0%}")
            for each, share in zip(distinct, shares, strict=True)
            if share > 0.01
        ]
        note = (
            f"{q.size} points, at least {math.floor(100 * self.efficiency)} % efficient. "
            f"An even spread would need {figures(self.gain)} times the dose."
        )
        return Table(("q (Å⁻¹)", "share of the dose"), rows, [note])


def plan_series(
    kinetics: Kinetics,
    dose: float,
    *,
    interest: Iterable[str] | str | None = None,
    films: int = 10,
    seed: int = 0,
) -> SeriesPlan:
    """See `ir.optimise`."""
    dose, own = checked_number("dose", dose, 1e-6), kinetics.series
    grid = own[:: -(-own.shape[0] // 20), :: -(-own.shape[1] // 60)].replaced(
        r=None, dr=None, counts=1
    )
    problem = freeze_series(kinetics, grid)
    names = {problem.names[column]: column for column in frame_columns(problem)}
    courses = list(names)
    wanted = courses[:1] if interest is None else checked_interest(interest, "trajectory", courses)
    random, span = np.random.default_rng(seed), problem.free.span
    others = [
        random_film(problem, random) for _ in range(checked_whole("films", films, 1, 100) - 1)
    ]
    rates, rows = [], []
    for film in map(problem.at, [problem.x, *others]):
        r, jacobian, _ = sensitivity(forward_of(film))
        whitened = (jacobian * span[:, None] * np.sqrt(counting_weights(film.incident, r))).T
        rates.append(whitened[:, :, None] * whitened[:, None])
        course, slopes = course_slopes(film, [names[name] for name in wanted])
        relative = slopes / np.maximum(np.abs(course).max(axis=1), 1e-30)[:, None, None]
        rows.append(np.linalg.qr(relative.reshape(-1, span.size), mode="r"))
    known = np.tile(np.diag(problem.free.prior_weight * span**2 + 1), (len(rates), 1, 1))
    design = Design(np.array(rates), known, np.array(rows))
    ideal, slopes, value = design.optimum(dose)
    even = np.full(ideal.size, dose / ideal.size)
    counts, shares = np.zeros(grid.shape), (1 - _SPREAD) * ideal
    scouts = random.permutation(ideal.size)[:60]
    shares[scouts] += _SPREAD * dose / scouts.size
    counts[grid.present] = shares
    least, reached = (
        least_possible(value, float(ideal @ slopes), dose * slopes.max()),
        design.value(shares),
    )
    return SeriesPlan(
        kinetics,
        grid.replaced(counts=counts),
        min(1.0, least / reached),
        design.value(even) / reached,
    )
