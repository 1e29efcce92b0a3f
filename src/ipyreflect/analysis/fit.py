"""Fitting measured data."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..engine.freeze import Freezer, static_experiment
from ..engine.likelihood import STATISTICS, Likelihood, Statistic
from ..engine.portable import detached
from ..engine.problem import Problem
from ..engine.series_forward import forward_of
from ..errors import InputError
from ..model.experiment import Experiment
from ..model.history import all_or_nothing
from ..model.holder import Named
from ..model.node import batch
from ..model.parameter import Parameter
from ..model.traits import checked_choice
from ..tables import Table, Tabular, figures
from .fisher import Information, information
from .goodness import goodness
from .objective import Objective, polish
from .progress import Progress, Report, silent
from .search import evolution_search, search_box, staged_search
from .verdict import Verdict

METHODS = {"global": staged_search, "de": evolution_search, "local": None}
Seed = int | np.random.SeedSequence | np.random.Generator | None
_FIRST_SCATTER = 0.05  # in ln R, for data without error bars, until the fit has measured it
_RIVAL_MISFIT = 9


class Rival(NamedTuple):
    """Another minimum that fits nearly as well."""

    values: Named[float]
    extra_misfit: float


class FitTask:
    """The measured part of an experiment, frozen, and the way back to its parameters."""

    def __init__(self, experiment: Experiment, *, scale_and_background: bool = True) -> None:
        static_experiment(experiment)
        with batch:
            runs = {label: run for label, run in experiment.runs.items() if run in experiment.data}
            if not any(map(len, experiment.data)):
                raise InputError("The experiment has no data to fit. Add some, or simulate them.")
            also_free = experiment.fitted_by_default() if scale_and_background else []
            freezer = Freezer(experiment, also_free=also_free)
            self.experiment, self.parameters = experiment, freezer.parameters
            self.problem = detached(_with_backgrounds_bounded(freezer.problem(runs)))

    def run(
        self,
        method: str = "global",
        statistic: str = "auto",
        seed: Seed = 0,
        report: Report = silent,
    ) -> "FitResult":
        result = solve(self.problem, method, statistic, seed, report)
        result.task = self
        return result

    def apply(self, values: Mapping[str, float]) -> None:
        apply_values(self.experiment, self.parameters, values)


def apply_values(
    experiment: Experiment, parameters: Mapping[str, Parameter], values: Mapping[str, float]
) -> None:
    """As one change. `parameters` are by the names that they had when the values were found."""
    with all_or_nothing(experiment):
        present = set(experiment.parameters.values())
        moves = {parameters[name]: value for name, value in values.items()}
        for name in values:
            if parameters[name] not in present:
                raise InputError(f"{name} is no longer part of the experiment.")
        _set_in_some_order(moves)
        for parameter in moves:
            if not parameter.held:  # a scale that was fitted by default stays uncertain
                parameter.free = True


def _set_in_some_order(moves: dict[Parameter, float]) -> None:
    """A linked parameter may pass its limit halfway, so what is refused is tried again later."""
    while moves:
        refused, reason = {}, None
        for parameter, value in moves.items():
            try:
                parameter.value = value
            except InputError as error:
                refused[parameter], reason = value, error
        if reason and len(refused) == len(moves):
            raise reason
        moves = refused


def _with_backgrounds_bounded(problem: Problem) -> Problem:
    """Only data that have had too much subtracted can have a background below zero."""
    free = problem.free
    over_subtracted = [c.background for c in problem.curves if c.r is not None and (c.r < 0).any()]
    positive = np.isin(free.columns, [curve.background for curve in problem.curves])
    positive &= ~np.isin(free.columns, over_subtracted) & ~free.closed_below & (problem.x >= 0)
    return replace(
        problem, free=replace(free, low=np.where(positive, np.maximum(free.low, 0), free.low))
    )


def solve(
    problem: Problem,
    method: str = "global",
    statistic: str = "auto",
    seed: Seed = 0,
    report: Report = silent,
) -> "FitResult":
    """`report` gets the best free values so far as its partial answer."""
    search = METHODS[checked_choice("method", method, METHODS)]
    likelihood = Likelihood(
        problem, checked_choice("statistic", statistic, STATISTICS), _FIRST_SCATTER
    )
    box = search_box(problem) if search and problem.x.size else None
    minima = problem.x[None]
    if search and box:
        minima = search(likelihood, *box, np.random.default_rng(seed), report)

    def refined(start: Floats) -> tuple[Floats, float]:
        return polish(likelihood, start, lambda x: report(Progress("Refining", partial=x.copy)))

    x, cost = min(
        map(refined, minima[: 2 if search is evolution_search else 1]), key=lambda end: end[1]
    )
    if not math.isfinite(cost):
        raise InputError("The model cannot be computed anywhere that the fit looked.")
    if likelihood.relative.any():
        residuals = likelihood.residuals(forward_of(problem.at(x)).curve())[likelihood.relative]
        likelihood.scatter *= max(
            math.sqrt(residuals @ residuals / max(residuals.size - x.size, 1)), 1e-6
        )
        x, _ = refined(x)
    return FitResult(likelihood, x, minima, box)


class FitResult(Tabular):
    """The best fit: `values` and `sigma` by name, and whether it can be `trusted`.

    When it cannot, `sigma` is widened by √(χ²/N), and is still no more than a rough guide.
    """

    task: FitTask | None = None
    recorded_as = "fit"

    def __init__(
        self, likelihood: Likelihood, x: Floats, minima: Floats, box: tuple[Floats, Floats] | None
    ) -> None:
        self.likelihood, self.problem, self._minima = likelihood, likelihood.problem.at(x), minima
        #: The Fisher information of the data at the best fit, not widened.
        self.info: Information = information(self.problem, likelihood.weights)
        self.names, self.values, self.units = self.info.names, self.info.values, self.info.units
        #: Where the global search looked.
        self.searched = Named(
            zip(self.names, map(tuple, np.transpose(box).tolist()), strict=True) if box else ()
        )
        found = goodness(likelihood, self._r)
        self.reduced_chi2, self.complaints = found.reduced_chi2, found.complaints
        self.trusted = not self.complaints
        self.widening = 1.0 if self.trusted else math.sqrt(max(self.reduced_chi2, 1))
        self.sigma = Named((name, sigma * self.widening) for name, sigma in self.info.sigma.items())

    @cached_property
    def _r(self) -> Floats:
        return self.info.sensitivity.r

    @property
    def statistics(self) -> dict[str, Statistic]:
        """For each data set: "poisson", "chi2", or "relative" where it has no error bars."""
        return self.likelihood.statistics

    @cached_property
    def residuals(self) -> dict[str, Floats]:
        return self.likelihood.residuals_by_curve(self._r)

    @cached_property
    def chi2(self) -> float:
        """The sum of the squared residuals; for counts, the Poisson deviance."""
        return float(self.likelihood.misfit(self._r))

    @cached_property
    def determined(self) -> Named[bool]:
        return self.info.determined

    @property
    def covariance(self) -> Floats:
        return self.info.covariance * self.widening**2

    @property
    def correlation(self) -> Floats:
        return self.info.correlation

    @cached_property
    def rivals(self) -> list[Rival]:
        """Other minima that the search met, far away in σ and yet about as good."""
        x, rivals = self.problem.x, list[Rival]()
        sigma = np.array(list(self.sigma.values()))
        objective = Objective(self.likelihood, x)
        extra = (objective(self._minima) - objective(x[None])) / self.widening**2
        seen = [x]
        for other, more in zip(self._minima, extra, strict=True):
            if more < _RIVAL_MISFIT and all(
                (np.abs(other - each) > 4 * sigma).any() for each in seen
            ):
                seen.append(other)
                rivals.append(
                    Rival(Named(zip(self.names, other.tolist(), strict=True)), float(more))
                )
        return rivals

    @cached_property
    def verdict(self) -> Verdict:
        """For each parameter, whether its σ would be borne out by sampling."""
        verdict = Verdict(self.info)
        for name in self.names:
            for rival in self.rivals:
                if abs(rival.values[name] - self.values[name]) > 4 * self.sigma[name]:
                    verdict.doubt(name, f"{figures(rival.values[name], 4)} fits about as well.")
            if not self.trusted:
                verdict.doubt(name, "The model does not describe the data.")
        return verdict

    @property
    def summary(self) -> str:
        if not self.trusted:
            return (
                f"Not trusted: {'; '.join(self.complaints)}. The model does not describe the data."
            )
        rivals = " Another solution fits about as well." if self.rivals else ""
        if self.likelihood.relative.any():
            return (
                f"Without error bars, σ goes by a scatter of {self.likelihood.scatter:.1%}.{rivals}"
            )
        return f"The model describes the data: χ²/N is {figures(self.reduced_chi2)}.{rivals}"

    def apply(self) -> None:
        """Write the values to the model, as one change."""
        assert self.task
        self.task.apply(self.values)

    def table(self) -> Table:
        rows = [
            (
                name,
                figures(self.values[name], 6),
                figures(self.sigma[name]) if self.determined[name] else "not determined",
                self.units[name],
                "{} to {}".format(*map(figures, self.searched[name])) if self.searched else "",
                self.verdict.reasons[name] if self.trusted else "",
            )
            for name in self.names
        ]
        sigma = "σ" if self.trusted else "σ (rough guide)"
        used = ", ".join(f"{label}: {statistic}" for label, statistic in self.statistics.items())
        header = ("parameter", "value", sigma, "unit", "searched" if self.searched else "", "")
        return Table(header, rows, [self.summary, f"Likelihood of {used}."])
