"""The Monitor's Targets panel."""

import math
from collections.abc import Mapping

from ..analysis.assessment import Assessment, Status
from ..model.experiment import Experiment
from ..tables import plus_minus
from .fields import plain_field
from .protocol import Menu, Target, TargetsPart

_PROMPT = "+ target"


def target_table(
    experiment: Experiment,
    targets: Mapping[str, float],
    assessment: Assessment,
    possible: list[str],
    label: str,
    watched: str,
) -> TargetsPart:
    parameters, rows = experiment.parameters, []
    for name, sigma in targets.items():
        status = assessment.statuses.get(name, Status(name, sigma))
        if status.target != sigma:
            status = Status(name, sigma, text="…", value=status.value, sigma=status.sigma)
        unit = parameters[name].unit if name in parameters else ""
        field = plain_field(name, f"target for {name}", label, sigma, unit=unit)
        known = math.isfinite(status.value)
        estimate = f"{plus_minus(status.value, status.sigma)} {unit}" if known else ""
        progress = min(1.0, (sigma / max(status.sigma, 1e-100)) ** 2)  # counts go as 1/σ²
        rows.append(
            Target(
                name=name,
                field=field,
                estimate=estimate,
                state=status.state,
                text=status.text,
                progress=progress,
            )
        )
    others = [name for name in possible if name not in targets]
    menu = Menu(
        id="new target", name="Add a target", label="", options=[_PROMPT, *others], value=_PROMPT
    )
    return TargetsPart(watch=watched, targets=rows, menus=[menu] if others else [])
