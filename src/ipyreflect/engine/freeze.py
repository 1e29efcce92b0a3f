"""From the live model to a Problem."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from .. import limits
from ..errors import InputError, wrong_kind
from ..model.dataset import Dataset
from ..model.experiment import Experiment
from ..model.instrument import Instrument, Monochromatic
from ..model.kinetics import Kinetics
from ..model.layers import Row
from ..model.measurement import Measurement, Run
from ..model.node import batch
from ..model.parameter import Parameter
from ..model.refnx_sample import RefnxSample
from ..model.sample import Sample
from ..model.term import reference
from .counts import measured_incident, planned_rate
from .kernel import CHANNELS
from .problem import Curve, Formula, FreeParameters, Problem
from .refnx_stacks import RefnxConstraint, RefnxStack, Workspace
from .stacks import RowStack, Stack

_WEAK_FIELD = 0.01  # T; its Zeeman energy is that of an SLD of 0.02

# While only values change, as in most drags, all the rest of a problem is kept.
_kept: WeakKeyDictionary[Experiment, tuple[object, list[Parameter], Problem]] = WeakKeyDictionary()


def static_experiment(experiment: object) -> Experiment:
    if not isinstance(experiment, Experiment) or isinstance(experiment, Kinetics):
        raise wrong_kind("Experiment", experiment)
    return experiment


def freeze(experiment: Experiment) -> Problem:
    """A snapshot, which later edits of the model do not touch."""
    static_experiment(experiment)
    with batch:
        if isinstance(experiment.sample, RefnxSample):
            return Freezer(experiment).problem()
        layout = (
            experiment.layout_revision,
            experiment.sample.is_magnetic,
            experiment.sample.flips_spins,
        )
        kept_layout, parameters, problem = _kept.get(experiment, (None, [], None))
        if problem is None or kept_layout != layout:
            freezer = Freezer(experiment)
            problem = freezer.problem()
            _kept[experiment] = (layout, list(freezer.columns), problem)
            return problem
        values = problem.values.copy()
        values[: len(parameters)] = [parameter.value for parameter in parameters]
        return replace(problem, values=values)


class Freezer:
    """Builds a Problem, with one stack for each distinct state of the sample."""

    def __init__(
        self,
        experiment: Experiment,
        *,
        differentiable: bool = True,
        also_free: Collection[Parameter] = (),
        not_free: Collection[Parameter] = (),
        instrument: Instrument | Monochromatic | None = None,
    ) -> None:
        self.experiment, sample = experiment, experiment.sample
        self._instrument = instrument or experiment.instrument
        self._also_free = set(also_free)
        sample.refresh()
        experiment.refresh()
        self.parameters = experiment.parameters
        self.columns = {
            parameter: column for column, parameter in enumerate(self.parameters.values())
        }
        self._free = {
            n: p
            for n, p in self.parameters.items()
            if differentiable and (p.free or p in also_free) and p not in not_free
        }
        self._values = [parameter.value for parameter in self.columns]
        self._constants: dict[float, int] = {}
        self._states: dict[tuple[Any, ...], int] = {}
        self._stacks: list[Stack] = []
        if isinstance(sample, RefnxSample):
            sample.check_usable()
            originals = {self.columns[mirror]: mirror.original for mirror in sample.mirrors}
            self._workspace = Workspace(sample.structures, originals)

    def problem(self, runs: Mapping[str, Run] | None = None) -> Problem:
        """The problem of the experiment's own runs, or of others on the same sample."""
        runs = self.experiment.runs if runs is None else runs
        curves = tuple(self._curve(label, run) for label, run in runs.items())
        if not self._stacks:
            self._stack(0, None, None, False)
        notes = self.experiment.notes()
        notes += [
            f"{curve.label} has no error bars, so it adds no information."
            for curve in curves
            if curve.r is not None and curve.r.size and not curve.incident.any()
        ]
        return Problem(
            np.array(self._values),
            tuple(self.parameters),
            describe_free(self._free, self.columns),
            self._links(),
            tuple(self._stacks),
            curves,
            tuple(notes),
            tuple(
                (column, p.kind.low, p.kind.high) for p, column in self.columns.items() if p.source
            ),
        )

    def adjust_rows(self, rows: list[Row]) -> list[Row]:
        return rows

    def _links(self) -> tuple[tuple[int, Formula], ...]:
        formulas: dict[Parameter, Formula] = {}
        sources: dict[Parameter, list[Parameter]] = {}
        for parameter in self.columns:
            if parameter.source:
                formulas[parameter] = parameter.source.term.rebound(self.columns.__getitem__)
                sources[parameter] = list(parameter.source.term.references())
        followed = {source for each in sources.values() for source in each}
        for dataset in self.experiment.data:
            for label, own in dataset.own.items():
                shared = self._setting(dataset, label)
                if own in followed and shared is not None and shared is not own:
                    formulas[own], sources[own] = reference(self.columns[shared]), [shared]
        sample = self.experiment.sample
        if isinstance(sample, RefnxSample):
            # A structure works out its own constraints. Those on what is read directly are ours.
            for model in range(len(sample.structures)):
                followed.update(sample.instrument_parameters(model).values())
            for mirror in followed.intersection(sample.mirrors) - formulas.keys():
                if mirror.locked:
                    formulas[mirror] = RefnxConstraint(self._workspace, self.columns[mirror])
                    sources[mirror] = []
        order = TopologicalSorter(sources).static_order()
        return tuple((self.columns[p], formulas[p]) for p in order if p in formulas)

    def _curve(self, label: str, run: Run) -> Curve:
        setting = self._setting
        columns: dict[str, Any] = {
            name: self.columns[parameter]
            for name in ("scale", "background", "resolution", "q_offset")
            if (parameter := setting(run, name)) is not None
        }
        columns["spin"] = run.spin
        if isinstance(run, Measurement):
            q, rate = planned_rate(self._instrument, run)
            contrast = None if run.contrast is None else self._constant(run.contrast)
            parts = self._parts(label, run, contrast)
            return Curve(label, q, None, rate * run.minutes, parts, minutes=run.minutes, **columns)
        assert isinstance(run, Dataset)
        own = setting(run, "contrast") is run.contrast
        parts = self._parts(label, run, self.columns[run.contrast] if own else None)
        dq = run.dq if run.uses_dq else None
        counted = run.incident is not None
        observed: dict[str, Any] = {
            "r": run.r,
            "dr": run.dr,
            "minutes": run.minutes,
            "counted": counted,
        }
        return Curve(label, run.q, dq, measured_incident(run), parts, **observed, **columns)

    def _setting(self, run: Run, label: str) -> Parameter | None:
        own = run.own.get(label)
        return own if own in self._also_free else self.experiment.setting(run, label)

    def _constant(self, value: float) -> int:
        if value not in self._constants:
            self._constants[value] = len(self._values)
            self._values.append(value)
        return self._constants[value]

    def _parts(self, label: str, run: Run, contrast: int | None) -> tuple[tuple[int, float], ...]:
        sample = self.experiment.sample
        if (
            isinstance(sample, RefnxSample)
            and contrast is not None
            and not sample.solvents(run.model)
        ):
            raise InputError(
                f"{label}.contrast needs a backing that is a plain, unconstrained SLD."
            )
        flips, weight = sample.flips_spins, 1.0 if run.spin else 0.5
        if isinstance(sample, Sample) and flips and sample.field > _WEAK_FIELD:
            raise InputError(
                f"A field of {sample.field:g} T splits the spin-flip beams (the Zeeman effect), "
                "which refnx cannot compute."
            )
        if run.spin in ("up-down", "down-up") and not flips:
            raise InputError(f"{label} is a spin-flip curve, but no layer has a magnetic_angle.")
        if not sample.is_magnetic:
            return ((self._stack(run.model, contrast, None, run.bare), 1.0),)
        spins = [run.spin] if run.spin else CHANNELS if flips else ["up", "down"]
        return tuple((self._stack(run.model, contrast, spin, run.bare), weight) for spin in spins)

    def _stack(self, model: int, contrast: int | None, spin: str | None, bare: bool) -> int:
        state = (model, contrast, spin, bare)
        if state not in self._states:
            self._states[state] = len(self._stacks)
            sample = self.experiment.sample
            if isinstance(sample, Sample):
                solvent = self.columns[sample.solvent] if contrast is None else contrast
                rows = self.adjust_rows(sample.rows(reference("solvent"), bare=bare))
                self._stacks.append(
                    RowStack(rows, {**self.columns, "solvent": solvent}, spin, sample.flips_spins)
                )
            else:
                replaced = (
                    {}
                    if contrast is None
                    else {self.columns[parameter]: contrast for parameter in sample.solvents(model)}
                )
                self._stacks.append(RefnxStack(self._workspace, model, replaced))
        return self._states[state]


def describe_free(
    free: Mapping[str, Parameter], columns: Mapping[Parameter, int]
) -> FreeParameters:
    if len(free) > limits.FREE_PARAMETERS:
        raise InputError(f"{len(free)} parameters are free; the limit is {limits.FREE_PARAMETERS}.")
    rows = []
    for parameter in free.values():
        kind, (low, high), prior = parameter.kind, parameter.bounds, parameter.prior
        closed = [parameter.ranged or math.isfinite(end) for end in parameter.range]
        span = high - low if parameter.ranged else kind.span
        knowledge = (prior.mean, prior.width**-2) if prior else (0, 0)
        rows.append((low, high, *closed, kind.high, span, kind.linear_over or math.nan, *knowledge))
    lows, highs, below, above, *rest = np.array(rows, dtype=float).reshape(-1, 9).T
    return FreeParameters(
        tuple(free),
        tuple(parameter.unit for parameter in free.values()),
        np.array([columns[parameter] for parameter in free.values()], dtype=np.intp),
        lows,
        highs,
        below > 0,
        above > 0,
        *rest,
    )
