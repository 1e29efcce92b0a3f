"""The base of every model object: checked changes that travel up a tree to the open views."""

from collections.abc import Callable, Iterable, Iterator
from threading import RLock
from typing import Any
from weakref import WeakSet

from traitlets import Bunch, HasTraits

# Widget messages can arrive on another thread than the one that runs cells.
MODEL_LOCK = RLock()

Listener = Callable[[], None]


class _Batch:
    """Holds the model lock, and tells each listener once when the outermost block ends."""

    def __init__(self) -> None:
        self.depth = 0
        self.waiting: dict[Listener, None] = {}

    def __enter__(self) -> None:
        MODEL_LOCK.acquire()
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1
        try:
            while not self.depth and self.waiting:
                self.waiting.popitem()[0]()
        finally:
            MODEL_LOCK.release()


batch = _Batch()


class Node(HasTraits):
    """A model object. A change that it or anything holding it refuses is taken back."""

    _ready = False
    #: Counts every change at or below this node.
    revision = 0
    #: Counts the changes that are more than a parameter's new value.
    layout_revision = 0

    def __init__(self) -> None:
        super().__init__()
        self._start_alone()

    def _start_alone(self) -> None:
        self._parents: WeakSet[Node] = WeakSet()
        self._adopted: tuple[Node, ...] = ()
        self._listeners: list[Listener] = []

    def _finish(self) -> None:
        """End construction: from here on every change is checked and announced."""
        self.check()
        self._adopt()
        self._ready = True

    def children(self) -> Iterable["Node"]:
        return ()

    def check(self) -> None:
        """Raise InputError if the traits at or below this node do not fit together."""

    def refresh(self) -> None:
        """Bring up to date the values that mirror something else."""

    def value_changed(self) -> None:
        """A parameter below this node has a new value."""

    def describe(self, trait: str) -> str:
        """How messages name one of this object's traits."""
        return trait

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children():
            yield from child.walk()

    def holders(self) -> list["Node"]:
        """This node and all that hold it, nearest first."""
        found = [self]
        for node in found:
            found.extend(parent for parent in node._parents if parent not in found)
        return found

    def listen(self, listener: Listener) -> None:
        """Call `listener` after each change at or below this node."""
        self._listeners.append(listener)

    def unlisten(self, listener: Listener) -> None:
        self._listeners.remove(listener)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_") or name.endswith("revision"):
            object.__setattr__(self, name, value)
        elif not hasattr(type(self), name):
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}.")
        else:
            with batch:
                object.__setattr__(self, name, value)

    def notify_change(self, change: Bunch) -> None:
        if not self._ready:
            return
        if change.name != "value":
            try:
                for node in self.holders():
                    node.check()
            except Exception:
                self._trait_values[change.name] = change.old
                raise
        self._announce([change])

    def assign(self, values: dict[str, Any]) -> None:
        """Set traits to values that are already known to be good together."""
        with batch:
            self._announce(self._store(values))

    def _store(self, values: dict[str, Any]) -> list[Bunch]:
        current = self._trait_values
        changes = [
            Bunch(name=name, old=current.get(name), new=new, owner=self, type="change")
            for name, new in values.items()
            if not same(current.get(name), new)
        ]
        current.update(values)
        return changes

    def _announce(self, changes: list[Bunch]) -> None:
        if not changes:
            return
        layout = any(change.name != "value" for change in changes)
        if layout:
            self._adopt()
        holders = self.holders()
        for node in holders:
            node.revision += 1
            node.layout_revision += layout
            if node._listeners:
                batch.waiting.update(dict.fromkeys(node._listeners))
        self._settle(holders, layout)
        for change in changes:
            super().notify_change(change)

    def _settle(self, holders: list["Node"], layout: bool) -> None:
        """Update whatever follows from a change of this node."""
        if layout:
            for node in holders:
                node.refresh()

    def _adopt(self) -> None:
        for child in self._adopted:
            child._parents.discard(self)
        self._adopted = tuple(self.children())
        for child in self._adopted:
            child._parents.add(self)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        for private in ("_parents", "_adopted", "_listeners"):
            del state[private]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._start_alone()
        self._adopt()


def same(old: object, new: object) -> bool:
    """Whether a trait is unchanged. Arrays are read-only, so identity is enough for them."""
    return old is new or (isinstance(old, float | int | str | tuple) and old == new)
