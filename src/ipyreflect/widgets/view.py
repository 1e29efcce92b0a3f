"""The one widget class behind every live view."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import anywidget
import traitlets

from ..errors import InputError, unknown_name
from ..exporting.figure import Axes, Figure
from ..io.files import PathLike
from .exports import export_to
from .protocol import Envelope, Frame, pack
from .session import Session, parts_of
from .still import with_still

_STATIC = Path(__file__).parent / "static"


class LiveView(anywidget.AnyWidget):
    """Panels that show one session. All their state lives there, and reaches the page in frames."""

    # As text: given a path, anywidget would keep every view alive to reload it.
    _esm = (_STATIC / "view.js").read_text(encoding="utf-8")
    _css = (_STATIC / "view.css").read_text(encoding="utf-8")
    #: Every panel that this kind of view has.
    PANELS: tuple[str, ...] = ()

    panels = traitlets.Tuple(read_only=True).tag(sync=True)

    def __init__(
        self, session: Session[Any], panels: Iterable[str] | str | None, **widget: Any
    ) -> None:
        self._session = session
        chosen = self.PANELS if panels is None else [panels] if isinstance(panels, str) else panels
        chosen = tuple(dict.fromkeys(chosen))
        for panel in chosen:
            if panel not in self.PANELS:
                raise unknown_name("panel", panel, self.PANELS)
        if unknown := [name for name in widget if not hasattr(type(self), name)]:
            raise TypeError(f"{type(self).__name__} takes no argument {unknown[0]!r}.")
        self.set_trait("panels", chosen)
        super().__init__(**widget)
        self.parts = parts_of(chosen)
        #: Nothing is computed until a page has asked for a frame.
        self.displayed = False
        self.on_msg(self._receive)
        session.attach(self)

    def panel(self, *names: str, **widget: Any) -> Self:
        """A widget of just these panels. It shares this one's selection, pin and undo history."""
        view = type(self).__new__(type(self))
        LiveView.__init__(view, self._session, names, **widget)
        return view

    def undo(self) -> None:
        self._session.command("undo")

    def redo(self) -> None:
        self._session.command("redo")

    def export(
        self, path: PathLike, what: str | None = None, options: Collection[str] = ()
    ) -> None:
        """As `ir.export`, of what this view shows: also a fit or a plan that is not applied yet."""
        session = self._session
        shown = [name for name in session.plots if name in self.panels]
        export_to(session, path, what or [*shown, *session.plots][0], options)

    def _repr_mimebundle_(self, **given: Any) -> Any:
        return with_still(super()._repr_mimebundle_(**given), self.model_id, self._stills)

    def _stills(self) -> list[Figure]:
        session, figures = self._session, []
        for name in [name for name in session.plots if name in self.panels][:3]:
            with suppress(InputError):  # it has nothing to show yet
                figures.append(session.figure(name))
        return figures or [
            Figure([[Axes("", "", title=f"{type(self).__name__}: run this cell to see it")]])
        ]

    def show_frame(self, frame: Frame) -> None:
        self.send(*pack(frame))

    def _receive(self, _: Any, envelope: Envelope, buffers: list[memoryview]) -> None:
        self.displayed = True
        self._session.answer(self, envelope, buffers)

    def close(self) -> None:
        if session := getattr(self, "_session", None):
            session.detach(self)
        super().close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: run this cell in Jupyter to see it>"
