"""The Designer."""

from collections.abc import Iterable
from typing import Any

from ..errors import unknown_name
from ..model.experiment import Experiment
from ..model.measurement import Measurement
from ..model.node import MODEL_LOCK
from .design_session import DesignSession
from .fields import group
from .protocol import Field, Frame, TablePart
from .view import LiveView


def _fields_of(parts: Any) -> dict[str, Field]:
    rows = [
        row for name in ("sample", "measurements") for row in parts.get(name, {}).get("groups", ())
    ]
    return {each["name"]: each for row in rows for each in (*row["fields"], *row["more"]) if each}


class Designer(LiveView):
    """Drag a sample and a plan, and see what the experiment will tell you.

    A sample or a refnx model on its own gets a plan of two angles, unless it brings data.
    `panels` picks some of PANELS. With `controls`, only the numbers of these names can be dragged,
    such as "top.thickness" or "plan 1.minutes"; `panels` then defaults to the reflectivity.
    """

    PANELS = (*DesignSession.panels, "controls")
    _controls: tuple[str, ...] = ()
    _session: DesignSession

    def __init__(
        self,
        experiment: Any,
        panels: Iterable[str] | str | None = None,
        *,
        controls: Iterable[str] = (),
        **widget: Any,
    ) -> None:
        if not isinstance(experiment, Experiment):
            experiment = Experiment(experiment)
            if not experiment.data and getattr(experiment.sample, "probe", "neutron") == "neutron":
                experiment.measurements = [Measurement(0.7, 7.5, 70), Measurement(2.0, 30, 70)]
        session = DesignSession.of(experiment)
        self._controls = (controls,) if isinstance(controls, str) else tuple(controls)
        if self._controls:
            with MODEL_LOCK:
                known = _fields_of(
                    {name: session.part(name) for name in ("sample", "measurements")}
                )
            for name in set(self._controls) - known.keys():
                raise unknown_name("control", name, known)
            shown = [panels] if isinstance(panels, str) else panels or ["reflectivity"]
            panels = ["controls", *shown]
        super().__init__(session, session.panels if panels is None else panels, **widget)

    def show_frame(self, frame: Frame) -> None:
        if "controls" in self.panels and (known := _fields_of(frame["parts"])):
            chosen = [known[name] for name in self._controls if name in known]
            rows = [group(each["id"], each["name"], [each], captioned=True) for each in chosen]
            frame["parts"]["controls"] = TablePart(
                columns=[], groups=rows, addable=[], menus=[], summary=""
            )
        super().show_frame(frame)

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
