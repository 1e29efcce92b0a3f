"""The network's prediction in a GrowthView, and its spread over repeated noise."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..analysis.kinetics.fit import KineticTask
from ..analysis.network.estimate import try_estimate
from ..analysis.network.prediction import try_predicted
from ..analysis.network.weights import Network
from ..arrays import Floats
from ..engine.freeze_series import freeze_series
from ..model.kinetics import Kinetics
from ..model.series import Series
from .law_table import Degradation

_REPEATS, _POINTS_IN_ALL = 16, 400_000


class NetworkGuess:
    """For one `series`, which is what the degradation leaves of the model's own."""

    def __init__(
        self, kinetics: Kinetics, series: Series, degradation: Degradation, network: Network | None
    ) -> None:
        self._kinetics, self._degradation, self._network = kinetics, degradation, network
        self.prediction = try_predicted(KineticTask(kinetics, series), network)

    @cached_property
    def repeats(self) -> list[Floats]:
        """The trajectories from other draws of the points and the noise, as names × frames."""
        whole = self._kinetics.series
        if self.prediction is None or self._degradation == Degradation():
            return []
        own = self.prediction.problem
        found = []
        for seed in range(1, 1 + int(np.clip(_POINTS_IN_ALL // whole.present.size, 2, _REPEATS))):
            other = freeze_series(self._kinetics, self._degradation.of(whole, seed))
            if estimate := try_estimate(replace(other, free=own.free), self._network):
                found.append(estimate.courses[0])
        return found
