"""When a changing quantity will reach a value."""

import math
from dataclasses import replace

import numpy as np

from ...tables import figures
from ..assessment import Status
from .fit import KineticFit, course_and_band

_HORIZON = 20  # times the length of the series so far


def arrival(fit: KineticFit, name: str, target: float) -> Status:
    """`minutes` is in the series' own unit of time, from its last frame."""
    problem, course = fit.problem, fit.trajectory[name]
    status = Status(name, target, value=float(course[-1]), sigma=float(fit.band[name][-1]))
    if not fit.trusted:
        return replace(status, state="unsure", text=f"cannot tell yet: {fit.complaints[0]}")
    direction = math.copysign(1, target - course[0])
    if direction * (course[-1] - target) >= 0:
        return replace(status, state="reached", text="reached", minutes=0.0)
    now, length = fit.t[-1], float(np.ptp(fit.t)) or 1.0
    for horizon in (1, 4, _HORIZON):
        times = now + np.linspace(0, horizon * length, 200)
        (ahead,), (band,) = course_and_band(fit.info, [problem.names.index(name)], times)
        if (past := np.flatnonzero(direction * (ahead - target) >= 0)).size:
            after = past[0]
            rate = (ahead[after] - ahead[after - 1]) / (times[1] - times[0])
            when = times[after] - (ahead[after] - target) / rate
            spread = figures(band[after] / abs(rate), 2)
            text = f"at t = {figures(when, 4)} ± {spread}, which is {figures(when - now)} from now"
            return replace(status, state="counting", text=text, minutes=float(when - now))
    return replace(
        status, state="never", text=f"not within {_HORIZON} times the time so far", minutes=math.inf
    )
