"""From the ideal shares to a plan that a person can run."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby, pairwise

import numpy as np

from ...arrays import Floats
from .candidates import State
from .design import Design

# One more measurement must gain this much to be worth the trouble.
_TROUBLE = 0.003
_EXHAUSTIVE = 200
Times = dict[int, float]


@dataclass(frozen=True)
class Rules:
    """Candidate k is state k // len(angles) at angle k % len(angles)."""

    states: Sequence[State]
    angles: Sequence[float]
    #: Minutes lost in changing the "angle", the "contrast" or the "sample".
    changeover: Mapping[str, float]
    #: The most "measurements", "angles" and "contrasts".
    most: Mapping[str, int]

    def state(self, candidate: int) -> State:
        return self.states[candidate // len(self.angles)]

    def angle(self, candidate: int) -> float:
        return self.angles[candidate % len(self.angles)]

    def in_order(self, chosen: Sequence[int]) -> list[int]:
        """Each preparation once, with the angles going up and down in turn."""

        def preparation(k: int) -> tuple[int, bool, float]:
            return self.state(k).model, not self.state(k).bare, -(self.state(k).contrast or 0)

        ordered: list[int] = []
        for _, members in groupby(sorted(chosen, key=preparation), preparation):
            rising = sorted(members, key=self.angle)
            ordered += (
                rising[::-1]
                if ordered and self.angle(ordered[-1]) == self.angle(rising[-1])
                else rising
            )
        return ordered

    def lost(self, chosen: Sequence[int]) -> float:
        ordered, minutes = self.in_order(chosen), 0.0
        for before, after in pairwise(ordered):
            one, other = self.state(before), self.state(after)
            changes = {
                "angle": self.angle(before) != self.angle(after),
                "contrast": one.contrast != other.contrast,
                "sample": (one.bare, one.model) != (other.bare, other.model),
            }
            minutes += sum(cost for what, cost in self.changeover.items() if changes[what])
        return minutes

    def excess(self, chosen: Sequence[int]) -> int:
        used = {
            "measurements": len(chosen),
            "angles": len(set(map(self.angle, chosen))),
            "contrasts": len({self.state(k).contrast for k in chosen}),
        }
        return sum(max(0, used[what] - most) for what, most in self.most.items())


class Scheduler:
    def __init__(self, design: Design, rules: Rules, budget: float) -> None:
        self._design, self._rules, self._budget = design, rules, budget

    def best(self, ideal: Floats) -> Times:
        """Take the ideal plan apart one step at a time, and keep the best that obeys the rules."""
        count, most = ideal.size, self._rules.most.get("measurements", math.inf)
        plan = {int(k): float(ideal[k]) for k in np.flatnonzero(ideal)}
        passed = [self._solved(plan)]
        if most <= 3 and math.comb(count, int(min(most, count))) <= _EXHAUSTIVE:
            passed += [
                self._solved(dict.fromkeys(few, 1.0))
                for few in combinations(range(count), int(min(most, count)))
            ]
        plan = passed[0]
        while len(plan) > 1:
            simpler = sorted(self._simplifications(plan), key=self._cost)
            if self._rules.excess(list(plan)):
                simpler.sort(
                    key=lambda other: (
                        self._rules.excess(list(other)) >= self._rules.excess(list(plan))
                    )
                )
            plan = self._improved(min(map(self._solved, simpler[:2]), key=self._cost))
            passed.append(plan)
            allowed = [self._cost(other) for other in passed if not self._rules.excess(list(other))]
            if allowed and self._cost(plan) > 1.5 * min(allowed):
                break
        return min(
            (other for other in passed if not self._rules.excess(list(other))), key=self._cost
        )

    def _cost(self, plan: Times) -> float:
        left = self._budget - self._rules.lost(list(plan))
        if left <= 0:
            return 1e100 * (1 + len(plan))
        times = np.array(list(plan.values()))
        return self._design.only(list(plan)).value(times * left / times.sum()) * (
            1 + _TROUBLE
        ) ** len(plan)

    def _solved(self, plan: Times) -> Times:
        left = max(self._budget - self._rules.lost(list(plan)), 1e-3 * self._budget)
        times = self._design.only(list(plan)).solve(np.array(list(plan.values())), left, (60, 400))
        return {k: float(t) for k, t in zip(plan, times, strict=True) if t > 0}

    def _moved(
        self,
        plan: Times,
        members: Sequence[int],
        *,
        angle: int | None = None,
        like: State | None = None,
    ) -> Times:
        """The plan with some of its measurements at another angle, or in another contrast."""
        width, states = len(self._rules.angles), self._rules.states
        moved: Times = {}
        for k, time in plan.items():
            state, column = divmod(k, width)
            if k in members:
                wanted = (
                    states[state]
                    if like is None
                    else states[state]._replace(contrast=like.contrast)
                )
                state, column = (
                    states.index(wanted) if wanted in states else state,
                    column if angle is None else angle,
                )
            moved[state * width + column] = moved.get(state * width + column, 0) + time
        return moved

    def _groups(self, plan: Times) -> tuple[list[list[int]], list[list[int]]]:
        """The measurements by angle, and by contrast."""
        rules = self._rules
        by_angle = {
            rules.angle(k): [j for j in plan if rules.angle(j) == rules.angle(k)] for k in plan
        }
        by_contrast = {
            rules.state(k).contrast: [
                j for j in plan if rules.state(j).contrast == rules.state(k).contrast
            ]
            for k in plan
        }
        return list(by_angle.values()), list(by_contrast.values())

    def _simplifications(self, plan: Times) -> Iterator[Times]:
        by_angle, by_contrast = self._groups(plan)
        for dropped in plan:
            yield {k: time for k, time in plan.items() if k != dropped}
        for one, other in combinations(by_angle, 2):
            for kept in (one, other):
                yield self._moved(plan, one + other, angle=kept[0] % len(self._rules.angles))
        for one, other in combinations(by_contrast, 2):
            for kept in (one, other):
                merged = self._moved(plan, one + other, like=self._rules.state(kept[0]))
                yield from [merged] if merged.keys() != plan.keys() else []

    def _improved(self, plan: Times) -> Times:
        """Move each angle and each contrast to its best value, unless the plan is still too big."""
        rules = self._rules
        if len(plan) > 8 and (rules.excess(list(plan)) or not rules.most):
            return plan
        contrasts = list({state.contrast: state for state in rules.states}.values())
        for position in range(len(plan)):
            by_angle, by_contrast = self._groups(plan)
            tries = [plan]
            if position < len(by_angle):
                tries += [
                    self._moved(plan, by_angle[position], angle=a) for a in range(len(rules.angles))
                ]
            plan = min(tries, key=self._cost)
            by_contrast = self._groups(plan)[1]
            if position < len(by_contrast):
                plan = min(
                    [plan, *(self._moved(plan, by_contrast[position], like=c) for c in contrasts)],
                    key=self._cost,
                )
        return self._solved(plan)


def rounded(times: Floats, total: float) -> Floats:
    """In tidy steps of about a hundredth, none of them zero, adding up to `total` or just under."""
    wanted = min(total / 100, times.min())
    power = 10.0 ** math.floor(math.log10(wanted) + 1e-9)
    step = max(power * m for m in (1, 2, 5) if power * m <= wanted * (1 + 1e-9))
    exact = times / times.sum() * math.floor(total / step + 1e-6)
    steps = np.floor(exact + 1e-9)
    steps[np.argsort(np.where(steps, steps - exact, -1))[: round(exact.sum() - steps.sum())]] += 1
    return np.round(steps * step, 9)
