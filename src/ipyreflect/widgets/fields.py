"""Parameters and settings as the fields, rows and inspector of a view."""

import math
from collections.abc import Collection, Mapping
from typing import Any, cast

from ..analysis.fisher import Information
from ..model.dataset import Setting
from ..model.node import Node
from ..model.parameter import Parameter
from ..model.traits import Count
from ..tables import figures, finite
from .edits import NO, NONE, YES, Editor
from .protocol import Field, Group, Inspected, Menu

_PIXELS_PER_SPAN = 250
_LABELS = {"sld": "SLD", "isld": "absorption", "magnetic_sld": "magnetic SLD", "minutes": "time"}


def round_step(span: float) -> float:
    """1, 2 or 5 times a power of ten, so that dragging gives tidy numbers."""
    wanted = span / _PIXELS_PER_SPAN
    power = 10.0 ** math.floor(math.log10(wanted))
    return min((power * m for m in (1, 2, 5, 10)), key=lambda step: abs(math.log(step / wanted)))


def caption(label: str) -> str:
    return _LABELS.get(label, label.replace("_", " "))


class Fields:
    """Makes the pieces of one frame's tables."""

    def __init__(
        self,
        editor: Editor,
        parameters: Mapping[str, Parameter],
        info: Information | None,
        also_fitted: Collection[Parameter] = (),
    ) -> None:
        self.editor, self._info, self._also_fitted = editor, info, also_fitted
        #: Values that a fit has found, and that are not yet applied.
        self.proposed: Mapping[str, float] = {}
        self.names = {parameter: name for name, parameter in parameters.items()}

    def parameter(self, parameter: Parameter, label: str | None = None) -> Field:
        name, kind, value = self.names[parameter], parameter.kind, parameter.value
        low, high = parameter.bounds
        ranged = parameter.ranged
        logarithmic = kind.logarithmic and value > 0 and not ranged
        status = parameter.status
        return Field(
            id=self.editor.id_of(parameter),
            name=name,
            label=caption(parameter.label) if label is None else label,
            unit=kind.unit,
            value=value,
            low=finite(low),
            high=finite(high),
            step=0.02
            if logarithmic
            else round_step(high - low if ranged else max(abs(value), kind.span)),
            logarithmic=logarithmic,
            whole=False,
            state=cast(Any, status),
            inherited=isinstance(parameter, Setting) and parameter.inherited,
            badge=self._badge(name, parameter),
            fill=(value - low) / (high - low) if ranged and status == "free" else None,
        )

    def _badge(self, name: str, parameter: Parameter) -> str:
        if name in self.proposed:
            return f"→ {figures(self.proposed[name], 4)}"
        if not parameter.free:
            return "to be fitted" if parameter in self._also_fitted else parameter.status
        if self._info is None or name not in self._info.sigma:
            return "free"
        return (
            f"±{figures(self._info.sigma[name], 2)}"
            if self._info.determined[name]
            else "not determined"
        )

    def setting(
        self,
        node: Node,
        trait: str,
        owner: str,
        span: float,
        *,
        fill: float | None = None,
        fallback: float = 0,
    ) -> Field:
        """A plain number. While it is None, it shows `fallback`."""
        rule, value = getattr(type(node), trait), getattr(node, trait)
        rule = getattr(rule, "trait", rule)
        whole = isinstance(rule, Count)
        return Field(
            id=self.editor.id_of(node, trait),
            name=f"{owner}.{trait}",
            label=caption(trait),
            unit=getattr(rule, "unit", ""),
            value=fallback if value is None else value,
            low=finite(rule.low),
            high=finite(rule.high),
            step=round_step(max(span, abs(value or 0))),
            logarithmic=False,
            whole=whole,
            state="setting",
            inherited=value is None,
            badge="",
            fill=fill,
        )

    def menu(self, node: Node, trait: str, owner: str, label: str, options: list[str]) -> Menu:
        value = getattr(node, trait)
        text = (
            NONE
            if value is None
            else YES
            if value is True
            else NO
            if value is False
            else getattr(value, "name", value)
        )
        return Menu(
            id=self.editor.id_of(node, trait),
            name=f"{owner}.{trait}" if owner else trait,
            label=label,
            options=list(dict.fromkeys([*options, text])),
            value=text,
        )

    def inspected(self, identifier: str | None, doubt: Mapping[str, str]) -> Inspected | None:
        parameter = self.editor.lookup(identifier)
        if parameter not in self.names:
            return None
        name, editable = (
            self.names[parameter],
            parameter.expression is not None or not parameter.locked,
        )
        remarks = [] if editable else [parameter.locked]
        if self._info and name in self._info.sigma and (pair := self._info.most_entangled(name)):
            remarks.append(f"Most entangled with {pair[0]} (correlation {pair[1]:+.2f}).")
        return Inspected(
            id=self.editor.id_of(parameter),
            name=name,
            unit=parameter.unit,
            state=parameter.status,
            range=[finite(end) for end in parameter.range],
            prior=list(parameter.prior or (None, None)),
            link=parameter.expression or "",
            editable=editable,
            remark=" ".join([*remarks, doubt.get(name, "")]).strip(),
        )


def group(identifier: str, name: str, fields: list[Field | None], **rest: Any) -> Group:
    plain = Group(
        id=identifier,
        name=name,
        detail="",
        warning="",
        banner="",
        colour=None,
        renamable=False,
        removable=False,
        siblings=None,
        nested=False,
        captioned=False,
        fields=fields,
        more=[],
        menus=[],
        notes=[],
    )
    return cast(Group, plain | rest)


def plain_field(identifier: str, name: str, label: str, value: float, **rest: Any) -> Field:
    """A number that belongs to a view and not to the model. It is dragged by factors."""
    plain = Field(
        id=identifier,
        name=name,
        label=label,
        unit="",
        value=value,
        low=1e-12,
        high=None,
        step=0.02,
        logarithmic=True,
        whole=False,
        state="setting",
        inherited=False,
        badge="",
        fill=None,
    )
    return cast(Field, plain | rest)
