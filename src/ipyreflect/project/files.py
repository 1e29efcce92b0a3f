"""Saving and opening projects."""

import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import fastjsonschema

from .. import limits
from ..errors import InputError
from ..io.files import PathLike, as_text, naming, read_bytes, refuse_if_large, write_atomically
from ..model.experiment import Experiment
from .kinds import FORMAT, VERSION
from .layout import Layout
from .read import built
from .write import described

# Counted in the text, before it takes many times its size in memory.
_SIZES = (
    ("{", "objects", limits.PROJECT_OBJECTS),
    ("[", "lists", limits.PROJECT_LISTS),
    (",", "numbers", limits.PROJECT_NUMBERS),
)


def save_project(model: Experiment, path: PathLike, results: Iterable[Any] = ()) -> None:
    """Write an Experiment or a Kinetics, with its data and pinned plan, to a `.reflect` file.

    `results` are fits, predictions, posteriors or plans, which `load_project(path).results` gives
    back. If anything fails, an earlier file of this name stays whole.
    """
    work = getattr(model, "work", None)
    for result in [results] if hasattr(results, "table") else results:
        work = work and work.with_result(result)
    project = described(model, work)
    with naming(path):
        text = text_that_opens(project)
    write_atomically(path, text)


def text_that_opens(project: dict[str, Any]) -> str:
    project_of_text(text := project_text(project))
    return text


def project_text(project: dict[str, Any]) -> str:
    return "\n".join(Layout().lines(project))


def load_project(path: PathLike) -> Experiment:
    """The Experiment or Kinetics in a `.reflect` file. Nothing in the file is run."""
    with naming(path):
        return project_of_text(as_text(read_bytes(path, limits.PROJECT_BYTES)))


def project_of_text(text: str) -> Experiment:
    refuse_if_large(
        len(text if text.isascii() else text.encode(errors="replace")), limits.PROJECT_BYTES
    )
    try:
        return built(_checked(text))
    except InputError:
        raise
    except Exception as error:  # the schema does not reach into arrays, or into refnx's objects
        raise InputError(f"it is damaged ({type(error).__name__}: {str(error)[:200]}).") from None


def _checked(text: str) -> dict[str, Any]:
    for sign, what, most in _SIZES:
        if text.count(sign) > most:
            raise InputError(f"it has more than the limit of {most:,} {what}.")
    try:
        project = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"it is damaged, or not a project: line {error.lineno} is not JSON ({error.msg})."
        ) from None
    if not isinstance(project, dict) or project.get("format") != FORMAT:
        raise InputError("it is not an ipyreflect project.")
    if isinstance(version := project.get("version"), int | float) and version > VERSION:
        raise InputError(
            f"it was saved by a newer ipyreflect (format {version}; this one reads {VERSION}). "
            "Upgrade ipyreflect to open it."
        )
    try:
        _validator()(project)
    except fastjsonschema.JsonSchemaValueException as flaw:
        if flaw.rule == "maxItems" and flaw.rule_definition > 2:
            place = str(flaw.name).removeprefix("data.")
            raise InputError(
                f"it has more {place} than the limit of {flaw.rule_definition}."
            ) from None
        raise InputError(
            f"it is damaged: project{flaw.message.removeprefix('data')[:300]}."
        ) from None
    return project


@cache
def _validator() -> Any:
    return fastjsonschema.compile(json.loads((files(__package__) / "schema.json").read_bytes()))
