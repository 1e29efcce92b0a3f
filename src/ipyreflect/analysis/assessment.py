"""From the data so far to an answer for each target."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Literal

import numpy as np

from ..model.dataset import Dataset
from ..model.experiment import Experiment
from ..tables import Table, Tabular, figures
from .arrivals import Arrivals, share_neutrons
from .fit import FitResult, FitTask
from .progress import Report
from .stopping import Forecast, in_words

State = Literal["waiting", "counting", "reached", "never", "unsure"]


@dataclass(frozen=True)
class Status:
    """Where one target stands."""

    name: str
    target: float
    state: State = "waiting"
    text: str = "waiting for data"
    value: float = math.nan
    sigma: float = math.inf
    #: Still to count; NaN if that cannot be told.
    minutes: float = math.nan

    @property
    def reached(self) -> bool:
        return self.state == "reached"

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Assessment(Tabular):
    statuses: dict[str, Status]
    fit: FitResult | None = None
    data: list[Dataset] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def withheld(self, reason: str) -> "Assessment":
        """The same, but with no target called reached."""
        statuses = {
            n: replace(s, state="unsure", text=reason) if s.reached else s
            for n, s in self.statuses.items()
        }
        return replace(self, statuses=statuses)

    def table(self) -> Table:
        units = self.fit.units if self.fit else {}
        rows = [
            (
                name,
                figures(s.value, 6),
                figures(s.sigma),
                figures(s.target),
                units.get(name, ""),
                s.text,
            )
            for name, s in self.statuses.items()
        ]
        return Table(("parameter", "value", "σ", "target", "unit", "status"), rows, self.notes)


def assess(
    experiment: Experiment,
    arrivals: Arrivals,
    targets: Mapping[str, float],
    method: str,
    start: Mapping[str, float],
    report: Report,
) -> Assessment:
    """Fit the experiment's own data and the arrivals, from `start`, changing neither."""
    newest_first = sorted(arrivals.values(), key=lambda arrival: -arrival.history[-1][0])
    data = [
        d
        for arrival in reversed(newest_first)
        for d in arrival.datasets
        if d not in experiment.data
    ]
    notes = [note for arrival in arrivals.values() for note in arrival.notes]
    while True:
        extended = experiment.with_data(data)
        if not any(map(len, extended.data)):
            return Assessment({name: Status(name, target) for name, target in targets.items()})
        task = FitTask(extended)
        free = task.problem.free
        begin = [
            start.get(name, value) for name, value in zip(free.names, task.problem.x, strict=True)
        ]
        task.problem = task.problem.at(np.clip(begin, free.low, free.high))
        fit = task.run(method, report=report)
        labels = dict(
            zip(extended.data, (curve.label for curve in fit.problem.curves), strict=True)
        )
        twins = [
            pair
            for pair in combinations(filter(len, extended.data), 2)
            if share_neutrons(
                *pair, (fit.residuals[labels[pair[0]]], fit.residuals[labels[pair[1]]])
            )
        ]
        if not twins:
            break
        older = {first for first, _ in twins}
        notes += [
            f"{labels[first]} is an earlier version of {labels[later]}."
            for first, later in dict(twins).items()
        ]
        data = [dataset for dataset in data if dataset not in older]
        experiment = experiment.with_data([], without=older)

    growth, source = arrivals.growth(experiment, data)
    places = dict(zip(extended.data, fit.problem.slices, strict=True))
    rate = (
        np.sum([share * fit.info.matrix_of(places[d]) for d, share in growth.items()], axis=0)
        if growth
        else None
    )
    forecast = Forecast(fit.names, fit.info.matrix, rate)
    notes = [fit.summary, *([f"The count rate comes from {source}."] if growth else []), *notes]
    return Assessment(
        {name: _status(fit, forecast, name, target) for name, target in targets.items()},
        fit,
        data,
        notes,
    )


def _status(fit: FitResult, forecast: Forecast, name: str, target: float) -> Status:
    if name not in fit.names:
        return Status(name, target, "unsure", "it is no longer a free parameter")
    status = Status(name, target, value=fit.values[name], sigma=fit.sigma[name])
    if not fit.trusted:
        return replace(status, state="unsure", text="the model does not describe the data")
    if status.sigma <= target:
        if fit.verdict.trust[name] or fit.verdict.only_bounded[name]:
            return replace(status, state="reached", text="reached", minutes=0.0)
        return replace(
            status,
            state="unsure",
            text=f"σ is small enough, but in doubt. {fit.verdict.reasons[name]}",
        )
    if forecast.rate is None:
        more = figures((status.sigma / target) ** 2, 2)
        return replace(
            status,
            state="counting",
            text=f"needs about {more} times the counts; the rate is not yet known",
        )
    minutes = forecast.minutes_to(name, target)
    return replace(
        status,
        state="never" if math.isinf(minutes) else "counting",
        text=in_words(minutes),
        minutes=minutes,
    )
