"""What all views of one model share, and the loop from a request to a frame."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, Generic, Protocol, Self, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np
from IPython.core.getipython import get_ipython

from ..errors import InputError, unknown_name
from ..exporting.figure import Figure
from ..model.history import History, all_or_nothing
from ..model.holder import Holder
from ..model.node import MODEL_LOCK, batch
from .edits import Editor
from .exports import exported
from .figures import FIGURES
from .protocol import Download, Envelope, Frame, Parts, Request

Model = TypeVar("Model", bound=Holder)
_TICKETS_KEPT = 50
_SHORTEST_GAP = 0.05  # seconds between frames that no page asked for
# The parts of a frame that a panel draws, where that is not the part of its own name.
_PARTS_OF = {"ellipses": ("uncertainty", "corner"), "controls": ("sample", "measurements")}
_log = logging.getLogger("ipyreflect")


def parts_of(panels: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(part for panel in panels for part in _PARTS_OF.get(panel, [panel])))


class View(Protocol):
    parts: list[str]
    displayed: bool

    def show_frame(self, frame: Frame) -> None: ...


class Session(Generic[Model]):
    """The undo history and selection of a model, and its open views."""

    panels: tuple[str, ...] = ()
    #: The panels that can be exported. The first is the default.
    plots: tuple[str, ...] = ()
    _open: WeakValueDictionary[int, "Session[Any]"] = WeakValueDictionary()

    def __init__(self, model: Model) -> None:
        self.model = model
        self.history = History(model)
        self.editor = Editor(model)
        self.selected: str | None = None
        self.dragging = False
        self._views: list[View] = []
        self._timer: threading.Timer | None = None
        self._next_frame = 0.0
        self._shell = get_ipython()
        self._answering = False
        self._refusals: dict[str, str | None] = {}

    @classmethod
    def of(cls, model: Model) -> Self:
        session = cls._open.get(id(model))
        if session is None:
            session = cls._open[id(model)] = cls(model)
        return cast(Self, session)

    # What a kind of session provides.

    def part(self, name: str) -> Any:
        raise NotImplementedError

    def figure(self, name: str, options: Collection[str] = ()) -> Figure:
        if name not in self.plots:
            raise unknown_name("plot", name, self.plots)
        source, make = FIGURES[name]
        if (part := self.part(source)) is None:
            raise InputError("There is nothing to export yet.")
        return make(part, options)

    def document(self, what: str, kind: str) -> str | None:
        """The text of an export that is not a plot, if there is such a one."""
        return None

    def evaluate(self) -> None:
        """Compute what the views need, and raise InputError if the model cannot be computed."""

    def borrows_users_objects(self) -> bool:
        """Whether computing sets the user's own objects, and so must not run beside their code."""
        return False

    def commands(self) -> dict[str, Callable[[], None]]:
        return {"undo": self.history.undo, "redo": self.history.redo, "refresh": lambda: None}

    def edit(self, request: Request, buffers: Sequence[memoryview]) -> None:
        self.editor.apply(request)

    def after_cell(self, _: object = None) -> None:
        """A cell can change things that send no event."""

    def release(self) -> None:
        """The last view has closed."""

    # Views.

    def attach(self, view: View) -> None:
        with MODEL_LOCK:
            if not self._views:
                self.model.listen(self.redraw_soon)
                if self._shell:
                    self._shell.events.register("post_run_cell", self.after_cell)
            self._views.append(view)

    def detach(self, view: View) -> None:
        with MODEL_LOCK:
            if view in self._views:
                self._views.remove(view)
                if not self._views:
                    self.model.unlisten(self.redraw_soon)
                    if self._shell:
                        self._shell.events.unregister("post_run_cell", self.after_cell)
                    self._cancel_timer()
                    self.release()

    def command(self, name: str) -> None:
        with batch:
            self.commands()[name]()
            self.redraw_soon()

    def answer(self, asking: View, envelope: Envelope, buffers: Sequence[memoryview]) -> None:
        """Carry out a page's request, or refuse it. Either way, it gets a frame back."""
        with MODEL_LOCK:
            ticket, request, download = envelope["ticket"], envelope["request"], None
            error, self._answering = self._refusals.get(ticket), True
            try:
                if request["kind"] == "export":
                    content = exported(self, request["what"], request["format"], request["options"])
                    name = f"{request['what'].replace(' ', '_')}.{request['format']}"
                    download = Download(name=name, content=np.frombuffer(content, np.uint8))
                elif ticket not in self._refusals:  # or else only its answer was lost
                    self._carry_out(request, buffers)
            except Exception as failure:
                error = message_of(failure)
            finally:
                self._answering = False
            self._refusals = dict([*self._refusals.items(), (ticket, error)][-_TICKETS_KEPT:])
            self._send_frames(asking, ticket, error, download)

    def _carry_out(self, request: Request, buffers: Sequence[memoryview]) -> None:
        if request["kind"] == "command":
            self.dragging = False  # a page that was reloaded in a drag never ended it
            self.commands()[request["name"]]()
        elif request["kind"] == "select":
            self.selected = request["id"]
        else:
            if not self.dragging:
                self.history.checkpoint()  # changes made from Python are a step of their own
            self.dragging = bool(request.get("live"))
            try:
                was_computable = self._computable()
                with all_or_nothing(self.model):
                    self.edit(request, buffers)
                    if was_computable:
                        self.evaluate()
            finally:
                if not self.dragging:
                    self.history.checkpoint()

    def _computable(self) -> bool:
        try:
            self.evaluate()
        except InputError:
            return False
        return True

    def redraw_soon(self) -> None:
        """Many changes in a row make one frame, and frames never take most of the time."""
        with MODEL_LOCK:
            if self._answering or self._timer or not any(view.displayed for view in self._views):
                return
            if self.borrows_users_objects():
                self._send_frames()
                return
            self._timer = threading.Timer(
                max(0.005, self._next_frame - time.monotonic()), self._on_timer
            )
            self._timer.daemon = True
            self._timer.start()

    def _on_timer(self) -> None:
        with MODEL_LOCK:
            if self._timer is threading.current_thread():
                self._send_frames()

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    def _send_frames(
        self,
        asking: View | None = None,
        ticket: str | None = None,
        refusal: str | None = None,
        download: Download | None = None,
    ) -> None:
        self._cancel_timer()
        start, made, failure = time.monotonic(), {}, None
        views = [view for view in self._views if view.displayed]
        self._answering = True  # reading a refnx model back announces changes
        try:
            for name in dict.fromkeys(part for view in views for part in view.parts):
                try:
                    made[name] = self.part(name)
                except Exception as error:  # the panel keeps its last good picture
                    failure = message_of(error)
        finally:
            self._answering = False
        for view in views:
            asked = view is asking
            parts = cast(Parts, {name: made[name] for name in view.parts if name in made})
            view.show_frame(
                Frame(
                    ticket=ticket if asked else None,
                    selected=self.selected,
                    dragging=self.dragging,
                    refusal=refusal if asked else None,
                    failure=failure,
                    parts=parts,
                    download=download if asked else None,
                )
            )
        now = time.monotonic()
        self._next_frame = now + max(_SHORTEST_GAP, 2 * (now - start))


def message_of(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    _log.error("A view failed", exc_info=error)
    return f"Something went wrong in ipyreflect: {error!r}"
