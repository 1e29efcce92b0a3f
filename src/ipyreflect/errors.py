"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches

from traitlets import TraitError


class InputError(TraitError, ValueError):
    """A value, link or file was refused. The message names it, and nothing was changed."""


class UnknownNameError(InputError, KeyError):
    """A layer, parameter or instrument was asked for by a name that does not exist."""

    def __init__(self, message: str) -> None:
        super().__init__(message)

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the message in quotes


def unknown_name(kind: str, name: object, known: Iterable[str]) -> UnknownNameError:
    """The error for `name`, with the choices that there are or the nearest of them."""
    choices = list(known)
    if len(choices) > 8:
        nearest = get_close_matches(str(name)[:200], choices, n=4, cutoff=0.3) or choices[:4]
        hint = f"The nearest are: {', '.join(nearest)}."
    else:
        hint = f"Choose from: {', '.join(choices)}." if choices else "There are none."
    return UnknownNameError(f"There is no {kind} {name!r}. {hint}")


def wrong_kind(expected: str, given: object) -> InputError:
    kind = type(given).__name__
    hints = {
        "Sample": " Put it in ir.Experiment(sample, measurements).",
        "Dataset": " Put it in ir.Experiment(sample, data=[dataset]).",
        "Series": " Give it a model, with ir.growth(series) or ir.Kinetics.",
    }
    return InputError(f"Expected an ir.{expected}, not {kind}.{hints.get(kind, '')}")
