"""Data that arrive in versions: which are current, and how fast each is growing."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats
from ..engine.counts import measured_incident, planned_rate
from ..model.dataset import Dataset
from ..model.experiment import Experiment

_SHORTEST_SPAN = 0.2  # seconds


@dataclass
class Arrival:
    """The latest version of one run."""

    datasets: list[Dataset]
    #: When each version was written, in seconds, and the counts that it held.
    history: list[tuple[float, float]]
    notes: list[str] = field(default_factory=list)

    @property
    def growth(self) -> float | None:
        """The share by which the counts grow in a minute of the clock, once that has been seen."""
        (start, first), (end, last) = self.history[0], self.history[-1]
        if end - start < _SHORTEST_SPAN or last < 1.01 * first:
            return None
        return (1 - first / last) / (end - start) * 60


def _counts(dataset: Dataset) -> float:
    return float(np.maximum(dataset.r, 0) @ measured_incident(dataset))


class Arrivals(dict[str, Arrival]):
    """By the name of the run."""

    def receive(self, name: str, datasets: list[Dataset], written: float) -> None:
        counts = sum(map(_counts, datasets))
        earlier = self[name].history if name in self else []
        # Fewer counts than before are a new start, or a file that was caught half written.
        earlier = [(when, fewer) for when, fewer in earlier if fewer <= counts and when < written]
        same_bins = name in self and [len(d) for d in self[name].datasets] == [
            len(d) for d in datasets
        ]
        self[name] = Arrival(datasets, [*(earlier[-9:] if same_bins else []), (written, counts)])

    def counting(self) -> list[Arrival]:
        """The runs that are still going on: those rewritten since the newest one's last version."""
        newest = max(self.values(), key=lambda arrival: arrival.history[-1][0])
        if len(newest.history) > 1:
            return [
                arrival
                for arrival in self.values()
                if arrival.history[-1][0] > newest.history[-2][0]
            ]
        others = [arrival.history[-1][0] for arrival in self.values() if len(arrival.history) > 1]
        return [newest] if others else list(self.values())

    def growth(
        self, experiment: Experiment, used: list[Dataset]
    ) -> tuple[dict[Dataset, float], str]:
        """The growth in a minute of each set that is being counted, and how that is known."""
        counting = [
            (a, d) for a in (self.counting() if self else []) for d in a.datasets if d in used
        ]
        if all(dataset.minutes for _, dataset in counting):
            minutes, source = (
                [dataset.minutes or 0 for _, dataset in counting],
                "the data's counting time",
            )
        elif any(arrival.growth for arrival, _ in counting):
            return {
                d: arrival.growth for arrival, d in counting if arrival.growth
            }, "the growth of the data"
        else:
            minutes, source = (
                [_nominal_minutes(experiment, d) for _, d in counting],
                "the instrument's nominal flux",
            )
        total = sum(minutes)
        return ({dataset: 1 / total for _, dataset in counting}, source) if total else ({}, "")


def _nominal_minutes(experiment: Experiment, dataset: Dataset) -> float:
    """The time that the planned measurements in its range of q would take for as many neutrons."""
    rates = [planned_rate(experiment.instrument, run) for run in experiment.measurements]
    if not rates or not len(dataset):
        return 0.0
    centre = np.log(np.median(dataset.q) + 1e-9)
    _, rate = min(rates, key=lambda bins: abs(np.log(np.median(bins[0])) - centre))
    return float(measured_incident(dataset).sum() / max(rate.sum(), 1e-300))


def share_neutrons(first: Dataset, second: Dataset, residuals: tuple[Floats, Floats]) -> bool:
    """Whether two data sets are one run twice: only then is their noise alike."""
    _, here, there = np.intersect1d(first.q.round(6), second.q.round(6), return_indices=True)
    if here.size and np.array_equal(first.r, second.r):
        return True
    alike = residuals[0][here], residuals[1][there]
    if here.size < 0.8 * min(len(first), len(second)) or len(first) != len(second):
        coarse, fine = sorted(zip((first.q, second.q), residuals, strict=True), key=_size)
        alike = _in_the_same_bins(*coarse, *fine) or alike
    if alike[0].size < 20:
        return False
    # Differences between neighbours keep the noise and lose a smooth misfit that both may have.
    one, other = map(np.diff, alike)
    norm = float(np.sqrt((one @ one) * (other @ other)))
    return bool(one @ other > norm * min(0.85, 5 / np.sqrt(alike[0].size)))


def _size(curve: tuple[Floats, Floats]) -> int:
    return curve[0].size


def _in_the_same_bins(
    q: Floats, residuals: Floats, fine_q: Floats, fine_residuals: Floats
) -> tuple[Floats, Floats] | None:
    """Both curves' residuals in the first one's bins, if they cover much the same range."""
    order = np.argsort(q)
    q, residuals = q[order], residuals[order]
    inside = (fine_q >= q[0]) & (fine_q <= q[-1])
    bins = np.searchsorted((q[1:] + q[:-1]) / 2, fine_q[inside])
    counts, sums = (np.bincount(bins, each, q.size) for each in (None, fine_residuals[inside]))
    filled = counts > 0
    if min(inside.mean(), filled.mean()) < 0.7:
        return None
    return residuals[filled], sums[filled] / np.sqrt(counts[filled])
