"""From a page's requests to changes of the model."""

import re
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from ..errors import InputError
from ..io.scan import Options
from ..model.dataset import Dataset, Setting
from ..model.measurement import Measurement
from ..model.node import Node
from ..model.parameter import Parameter
from .protocol import Configure, OpenFile, Request

NONE = "none"
YES, NO = "yes", "no"
# The traits that a page may set, beside parameters' values.
_NUMBERS = {"angle", "minutes", "points", "contrast", "times"}
_MENUS = {"instrument", "spin", "bare", "dq_convention"}


def typed_number(name: str, text: float | str) -> float:
    """A number as people type it."""
    if not isinstance(text, str):
        return text
    plain = text.strip().replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", plain):
        raise InputError(f"{name}: {text!r} could mean two numbers. Use a point, or no comma.")
    try:
        return float(plain.replace(",", "."))
    except ValueError:
        raise InputError(f"{name} must be a number, not {text!r}.") from None


class Editor:
    """Gives model objects the ids that a page knows them by, and edits them by those ids."""

    def __init__(self, model: Node) -> None:
        self._model = model
        self._ids: WeakKeyDictionary[Node, str] = WeakKeyDictionary()
        self._nodes: WeakValueDictionary[str, Node] = WeakValueDictionary()
        self._counter = count()

    def id_of(self, node: Node, trait: str = "") -> str:
        if (known := self._ids.get(node)) is None:
            known = self._ids[node] = str(next(self._counter))
            self._nodes[known] = node
        return f"{known}:{trait}" if trait else known

    def ids(self) -> list[str]:
        """Those of the whole model, for `adopt`."""
        return [self.id_of(node) for node in self._model.walk()]

    def adopt(self, ids: list[str]) -> None:
        """Go on with the ids that a page knows from an earlier copy of this model."""
        nodes = list(self._model.walk())
        if len(nodes) == len(ids) and not self._ids:
            self._ids.update(zip(nodes, ids, strict=True))
            self._nodes.update(zip(ids, nodes, strict=True))
        self._counter = count(max(map(int, [*ids, *self._nodes]), default=0) + 1)

    def lookup(self, identifier: str | None) -> Any:
        """The object with this id, or None if it has left the model."""
        node = self._nodes.get((identifier or "").partition(":")[0])
        return node if node is not None and self._model in node.holders() else None

    def node(self, identifier: str) -> Any:
        if (node := self.lookup(identifier)) is None:
            raise InputError("That is no longer part of the model.")
        return node

    def apply(self, request: Request) -> None:
        if request["kind"] == "set":
            self._set(self.node(request["id"]), request["id"].partition(":")[2], request["value"])
        elif request["kind"] == "configure":
            _configure(self.node(request["id"]), request)
        else:
            raise InputError(f"This view cannot {request['kind']}.")

    def _set(self, node: Any, trait: str, value: float | str) -> None:
        if isinstance(node, Parameter):
            _set_parameter(node, value)
        elif trait == "contrast" and value == "" and isinstance(node, Measurement):
            node.contrast = None
        elif trait in _NUMBERS:
            setattr(node, trait, typed_number(node.describe(trait), value))
        elif trait == "dq_convention" and isinstance(node, Dataset):
            node.read_dq_as(str(value))
        elif trait in _MENUS:
            setattr(node, trait, {NONE: None, YES: True, NO: False}.get(str(value), value))
        else:
            raise InputError(f"{trait!r} cannot be set from a view.")


def _set_parameter(parameter: Parameter, value: float | str) -> None:
    if isinstance(value, str) and value.lstrip().startswith("="):
        parameter.link(value.lstrip()[1:])
    elif value == "" and isinstance(parameter, Setting):
        parameter.inherit()
    else:
        parameter.value = typed_number(parameter.name, value)


def _configure(node: Any, request: Configure) -> None:
    what, text = request["what"], [item.strip() for item in request["text"]]
    if what == "name":
        node.name = text[0]
    elif what == "link" and text[0]:
        node.link(text[0].removeprefix("="))
    elif what == "link":
        node.unlink()
    elif what == "state":
        if node.source is not None:
            node.unlink()
        node.vary() if text[0] == "free" else node.fix()
    else:
        pair = [typed_number(node.describe(what), item) if item else None for item in text]
        if what == "range":
            node.range = pair
        else:  # a width alone centres the prior on the value
            node.prior = (
                None if pair[1] is None else (node.value if pair[0] is None else pair[0], pair[1])
            )


def reading_options(request: OpenFile) -> Options:
    given: dict[str, Any] = {key: text for key, text in request["options"].items() if text.strip()}
    if unknown := given.keys() - Options.__annotations__.keys():
        raise InputError(f"{min(unknown)} is not an option for opening a file.")
    if "wavelength" in given:
        given["wavelength"] = typed_number("wavelength", given["wavelength"])
    given["log"] = "log" in given
    return Options(**given)
