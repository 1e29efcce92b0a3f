"""Reflectivity curves, SLD profiles and simulated data."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, checked_array
from ..engine import profile
from ..engine.forward import Forward, checked_slabs
from ..engine.freeze import Freezer, freeze
from ..engine.problem import Problem
from ..errors import InputError
from ..model.dataset import Dataset, Setting
from ..model.experiment import Experiment
from ..model.measurement import Measurement
from ..model.node import batch
from ..model.traits import checked_q


def reflectivity(
    sample: Any,
    q: ArrayLike,
    resolution: float = 0,
    *,
    dq: ArrayLike | None = None,
    contrast: float | None = None,
    spin: str | None = None,
    bare: bool = False,
) -> Floats:
    """R at each q (1/Å), in the shape of `q`, with no scale and no background.

    Smear it by `resolution`, a FWHM in % of q, or by `dq`, one sigma in 1/Å for each point.
    """
    q = checked_q("q", q)
    if dq is not None:
        if resolution:
            raise InputError("Give a resolution or dq, not both.")
        dq = checked_array("dq", dq, negative=False)
        if dq.ndim and dq.shape != q.shape:
            raise InputError(f"dq has the shape {dq.shape}, but q has {q.shape}.")
        dq = np.broadcast_to(dq, q.shape).ravel()
    problem = _alone(sample, resolution, contrast, spin, bare)
    flat = q.ravel()
    curve = replace(problem.curves[0], q=flat, dq=dq, incident=np.zeros(flat.size), q_offset=None)
    return Forward(replace(problem, curves=(curve,))).curve().reshape(q.shape)


def sld_profile(
    sample: Any, *, contrast: float | None = None, spin: str | None = None, bare: bool = False
) -> tuple[Floats, Floats]:
    """Depths from the first interface (Å), and the SLD at each (10⁻⁶ Å⁻²)."""
    problem = _alone(sample, 0, contrast, spin, bare)
    parts = problem.curves[0].parts
    slabs = sum(weight * checked_slabs(problem, stack) for stack, weight in parts)
    return profile.sld_profile(np.asarray(slabs) / sum(weight for _, weight in parts))


def _alone(
    sample: Any, resolution: float, contrast: float | None, spin: str | None, bare: bool
) -> Problem:
    with batch:
        if isinstance(sample, Experiment):
            sample = sample.sample
        experiment = Experiment(sample, resolution=resolution, scale=1, background=0)
        run = Measurement(1, 0, 1, contrast=contrast, spin=spin, bare=bare)
        return Freezer(experiment, differentiable=False).problem({"curve": run})


def simulate_plan(experiment: Experiment, random: np.random.Generator) -> list[Dataset]:
    """Bins that catch no neutron are kept. Bins that the beam never reaches are not."""
    with batch:
        problem = freeze(experiment)
        measurements = experiment.measurements
    if not measurements:
        raise InputError("The experiment has no planned measurements to simulate.")
    planned = replace(problem, curves=problem.curves[-len(measurements) :])
    counts = draw_counts(Forward(planned).curve() * planned.incident, random)
    datasets = []
    for run, curve, where in zip(measurements, planned.curves, planned.slices, strict=True):
        lit = curve.incident > 0
        caught, incident = counts[where][lit], curve.incident[lit]
        datasets.append(
            Dataset(
                curve.q[lit],
                caught / incident,
                np.sqrt(caught) / incident,
                curve.sigma(problem.values)[lit],
                name=f"{curve.label} simulated",
                scale=problem.values[curve.scale],
                background=problem.values[curve.background],
                contrast=run.contrast,
                spin=run.spin,
                bare=run.bare,
                model=run.model,
                incident=incident,
                minutes=curve.minutes,
            )
        )
    for run, dataset in zip(measurements, datasets, strict=True):
        for label in ("scale", "background"):
            own, shared = dataset.own[label], experiment.setting(run, label)
            assert isinstance(own, Setting)
            own.inherit() if shared and shared.status != "fixed" else own.fix()
        if experiment.resolution.status != "fixed":
            dataset.dq = None
    return datasets


def draw_counts(expected: Floats, random: np.random.Generator) -> Floats:
    return random.poisson(np.clip(expected, 0, 1e18)).astype(np.float64)
