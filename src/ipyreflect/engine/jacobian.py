"""How each point of the model changes with each free parameter."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..model import kinds
from .forward import Forward

# Steps, as fractions of the distance over which the curve is near linear.
_QUICK_STEP = 1e-6
_PRECISE_STEP = 3e-5
# Relative changes of r: below the first is rounding, below the second a quick step is noisy.
_NO_EFFECT = 2e-11
_FAINT = 3e-9
_SLAB_SCALES = np.array(
    [kind.linear_over for kind in (kinds.THICKNESS, kinds.SLD, kinds.ABSORPTION, kinds.ROUGHNESS)]
)


class Sensitivity(NamedTuple):
    r: Floats
    #: ∂r/∂x, in one row for each free parameter.
    jacobian: Floats
    #: Whether some parameter's effect is so faint that only a precise Jacobian can be believed.
    faint: bool


def sensitivity(forward: Forward, x: Floats | None = None, *, precise: bool = False) -> Sensitivity:
    """The model and its Jacobian, by one-sided differences.

    Quick ones cost one curve for each parameter and are good to about 1e-6. Precise ones cost two
    and are good to about 1e-8, which tells a degenerate model from a merely ill-determined one.
    """
    problem = forward.problem
    x = problem.x if x is None else x
    size = x.size
    steps = steps_at(forward, x, precise=precise)

    def stepped() -> tuple[Floats, list[Sequence[Floats]]]:
        moves = np.diag(steps)
        values = problem.expand(
            x + np.concatenate([np.zeros((1, size)), moves, 2 * moves][: 2 + precise])
        )
        return values, forward.slabs(values)

    values, slabs = stepped()
    if (jumped := _jumps(slabs, size)).any():
        steps[jumped] *= -1
        values, slabs = stepped()

    r = forward.of_values(values, slabs, small_steps=True)
    change = r[1 : size + 1] - r[0]
    if precise:
        change = 2 * change - 0.5 * (r[size + 1 :] - r[0])
    effect = np.abs(change / (np.abs(r[0]) + 1e-14)).max(axis=1, initial=0)
    if precise:
        change[effect < _NO_EFFECT] = 0
    faint = not precise and bool(((effect > 0) & (effect < _FAINT)).any())
    return Sensitivity(r[0], change / steps[:, None], faint)


def steps_at(forward: Forward, x: Floats, *, precise: bool = False) -> Floats:
    steps = _linear_over(forward, x) * (_PRECISE_STEP if precise else _QUICK_STEP)
    return np.where(x + 2 * steps > forward.problem.free.ceiling, -steps, steps)


def _jumps(slabs: list[Sequence[Floats]], size: int) -> np.ndarray:
    """Which steps cut a profile into another number of slices, or make a slab impossible."""
    jumped = np.zeros(size, bool)
    for stacks in slabs:
        if isinstance(stacks, np.ndarray):
            bad = ~(stacks[1:, :, 0] >= 0).all(axis=1)
        else:
            bad = np.array(
                [s.shape != stacks[0].shape or not s[:, 0].min() >= 0 for s in stacks[1:]]
            )
        if bad.any():
            jumped |= bad.reshape(-1, size).any(axis=0)
    return jumped


def _linear_over(forward: Forward, x: Floats) -> Floats:
    """For a parameter of unknown kind, the change that moves some slab by its own such distance."""
    free = forward.problem.free
    unknown = np.flatnonzero(np.isnan(free.linear_over))
    if not unknown.size:
        return free.linear_over
    size = np.maximum(np.abs(x), free.span)[unknown]
    moves = np.zeros((unknown.size, x.size))
    moves[np.arange(unknown.size), unknown] = 1e-7 * size
    effect = np.ones(unknown.size)
    for sign in (1, -1):
        stacks = forward.slabs(forward.problem.expand(np.vstack([x, x + sign * moves])))
        for base, *moved in stacks:
            for index, slabs in enumerate(moved):
                if slabs.shape == base.shape:
                    change = np.abs(slabs - base)[:, :4] / _SLAB_SCALES
                    effect[index] = np.nanmax([effect[index], 1e7 * change.max()])
        if all(len({slabs.shape for slabs in each}) == 1 for each in stacks):
            break
    linear_over = free.linear_over.copy()
    linear_over[unknown] = size / effect
    return linear_over
