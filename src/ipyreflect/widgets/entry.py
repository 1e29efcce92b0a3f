"""`ir.export`."""

from collections.abc import Collection
from typing import Any

from ..io.files import PathLike
from ..model.experiment import Experiment
from ..model.kinetics import Kinetics
from .design_session import DesignSession
from .exports import export_to
from .growth_session import GrowthSession
from .session import Session


def session_of(model: Experiment) -> Session[Any]:
    return GrowthSession.of(model) if isinstance(model, Kinetics) else DesignSession.of(model)


def export(
    model: Experiment, path: PathLike, what: str | None = None, options: Collection[str] = ()
) -> None:
    """Write a file of the kind that `path` ends in. No browser is needed.

    .svg, .png, .csv: the plot `what`, named like the view's panel; by default "reflectivity", or
    "trajectory" for a Kinetics. "run sheet" is a .csv too. `options` can hold "rq4", "linear",
    "asymmetry", "information" and "conditional", like the panels' buttons.
    .py: a refnx script. .html: a one-page summary of the plan.
    """
    session = session_of(model)
    export_to(session, path, what or session.plots[0], options)
