"""How much longer to count."""

import math
from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from ..engine.freeze import freeze
from ..errors import InputError, unknown_name
from ..model.experiment import Experiment
from ..model.traits import checked_number
from .fisher import Information, information
from .inversion import Inversion

#: Minutes, some 19 years. Anything longer is "never".
FOREVER = 1e7


def minutes_to(experiment: Experiment, targets: Mapping[str, float]) -> float:
    """The minutes beyond the data until every σ in `targets` is reached: 0 if so, ∞ if never.

    The time is shared out like the planned measurements or, if there are none, like the data's own.
    """
    forecast = Forecast.of(information(freeze(experiment)))
    return max(
        forecast.minutes_to(name, sigma)
        for name, sigma in checked_targets(targets, forecast.names).items()
    )


def checked_targets(targets: Mapping[str, float], names: list[str]) -> dict[str, float]:
    if not isinstance(targets, Mapping) or not targets:
        raise InputError('Give targets as names and σ, such as {"top.thickness": 0.5}.')
    for name in targets:
        if name not in names:
            raise unknown_name("free parameter", name, names)
    return {
        name: checked_number(f"The target for {name}", sigma, 1e-100)
        for name, sigma in targets.items()
    }


class Forecast:
    """σ as counting goes on: the information is `known` + minutes × `rate`."""

    def __init__(self, names: list[str], known: Floats, rate: Floats | None) -> None:
        self.names, self.known, self.rate = names, known, rate

    @classmethod
    def of(cls, info: Information) -> "Forecast":
        problem = info.problem
        runs = list(zip(problem.curves, problem.slices, strict=True))
        known = np.diag(problem.free.prior_weight) + sum(
            info.matrix_of(w) for c, w in runs if c.r is not None
        )
        going_on = [(c, w) for c, w in runs if c.r is None and c.minutes] or [
            (c, w) for c, w in runs if c.minutes
        ]
        minutes = sum(curve.minutes or 0 for curve, _ in going_on)
        rate = (
            np.sum([info.matrix_of(where) for _, where in going_on], axis=0) / minutes
            if going_on
            else None
        )
        return cls(info.names, known, rate)

    def sigma(self, minutes: float) -> Floats:
        if not minutes:
            return np.sqrt(Inversion(self.known).covariance.diagonal())
        if self.rate is None:
            raise InputError(
                "The count rate is unknown. Plan a measurement, or set the data's minutes."
            )
        return np.sqrt(Inversion(self.known + minutes * self.rate).covariance.diagonal())

    def minutes_to(self, name: str, target: float) -> float:
        index = self.names.index(name)

        def reached(minutes: float) -> bool:
            return bool(self.sigma(minutes)[index] <= target)

        if reached(0):
            return 0.0
        # Upwards, since in a very long count the matrix can lose the data's small share.
        low, high = 0.0, 1e-3
        while not reached(high):
            if high >= FOREVER:
                return math.inf
            low, high = high, high * 10
        for _ in range(30):
            middle = (low + high) / 2
            low, high = (low, middle) if reached(middle) else (middle, high)
        return high


def in_words(minutes: float) -> str:
    if minutes == 0:
        return "reached"
    if math.isinf(minutes):
        return "never with this set-up"
    for unit, length, most in (("minute", 1, 180), ("hour", 60, 72), ("day", 1440, math.inf)):
        if minutes / length < most:
            count = max(1, round(float(f"{minutes / length:.2g}")))
            return f"about {count} more {unit}{'s' * (count > 1)}"
    raise AssertionError
