"""The SLD profile panel, and which parameter a drag on it should move."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from ..arrays import Floats
from ..engine.forward import checked_slabs
from ..engine.problem import Problem
from ..engine.profile import interface_depths, sld_profile
from ..model.parameter import Parameter
from .protocol import Line, ProfilePart, Slab

What = Literal["end", "sld"]
_MOST_SLABS = 130
_THINNEST = 1.5  # Å; thinner slabs are the slices of a smooth profile


class ProfileHandles:
    """For each slab of the fullest stack, the parameter that changes it and the least else."""

    def __init__(self, problem: Problem, parameters: Mapping[str, Parameter]) -> None:
        stacks = [checked_slabs(problem, index) for index in range(len(problem.stacks))]
        self.stack = max(range(len(stacks)), key=lambda index: len(stacks[index]))
        self.movers: dict[tuple[int, What], tuple[str, Parameter]] = {}
        base = stacks[self.stack]
        stack = problem.stacks[self.stack]
        if not parameters or (stack.labels and len(base) > _MOST_SLABS):
            return
        settable = [(name, p) for name, p in parameters.items() if not p.locked]
        values = np.tile(problem.values, (len(settable), 1))
        for row, (name, parameter) in zip(values, settable, strict=True):
            row[problem.names.index(name)] += _small_step(parameter)
        best: dict[tuple[int, What], tuple[bool, int]] = {}
        for (name, parameter), slabs in zip(settable, stack(problem.linked(values)), strict=True):
            if slabs.shape != base.shape:
                continue
            changed = np.abs(slabs - base)[:, :2] > 1e-13
            rank = (not parameter.free, int(changed.sum()))
            for row, column in np.argwhere(changed).tolist():
                key: tuple[int, What] = (row, "sld" if column else "end")
                if key not in best or rank < best[key]:
                    best[key], self.movers[key] = rank, (name, parameter)

    def part(self, problem: Problem) -> ProfilePart:
        first_use: dict[int, int] = {}
        for index, curve in enumerate(problem.curves):
            for stack, _ in curve.parts:
                first_use.setdefault(stack, index)
        stacks = {stack: checked_slabs(problem, stack) for stack in first_use}
        distinct = {stacks[stack].tobytes(): stack for stack in reversed(first_use)}
        lines = []
        for stack in sorted(distinct.values()):
            z, sld = sld_profile(stacks[stack])
            lines.append(
                Line(
                    label=problem.curves[first_use[stack]].label,
                    colour=first_use[stack],
                    x=z,
                    y=sld,
                )
            )
        return ProfilePart(lines=lines, slabs=self._slabs(problem, stacks[self.stack]))

    def _slabs(self, problem: Problem, slabs: Floats) -> list[Slab]:
        depths = [None, *interface_depths(slabs).tolist(), None]
        labels, last = problem.stacks[self.stack].labels, len(slabs) - 1
        rows = [
            r for r in range(len(slabs)) if labels or r in (0, last) or slabs[r, 0] >= _THINNEST
        ]

        def mover(row: int, what: What) -> str | None:
            return self.movers[row, what][0] if (row, what) in self.movers else None

        return [
            Slab(
                row=row,
                label=labels[row] if labels else "",
                start=depths[row],
                end=depths[row + 1],
                sld=float(slabs[row, 1]),
                moves_end=mover(row, "end"),
                moves_sld=mover(row, "sld"),
            )
            for row in (rows if len(rows) <= _MOST_SLABS else [])
        ]

    def drag(self, problem: Problem, row: int, what: What, target: float) -> Parameter | None:
        """Set the parameter that brings a slab's end, or its SLD, nearest to `target`."""
        if (row, what) not in self.movers:
            return None
        name, parameter = self.movers[row, what]
        value, column, step = parameter.value, problem.names.index(name), _small_step(parameter)
        values = np.tile(problem.values, (2, 1))
        for _ in range(12):  # Newton's method: one step is exact for a plain layer
            values[:, column] = value, value + step
            here, beside = (
                slabs[: row + 1, 0].sum() if what == "end" else slabs[min(row, len(slabs) - 1), 1]
                for slabs in problem.stacks[self.stack](problem.linked(values))
            )
            if not abs(beside - here) > 0 or abs(here - target) < 1e-7:
                break
            value = float(
                np.clip(value + (target - here) * step / (beside - here), *parameter.bounds)
            )
        parameter.value = float(np.clip(float(f"{value:.4g}"), *parameter.bounds))
        return parameter


def _small_step(parameter: Parameter) -> float:
    step = 1e-6 * max(abs(parameter.value), parameter.kind.span)
    return -step if parameter.value + step > parameter.kind.high else step
