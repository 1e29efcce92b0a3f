"""JSON that people can read: short objects and rows of numbers each stand on one line."""

import json
from typing import Any

import numpy as np

_WIDTH = 100


class Layout:
    """It remembers the text of the arrays in the last document, which rarely change."""

    def __init__(self) -> None:
        self._arrays: dict[object, tuple[Any, list[str]]] = {}
        self._earlier: dict[object, tuple[Any, list[str]]] = {}

    def lines(self, document: Any) -> list[str]:
        self._earlier, self._arrays = self._arrays, {}
        lines: list[str] = []
        self._write(lines, "", document, "", "")
        self._earlier = {}
        return [*lines, ""]

    def _write(self, lines: list[str], key: str, value: Any, indent: str, end: str) -> None:
        inner = f"{indent}  "
        if isinstance(value, np.ndarray):
            rows = self._rows(value, inner)
            lines += (
                [f"{indent}{key}[", *rows, f"{indent}]{end}"]
                if value.ndim
                else [f"{indent}{key}{rows[0].strip()}{end}"]
            )
        elif (short := _one_line(value)) is not None:
            lines.append(f"{indent}{key}{short}{end}")
        else:
            is_object = isinstance(value, dict)
            items = (
                [(f"{_dumps(k)}: ", v) for k, v in value.items()]
                if is_object
                else [("", v) for v in value]
            )
            lines.append(f"{indent}{key}{'{' if is_object else '['}")
            for count, (label, item) in enumerate(items, 1):
                self._write(lines, label, item, inner, "," * (count < len(items)))
            lines.append(f"{indent}{'}' if is_object else ']'}{end}")

    def _rows(self, array: np.ndarray, indent: str) -> list[str]:
        key = (id(array), indent)
        known = self._earlier.get(key) or self._arrays.get(key)
        if known is None:
            texts = (
                [_numbers(row) for row in array]
                if array.ndim == 2
                else [_numbers(array).strip("[]")]
            )
            known = (
                array,
                [f"{indent}{text}{',' * (n < len(texts))}" for n, text in enumerate(texts, 1)],
            )
        self._arrays[key] = known
        return known[1]


def _numbers(row: np.ndarray) -> str:
    return json.dumps(np.where(np.isfinite(row), row, np.nan).tolist()).replace("NaN", "null")


def _dumps(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _one_line(value: Any) -> str | None:
    if not isinstance(value, dict | list | tuple):
        return _dumps(value)
    try:
        text = _dumps(value)
    except TypeError:  # it holds an array
        return None
    return text if len(text) <= _WIDTH else None
