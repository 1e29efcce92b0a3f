"""The GrowthView."""

from collections.abc import Iterable
from typing import Any

from ..model.kinetics import Kinetics
from .growth_session import GrowthSession
from .view import LiveView


class GrowthView(LiveView):
    """R(q, t) of a changing sample: drag its laws, look through time, and fit.

    `panels` picks some of PANELS.
    """

    PANELS = ("laws", "maps", "cuts", "film", "trajectory", "uncertainty", "ellipses", "toolbar")
    _session: GrowthSession

    def __init__(
        self, kinetics: Kinetics, panels: Iterable[str] | str | None = None, **widget: Any
    ) -> None:
        super().__init__(GrowthSession.of(kinetics), panels, **widget)

    @property
    def kinetics(self) -> Kinetics:
        return self._session.model
