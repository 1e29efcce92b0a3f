"""Global search for the best fit within a box."""

from functools import partial

import numpy as np

from ..arrays import Floats
from ..engine.likelihood import Likelihood
from ..engine.problem import Problem
from .objective import Objective, descend
from .progress import Progress, Report

# The shares of the points, from low q, on which each start is fitted in turn.
_STAGES = (0.12, 0.25, 0.5)
_MOST_ROUNDS = 40
# Rounds without a gain before the search ends: when the fit is good, and when it is not.
_PATIENCE, _PATIENCE_IF_POOR = 2, 10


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
    The better half goes on to more points, and so on. Later rounds start mostly from the best
    minima with some parameters drawn anew.
    """
    problem, size = likelihood.problem, low.size
    anchor = thickest(problem, random.uniform(low, high, (20, size)))
    q = np.concatenate([curve.q for curve in problem.curves])
    whole = Objective(likelihood, anchor, 1)
    stages = [Objective(likelihood.below(end), anchor, 1) for end in np.quantile(q, _STAGES)]
    found, costs, stale = problem.x[None], whole(problem.x[None]), 0
    for count in range(_MOST_ROUNDS):
        tick = partial(report, Progress(f"Searching, round {count + 1}", partial=found[0].copy))
        x = random.uniform(low, high, (min(3 * size + 4, 100), size))
        if count:
            bred = len(x) * (8 if stale < _PATIENCE else 5) // 10
            parents = found[np.minimum(random.geometric(0.5, bred), len(found)) - 1]
            x[:bred] = np.where(random.random((bred, size)) < 0.3, x[:bred], parents)
        for stage in stages:
            x, _ = descend(stage, x, low, high, 7, 1.0, tick)
            x = x[np.argsort(whole(x))[: max(3, len(x) // 2)]]
        x, cost = descend(
            whole, x if count else np.vstack([problem.x, x]), low, high, 30, 0.05, tick
        )
        gained = not count or cost.min() < costs[0] - 0.5 - costs[0] / 1000
        stale = 0 if gained else stale + 1
        order = np.argsort(np.hstack([costs, cost]))
        found, costs = np.vstack([found, x])[order], np.hstack([costs, cost])[order]
        good = costs[0] < q.size + 4 * np.sqrt(2 * q.size) and not likelihood.relative.any()
        if stale >= (_PATIENCE if good else _PATIENCE_IF_POOR):
            break
    return found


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
