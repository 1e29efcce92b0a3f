"""Links: arithmetic on other parameters, read from text without running it."""

import ast
import math
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from .. import limits
from ..errors import InputError, unknown_name
from .term import FUNCTIONS, Term, number, reference

_BINARY = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_PLAIN_NAME = re.compile(r"[^\W\d]\w*(\.\w+)*")
_STAND_IN = "__parameter_"
_SYNTAX = f"Use numbers, parameter names, + - * / ** ( ), pi and {', '.join(FUNCTIONS)}."


@dataclass(frozen=True, eq=False)
class Link:
    """A Term, and its text as typed. It holds the parameters, so it survives their renaming."""

    term: Term
    pieces: tuple[Any, ...]

    def text(self, name_of: Callable[[Any], str]) -> str:
        def quoted(name: str) -> str:
            return name if _PLAIN_NAME.fullmatch(name) else f"`{name}`"

        return "".join(p if isinstance(p, str) else quoted(name_of(p)) for p in self.pieces)


def parse_link(text: str, scope: Mapping[str, Any]) -> Link:
    """Read `text`, whose names are keys of `scope`, bare or between backticks."""
    if len(text) > limits.LINK_CHARACTERS:
        raise InputError(f"A link can have at most {limits.LINK_CHARACTERS} characters.")
    pieces = _split_at_names(text.strip(), scope)
    source = "".join(
        piece.replace("^", "**") if isinstance(piece, str) else f" {_STAND_IN}{index} "
        for index, piece in enumerate(pieces)
    )
    unreadable = InputError(f"{text!r} is not arithmetic that a link can hold. {_SYNTAX}")
    if _STAND_IN in text or "#" in source:
        raise unreadable
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.strip(), mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise unreadable from None

    def convert(node: ast.expr, depth: int) -> Term:
        if depth > limits.LINK_DEPTH:
            raise InputError(f"A link can be nested at most {limits.LINK_DEPTH} deep.")
        match node:
            case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
                return number(float(str(value)))  # through text, a huge integer becomes ∞
            case ast.Name(id="pi"):
                return number(math.pi)
            case ast.Name(id=name) if name.startswith(_STAND_IN):
                return reference(pieces[int(name.removeprefix(_STAND_IN))])
            case ast.Name() | ast.Attribute() if _STAND_IN not in ast.unparse(node):
                raise unknown_name("parameter", ast.unparse(node), scope)
            case ast.UnaryOp(op=ast.UAdd()):
                return convert(node.operand, depth + 1)
            case ast.UnaryOp(op=ast.USub()):
                operation, operands = "negative", [node.operand]
            case ast.BinOp() if type(node.op) in _BINARY:
                operation, operands = _BINARY[type(node.op)], [node.left, node.right]
            case ast.Call(func=ast.Name(id=operation), args=operands, keywords=[]) if (
                operation in FUNCTIONS and len(operands) == FUNCTIONS[operation].nin
            ):
                pass
            case _:
                raise unreadable
        return Term(operation, tuple(convert(operand, depth + 1) for operand in operands))

    return Link(convert(tree, 0), tuple(pieces))


def _split_at_names(text: str, scope: Mapping[str, Any]) -> list[Any]:
    """Text and parameters in turn. The longest name wins, so names may hold spaces."""
    present = sorted((name for name in scope if name in text), key=len, reverse=True)
    bare = "|".join(map(re.escape, present)) or "(?!)"
    pieces: list[Any] = re.split(rf"(`[^`]*`|(?<![\w.])(?:{bare})(?![\w.]))", text)
    for index in range(1, len(pieces), 2):
        name = pieces[index].strip("`")
        if name not in scope:
            raise unknown_name("parameter", name, scope)
        pieces[index] = scope[name]
    return pieces
