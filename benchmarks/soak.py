"""Ten minutes of random dragging, editing, undoing, fitting and cancelling in a browser."""

import sys
import tempfile
from collections import Counter

import numpy as np

from lab import Window, running_lab
from monkey import SETUP, differences, use_at_random
from timing import report, verdict

MINUTES = 10
# A cancelled job takes a moment to end, and its arrays would raise the level that is compared with.
COME_TO_REST = """
import gc, psutil, threading
for thread in threading.enumerate():
    if thread.name.startswith("ipyreflect: "):
        thread.join()
gc.collect()
"""


def memory(window: Window) -> tuple[float, float, int]:
    """MB of the kernel at rest and of the page's heap, and the kernel's threads."""
    debugger = window.page.context.new_cdp_session(window.page)
    debugger.send("HeapProfiler.collectGarbage")
    heap = debugger.send("Runtime.getHeapUsage")["usedSize"]
    resident, threads = window.run(
        COME_TO_REST, "[psutil.Process().memory_info().rss, threading.active_count()]"
    )
    return resident / 1e6, heap / 1e6, threads


def main() -> bool:
    seed, steps, rows, wrong = np.random.SeedSequence().entropy, Counter[str](), [], {}
    with (
        tempfile.TemporaryDirectory() as folder,
        running_lab(folder) as lab,
        lab.notebook(SETUP) as window,
    ):
        for minute in range(1, MINUTES + 1):
            steps += use_at_random(window, 60, [seed, minute])
            wrong |= differences(window)
            rows.append((minute, *memory(window)))
        errors = [*window.errors, *window.console, *window.value("failures")]
    print(
        f"\nSeed {seed}: {steps.total()} steps, {dict(steps)}", *errors[:5], wrong or "", sep="\n"
    )
    report(
        "Memory",
        ("minute", "kernel, MB", "page, MB", "threads"),
        [[f"{x:.0f}" for x in row] for row in rows],
    )
    # Caches and the undo history fill in the first minutes.
    middle, end = np.array(rows)[3:6].max(axis=0), np.array(rows)[-3:].min(axis=0)
    met = [
        verdict("no error", not errors),
        verdict("the view equals Python after each minute", not wrong),
        verdict("no growth in memory", bool((end[1:3] < 1.05 * middle[1:3]).all())),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
