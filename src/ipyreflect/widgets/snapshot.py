"""What the views know about one state of an experiment."""

from functools import cached_property

import numpy as np

from ..analysis.fisher import Information, information
from ..analysis.goodness import goodness
from ..analysis.verdict import Verdict
from ..engine.freeze import Freezer, freeze
from ..engine.likelihood import Likelihood
from ..engine.problem import Problem
from ..model.experiment import Experiment
from ..model.measurement import Measurement
from ..tables import figures

MISFIT = "The model does not describe the data, so σ is only what a right model would give."


class Snapshot:
    """Each thing is computed when it is first asked for."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self.parameters = experiment.parameters

    @cached_property
    def problem(self) -> Problem:
        if self._experiment.runs:
            return freeze(self._experiment)
        # With nothing planned or measured there is still a curve to look at.
        q = np.geomspace(0.005, 0.3, 50)
        return Freezer(self._experiment).problem({"sample": Measurement(1, 0, q=q)})

    @cached_property
    def info(self) -> Information:
        return information(self.problem)

    @cached_property
    def _likelihood(self) -> Likelihood:
        return Likelihood(self.problem)

    @cached_property
    def misfits(self) -> dict[str, str]:
        return {
            label: f"χ²/N {figures(float(np.mean(residuals**2)))}"
            for label, residuals in self._likelihood.residuals_by_curve(
                self.info.sensitivity.r
            ).items()
            if self._likelihood.statistics[label] != "relative"
        }

    @cached_property
    def describes_data(self) -> bool:
        return (
            not self._likelihood.statistics
            or not goodness(self._likelihood, self.info.sensitivity.r).complaints
        )

    @cached_property
    def doubts(self) -> dict[str, str]:
        """For each free parameter, why its σ may mislead, or nothing."""
        return Verdict(self.info).reasons
