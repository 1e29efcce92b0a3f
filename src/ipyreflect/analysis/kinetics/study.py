"""How few points and photons a series can do with: Fig. 4 and Table 1 of Mareček et al."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Floats
from ...engine.freeze_series import freeze_series
from ...engine.portable import detached
from ...engine.problem import Problem
from ...engine.series_forward import forward_of
from ...engine.series_problem import SeriesProblem
from ...errors import InputError, unknown_name
from ...io.files import PathLike
from ...model.kinetics import Kinetics
from ...model.layer_by_layer import PAPER_RATES, SHAPE
from ...model.traits import checked_number, checked_whole
from ...tables import Table, Tabular, figures
from ..network.estimate import try_estimate
from ..network.weights import Network, as_network
from ..parallel import run_trials
from ..progress import Report, silent
from ..search import search_box
from .fit import solve_series
from .frames import fit_frames, frame_columns
from .noise import FIRST_LEVEL
from .search import growth_drives

METHODS = ("co-refinement", "single frames", "network", "no data")


class Condition(NamedTuple):
    source: str  # "measured" or "simulated"
    kind: str  # "full", "points" or "counts"
    amount: float


def random_film(problem: SeriesProblem, random: np.random.Generator) -> Floats:
    """Free values from the search box. For growth, the paper's ranges at the present pace."""
    values = problem.expand(random.uniform(*search_box(problem))[None])[0]
    for drive in growth_drives(problem):
        speed = problem.values[drive.inputs[3]] / np.mean(PAPER_RATES[3])
        ranges = [*(speed * np.array(PAPER_RATES)), *(usual for usual, _ in SHAPE.values())]
        values[drive.inputs[:9]] = random.uniform(*np.transpose(ranges))
    return np.clip(values[problem.free.columns], problem.free.low, problem.free.high)


def _courses(problem: SeriesProblem, x: Floats) -> Floats:
    return problem.in_time(problem.expand(x[None]))[0][:, frame_columns(problem)].T


def _trial(
    network: Network | None,
    problem: Problem,
    case: tuple[Condition, Floats, Floats],
    random: np.random.Generator,
) -> Floats:
    """The mean absolute errors, as methods × quantities."""
    assert isinstance(problem, SeriesProblem)
    (source, kind, amount), truth, x = case
    curve = problem.curves[0]
    if source == "simulated":
        truth = _courses(problem, x)
        curve = replace(
            curve, r=forward_of(problem.at(x)).curve(), dr=None, incident=0 * curve.q, counted=False
        )
    assert curve.r is not None
    if kind == "counts":
        caught = random.poisson(np.maximum(curve.r, 0) * amount)
        curve = replace(
            curve, r=caught / amount, dr=None, incident=np.full(caught.size, amount), counted=True
        )
    degraded = replace(problem, curves=(curve,))
    if kind == "points":  # the frames stay, also those that lose all their points
        kept = random.permutation(curve.q.size) < amount
        degraded = replace(problem, curves=(curve.subset(kept),), frame=problem.frame[kept])
    together = solve_series(degraded, seed=random).problem.x
    alone = np.array(
        list(fit_frames(degraded, FIRST_LEVEL, random, from_law=False).trajectory.values())
    )
    guess = try_estimate(degraded, network)
    predicted = guess.courses[0] if guess else np.full(truth.shape, np.nan)
    found = [_courses(problem, together), alone, predicted, _courses(problem, problem.x)]
    misses = np.abs(np.array(found) - truth)
    known = np.isfinite(misses)
    # Errors on the few frames that could be fitted would flatter a method that mostly failed.
    enough = known.sum(axis=2) > 0.5 * np.isfinite(truth).sum(axis=1)
    return np.where(
        enough, np.where(known, misses, 0).sum(axis=2) / np.maximum(known.sum(axis=2), 1), np.nan
    )


def degradation_study(
    kinetics: Kinetics,
    reference: Mapping[str, ArrayLike] | None = None,
    *,
    points: Sequence[int] = (25, 50, 200, 1000),
    counts: Sequence[float] = (5, 30, 300, 3000),
    trials: int = 10,
    simulated: bool = True,
    network: Network | PathLike | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Report = silent,
) -> "DegradationStudy":
    """The errors of fits to the series with fewer points, and with shot noise.

    `reference` has the right value for each frame (or NaN) by name; the default is the fit to all
    the data. With `simulated`, random films on the same grid are studied too. The "no data" row is
    the model as it stands, so study it before you apply a fit. `network` replaces the shipped one.
    """
    problem = detached(freeze_series(kinetics))
    names = [problem.names[column] for column in frame_columns(problem)]
    measured = problem.curves[0].r is not None
    truth = np.full((len(names), problem.times.size), np.nan)
    if reference is None and measured:
        truth = _courses(problem, solve_series(problem, seed=seed, report=progress).problem.x)
    for name, values in (reference or {}).items():
        if name not in names:
            raise unknown_name("trajectory", name, names)
        if np.shape(values) != problem.times.shape:
            raise InputError(f"The reference for {name} needs one value for each frame.")
        truth[names.index(name)] = values
    levels = [("full", 0.0), *(("points", checked_whole("points", n, 1, np.inf)) for n in points)]
    levels += [("counts", checked_number("counts", c, 1e-3, 1e15)) for c in counts]
    sources = ["measured"] * measured + ["simulated"] * (simulated or not measured)
    conditions = [Condition(source, *level) for source in sources for level in levels]
    count = checked_whole("trials", trials, 1, 1e5)
    films = [random_film(problem, random) for random in np.random.default_rng(seed).spawn(count)]
    cases = [
        (c, truth, film)
        for c in conditions
        for film in films[: 1 if c[:2] == ("measured", "full") else count]
    ]
    results = run_trials(
        problem,
        partial(_trial, None if network is None else as_network(network)),
        cases,
        seed,
        executor,
        lambda step: progress(replace(step, partial=None)),
    )
    return DegradationStudy(
        names,
        {
            c: np.array([r for (of, *_), r in zip(cases, results, strict=True) if of == c])
            for c in conditions
        },
    )


class DegradationStudy(Tabular):
    """`errors[condition]` holds mean absolute errors, as trials × METHODS × `names`."""

    def __init__(self, names: list[str], errors: dict[Condition, Floats]) -> None:
        self.names, self.errors = names, errors

    def median(
        self, name: str, method: str = METHODS[0], source: str = "measured", **level: float
    ) -> float:
        """For example, median("film.thickness", points=50). Without a level, for the full data."""
        condition = Condition(source, *next(iter(level.items()), ("full", 0)))
        return float(
            np.median(self.errors[condition][:, METHODS.index(method), self.names.index(name)])
        )

    @property
    def summary(self) -> str:
        return (
            "Medians of the mean absolute error. n/a: most frames have too few points to fit, "
            "or the network is for another model."
        )

    def table(self) -> Table:
        rows = []
        for (source, kind, amount), errors in self.errors.items():
            for method, medians in zip(METHODS, np.median(errors, axis=0), strict=True):
                if kind == "full" or method != "no data":
                    data = "all" if kind == "full" else f"{amount:g} {kind}"
                    rows.append(
                        (
                            source,
                            "none" if method == "no data" else data,
                            method,
                            *map(figures, medians),
                        )
                    )
        return Table(("series", "data", "method", *self.names), rows, [self.summary])
