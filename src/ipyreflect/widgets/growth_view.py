"""The GrowthView."""

from collections.abc import Iterable
from typing import Any

from ..analysis.network.weights import Network, as_network
from ..io.files import PathLike
from ..model.kinetics import Kinetics
from .growth_session import GrowthSession
from .view import LiveView


class GrowthView(LiveView):
    """R(q, t) of a changing sample: drag its laws, look through time, and fit.

    `panels` picks some of PANELS. `network` is one from `ir.train`, in place of the shipped one.
    """

    PANELS = GrowthSession.panels
    _session: GrowthSession

    def __init__(
        self,
        kinetics: Kinetics,
        panels: Iterable[str] | str | None = None,
        *,
        network: Network | PathLike | None = None,
        **widget: Any,
    ) -> None:
        session = GrowthSession.of(kinetics)
        if network is not None:
            session.network = as_network(network)
        super().__init__(session, panels, **widget)

    @property
    def kinetics(self) -> Kinetics:
        return self._session.model
