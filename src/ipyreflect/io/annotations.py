"""YAML in comment lines: ORSO's header, and our own entry for what ORSO has no field for."""

import re
from typing import Any

import yaml

from ..errors import InputError
from ..model.dataset import Dataset, Setting

KEY = "ipyreflect"
_NUMBERS = ("scale", "background", "resolution", "contrast", "minutes")


def header_entry(preamble: list[str], key: str) -> Any:
    """One top-level entry. The others are not parsed, so a flaw in them does no harm."""
    lines: list[str] = []
    for line in (re.sub(r"^# ?", "", line) for line in preamble):
        if line.startswith(f"{key}:"):
            lines = [line]
        elif lines and line.startswith((" ", "-")):
            lines.append(line)
        elif lines:
            break
    try:
        return yaml.safe_load("\n".join(lines)[:100_000])[key] if lines else None
    except (yaml.YAMLError, ValueError, TypeError, KeyError, RecursionError):
        raise InputError(f"the entry {key!r} in its header is not valid YAML.") from None


def settings_of(dataset: Dataset) -> dict[str, Any]:
    """Always with the same keys, because a later ORSO data set inherits those that it omits."""
    own = {
        label: None if isinstance(parameter, Setting) and parameter.inherited else parameter.value
        for label, parameter in dataset.own.items()
    }
    state = {
        "name": dataset.name,
        "spin": dataset.spin,
        "bare": dataset.bare,
        "minutes": dataset.minutes,
    }
    return {label: own[label] for label in _NUMBERS[:4]} | state


def stored_settings(preamble: list[str]) -> dict[str, Any]:
    """The arguments of Dataset that `settings_of` wrote."""
    stored = header_entry(preamble, KEY)
    if not isinstance(stored, dict):
        return {}
    settings = {key: stored[key] for key in ("name", "spin", "bare", *_NUMBERS) if key in stored}
    if not all(
        value is None or isinstance(value, str | int | float) for value in settings.values()
    ):
        raise InputError(f"the entry {KEY!r} in its header is damaged.")
    return settings
