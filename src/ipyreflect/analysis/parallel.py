"""Many seeded trials on one problem, on any executor, with the same answer on each."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing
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
    results: list[T] = []
    with closing(start_trials(problem, trial, cases, seed, executor)) as finished:
        for done in range(len(cases)):
            report(Progress(f"{done} of {len(cases)} trials", done / len(cases), results.copy))
            results.append(next(finished))
    return results


def start_trials(
    problem: Problem,
    trial: Trial[T],
    cases: Sequence[Any],
    seed: int | Sequence[int],
    executor: Executor | None,
) -> Generator[T, None, None]:
    """The results in order. An executor begins at once; closing the results cancels the rest."""
    jobs = list(zip(cases, np.random.SeedSequence(seed).spawn(len(cases)), strict=True))
    if executor is None:
        return (trial(problem, case, np.random.default_rng(own)) for case, own in jobs)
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

    def results() -> Generator[Any, None, None]:
        try:
            yield
            for future in futures:
                yield from future.result()
        finally:
            for future in futures:
                future.cancel()

    started = results()
    next(started)  # from here on, closing it reaches the `finally`
    return started


def _run_some(
    content: bytes, trial: Trial[T], jobs: list[tuple[Any, np.random.SeedSequence]]
) -> list[T]:
    problem = unpacked(content)
    return [trial(problem, case, np.random.default_rng(seed)) for case, seed in jobs]
