"""Telling which planned contrast a data set was measured in, for files rarely say."""

import copy

import numpy as np

from ..arrays import Floats
from ..engine.forward import Forward
from ..engine.freeze import freeze
from ..engine.jacobian import sensitivity
from ..engine.portable import detached
from ..model.dataset import Dataset, Setting
from ..model.experiment import Experiment
from ..model.node import batch
from ..tables import figures

# How far the starting model may be off: each point, the scale, and each parameter in spans.
_POINT, _SCALE, _PARAMETER = 0.05, 0.3, 0.2
_CLEAR = 10  # in -2 ln(evidence)
_SAME_CONTRAST = 0.1


def match_to_plan(experiment: Experiment, dataset: Dataset) -> str | None:
    """Give a set with no contrast of its own the planned one that clearly fits best. Says which."""
    with batch:
        planned = {(m.contrast, m.bare) for m in experiment.measurements if m.contrast is not None}
        states = sorted(state for state in planned if state[1] or not dataset.bare)
        if not (states and isinstance(dataset.contrast, Setting) and dataset.contrast.inherited):
            return None
        trials = [copy.deepcopy(dataset) for _ in range(len(states) + 1)]  # the last as it is
        for trial, (contrast, bare) in zip(trials, states, strict=False):
            trial.contrast, trial.bare = contrast, bare
            trial.contrast.vary(contrast - 0.5, contrast + 0.5)  # no exchange is complete
        problem = detached(freeze(experiment.with_data(trials, without=experiment.data)))
        own, background = trials[-1].contrast.value, trials[-1].background.value
    r, jacobian, _ = sensitivity(Forward(problem, margin=1))
    spreads = _PARAMETER * problem.free.span[:, None] * jacobian
    costs, misfits = np.transpose(
        [
            _cost(dataset, r[where], spreads[:, where], background)
            for where in problem.slices[: len(trials)]
        ]
    )
    best = int(costs[:-1].argmin())
    contrast, bare = states[best]
    rivals = [
        abs(other - contrast) > _SAME_CONTRAST or other_bare != bare
        for other, other_bare in [*states, (own, dataset.bare)]
    ]
    # Where even the best is far off, chance alone makes large differences.
    if not (costs[rivals] > costs[best] + _CLEAR * max(misfits[best], 1) ** 2).all():
        return f"matches no planned contrast clearly, and has the sample's own, {figures(own, 4)}"
    dataset.contrast, dataset.bare = contrast, bare
    return f"is taken to be in the planned contrast {figures(contrast, 4)}{' with no film' * bare}"


def _cost(dataset: Dataset, model: Floats, spreads: Floats, background: float) -> list[float]:
    """-2 ln(evidence) less a constant, and χ²/N, with ln R linear in what may be off."""
    kept = dataset.r > (0 if dataset.dr is None else 2 * dataset.dr)
    r, model = dataset.r[kept], np.maximum(model[kept], 1e-30)
    errors = np.hypot(0 if dataset.dr is None else dataset.dr[kept] / r, _POINT)
    moves = [*spreads[:, kept], _SCALE * model, np.full(r.size, background + 1e-6)]
    slopes, residuals = np.array(moves) / model / errors, np.log(r / model) / errors
    matrix, pull = slopes @ slopes.T + np.eye(len(slopes)), slopes @ residuals
    misfit = float(residuals @ residuals - pull @ np.linalg.solve(matrix, pull))
    return [misfit + np.linalg.slogdet(matrix)[1], misfit / max(r.size, 1)]
