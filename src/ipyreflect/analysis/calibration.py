"""An instrument from one measured run."""

import math

import numpy as np

from ..engine.counts import measured_incident
from ..errors import InputError
from ..model.dataset import Dataset
from ..model.instrument import Instrument
from ..model.traits import checked_number


def calibrate(
    data: Dataset, angle: float, minutes: float, *, widest_angle: float | None = None
) -> Instrument:
    """The time-of-flight instrument that gives this run's counts at `angle` in `minutes`.

    The run must be of one angle, with error bars that are those of counting.
    """
    if not isinstance(data, Dataset):
        raise InputError("Give one Dataset, such as ir.load(path)[0].")
    q, which = np.unique(data.q[data.q > 0], return_inverse=True)
    incident = np.bincount(which, measured_incident(data)[data.q > 0], q.size)
    if not incident.any():
        raise InputError(
            f"{data.name or 'The data set'} has no error bars, so its counts are unknown."
        )
    wavelength = 4 * math.pi * math.sin(math.radians(checked_number("angle", angle, 0.001, 90))) / q
    rate = incident / checked_number("minutes", minutes, 1e-9)
    return Instrument(
        f"as in {data.name or 'the data'}", wavelength, rate, angle, widest_angle=widest_angle
    )
