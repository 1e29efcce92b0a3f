"""Is measured noise like the simulated? After Fig. 1 of Durant et al."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..engine.counts import planned_rate
from ..engine.forward import Forward
from ..engine.freeze import freeze
from ..errors import InputError
from ..model.experiment import Experiment
from ..model.measurement import Measurement
from ..tables import Table, Tabular, figures
from .curves import draw_counts


class Slice(NamedTuple):
    """The counts of one run, bin by bin."""

    label: str
    q: Floats
    measured: Floats
    simulated: Floats
    expected: Floats


class Test(NamedTuple):
    t2: float
    p: float


def anscombe(counts: Floats) -> Floats:
    """Poisson counts as numbers with a variance near 1."""
    return 2 * np.sqrt(counts + 3 / 8)


def compare_noise(experiment: Experiment, seed: int = 0) -> "NoiseComparison":
    """Each data set beside a simulation, at its own q, of the measurement in the same position."""
    problem = freeze(experiment)
    if not experiment.data or len(experiment.data) != len(experiment.measurements):
        raise InputError("Give one planned measurement for each data set: its angle and its time.")
    random, slices = np.random.default_rng(seed), []
    for curve, run in zip(problem.curves, experiment.measurements, strict=False):
        if curve.r is None or not curve.incident.any():
            raise InputError(f"{curve.label} has no error bars, so its counts are unknown.")
        rate = planned_rate(experiment.instrument, Measurement(run.angle, run.minutes, q=curve.q))[
            1
        ]
        expected = Forward(replace(problem, curves=(curve,))).curve() * rate * run.minutes
        measured = np.maximum(curve.r, 0) * curve.incident
        slices.append(
            Slice(curve.label, curve.q, measured, draw_counts(expected, random), expected)
        )
    return NoiseComparison(slices)


class NoiseComparison(Tabular):
    """Hotelling's tests on Anscombe-transformed counts.

    `unpaired` compares the two means, as the paper does. The spread of counts along q hides almost
    any difference from it. `paired` compares bin with bin, and does notice a wrong flux.
    """

    def __init__(self, slices: list[Slice]) -> None:
        self.slices = slices
        self.together = Slice(
            "all", *(np.concatenate(column) for column in list(zip(*slices, strict=True))[1:])
        )
        self.unpaired, self.paired = self.tests(self.together)

    @staticmethod
    def tests(counts: Slice) -> tuple[Test, Test]:
        from scipy import stats

        both = anscombe(counts.measured), anscombe(counts.simulated)
        unpaired, paired = stats.ttest_ind(*both), stats.ttest_rel(*both)
        return Test(unpaired.statistic**2, unpaired.pvalue), Test(
            paired.statistic**2, paired.pvalue
        )

    @property
    def summary(self) -> str:
        return (
            f"Unpaired p = {figures(self.unpaired.p, 2)}, paired p = {figures(self.paired.p, 2)}."
        )

    def table(self) -> Table:
        rows = []
        for counts in (*self.slices, self.together):
            spread = np.std(anscombe(counts.measured) - anscombe(counts.simulated)) / np.sqrt(2)
            numbers = [
                counts.measured.sum() / counts.expected.sum(),
                spread,
                *np.ravel(self.tests(counts)),
            ]
            rows.append((counts.label, *map(figures, numbers)))
        header = (
            "data",
            "measured / predicted",
            "spread (1 if alike)",
            "unpaired T²",
            "p",
            "paired T²",
            "p",
        )
        return Table(header, rows)
