"""The kernel's end of a `.reflect` document. js/src/lab/connection.ts is the other.

The page holds the file's text, and gets each change with the frame that shows it. So a kernel that
dies takes nothing with it: the next one opens that text, and is asked again what was not answered.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import comm

from ..errors import InputError
from ..exporting.notebook import notebook_cells
from ..io.scan import Options
from ..model.experiment import Experiment
from ..model.kinetics import Kinetics
from ..model.node import MODEL_LOCK
from ..project.files import project_of_text
from ..project.layout import Layout
from ..project.write import described
from ..widgets.entry import session_of
from ..widgets.monitor_session import MonitorSession
from ..widgets.protocol import Frame, pack
from ..widgets.series_monitor_session import monitor_kind
from ..widgets.session import Session, message_of, parts_of
from .starters import around_data, starter

TARGET = "ipyreflect.document"


class _Board:
    """A session's view, whose frames go to the page of a document."""

    displayed = True

    def __init__(self, document: "Document", name: str, session: Session[Any]) -> None:
        self._document, self._name, self.session = document, name, session
        self.parts = parts_of(session.panels)
        session.attach(self)

    def show_frame(self, frame: Frame) -> None:
        content, buffers = pack(frame)
        change = None if frame["dragging"] else self._document.change()
        self._document.send(
            {"kind": "frame", "board": self._name, "frame": content, "change": change}, buffers
        )


class Document:
    def __init__(self, model: Experiment, base: str, ids: list[str]) -> None:
        #: Names the saved version of the file that this model descends from.
        self.base = base
        self.model, self.pages = model, list[Any]()
        self._boards = {"model": _Board(self, "model", session_of(model))}
        self._editor = self._boards["model"].session.editor
        self._editor.adopt(ids)
        self._layout, self._lines = Layout(), list[str]()
        self._state: object = (model.revision, model.work)

    def send(self, message: dict[str, Any], buffers: list[bytes] | None = None) -> None:
        for page in self.pages:
            page.send(message, buffers=buffers)

    def greeting(self, *, unsaved: bool) -> dict[str, Any]:
        """For a page that has just connected, and knows nothing of the changes so far."""
        if unsaved or self._lines:
            self._state, self._lines = None, []
        panels = {
            "model": self._boards["model"].session.panels,
            "monitor": monitor_kind(self.model).panels,
        }
        return {
            "kind": "opened",
            "panels": panels,
            "ids": self._editor.ids(),
            "change": self.change(),
        }

    def change(self) -> dict[str, Any] | None:
        """The text is now `head`, and then its last `kept` lines: as a rule, the data."""
        model = self.model
        if (state := (model.revision, model.work)) == self._state:
            return None
        lines, kept = self._layout.lines(described(model)), 0
        for new, old in zip(reversed(lines[1:]), reversed(self._lines[1:]), strict=False):
            if new != old:
                break
            kept += 1
        self._state, self._lines = state, lines
        return {
            "head": "\n".join(lines[: len(lines) - kept]),
            "kept": kept,
            "ids": self._editor.ids(),
        }

    def answer(self, name: str, envelope: Any, buffers: list[memoryview]) -> None:
        board = self._boards.get(name) or self._start_monitor()
        board.session.answer(board, envelope, buffers)
        if isinstance(monitor := board.session, MonitorSession):
            work = self.model.work
            if (monitor.watched, monitor.targets) != (work.watch, work.targets):
                self.model.work = replace(
                    work, watch=monitor.watched, targets=dict(monitor.targets)
                )

    def _start_monitor(self) -> _Board:
        work = self.model.work
        session = monitor_kind(self.model)(self.model, work.watch or None, Options(), None, None)
        possible = session.target_names()
        session.set_targets(
            {name: value for name, value in work.targets.items() if name in possible}
        )
        session.history = self._boards[
            "model"
        ].session.history  # so that applied values can be undone
        self._boards["monitor"] = _Board(self, "monitor", session)
        session.start()
        return self._boards["monitor"]

    def close(self) -> None:
        for board in self._boards.values():
            board.session.detach(board)


class _Server:
    """A kernel has one document, which outlives a reload of the page."""

    def __init__(self) -> None:
        self.document: Document | None = None

    def connect(self, page: Any, _: object) -> None:
        upload: list[bytes] = []

        def receive(message: Any) -> None:
            data, buffers = message["content"]["data"], message.get("buffers") or []
            with MODEL_LOCK:
                if data["kind"] == "upload":
                    upload.append(bytes(buffers[0]))
                elif data["kind"] == "open":
                    self._open(page, data, b"".join(upload).decode())
                    upload.clear()
                elif self.document:
                    self._carry_out(self.document, page, data, buffers)

        page.on_msg(receive)

    def _open(self, page: Any, data: Any, text: str) -> None:
        old, is_new, warning = self.document, False, None
        if not (old and old.base == data["base"]):
            self.document = None
            if old:
                old.close()
            try:
                is_new = data["start"] is not None and not text
                model, warning = _started(**data["start"]) if is_new else (_opened(text), None)
                self.document = Document(model, data["base"], data["ids"])
            except Exception as error:
                page.send({"kind": "refused", "reason": message_of(error)})
                return
        assert self.document
        for earlier in self.document.pages:
            earlier.send({"kind": "refused", "reason": "It is now open in another browser tab."})
        self.document.pages = [page]
        page.send(self.document.greeting(unsaved=is_new) | {"warning": warning})

    def _carry_out(
        self, document: Document, page: Any, data: Any, buffers: list[memoryview]
    ) -> None:
        if data["kind"] == "request":
            document.answer(data["board"], data["envelope"], buffers)
        elif data["kind"] == "saved":
            document.base = data["base"]
        elif data["kind"] == "notebook":
            cells, needs_copy = notebook_cells(document.model, data["copy"])
            page.send({"kind": "notebook", "cells": cells, "needs_copy": needs_copy})


def _opened(text: str) -> Experiment:
    try:
        return project_of_text(text)
    except InputError as error:
        raise InputError(
            f"This file cannot be opened: {error} It has been left as it is."
        ) from None


def _started(name: str, file: str | None, instrument: str) -> tuple[Experiment, str | None]:
    """A file that cannot be read can still be added in the view, which asks what it needs."""
    if file is None:
        return starter(name, instrument), None
    try:
        return around_data(Path(file), instrument), None
    except InputError as error:
        model = starter("new growth" if Path(file).is_dir() else "new plan", instrument)
        button = "+ series" if isinstance(model, Kinetics) else "+ data file"
        return model, f"{error} Choose it with “{button}”, which asks for what is missing."


_server = _Server()


def serve() -> None:
    comm.get_comm_manager().register_target(TARGET, _server.connect)
