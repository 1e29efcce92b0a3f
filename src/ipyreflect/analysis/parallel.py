"""Many seeded trials on one problem, on any executor, with the same answer on each."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Any, TypeVar

import numpy as np

from ..engine.portable import packed, unpacked
from ..engine.problem import Problem
from ..errors import InputError
from .progress import Progress, Report

T = TypeVar("T")
Trial = Callable[[Problem, Any, np.random.Generator], T]
_MOST_TASKS = 100


def run_trials(
    problem: Problem,
    trial: Trial[T],
    cases: Sequence[Any],
    seed: int,
    executor: Executor | None,
    report: Report,
) -> list[T]:
    """`trial(problem, case, random)` for each case. Each has random numbers of its own."""
    jobs = list(zip(cases, np.random.SeedSequence(seed).spawn(len(cases)), strict=True))
    results: list[T] = []

    def tell() -> None:
        report(
            Progress(
                f"{len(results)} of {len(jobs)} trials", len(results) / len(jobs), results.copy
            )
        )

    if executor is None:
        for case, own_seed in jobs:
            tell()
            results.append(trial(problem, case, np.random.default_rng(own_seed)))
        return results
    content = packed(problem)
    if content is None:
        raise InputError(
            "The model holds a function that reads parameters from outside it, so it cannot be "
            "sent to an executor. Pass them as the constraint's args, or use no executor."
        )
    size = -(-len(jobs) // _MOST_TASKS)
    futures = [
        executor.submit(_run_some, content, trial, jobs[i : i + size])
        for i in range(0, len(jobs), size)
    ]
    try:
        for future in futures:
            tell()
            results += future.result()
    finally:
        for future in futures:
            future.cancel()
    return results


def _run_some(
    content: bytes, trial: Trial[T], jobs: list[tuple[Any, np.random.SeedSequence]]
) -> list[T]:
    problem = unpacked(content)
    return [trial(problem, case, np.random.default_rng(seed)) for case, seed in jobs]
