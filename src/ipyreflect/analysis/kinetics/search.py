"""Finding the laws' parameters with no starting values."""

from dataclasses import replace
from itertools import product

import numpy as np

from ...arrays import Floats
from ...engine.series_problem import Drive, SeriesProblem
from ...model.layer_by_layer import PAPER_RATES, GrowthCourse
from ..objective import Objective, polish
from ..progress import Progress, Report
from ..search import search_box
from .noise import FIRST_LEVEL, likelihood_at

FINAL_THICKNESS = (30.0, 1150.0)  # Å
_USUAL_RATIOS = np.mean(PAPER_RATES, axis=1) / np.mean(PAPER_RATES[3])
# a, b, c, d and g of a film that stays smooth, of a usual one, and of one that roughens at once.
_SHAPES = [(0.5, 0.1, 0.35, -5, 0.1), (0.35, 0.4, 0.2, -3.5, 0.03), (0.15, 0.7, 0.1, -1, 0.004)]


def growth_drives(problem: SeriesProblem) -> list[Drive]:
    return [drive for drive in problem.drives if isinstance(drive.course, GrowthCourse)]


def thickest_visible(problem: SeriesProblem) -> float:
    """Beyond this the points are too far apart for the fringes, and a thinner film looks the same.

    At a few fixed q it is time that resolves the fringes, so there is no such limit.
    """
    q = np.unique(problem.curves[0].q)
    spacing = float(np.quantile(np.diff(q), 0.2)) if q.size >= 20 else 0.0
    return min(FINAL_THICKNESS[1], np.pi / spacing) if spacing else FINAL_THICKNESS[1]


def resolution_complaints(problem: SeriesProblem, name: str, course: Floats) -> list[str]:
    grows = name.endswith("thickness") and growth_drives(problem)
    too_thick = grows and course.max() > thickest_visible(problem)
    return [f"{name} ends beyond what can be resolved"] if too_thick else []


def with_rates_tied(problem: SeriesProblem) -> SeriesProblem:
    """Where the user gave no range or prior: rates that stay in sight, and G1 to G3 near G4."""
    free = problem.free
    mean, weight, high = free.prior_mean.copy(), free.prior_weight.copy(), free.high.copy()
    duration = max(float(problem.clock(problem.values[None]).max()), 1e-30)
    for drive in growth_drives(problem):
        later = problem.values[drive.inputs[3]]
        fastest = max(1.2 * FINAL_THICKNESS[1] / problem.values[drive.inputs[9]] / duration, later)
        high[np.isin(free.columns, drive.inputs[:4]) & ~free.closed_above] = fastest
        for column, ratio in zip(drive.inputs[:3], _USUAL_RATIOS, strict=False):
            untied = (free.columns == column) & (weight == 0) & ~free.ranged
            mean[untied], weight[untied] = ratio * later, (0.3 * later) ** -2
    return replace(
        problem,
        free=replace(free, prior_mean=mean, prior_weight=weight, high=np.maximum(high, problem.x)),
    )


def _growth_starts(problem: SeriesProblem, drive: Drive, thickest: float) -> Floats:
    """Films of every final thickness, a fifth of a fringe apart: thickness × variant × values."""
    spacing = max(2 * np.pi / np.quantile(problem.curves[0].q, 0.9) / 5, 5)
    monolayers = np.arange(FINAL_THICKNESS[0], thickest, spacing) / problem.values[drive.inputs[9]]
    free, layer = problem.free, problem.names[drive.targets[0]].rpartition(".")[0]
    low, high = search_box(problem)
    density = np.isin(free.names, [f"{layer}.sld", f"{layer}.density"])
    # A series may begin on a film that is already there.
    head_starts = (0, 0.25, 0.8) if problem.start in free.columns else (0,)
    variants = []
    for shape, head_start, share in product(
        _SHAPES, head_starts, (0.2, 0.48, 0.78) if density.any() else (0,)
    ):
        values = problem.values.copy()
        values[free.columns[density]] = (low + share * (high - low))[density]
        values[problem.start] -= head_start * np.ptp(problem.times)
        values[drive.inputs[4:9]] = shape
        duration = max(float(problem.clock(values[None]).max()), 1e-30)
        variants.append(np.tile(values, (monolayers.size, 1)))
        # The first three monolayers are slower, which costs the film almost one.
        variants[-1][:, drive.inputs[:4]] = np.outer((monolayers + 0.9) / duration, _USUAL_RATIOS)
    return np.clip(np.stack(variants, axis=1)[..., free.columns], free.low, free.high)


def search_laws(
    problem: SeriesProblem, guesses: list[Floats], random: np.random.Generator, report: Report
) -> Floats:
    """The minima found on a thinned series, best first. Each guess is tried too."""
    small = problem.thinned(20, 110)
    free, drives = small.free, growth_drives(small)
    if drives:
        starts = _growth_starts(small, drives[0], thickest_visible(small))
    else:
        starts = random.uniform(*search_box(small), (150, 1, small.x.size))
    scanned = problem.thinned(8, 110)
    flat = replace(scanned, free=replace(free, prior_weight=np.zeros(free.prior_weight.size)))
    cost_of, parts = Objective(likelihood_at(flat, FIRST_LEVEL), small.x, 1), []
    for part in np.array_split(starts, min(12, len(starts))):  # so that Cancel is heard
        report(Progress("Searching"))
        parts.append(cost_of(part.reshape(-1, small.x.size)))
    costs = np.concatenate(parts).reshape(starts.shape[:2])
    # The best few, each unlike the others in thickness, or with another SLD.
    wanted, chosen = (6 if problem.frame.size > 400 else 12), list[tuple[int, int]]()
    for place, variant in zip(
        *np.unravel_index(np.argsort(costs, axis=None), costs.shape), strict=True
    ):
        if not drives or all(abs(place - p) > 2 or (variant - v) % 3 for p, v in chosen):
            chosen.append((int(place), int(variant)))
        if len(chosen) == wanted:
            break
    x = [*guesses, *(starts[index] for index in chosen)]
    for steps in (4, 20):
        ends = []
        for start in x:
            report(Progress("Searching", partial=x[0].copy))
            likelihood = likelihood_at(with_rates_tied(small.at(start)), FIRST_LEVEL)
            ends.append(polish(likelihood, start, steps=steps, tolerance=0.1))
        x = [end for end, _ in sorted(ends, key=lambda end: end[1])[: wanted // 2]]
    return np.array(x)
