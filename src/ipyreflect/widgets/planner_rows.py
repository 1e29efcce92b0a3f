"""The planner's part of the Measurements panel."""

import math

from ..analysis.planning.plan import Plan, mixture
from .fields import group, plain_field
from .protocol import TablePart


def with_planner(table: TablePart, minutes: float, inherited: bool, plan: Plan | None) -> TablePart:
    """The budget's slider, and the run sheet of a plan that is on offer."""
    budget = plain_field(
        "budget",
        "budget",
        "budget",
        minutes,
        unit="min",
        low=0.1,
        inherited=inherited,
        fill=math.log10(max(minutes, 1)) / 3,
    )
    if plan is None:
        table["groups"][-1]["fields"].append(budget)
        return table
    for count, run in reversed(list(enumerate(plan.measurements))):
        water = mixture(run.contrast)
        facts = [
            f"{run.angle:g}°",
            f"{run.minutes:g} min",
            water and f"H₂O:D₂O {water}",
            run.spin,
            run.bare and "bare",
        ]
        row = group(
            f"proposed {count}",
            f"→ run {count + 1}",
            [],
            banner=" · ".join(str(fact) for fact in facts if fact),
        )
        table["groups"].insert(0, row)
    table["groups"].insert(0, group("budget", "proposal", [budget], captioned=True))
    return table
