"""refnx's own objects as plain data and back, through their constructors.

Each object is listed once, after those that it holds, and is referred to by its place. Only the
classes here are ever built, so a file cannot run code.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import InputError
from ..model.link import Link
from ..model.refnx_parameter import LinkConstraint
from ..model.term import FUNCTIONS, OPERATORS, Term, number, reference

# The attributes that give each constructor's keywords. "a=b" is the keyword a from the attribute b.
_KEYWORDS = {
    "SLD": "value=real+imag name",
    "MaterialSLD": "formula density probe wavelength name",
    "Slab": "thick sld rough name vfsolv",
    "LipidLeaflet": "apm b_heads=b_heads_real+b_heads_imag vm_heads thickness_heads "
    "b_tails=b_tails_real+b_tails_imag vm_tails thickness_tails rough_head_tail "
    "rough_preceding_mono head_solvent tail_solvent reverse_monolayer name",
    "Spline": "extent vs dz name zgrad microslab_max_thickness",
    "Stack": "components=data name repeats",
    "Structure": "components=data name solvent=_solvent reverse_structure contract wavelength",
    "ReflectModel": "structure scale bkg name dq quad_order dq_type q_offset",
    "Objective": "model data use_weights=_use_weights transform auxiliary_params name",
    "GlobalObjective": "objectives",
    "Transform": "form",
    "Data1D": "data name",
    "Parameter": "value name vary units",
}


def _classes() -> dict[str, Any]:
    from refnx import analysis, dataset, reflect

    modules = (reflect, analysis, dataset)
    return {name: next(getattr(m, name) for m in modules if hasattr(m, name)) for name in _KEYWORDS}


def _operations() -> dict[str, Callable[..., Any]]:
    from refnx.analysis.parameter import binary, unary

    return {operation.__name__: operation for operation in (*binary, *unary)}


def _refusal(what: str) -> InputError:
    return InputError(f"{what} cannot be stored in a project, which holds no code.")


class RefnxWriter:
    def __init__(self, root: Any, linked: set[int]) -> None:
        """The constraints of the parameters whose ids are `linked` are stored elsewhere."""
        self._classes, self._linked = _classes(), linked
        self.objects: list[dict[str, Any]] = []
        self.places: dict[int, int] = {}
        self._parameters: list[Any] = []
        self.root = self._value(root)
        for parameter in self._parameters:  # constraints can add to the list
            if parameter.constraint is not None and id(parameter) not in linked:
                self.objects[self.places[id(parameter)]]["constraint"] = self._constraint(parameter)

    def _value(self, thing: Any) -> Any:
        if isinstance(thing, np.ndarray | np.generic):
            return thing.tolist()
        if thing is None or isinstance(thing, str | bool | int | float):
            return thing
        if isinstance(thing, list | tuple) or type(thing).__name__ == "Parameters":
            return [self._value(item) for item in thing]
        if id(thing) not in self.places:
            described = self._object(thing)
            self.places[id(thing)] = len(self.objects)
            self.objects.append(described)
        return {"object": self.places[id(thing)]}

    def _object(self, thing: Any) -> dict[str, Any]:
        kind, name = type(thing).__name__, getattr(thing, "name", "")
        if isinstance(thing, self._classes["Data1D"]):
            kind = "Data1D"
        elif self._classes.get(kind) is not type(thing):
            raise _refusal(f"The {kind} {name!r}" if name else f"A {kind}")
        usual = {"_interfaces": "None", "logp_extra": "None", "interpolator": "PchipInterpolator"}
        for attribute, wanted in usual.items():
            found = getattr(thing, attribute, None)
            if found is not None and getattr(found, "__name__", "") != wanted:
                raise _refusal(f"The {attribute.strip('_')} of the {kind} {name!r}")
        described: dict[str, Any] = {"class": kind}
        for keyword in _KEYWORDS[kind].split():
            keyword, _, source = keyword.partition("=")
            parts = [self._value(getattr(thing, each)) for each in (source or keyword).split("+")]
            described[keyword] = parts if len(parts) > 1 else parts[0]
        if kind == "Data1D" and thing.y_err is None and thing.x_err is not None:
            raise _refusal(f"The data set {name!r}, with a resolution but no errors,")
        if kind == "Parameter":
            self._parameters.append(thing)
            described["bounds"] = _bounds(thing)
        return described

    def _constraint(self, parameter: Any) -> Any:
        constraint = parameter.constraint
        if isinstance(constraint, LinkConstraint):
            return {"term": _term(constraint.term), "of": self._value(parameter._constraint_args)}

        def expression(node: Any) -> Any:
            kind = type(node).__name__
            if kind in ("_BinaryOp", "_UnaryOp"):
                operands = [node.op1, node.op2] if kind == "_BinaryOp" else [node.op1]
                return [node.opn.__name__, *map(expression, operands)]
            if kind not in ("Constant", "Parameter"):
                function = getattr(node, "__name__", kind)
                raise _refusal(f"The function {function}, which constrains {parameter.name!r},")
            return float(node.value) if kind == "Constant" else self._value(node)

        return expression(constraint)


def _bounds(parameter: Any) -> Any:
    from scipy import stats

    bounds = parameter.bounds
    if hasattr(bounds, "lb"):
        return [float(end) if np.isfinite(end) else None for end in (bounds.lb, bounds.ub)]
    kind = getattr(bounds.rv, "dist", None)
    if type(getattr(stats, str(getattr(kind, "name", "")), None)) is not type(kind) or kind is None:
        raise _refusal(f"The prior of {parameter.name!r}")
    # As text, for the ends of a truncated Gaussian can be infinite.
    keywords = {key: repr(float(value)) for key, value in bounds.rv.kwds.items()}
    return {"prior": kind.name, "of": [repr(float(a)) for a in bounds.rv.args], "with": keywords}


def _term(term: Term) -> Any:
    if term.operation in ("number", "reference"):
        return term.operands[0] if term.operation == "number" else {"source": term.operands[0]}
    return [term.operation, *map(_term, term.operands)]


def build_refnx(objects: list[dict[str, Any]]) -> list[Any]:
    """Every object of a RefnxWriter."""
    from refnx.analysis.parameter import Constant, _BinaryOp, _UnaryOp
    from scipy import stats

    classes, built = _classes(), list[Any]()

    def value(stored: Any) -> Any:
        if isinstance(stored, list):
            return list(map(value, stored))
        return built[stored["object"]] if isinstance(stored, dict) else stored

    def expression(stored: Any) -> Any:
        if isinstance(stored, list):
            node = _BinaryOp if len(stored) == 3 else _UnaryOp
            return node(*map(expression, stored[1:]), _operations()[stored[0]])
        return value(stored) if isinstance(stored, dict) else Constant(float(stored))

    def term(stored: Any) -> Term:
        if isinstance(stored, list):
            return Term(
                {name: name for name in OPERATORS | FUNCTIONS}[stored[0]],
                tuple(map(term, stored[1:])),
            )
        return reference(int(stored["source"])) if isinstance(stored, dict) else number(stored)

    for stored in objects:
        kind = stored["class"]
        names = [keyword.partition("=")[0] for keyword in _KEYWORDS[kind].split()]
        given = {name: value(stored[name]) for name in names}
        if kind == "Data1D":  # text would be taken for the name of a file
            built.append(
                classes[kind]([np.array(c, float) for c in given["data"] if c is not None])
            )
            built[-1].name = given["name"]
            continue
        if kind == "LipidLeaflet":
            given |= {name: classes["SLD"](given[name]) for name in ("b_heads", "b_tails")}
        if kind == "Objective" and not isinstance(given["data"], classes["Data1D"]):
            raise TypeError("an Objective needs a Data1D")
        if kind == "Parameter" and isinstance(bounds := stored["bounds"], list):
            given["bounds"] = tuple(
                u if b is None else b for b, u in zip(bounds, (-np.inf, np.inf), strict=True)
            )
        elif kind == "Parameter":
            if not isinstance(prior := getattr(stats, bounds["prior"]), stats.rv_continuous):
                raise TypeError("a prior must be a distribution")
            given["bounds"] = prior(
                *map(float, bounds["of"]), **{k: float(v) for k, v in bounds["with"].items()}
            )
        built.append(classes[kind](**given))
    for parameter, stored in zip(built, objects, strict=True):
        if isinstance(constraint := stored.get("constraint"), dict) and "term" in constraint:
            function = LinkConstraint(Link(term(constraint["term"]), ()))
            function.link, function.term = None, term(constraint["term"])
            parameter.set_constraint(function, args=tuple(value(constraint["of"])))
        elif constraint is not None:
            parameter.set_constraint(expression(constraint))
    return built
