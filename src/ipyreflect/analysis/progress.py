"""How long jobs report, and are stopped."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Progress:
    text: str
    #: From 0 to 1, if it can be told.
    fraction: float | None = None
    #: Makes the best answer so far. It is only called by those who want it.
    partial: Callable[[], Any] | None = None


#: Called often. An exception raised in it stops the job.
Report = Callable[[Progress], None]


def silent(_: Progress) -> None:
    pass
