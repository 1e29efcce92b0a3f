"""What a plan should be good at."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Floats
from ...engine.problem import Problem
from ...errors import InputError, unknown_name
from ...model.traits import checked_choice
from ..inversion import Inversion
from ..posterior import Posterior
from ..search import search_box
from ..stopping import checked_targets
from .design import Criterion, Design

SCENARIOS = 12


@dataclass(frozen=True)
class Goal:
    names: list[str]
    #: The σ that counts as 1 for each of them: its target, its range, or its kind's usual span.
    scales: Floats
    criterion: Criterion
    worst_case: bool

    @classmethod
    def of(
        cls,
        problem: Problem,
        criterion: str,
        interest: Iterable[str] | str | None,
        targets: Mapping[str, float] | None,
        robust: str | None,
    ) -> "Goal":
        free = list(problem.free.names)
        if not free:
            raise InputError("No parameter is free, so there is nothing to plan for.")
        worst = checked_choice("robust", robust, (None, "average", "worst")) == "worst"
        if targets is not None:
            if interest is not None:
                raise InputError("Give targets or interest, not both.")
            wanted = checked_targets(targets, free)
            return cls(list(wanted), np.array(list(wanted.values())), "each", worst)
        names = free if interest is None else checked_interest(interest, "free parameter", free)
        chosen: Any = checked_choice("criterion", criterion, ("A", "D", "E"))
        return cls(names, problem.free.span[[free.index(name) for name in names]], chosen, worst)

    def design(self, problem: Problem, rates: Floats, known: Floats) -> Design:
        """`rates` and `known` have the scenario first, and are in the parameters' own units."""
        span, rows = problem.free.span, [problem.free.names.index(name) for name in self.names]
        interest = np.diag(span)[rows] / self.scales[:, None]
        square = span * span[:, None]
        return Design(
            rates * square,
            known * square,
            np.tile(interest, (len(known), 1, 1)),
            self.criterion,
            self.worst_case,
        )

    def undetermined(self, problem: Problem, matrix: Floats) -> list[str]:
        lost = Inversion(matrix).undetermined
        return [name for name in self.names if lost[problem.free.names.index(name)]]


def checked_interest(interest: Iterable[str] | str, kind: str, known: list[str]) -> list[str]:
    """One name or several, as a list with each of them once."""
    names = [interest] if isinstance(interest, str) else list(dict.fromkeys(interest))
    for name in names or [""]:
        if name not in known:
            raise unknown_name(kind, name, known)
    return names


def scenarios(problem: Problem, robust: str | None, over: Posterior | None, seed: int) -> Floats:
    """Rows of all values: the present ones, a posterior's, or some across the ranges."""
    if over is not None:
        if not isinstance(over, Posterior):
            raise InputError("over= must be what ir.posterior returns.")
        drawn = np.random.default_rng(seed).permutation(over.samples)[:SCENARIOS]
        x = np.tile(problem.x, (len(drawn), 1))
        for index, name in enumerate(problem.free.names):
            if name in over.names:
                x[:, index] = drawn[:, over.names.index(name)]
    elif robust is None:
        x = problem.x[None]
    else:
        from scipy.stats import qmc

        if not problem.free.ranged.any():
            raise InputError(
                "A robust plan needs ranges, as from vary(low, high), or over=posterior."
            )
        low, high = search_box(problem)
        spread = low + (high - low) * qmc.LatinHypercube(low.size, seed=seed).random(SCENARIOS - 1)
        x = np.vstack([problem.x, np.where(problem.free.ranged, spread, problem.x)])
    return problem.expand(x[problem.allows(x)])
