"""Problems that can go to another thread or process."""

import pickle
from typing import TypeVar, cast

import numpy as np

from .problem import Problem
from .refnx_stacks import RefnxStack

AnyProblem = TypeVar("AnyProblem", bound=Problem)


def borrows(problem: Problem) -> bool:
    """Whether evaluating it sets the user's own refnx parameters for a moment."""
    return any(isinstance(s, RefnxStack) and s.workspace.borrowed for s in problem.stacks)


def packed(problem: Problem) -> bytes | None:
    """A whole copy, users' functions included. None if a copy would not behave the same."""
    import cloudpickle

    try:
        content: bytes = cloudpickle.dumps(problem)
        copy = unpacked(content)
    except Exception:  # a user's function can hold anything
        return None
    if borrows(problem):
        moved = problem.expand(problem.x[None] * 1.001 + 1e-9)
        for ours, theirs in zip(problem.stacks, copy.stacks, strict=True):
            if not np.array_equal(ours(moved)[0], theirs(moved)[0]):
                return None
    return content


def unpacked(content: bytes) -> Problem:
    problem: Problem = pickle.loads(content)  # only ever what `packed` made in this program
    return problem


def detached(problem: AnyProblem) -> AnyProblem:
    """The problem, sharing no refnx object with its caller where that is possible."""
    if not any(isinstance(stack, RefnxStack) for stack in problem.stacks):
        return problem
    content = packed(problem)
    if content is None:
        return problem
    copy = unpacked(content)
    for stack in copy.stacks:
        assert isinstance(stack, RefnxStack)
        stack.workspace.borrowed = False
    return cast(AnyProblem, copy)
