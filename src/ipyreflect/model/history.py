"""Undo and redo, and edits that happen whole or not at all."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .node import Node, batch, same

State = dict[Node, dict[str, Any]]


def capture(root: Node) -> State:
    return {node: dict(node._trait_values) for node in root.walk()}


def restore(state: State) -> None:
    """Put the very same objects back, so that the user's own references to them stay good."""
    with batch:
        # All values go in before any is announced: a state half restored could hold a cycle.
        stored = [(node, node._store(values)) for node, values in state.items()]
        for node, changes in stored:
            if changes:
                node._adopt()
        for node, changes in stored:
            node._announce(changes)


def _equal(first: State, second: State) -> bool:
    return first.keys() == second.keys() and all(
        same(value, second[node].get(name))
        for node, values in first.items()
        for name, value in values.items()
    )


@contextmanager
def all_or_nothing(root: Node) -> Iterator[None]:
    """Take back every change made in the block if it raises."""
    with batch:
        before = capture(root)
        try:
            yield
        except BaseException:
            restore(before)
            raise


class History:
    """The states of a model at each checkpoint."""

    def __init__(self, root: Node, depth: int = 200) -> None:
        self._root = root
        self._past: deque[State] = deque(maxlen=depth)
        self._future: list[State] = []
        self._present = capture(root)
        self._revision = root.revision

    @property
    def can_undo(self) -> bool:
        return bool(self._past) or self._revision != self._root.revision

    @property
    def can_redo(self) -> bool:
        return bool(self._future) and self._revision == self._root.revision

    def checkpoint(self) -> None:
        """Make one step of all that has changed since the last checkpoint."""
        if self._revision != self._root.revision:
            state = capture(self._root)
            if not _equal(state, self._present):
                self._past.append(self._present)
                self._future.clear()
            self._present, self._revision = state, self._root.revision

    def undo(self) -> None:
        self.checkpoint()
        if self._past:
            self._future.append(self._present)
            self._go_to(self._past.pop())

    def redo(self) -> None:
        self.checkpoint()
        if self._future:
            self._past.append(self._present)
            self._go_to(self._future.pop())

    def _go_to(self, state: State) -> None:
        with batch:
            restore(state)
            self._present, self._revision = state, self._root.revision
