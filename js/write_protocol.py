"""Prints the TypeScript types of the messages that ipyreflect.widgets.protocol defines."""

import json
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from ipyreflect.arrays import Bytes, Floats
from ipyreflect.widgets import protocol

SIMPLE = {
    str: "string",
    float: "number",
    int: "number",
    bool: "boolean",
    NoneType: "null",
    Floats: "Float64Array",
    Bytes: "Uint8Array",
}


def typescript(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in SIMPLE:
        return SIMPLE[hint]
    if origin is Literal:
        return " | ".join(map(json.dumps, arguments))
    if origin in (Union, UnionType):
        return " | ".join(map(typescript, arguments))
    if origin is list:
        return f"Array<{typescript(arguments[0])}>"
    if origin is dict:
        return f"Record<string, {typescript(arguments[1])}>"
    return hint.__name__


print("// Written by `make protocol` from src/ipyreflect/widgets/protocol.py. Edit that file.")
for name, message in vars(protocol).items():
    if is_typeddict(message):
        print(f"\nexport interface {name} {{")
        for key, hint in get_type_hints(message).items():
            print(f"  {key}{'' if message.__total__ else '?'}: {typescript(hint)};")
        print("}")
print(f"\nexport type Request = {typescript(protocol.Request)};")
