"""Global search for the best fit within a box."""

from functools import partial

import numpy as np

from ..arrays import Flags, Floats
from ..engine.likelihood import Likelihood
from ..engine.problem import Problem
from .objective import Objective, descend
from .progress import Progress, Report

# The shares of the points, from low q, on which each start is fitted in turn.
_STAGES = (0.12, 0.25, 0.5)
_MOST_ROUNDS = 40
# Rounds without a gain before the search ends; twice as many while the fit is poor.
_PATIENCE = 5


def search_box(problem: Problem) -> tuple[Floats, Floats]:
    """Each parameter's range. An open end lies half its value, or half its usual span, away."""
    free, x = problem.free, problem.x
    reach = np.maximum(np.abs(x), free.span) / 2
    for curve in problem.curves:
        if curve.r is not None and curve.r.size:  # a background can be as high as the curve's tail
            tail = np.median(curve.r[curve.q >= np.quantile(curve.q, 0.9)])
            reach = np.where(free.columns == curve.background, np.maximum(reach, tail), reach)
    low = np.where(free.closed_below, free.low, np.maximum(x - reach, free.low))
    high = np.where(free.closed_above, free.high, np.minimum(x + reach, free.high))
    return np.minimum(low, x), np.maximum(high, x)


def thickest(problem: Problem, x: Floats) -> Floats:
    """The row of free values whose sample needs the finest grid."""
    x = np.vstack([problem.x, x[problem.allows(x)]])
    values = problem.expand(x)
    depths = [[slabs[:, 0].sum() for slabs in stack(values)] for stack in problem.stacks]
    return x[np.nan_to_num(np.max(depths, axis=0)).argmax()]


def staged_search(
    likelihood: Likelihood, low: Floats, high: Floats, random: np.random.Generator, report: Report
) -> Floats:
    """The minima that were found, best first.

    Many starts go downhill on the low-q points, where fringes are few and so are false minima.
    The better half goes on to more points, and so on. Some rounds start from the best minima so
    far, with some parameters drawn anew.
    """
    if (fewer := _on_fewer_stacks(likelihood)) is not None:
        found = staged_search(fewer, low, high, random, report)
        starts = np.vstack(
            [found[_distinct((found - low) / (high - low))][:2], likelihood.problem.x]
        )
        everything = Objective(likelihood, thickest(likelihood.problem, starts), 1)
        x, cost = descend(
            everything, starts, low, high, 30, 0.05, partial(report, Progress("Refining"))
        )
        return x[np.argsort(cost)]
    problem, size = likelihood.problem, low.size
    anchor = thickest(problem, random.uniform(low, high, (20, size)))
    q = np.concatenate([curve.q for curve in problem.curves])
    whole = Objective(likelihood, anchor, 1)
    stages = [Objective(likelihood.below(end), anchor, 1) for end in np.quantile(q, _STAGES)]
    report(Progress("Searching"))
    found, costs = descend(whole, problem.x[None], low, high, 30, 0.05, lambda: None)
    stale, unguided = 0, list[float]()
    for count in range(_MOST_ROUNDS):
        tick = partial(report, Progress(f"Searching, round {count + 1}", partial=found[0].copy))
        x = random.uniform(low, high, (min(max(3 * size + 4, 24), 100), size))
        good = costs[0] < q.size + 4 * np.sqrt(2 * q.size) and not likelihood.relative.any()
        guided = count > 0 and (stale % 2 == 0 if good else stale % 3 < 2)
        if guided:
            parents = found[np.minimum(random.geometric(0.5, len(x)), len(found)) - 1]
            x = np.where(random.random(x.shape) < 0.3, x, parents)
        for stage in stages:
            x, _ = descend(stage, x, low, high, 7, 1.0, tick)
            x = x[np.argsort(whole(x))]
            x = x[_distinct((x - low) / (high - low))][: max(4, len(x) // 2)]
        x, cost = descend(whole, x, low, high, 30, 0.05, tick)
        tolerance = 0.5 + min(costs[0], cost.min()) / 1000
        stale = 0 if cost.min() < costs[0] - tolerance else stale + 1
        unguided += [] if guided else [cost.min()]
        order = np.argsort(np.hstack([costs, cost]))
        found, costs = np.vstack([found, x])[order], np.hstack([costs, cost])[order]
        # If blind starts keep reaching the best minimum, they would have met a better one too.
        confirmations = np.sum(np.array(unguided) < costs[0] + tolerance)
        if confirmations >= (2 if good else 4) or stale >= (_PATIENCE if good else 2 * _PATIENCE):
            break
    return found


def _on_fewer_stacks(likelihood: Likelihood) -> Likelihood | None:
    """Of many costly contrasts, the first, the middle and the last tell where the minima are."""
    problem = likelihood.problem
    states = list(dict.fromkeys(curve.parts for curve in problem.curves if curve.q.size))
    slabs = len(problem.stacks[0](problem.values[None])[0])
    if len(states) < 6 or len(states) * slabs < 200:
        return None
    chosen = (states[0], states[len(states) // 2], states[-1])
    return likelihood.within([np.full(c.q.size, c.parts in chosen) for c in problem.curves])


def _distinct(points: Floats) -> Flags:
    """Those that are not right beside an earlier one, and so may lead to another minimum."""
    near = np.abs(points[:, None] - points).max(axis=2) < 0.02
    return ~np.tril(near, -1).any(axis=1)


def evolution_search(
    likelihood: Likelihood, low: Floats, high: Floats, random: np.random.Generator, report: Report
) -> Floats:
    """SciPy's differential evolution, a whole generation at a time."""
    from scipy.optimize import OptimizeResult, differential_evolution

    problem = likelihood.problem
    objective = Objective(
        likelihood, thickest(problem, random.uniform(low, high, (20, low.size))), 1
    )

    def generation(intermediate_result: OptimizeResult) -> None:
        best = intermediate_result
        report(Progress(f"Generation {best.nit}", partial=best.x.copy))

    result = differential_evolution(
        lambda x: objective(np.ascontiguousarray(x.T)),
        list(zip(low, high, strict=True)),
        seed=random,
        callback=generation,
        polish=False,
        vectorized=True,
        updating="deferred",
    )
    return np.vstack([result.x, problem.x])
