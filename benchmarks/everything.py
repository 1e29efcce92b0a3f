"""Every feature at three sizes, each in a new process; and the times to a first picture.

Words on the command line pick the features whose names hold them.
"""

import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import numpy as np

from features import JOBS, SIZES
from lab import running_lab
from timing import report, seconds, verdict

_LONGEST = 180  # seconds for one cell


def in_this_process(feature: str, interface: str, size: str) -> None:
    make, prepare = JOBS[feature, interface]
    job = prepare(make(size))
    times = [seconds(job)]
    while len(times) < 30 and sum(times) < (1 if len(times) > 1 else 5):
        times.append(seconds(job))
    who = resource.RUSAGE_CHILDREN if interface == "command" else resource.RUSAGE_SELF
    print(
        json.dumps(
            [times[0], np.median(times[1:] or times), resource.getrusage(who).ru_maxrss / 1e3]
        )
    )


def duration(value: float) -> str:
    return (
        f"{1e3 * value:.2g} ms"
        if value < 0.0995
        else f"{value:.2g} s"
        if value < 99
        else f"{value:.0f} s"
    )


def in_a_new_process(feature: str, interface: str, size: str) -> list[float] | None:
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.executable, os.path.abspath(__file__), "--one", feature, interface, size]  # noqa: PTH100
        with subprocess.Popen(
            line, cwd=folder, stdout=subprocess.PIPE, start_new_session=True
        ) as child:
            with suppress(subprocess.TimeoutExpired):
                return json.loads(child.communicate(timeout=_LONGEST)[0])
            os.killpg(child.pid, signal.SIGKILL)
    return None


def first_pictures() -> dict[str, float]:
    code = "import time; t = time.perf_counter(); import ipyreflect; print(time.perf_counter() - t)"
    found = {"import ipyreflect": float(subprocess.check_output([sys.executable, "-c", code]))}
    with tempfile.TemporaryDirectory() as folder, running_lab(folder) as lab:
        for view, example in (("Designer", "two_layers"), ("GrowthView", "growth")):
            name = lab.write_notebook(
                [f"import ipyreflect as ir\nir.{view}(ir.examples.{example}())"]
            )
            with lab.window(f"lab/workspaces/{name}/tree/{name}.ipynb") as window:
                window.wait_for_kernel()
                window.page.wait_for_timeout(1000)
                found[f"from running a cell to a {view}"] = seconds(
                    lambda w=window: (w.run_all(), w.view())
                )
        for card, slider in (("Experiment plan", "film.thickness"), ("growing film", "G4")):
            with lab.window() as window:
                start = time.perf_counter()
                window.launch(card)
                window.view()
                window.drag(window.slider(slider), 10)
                found[f"from the launcher's “{card}” to the end of a drag"] = (
                    time.perf_counter() - start
                )
    return found


def main(words: list[str]) -> bool:
    rows, finished = [], True
    for feature, interface in JOBS:
        if not words or any(word in f"{feature} {interface}" for word in words):
            cells = [in_a_new_process(feature, interface, size) for size in SIZES]
            finished &= all(cells)
            times = [duration(cell[1]) if cell else f"over {_LONGEST} s" for cell in cells]
            rest = [
                duration(cells[1][0]) if cells[1] else "",
                f"{cells[2][2]:.0f}" if cells[2] else "",
            ]
            rows.append((feature, interface, *times, *rest))
            print(*rows[-1], sep=" | ", file=sys.stderr, flush=True)
    report(
        "Median times", ("feature", "through", *SIZES, "first call, usual", "peak MB, large"), rows
    )
    if words and "first" not in words:
        return finished
    found = first_pictures()
    report(
        "First pictures",
        ("what", "time"),
        [(what, duration(value)) for what, value in found.items()],
    )
    importing, designer, _, *launches = found.values()
    met = [
        verdict("every job ends", finished),
        verdict("import in 0.5 s", importing < 0.5),
        verdict("the first Designer in 3 s", designer < 3),
        verdict("from the launcher to a drag in 5 s", max(launches) < 5),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(
        in_this_process(*sys.argv[2:]) if sys.argv[1:2] == ["--one"] else not main(sys.argv[1:])
    )
