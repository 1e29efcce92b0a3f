"""Long work on another thread, with progress and Cancel."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from ..analysis.progress import Progress, Report
from .protocol import Job
from .session import message_of


class CancelledError(Exception):
    pass


class BackgroundJob:
    """Runs `work(report)`, and calls `changed` from its thread at most every `gap` seconds."""

    def __init__(
        self,
        title: str,
        work: Callable[[Report], Any],
        changed: Callable[[], None],
        gap: float = 0.1,
    ) -> None:
        self.title, self.progress = title, Progress(title)
        self.running, self.cancelled = True, False
        #: The best answer so far; `result` is the final one.
        self.partial: Any = None
        self.result: Any = None
        self.error: str | None = None
        self._work, self._changed, self._gap, self._due = work, changed, gap, 0.0
        self._thread = threading.Thread(target=self._run, name=f"ipyreflect: {title}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def cancel(self) -> None:
        self.cancelled = True

    def wait(self, seconds: float | None = None) -> Any:
        self._thread.join(seconds)
        return self.result

    def describe(self) -> Job:
        """For the toolbar. A result shows its `summary`, and whether it is `trusted`."""
        if self.running:
            return Job(
                text=self.progress.text,
                running=True,
                progress=self.progress.fraction,
                tone="plain",
                applicable=False,
            )
        text = self.error or (self.result.summary if self.result else "Cancelled.")
        good = self.result is not None and getattr(self.result, "trusted", True)
        tone: Any = "good" if good else "plain" if self.cancelled else "bad"
        return Job(
            text=text,
            running=False,
            progress=None,
            tone=tone,
            applicable=hasattr(self.result, "apply"),
        )

    def _report(self, progress: Progress) -> None:
        if self.cancelled:
            raise CancelledError
        if time.monotonic() >= self._due:
            self.progress = progress
            if progress.partial:
                self.partial = progress.partial()
            self._changed()
            self._due = time.monotonic() + self._gap

    def _run(self) -> None:
        try:
            self.result = self._work(self._report)
        except CancelledError:
            pass
        except Exception as error:
            self.error = message_of(error)
        self.running = False
        self._changed()
        _return_freed_memory()


def _return_freed_memory() -> None:
    """glibc keeps a heap for each thread, and each as large as the largest job that it has seen."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        # It leaves the free end of this thread's heap, of up to 64 MB, unless a block lies past it.
        blocks = [np.empty(100_000, np.uint8) for _ in range(700)]
        del blocks[:-1]
        trim(0)
