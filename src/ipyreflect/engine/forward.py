"""The model's curves for many parameter sets at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from .problem import Curve, Problem
from .smearing import Points, Rule, critical_edge, rule_for


@dataclass(frozen=True)
class _Group:
    """The curves that see one stack. They share one grid in q."""

    stack: int
    #: (curve, its weight for this stack, where it stands among all points)
    members: list[tuple[Curve, float, slice]]
    rule: Rule
    #: The columns that move or widen the points.
    geometry: list[int]


class Forward:
    """Evaluates a problem near its present values, on grids that stay fixed.

    The grids hold for samples up to `margin` times as thick. Uncertainties need only 1.
    """

    def __init__(self, problem: Problem, *, margin: float = 1.3) -> None:
        self.problem, self._margin = problem, margin
        self._size = problem.incident.size
        members: dict[int, list[tuple[Curve, float, slice]]] = {}
        for curve, where in zip(problem.curves, problem.slices, strict=True):
            for stack, weight in curve.parts if curve.q.size else ():
                members.setdefault(stack, []).append((curve, weight, where))
        self._groups = []
        for stack, curves in members.items():
            slabs = checked_slabs(problem, stack)
            rule = rule_for(_points(curves, problem.values), slabs, margin)
            geometry = {curve.resolution for curve, _, _ in curves if curve.dq is None}
            geometry |= {curve.q_offset for curve, _, _ in curves if curve.q_offset is not None}
            self._groups.append(_Group(stack, curves, rule, list(geometry)))

    @property
    def cost(self) -> int:
        """About how many numbers one parameter set takes."""
        return 1 + self._size + sum(group.rule.nodes.size for group in self._groups)

    def curve(self) -> Floats:
        """The model at the problem's own values, for all points."""
        return self.of_values(self.problem.values[None])[0]

    def __call__(self, x: Floats) -> Floats:
        """The model at all points, in one row for each row of free values."""
        return self.of_values(self.problem.expand(x))

    def slabs(self, values: Floats) -> list[Sequence[Floats]]:
        """For each stack in use, the slabs at each row of all values."""
        return [self.problem.stacks[group.stack](values) for group in self._groups]

    def of_values(
        self,
        values: Floats,
        slabs: list[Sequence[Floats]] | None = None,
        *,
        small_steps: bool = False,
    ) -> Floats:
        """The model for each row of all values.

        With `small_steps`, the grid follows the critical edge, where R has no derivative.
        """
        r = np.zeros((len(values), self._size))
        for group, stacks in zip(self._groups, slabs or self.slabs(values), strict=True):
            smeared, start = self._smeared(group, values, stacks, small_steps), 0
            for curve, weight, where in group.members:
                scale = weight * values[:, curve.scale, None]
                r[:, where] += scale * smeared[:, start : start + curve.q.size]
                start += curve.q.size
        for curve, where in zip(self.problem.curves, self.problem.slices, strict=True):
            r[:, where] += values[:, curve.background, None]
        return r

    def _smeared(
        self, group: _Group, values: Floats, stacks: Sequence[Floats], small_steps: bool
    ) -> Floats:
        rule = group.rule
        geometry = values[:, group.geometry].tolist()
        usual = self.problem.values[group.geometry].tolist()
        # Rows often share their slabs: a step in one contrast's scale changes none.
        distinct: dict[bytes, int] = {}
        shared: list[Floats] = []
        which, own_rule = [], {}
        for row, slabs in enumerate(stacks):
            edge = critical_edge(slabs) if small_steps and rule.edge else rule.edge
            if geometry[row] != usual or edge != rule.edge:
                own_rule[row] = self._moved_rule(group, values[row], slabs, edge)
                slabs = stacks[0]
            which.append(distinct.setdefault(slabs.tobytes(), len(shared)))
            if which[-1] == len(shared):
                shared.append(slabs)
        smeared = rule.apply(shared)[which]
        for row, moved in own_rule.items():
            smeared[row] = moved.apply([stacks[row]])[0]
        return smeared

    def _moved_rule(self, group: _Group, values: Floats, slabs: Floats, edge: float) -> Rule:
        old, new = group.rule.points, _points(group.members, values)
        shift = np.abs(new.q - old.q) + 5 * np.abs(new.sigma - old.sigma)
        if ((shift <= 0.3 * old.sigma) | (new.sigma + old.sigma == 0)).all():
            return group.rule.nudged(new, edge)
        return rule_for(new, slabs, self._margin)


def checked_slabs(problem: Problem, stack: int) -> Floats:
    slabs = problem.stacks[stack](problem.values[None])[0]
    if not (np.isfinite(slabs).all() and slabs[:, 0].min() >= 0):
        raise InputError("The sample has a layer with a negative thickness or an undefined value.")
    return slabs


def _points(members: list[tuple[Curve, float, slice]], values: Floats) -> Points:
    q, sigma = [], []
    for curve, _, _ in members:
        q.append(curve.q if curve.q_offset is None else np.abs(curve.q + values[curve.q_offset]))
        sigma.append(curve.sigma(values))
    return Points(np.concatenate(q), np.concatenate(sigma))
