"""The functions that take an Experiment and a Kinetics alike."""

from typing import overload

import numpy as np

from ..arrays import Floats
from ..engine.freeze import freeze
from ..engine.freeze_series import freeze_series
from ..engine.series_forward import forward_of
from ..model.dataset import Dataset
from ..model.experiment import Experiment
from ..model.holder import Named
from ..model.kinetics import Kinetics
from ..model.series import Series
from .curves import simulate_plan
from .fisher import Information, information
from .fit import FitResult, FitTask, Seed
from .kinetics.fit import KineticFit, KineticTask
from .kinetics.frames import FrameFits, fit_frames, frame_columns
from .kinetics.noise import FIRST_LEVEL, series_information
from .progress import Report, silent
from .verdict import Verdict


def fisher(experiment: Experiment) -> Information:
    """What the measured data, the planned measurements and the priors say of each parameter."""
    if isinstance(experiment, Kinetics):
        problem = freeze_series(experiment)
        return series_information(problem, forward_of(problem).curve())
    return information(freeze(experiment))


def verdict(experiment: Experiment) -> Verdict:
    """For each free parameter, whether its Fisher σ can be trusted, and if not, why."""
    return Verdict(fisher(experiment))


@overload
def simulate(experiment: Kinetics, seed: Seed = None) -> Series: ...  # type: ignore[overload-overlap]
@overload
def simulate(experiment: Experiment, seed: Seed = None) -> list[Dataset]: ...
def simulate(experiment: Experiment, seed: Seed = None) -> Series | list[Dataset]:
    """One data set with Poisson noise for each planned measurement. Empty bins are kept.

    Their scale and background are fixed, unless the experiment's are free. For a Kinetics it is the
    model on the grid of its series, with noise if that has counts.
    """
    if not isinstance(experiment, Kinetics):
        return simulate_plan(experiment, np.random.default_rng(seed))
    series = experiment.series
    r = np.full(series.shape, np.nan)
    r[series.present] = forward_of(freeze_series(experiment)).curve()
    if series.counts is not None:
        counts = series.counts[series.present]
        r[series.present] = (
            np.random.default_rng(seed).poisson(np.maximum(r[series.present], 0) * counts) / counts
        )
    return series.replaced(r=r, dr=None, notes=())


@overload
def fit(
    experiment: Kinetics, method: str = ..., *, seed: Seed = ..., progress: Report = ...
) -> KineticFit: ...
@overload
def fit(
    experiment: Experiment,
    method: str = ...,
    *,
    statistic: str = ...,
    scale_and_background: bool = ...,
    seed: Seed = ...,
    progress: Report = ...,
) -> FitResult: ...
def fit(
    experiment: Experiment,
    method: str = "global",
    *,
    statistic: str = "auto",
    scale_and_background: bool = True,
    seed: Seed = 0,
    progress: Report = silent,
) -> FitResult:
    """Fit the free parameters to all the data together. The model changes only on `.apply()`.

    `method` is "global", "de" (differential evolution) or "local". `statistic` is "poisson",
    "chi2", or "auto" for Poisson wherever the data are counts. Each data set's scale and background
    are fitted too, unless they were fixed with `.fix()` or `scale_and_background` is False.
    A Kinetics is co-refined through its laws, by "global" or "local".
    """
    if isinstance(experiment, Kinetics):
        return KineticTask(experiment).run(method, statistic, seed, progress)
    return FitTask(experiment, scale_and_background=scale_and_background).run(
        method, statistic, seed, progress
    )


def fit_each_frame(kinetics: Kinetics, seed: Seed = 0) -> FrameFits:
    """Every frame by itself: what the laws drive, and what else is free in the same layers."""
    return fit_frames(
        freeze_series(kinetics), FIRST_LEVEL, np.random.default_rng(seed), from_law=False
    )


def trajectory(kinetics: Kinetics) -> Named[Floats]:
    """By name, the value in each frame of what the laws drive, and of what else is free there."""
    problem = freeze_series(kinetics)
    frames = problem.in_time(problem.values[None])[0]
    return Named((problem.names[column], frames[:, column]) for column in frame_columns(problem))
