"""What a session can give as a file."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..exporting.drawing import drawn
from ..exporting.script import refnx_script
from ..io.files import PathLike, write_atomically
from ..model.node import MODEL_LOCK
from ..project.files import text_that_opens
from ..project.write import described
from .protocol import Exportable

if TYPE_CHECKING:
    from .session import Session

RUN_SHEET = Exportable(label="Run sheet (CSV)", what="run sheet", format="csv")
SUMMARY = Exportable(label="Summary for a proposal (HTML)", what="summary", format="html")
SCRIPT = Exportable(label="refnx script", what="script", format="py")
PROJECT = Exportable(label="Project", what="project", format="reflect")
_PLOT_FORMATS = ("svg", "png", "csv")


def exported(session: "Session[Any]", what: str, kind: str, options: Collection[str] = ()) -> bytes:
    if kind == "py":
        return refnx_script(session.model).encode()
    if kind == "reflect":
        return text_that_opens(described(session.model)).encode()
    if (text := session.document(what, kind)) is None and kind not in _PLOT_FORMATS:
        raise InputError(f"This cannot be exported as .{kind}. A plot can be .svg, .png or .csv.")
    if text is None and kind != "csv":
        return drawn([session.figure(what, options)], kind)
    # Without the mark at its start, Excel takes a CSV file for Latin-1 and garbles the Å.
    return (text or session.figure(what, options).csv()).encode(
        "utf-8-sig" if kind == "csv" else "utf-8"
    )


def export_to(session: "Session[Any]", path: PathLike, what: str, options: Collection[str]) -> None:
    with MODEL_LOCK:
        kind = Path(path).suffix.lower().removeprefix(".")
        content = exported(session, what, kind, [options] if isinstance(options, str) else options)
    write_atomically(path, content)
