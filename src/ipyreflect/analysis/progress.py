"""How long jobs report, and are stopped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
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


@contextmanager
def progress_bar(unless: Report | None) -> Iterator[Report]:
    """A bar in the terminal or the notebook, for those who give no Report of their own."""
    if unless is not None:
        yield unless
        return
    from tqdm.auto import tqdm

    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}, {remaining} left") as bar:

        def report(step: Progress) -> None:
            bar.set_description(step.text, refresh=False)
            bar.update((step.fraction or 0) - bar.n)

        yield report
