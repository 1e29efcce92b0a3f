"""What the benchmarks share."""

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from ipyreflect.tables import Table

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


def use_one_core() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def report(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(
        f"\n{title}\n{Table(header, [[str(cell) for cell in row] for row in rows]).text()}",
        flush=True,
    )


def verdict(target: str, met: bool) -> bool:
    print(f"{'met' if met else 'MISSED'}: {target}", flush=True)
    return met
