"""The Designer."""

from collections.abc import Iterable
from typing import Any

from ..model.experiment import Experiment
from ..model.measurement import Measurement
from .design_session import DesignSession
from .view import LiveView


class Designer(LiveView):
    """Drag a sample and a plan, and see what the experiment will tell you.

    A sample or a refnx model on its own gets a plan of two angles, unless it brings data.
    `panels` picks some of PANELS.
    """

    PANELS = DesignSession.panels
    _session: DesignSession

    def __init__(
        self, experiment: Any, panels: Iterable[str] | str | None = None, **widget: Any
    ) -> None:
        if not isinstance(experiment, Experiment):
            experiment = Experiment(experiment)
            if not experiment.data and getattr(experiment.sample, "probe", "neutron") == "neutron":
                experiment.measurements = [Measurement(0.7, 7.5, 70), Measurement(2.0, 30, 70)]
        super().__init__(DesignSession.of(experiment), panels, **widget)

    @property
    def experiment(self) -> Experiment:
        return self._session.model

    def pin(self) -> None:
        """Keep the present plan, and show what each later one gains or loses against it."""
        self._session.command("pin plan")

    def unpin(self) -> None:
        self._session.command("unpin")

    def select(self, name: str | None) -> None:
        """Show where a parameter's information comes from."""
        session = self._session
        session.selected = (
            None if name is None else session.editor.id_of(self.experiment.parameters[name])
        )
        session.redraw_soon()
