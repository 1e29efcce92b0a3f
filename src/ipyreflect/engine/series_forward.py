"""R(q, t) for many parameter sets at once."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import FWHM_PER_SIGMA, Floats, Indices
from ..errors import InputError
from .forward import Forward
from .problem import Problem
from .series_problem import SeriesProblem
from .smearing import Points, Rule, rule_for

# For thickness, SLD, absorption, roughness, and the magnetic SLD and angle.
_SLAB_STEPS = np.array([1e-5, 1e-6, 1e-7, 1e-5, 1e-6, 1e-4])


def forward_of(problem: Problem, margin: float = 1.3) -> Forward:
    kind = SeriesForward if isinstance(problem, SeriesProblem) else Forward
    return kind(problem, margin=margin)


class Grid(NamedTuple):
    """Frames that are evaluated on the same q, and where the results go."""

    frames: Indices
    q: Floats
    dq: Floats | None
    points: slice
    #: For each of those points, its place in frames × q.
    source: Indices | slice


class SeriesForward(Forward):
    problem: SeriesProblem

    def __init__(self, problem: Problem, *, margin: float = 1.3, once: bool = False) -> None:
        """`once` is for a single evaluation, where setting up a grid is most of the cost."""
        assert isinstance(problem, SeriesProblem)
        self.problem, self._margin = problem, margin
        self._curve = curve = problem.curves[0]
        assert curve.q_offset is not None
        self._geometry = [curve.resolution, curve.q_offset]
        if not once and "grids" not in vars(curve):  # it outlives many problems
            vars(curve)["grids"] = _grids(problem, 40)
        self.grids: list[Grid] = _grids(problem, 500) if once else vars(curve)["grids"]
        self._thickest: Floats | None = None
        self._rules: dict[tuple[float, ...], list[Rule]] = {}

    @property
    def cost(self) -> int:
        return 3 * self.problem.frame.size + self.problem.times.size * self.problem.values.size

    def curve(self) -> Floats:
        r = super().curve()
        if not np.isfinite(r).all():
            raise InputError("A law gives a value that is undefined, or a film past the limit.")
        return r

    def slabs(self, values: Floats) -> list[Sequence[Floats]]:
        return []  # they have a further axis, so the Jacobian cannot use them

    def of_values(
        self,
        values: Floats,
        slabs: list[Sequence[Floats]] | None = None,
        *,
        small_steps: bool = False,
    ) -> Floats:
        return self.of_frames(self.problem.in_time(values), small_steps=small_steps)

    def of_frames(self, frames: Floats, *, small_steps: bool = False) -> Floats:
        """The model at all points, given all values as rows × frames × columns."""
        curve, r = self._curve, np.zeros((len(frames), self.problem.frame.size))
        by_geometry: dict[tuple[float, ...], list[int]] = {}
        for row, geometry in enumerate(frames[:, 0, self._geometry].tolist()):
            by_geometry.setdefault(tuple(geometry), []).append(row)
        for stack, weight in curve.parts:
            slabs = self.frame_slabs(stack, frames)
            for geometry, rows in by_geometry.items():
                evaluate = self._linearly if small_steps and len(rows) > 2 else self._exactly
                found = evaluate(self.rules(geometry), slabs[rows])
                found *= weight * frames[rows, 0, curve.scale, None]
                r[rows if len(by_geometry) > 1 else slice(None)] += found
        r += frames[:, 0, curve.background, None]
        return r

    def frame_slabs(self, stack: int, frames: Floats) -> Floats:
        """As rows × frames × slabs × 4. A shorter stack gets slabs that change nothing."""
        stacks = self.problem.stacks[stack](frames.reshape(-1, frames.shape[-1]))
        if not isinstance(stacks, np.ndarray):
            most = max(map(len, stacks))
            stacks = [
                np.vstack([s, np.tile(s[-1] * [0, 1, 1, 0], (most - len(s), 1))]) for s in stacks
            ]
        return np.reshape(stacks, (*frames.shape[:2], -1, stacks[0].shape[1]))

    def rules(self, geometry: tuple[float, ...] | None = None) -> list[Rule]:
        """One for each grid, at this resolution and q offset."""
        usual = tuple(self.problem.values[self._geometry].tolist())
        geometry = geometry or usual
        if geometry not in self._rules:
            resolution, offset = geometry
            relative = abs(resolution) / (100 * FWHM_PER_SIGMA)
            points = [
                Points(np.abs(g.q + offset), g.q * relative if g.dq is None else g.dq)
                for g in self.grids
            ]
            if (
                geometry != usual
                and usual[0]
                and abs(resolution / usual[0] - 1) + 1e3 * abs(offset - usual[1]) < 1e-3
            ):
                rules = [
                    rule.nudged(p, rule.edge) for rule, p in zip(self.rules(), points, strict=True)
                ]
            else:
                rules = [rule_for(p, self._anchor(p), self._margin) for p in points]
            self._rules = {key: kept for key, kept in self._rules.items() if key == usual} | {
                geometry: rules
            }
        return self._rules[geometry]

    def _anchor(self, points: Points) -> Floats:
        """The slabs that the grids are made for: those of the thickest frame."""
        if not points.sigma.any():
            return np.zeros((2, 4))
        if self._thickest is None:
            frames = self.problem.in_time(self.problem.values[None])
            slabs = np.nan_to_num(self.frame_slabs(self._curve.parts[0][0], frames)[0])
            self._thickest = slabs[slabs[..., 0].sum(axis=1).argmax()]
        return self._thickest

    def _exactly(self, rules: list[Rule], slabs: Floats) -> Floats:
        r = np.empty((len(slabs), self.problem.frame.size))
        for grid, rule in zip(self.grids, rules, strict=True):
            stacks = slabs[:, grid.frames].reshape(-1, *slabs.shape[2:])
            r[:, grid.points] = rule.apply(stacks).reshape(len(slabs), -1)[:, grid.source]  # type: ignore[arg-type]
        return r

    def _linearly(self, rules: list[Rule], slabs: Floats) -> Floats:
        """Rows close to the first, by the chain rule: many parameters move the same few slabs."""
        changes = slabs - slabs[0]
        layers, kinds = np.nonzero((changes != 0).any(axis=(0, 1)))
        probes = np.repeat(slabs[:1], layers.size + 1, axis=0)
        probes[np.arange(1, layers.size + 1), :, layers, kinds] += _SLAB_STEPS[kinds, None]
        base, *moved = self._exactly(rules, probes)
        r, per_frame = (
            np.tile(base, (len(slabs), 1)),
            np.bincount(self.problem.frame, minlength=slabs.shape[1]),
        )
        for layer, kind, other in zip(layers, kinds, moved, strict=True):
            slope = (other - base) / _SLAB_STEPS[kind]
            for row in np.flatnonzero(changes[..., layer, kind].any(axis=1)):
                r[row] += slope * np.repeat(changes[row, :, layer, kind], per_frame)
        return r


def _grids(problem: SeriesProblem, overhead: int) -> list[Grid]:
    """One grid for all frames, or one for each: which costs as much as `overhead` points do."""
    curve, frame = problem.curves[0], problem.frame
    pairs, column = np.unique(
        curve.q if curve.dq is None else curve.q + 1j * curve.dq, return_inverse=True
    )
    frames, row = np.unique(frame, return_inverse=True)
    if frames.size * pairs.size <= frame.size + overhead * frames.size + (
        frame.size if curve.dq is not None else 0
    ):
        source = row * pairs.size + column
        in_order = source.size == frames.size * pairs.size and (np.diff(source) == 1).all()
        dq = None if curve.dq is None else np.ascontiguousarray(pairs.imag)
        return [
            Grid(
                frames,
                np.ascontiguousarray(pairs.real),
                dq,
                slice(None),
                slice(None) if in_order else source,
            )
        ]
    ends = np.searchsorted(frame, [*frames, frames[-1] + 1])
    return [
        Grid(
            frames[i : i + 1],
            curve.q[a:b],
            None if curve.dq is None else curve.dq[a:b],
            slice(a, b),
            slice(None),
        )
        for i, (a, b) in enumerate(pairwise(ends))
    ]
