"""The best angles, contrasts, spin states and times, given what has been measured."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from ...arrays import Floats
from ...engine.freeze import static_experiment
from ...errors import InputError, unknown_name
from ...model.bilayer import Lipid
from ...model.experiment import Experiment
from ...model.instrument import Monochromatic
from ...model.materials import D2O, H2O
from ...model.measurement import Measurement
from ...model.node import batch
from ...model.traits import checked_number, checked_whole
from ..curves import sld_profile
from ..fisher import information
from ..posterior import Posterior
from ..progress import Progress, Report, silent
from ..stopping import FOREVER
from .candidates import Candidates, State
from .design import SHARPEST, Design, least_possible
from .goal import Goal, scenarios
from .plan import Plan
from .schedule import Rules, Scheduler, Times, rounded

Choices = tuple[float, float] | Sequence[float]
_FINER = 4


def choices(
    name: str, given: Any, spread: Callable[[float, float], Floats], low: float
) -> tuple[list[float], bool]:
    """A tuple of two is a range, and anything else the very values. Also says which it was."""
    values = [
        checked_number(name, value, low)
        for value in (given if isinstance(given, Iterable) else [given])
    ]
    is_range = isinstance(given, tuple) and len(values) == 2
    if not values or (is_range and values[0] > values[1]):
        raise InputError(f"{name} must be a range (low, high) or a list of values, not {given!r}.")
    if is_range:
        values += np.clip(spread(*values), values[0], values[1]).tolist()
    return sorted(set(values)), is_range


def usual_contrasts(experiment: Experiment) -> tuple[float, float] | None:
    """For those who cannot say: any water may be used, if the sample is evidently in water."""
    given = any(measurement.contrast is not None for measurement in experiment.measurements)
    return (H2O, D2O) if given or isinstance(experiment.sample, Lipid) else None


class PlanTask:
    """A frozen request. See `ir.optimise` for the arguments."""

    def __init__(
        self,
        experiment: Experiment,
        minutes: float | None = None,
        *,
        angles: Choices = (0.2, 4),
        contrasts: Choices | None = None,
        spins: Sequence[str | None] | None = None,
        criterion: str = "A",
        interest: Iterable[str] | str | None = None,
        targets: Mapping[str, float] | None = None,
        changeover: Mapping[str, float] | None = None,
        max_measurements: int | None = None,
        max_angles: int | None = None,
        max_contrasts: int | None = None,
        robust: str | None = None,
        over: Posterior | None = None,
        points: int | None = None,
        seed: int = 0,
    ) -> None:
        self._experiment = static_experiment(experiment)
        with batch:
            planned = experiment.measurements
            single = isinstance(experiment.instrument, Monochromatic)
            if minutes is None and not (targets or experiment.minutes):
                raise InputError("No time is planned, so give minutes= or targets=.")
            self._budget = (
                None
                if minutes is None and targets
                else checked_number(
                    "minutes", experiment.minutes if minutes is None else minutes, 1e-6
                )
            )
            self._points = 1 if single else points or max((m.points for m in planned), default=100)
            digits, count = (3, 150) if single else (2, 31)
            tidy = np.vectorize(lambda angle: float(f"{angle:.{digits}g}"))
            angle_list, self._angle_range = choices(
                "angles", angles, lambda a, b: tidy(np.geomspace(a, b, count)), 0.001
            )
            contrast_list: Sequence[float | None] = list(
                dict.fromkeys(m.contrast for m in planned)
            ) or [None]
            self._contrast_range = False
            if contrasts is not None:
                contrast_list, self._contrast_range = choices(
                    "contrasts", contrasts, lambda a, b: np.linspace(a, b, 21).round(2), -1e3
                )
            if self._contrast_range:
                contrast_list = _with_match(contrast_list, float(sld_profile(experiment)[1][0]))
            if spins is None:
                spins = ("up", "down") if experiment.sample.is_magnetic else (None,)
            samples = list(dict.fromkeys((m.bare, m.model) for m in planned)) or [(False, 0)]
            states = [
                State(c, spin, *sample)
                for sample, spin, c in product(samples, spins, contrast_list)
            ]
            self._shape = (-1, len(contrast_list), len(angle_list))
            limits = {
                "measurements": max_measurements,
                "angles": max_angles,
                "contrasts": max_contrasts,
            }
            most = {
                what: checked_whole(f"max_{what}", n, 1, math.inf)
                for what, n in limits.items()
                if n is not None
            }
            self._rules = Rules(states, angle_list, _changeover(changeover or {}), most)
            self._candidates = Candidates(
                experiment, states, [Measurement(a, 1, self._points) for a in angle_list]
            )
            self._problem = self._candidates.frozen
            self._splits = (
                _FINER if self._contrast_range else 1,
                _FINER if self._angle_range else 1,
            )
            between = [
                State(c, spin, *sample)
                for sample, spin, c in product(
                    samples, spins, _finer(contrast_list, self._splits[0])
                )
            ]
            geometries = [
                Measurement(a, 1, self._points) for a in _finer(angle_list, self._splits[1])
            ]
            self._between = Candidates(experiment, between, geometries)
            self._runs = len(experiment.runs)
            self._goal = Goal.of(self._problem, criterion, interest, targets, robust)
            self._scenarios = scenarios(self._problem, robust, over, seed)

    def run(self, report: Report = silent) -> Plan:
        found: list[tuple[Floats, Floats, Floats]] = []
        for values in self._scenarios:
            progress = Progress("Weighing the candidates", len(found) / len(self._scenarios))
            found.append(self._candidates.matrices(values, partial(report, progress)))
        rates, known, planned = (np.array(each) for each in zip(*found, strict=True))
        if lost := self._goal.undetermined(self._problem, known[0] + 1e3 * rates[0].mean(axis=0)):
            raise InputError(
                f"No measurement within these limits can determine {', '.join(lost)}. "
                "Fix or link it, or leave it out with interest=."
            )
        design = self._goal.design(self._problem, rates, known)
        report(Progress("Sharing out the time"))
        times, efficiency = (
            self._within_budget(design, self._budget) if self._budget else self._to_targets(design)
        )
        chosen = list(times)
        minutes = np.array(list(times.values()))
        if lost := self._goal.undetermined(
            self._problem, known[0] + np.tensordot(minutes, rates[0, chosen], 1)
        ):
            raise InputError(f"Within {self._limits()}, no plan determines {', '.join(lost)}.")
        value = design.only(chosen).value(minutes)
        if self._goal.criterion == "each" and value > 1 + 1e-9:
            least = sum(self._to_targets(design)[0].values())
            raise InputError(
                f"{self._budget:g} minutes are too few for the targets, which need {least:g}."
            )
        present = self._goal.design(self._problem, planned.sum(axis=1, keepdims=True), known)
        return self._plan(times, efficiency, self._to_match(present, value))

    def _limits(self) -> str:
        limits = [f"max_{what}={most}" for what, most in self._rules.most.items()]
        return " and ".join(limits or ["the budget and the changeover"])

    def _bound(self, design: Design, budget: float) -> tuple[Floats, float]:
        """The ideal times, and a φ that no plan of this length can beat."""
        ideal, slopes, value = design.optimum(budget)
        peak = max(slopes.max(), self._peak_nearby(design, ideal, slopes))
        return ideal, least_possible(value, float(ideal @ slopes), budget * peak)

    def _peak_nearby(self, design: Design, ideal: Floats, slopes: Floats) -> float:
        """The highest slope on a finer grid, around the candidates that are nearly as steep."""
        if self._splits == (1, 1):
            return 0.0
        coarse = ((ideal > 0) | (slopes > 0.98 * slopes.max())).reshape(self._shape)
        fine = (
            len(coarse),
            *(
                (n - 1) * splits + 1
                for n, splits in zip(coarse.shape[1:], self._splits, strict=True)
            ),
        )
        near = np.zeros(fine, bool)
        for state, *place in np.argwhere(coarse).tolist():
            rows, columns = (
                slice(max((i - 1) * n + 1, 0), (i + 1) * n)
                for i, n in zip(place, self._splits, strict=True)
            )
            near[state, rows, columns] = True
        chosen, used = np.flatnonzero(near).tolist(), np.flatnonzero(ideal)
        rates = np.array(
            [
                self._between.rates(values[self._problem.free.columns], chosen)
                for values in self._scenarios
            ]
        )
        added = self._goal.design(self._problem, rates, design.known).rates
        wider = replace(design, rates=np.concatenate([design.rates[:, used], added], axis=1))
        _, below, finer = wider.smoothed(np.append(ideal[used], np.zeros(len(chosen))), SHARPEST)
        return float(finer.max() * below)

    def _scheduled(self, design: Design, ideal: Floats, budget: float) -> Times:
        times = Scheduler(design, self._rules, budget).best(ideal)
        return {k: times[k] for k in self._rules.in_order(list(times))}

    def _within_budget(self, design: Design, budget: float) -> tuple[Times, float]:
        ideal, least = self._bound(design, budget)
        times = self._scheduled(design, ideal, budget)
        minutes = rounded(np.array(list(times.values())), budget - self._rules.lost(list(times)))
        return dict(zip(times, minutes.tolist(), strict=True)), min(
            1.0, least / design.only(list(times)).value(minutes)
        )

    def _to_targets(self, design: Design) -> tuple[Times, float]:
        """The least time in which φ, the worst (σ / target)², comes down to 1."""
        if design.only([0]).value(np.zeros(1)) <= 1:
            return {}, 1.0
        budget, too_short = 100.0, 0.0
        for attempt in range(8):
            ideal, least = self._bound(design, budget)
            too_short = max(too_short, budget * least if least >= 1 else 0)
            needed = budget * _factor(design.only(np.flatnonzero(ideal)), ideal[ideal > 0], 1)
            if needed > FOREVER:
                raise InputError(f"The targets for {', '.join(self._goal.names)} would take years.")
            if too_short > 0.9 * needed:
                break
            # Just short enough for the bound to show that it is too short.
            budget = needed * 0.997 * (least / design.value(ideal)) ** (1 + attempt)
        times = self._scheduled(
            design,
            ideal * needed / ideal.sum(),
            needed + self._rules.lost(np.flatnonzero(ideal).tolist()),
        )
        few, shares = design.only(list(times)), np.array(list(times.values()))
        total = shares.sum() * _factor(few, shares, 1)
        if total > FOREVER:
            raise InputError(f"Within {self._limits()}, no plan reaches the targets.")
        while few.value(minutes := rounded(shares * total / shares.sum(), total)) > 1:
            total *= 1.003
        return dict(zip(times, minutes.tolist(), strict=True)), min(
            1.0, too_short / (minutes.sum() + self._rules.lost(list(times)))
        )

    def _to_match(self, present: Design, value: float) -> float:
        minutes = sum(
            curve.minutes or 0 for curve in self._problem.curves[: self._runs] if curve.r is None
        )
        return minutes * _factor(present, np.ones(1), value) if minutes else math.nan

    def _plan(self, times: Times, efficiency: float, current_minutes: float) -> Plan:
        rules, own = self._rules, self._problem.curves[: self._runs]
        new = [
            replace(
                curve := self._candidates.curve(k),
                label=f"run {n}",
                incident=curve.incident * minutes,
                minutes=minutes,
            )
            for n, (k, minutes) in enumerate(times.items(), 1)
        ]
        return Plan(
            self._experiment,
            [
                rules.state(k).measurement(rules.angle(k), minutes, self._points)
                for k, minutes in times.items()
            ],
            efficiency,
            rules.lost(list(times)),
            information(
                replace(
                    self._problem, curves=(*(curve for curve in own if curve.r is not None), *new)
                )
            ),
            information(replace(self._problem, curves=own)),
            current_minutes,
        )


def _with_match(contrasts: Sequence[Any], fronting: float) -> list[float]:
    """Water that matches the fronting hides the largest step, and is a sharp optimum."""
    near = {round(fronting + offset, 3) for offset in (-0.06, 0, 0.06)}
    return sorted({*contrasts, *(c for c in near if contrasts[0] <= c <= contrasts[-1])})


def _finer(values: Sequence[Any], splits: int) -> Sequence[Any]:
    if splits == 1:
        return values
    places = np.arange((len(values) - 1) * splits + 1) / splits
    return np.interp(places, range(len(values)), values).tolist()


def _factor(design: Design, times: Floats, value: float) -> float:
    """By how much these times must grow for φ to come down to `value`."""
    low, high = 1e-9, 1e6
    if design.value(times * high) > value:
        return math.inf
    for _ in range(32):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if design.value(times * middle) > value else (low, middle)
    return high


def _changeover(given: Mapping[str, float]) -> dict[str, float]:
    kinds = ("angle", "contrast", "sample")
    if not isinstance(given, Mapping):
        raise InputError('changeover must be minutes by kind, such as {"contrast": 10}.')
    for kind in given.keys() - set(kinds):
        raise unknown_name("changeover", kind, kinds)
    return {
        kind: checked_number(f"The changeover of the {kind}", minutes, 0)
        for kind, minutes in given.items()
    }
