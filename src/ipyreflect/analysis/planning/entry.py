"""`ir.optimise`."""

from typing import Any

from ...errors import InputError
from ...model.experiment import Experiment
from ...model.kinetics import Kinetics
from ...model.traits import checked_number
from .plan import Plan
from .planner import PlanTask
from .series_plan import SeriesPlan, plan_series


def optimise(
    experiment: Experiment, minutes: float | None = None, **options: Any
) -> Plan | SeriesPlan:
    """What to run next, given the data so far. The model changes only on `.apply()`.

    minutes: the budget; by default that of the present plan.
    angles, contrasts: a tuple (low, high), or a list of the values allowed. The defaults are 0.2 to
        4°, and the present plan's contrasts.
    spins: by default "up" and "down" for a magnetic sample.
    criterion: "A" (the mean variance), "D" (the ellipsoid's volume) or "E" (its longest axis), with
        each parameter in units of its range.
    interest: the parameters that matter. The others are still fitted.
    targets: σ by name, to reach in the least time.
    changeover: minutes lost in a change, as {"angle": 2, "contrast": 10, "sample": 20}.
    max_measurements, max_angles, max_contrasts: limits on the plan.
    robust: "average" or "worst", over the ranges or `over=` a posterior.
    points: the bins of each measurement.

    A Kinetics takes `dose`, the counts at total reflection of all points together, or `minutes` and
    `counts_per_minute`. It plans for the trajectories of `interest`, on average over `films` films.
    """
    if not isinstance(experiment, Kinetics):
        return PlanTask(experiment, minutes, **options).run()
    if minutes is not None and "counts_per_minute" in options:
        options["dose"] = checked_number("minutes", minutes, 0) * checked_number(
            "counts_per_minute", options.pop("counts_per_minute"), 0
        )
    if "dose" not in options:
        raise InputError("Planning a series needs dose=, or minutes= and counts_per_minute=.")
    return plan_series(experiment, **options)
