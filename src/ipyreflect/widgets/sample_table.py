"""The Sample panel."""

from collections.abc import Iterator
from itertools import pairwise

from ..model import kinds
from ..model.bilayer import Bilayer, Lipid
from ..model.layers import Layer, Material, Repeat
from ..model.refnx_sample import RefnxSample
from ..model.sample import Sample
from .fields import Fields, caption, group
from .protocol import Field, Group, TablePart

_MOST_ROWS = 200
_COLUMNS = ["thickness (Å)", f"SLD ({kinds.SLD_UNIT})", "roughness (Å)"]
_OXIDE = {
    "oxide_thickness": "thickness",
    "oxide_hydration": "hydration",
    "oxide_roughness": "roughness",
}
_LIPID = {
    "area_per_molecule": "area",
    "bound_waters": "bound waters",
    "bilayer_roughness": "roughness",
    "bilayer_hydration": "hydration",
    "monolayer_roughness": "roughness",
    "outer_area_per_molecule": "outer area",
    "outer_bound_waters": "outer waters",
}


def sample_table(sample: Sample | RefnxSample, fields: Fields) -> TablePart:
    if isinstance(sample, RefnxSample):
        groups, columns, addable = list(_refnx_groups(sample, fields)), [], []
    else:
        groups, addable = list(_groups(sample, fields)), ["layer"]
        columns = [] if isinstance(sample, Lipid) else _COLUMNS
    hidden = len(groups) - _MOST_ROWS
    summary = f"{hidden} more layers can be edited from Python." if hidden > 0 else ""
    return TablePart(
        columns=columns, groups=groups[:_MOST_ROWS], addable=addable, menus=[], summary=summary
    )


def _groups(sample: Sample, fields: Fields) -> Iterator[Group]:
    lipid, supported, editor = isinstance(sample, Lipid), isinstance(sample, Bilayer), fields.editor

    def own(labels: dict[str, str]) -> list[Field | None]:
        return [
            fields.parameter(sample.own[name], label)
            for name, label in labels.items()
            if name in sample.own
        ]

    fronting = _material(sample.fronting, fields, captioned=lipid, without=("roughness", "isld"))
    if supported:
        fronting["fields"] += own({"silicon_roughness": "roughness"})
    yield fronting
    if supported:
        yield group("oxide", "oxide", own(_OXIDE), captioned=True, more=own({"oxide_sld": "SLD"}))
    rows = [part for part in sample.parts() if isinstance(part, Material)]
    next_roughness = {part: after.roughness.value for part, after in pairwise(rows)}

    def layer_row(layer: Layer, holder: Sample | Repeat) -> Group:
        row = _material(layer, fields, captioned=lipid)
        row.update(
            {"removable": True, "siblings": editor.id_of(holder), "nested": holder is not sample}
        )
        if max(layer.roughness.value, next_roughness[layer]) > layer.thickness.value:
            row["warning"] = "Roughness exceeds thickness, so the slab model is not reliable here."
        return row

    def lipid_row() -> Group:
        rest = [p for name, p in sample.own.items() if "head_" in name or "tail_" in name]
        more = [
            fields.parameter(p, caption(p.label).replace("scattering length", "b")) for p in rest
        ]
        name = "bilayer" if supported else "monolayer"
        return group("lipid", name, own(_LIPID), captioned=True, more=more)

    # Added layers lie between a bilayer and its support, but in the water under a monolayer.
    if lipid and not supported:
        yield lipid_row()
    for item in sample.layers[:_MOST_ROWS]:
        if isinstance(item, Layer):
            yield layer_row(item, sample)
        else:
            times = fields.setting(item, "times", item.name, 25)
            flags = {"captioned": True, "renamable": True, "removable": True}
            yield group(
                editor.id_of(item), item.name, [times], siblings=editor.id_of(sample), **flags
            )
            yield from (layer_row(layer, item) for layer in item.layers)
    if supported:
        yield lipid_row()
    yield _material(
        sample.backing, fields, captioned=lipid, without=("roughness",) if lipid else ()
    )
    if sample.variables:
        variables: list[Field | None] = [fields.parameter(p) for p in sample.variables]
        yield group("variables", "variables", variables, captioned=True)


def _material(
    material: Material, fields: Fields, *, captioned: bool, without: tuple[str, ...] = ()
) -> Group:
    own = {label: fields.parameter(p) for label, p in material.own.items() if label not in without}
    first = [own.pop(label, None) for label in ("thickness", "sld", "roughness")]
    if captioned:
        first = [field for field in first if field]
    # Whatever is in use stays in sight; the rest folds away.
    in_use = [
        label for label, field in own.items() if label == "density" or field["state"] == "free"
    ]
    return group(
        fields.editor.id_of(material),
        material.name,
        [*first, *map(own.pop, in_use)],
        detail=material.formula or "",
        renamable=True,
        captioned=captioned,
        more=list(own.values()),
    )


def _refnx_groups(sample: RefnxSample, fields: Fields) -> Iterator[Group]:
    models = range(len(sample.structures))
    elsewhere = {
        p
        for model in models
        for label, p in sample.instrument_parameters(model).items()
        if label != "q_offset"
    }
    for index, (name, parameters) in enumerate(sample.groups()):
        shown = [
            fields.parameter(p, p.label.removeprefix(f"{name} - ").lstrip("- "))
            for p in parameters
            if p not in elsewhere
        ]
        idle = [field for field in shown if field["state"] == "fixed" and not field["value"]]
        idle = [
            f for f in idle if not f["label"].endswith(("thick", "rough")) and f["label"] != "sld"
        ]
        if shown:
            active: list[Field | None] = [field for field in shown if field not in idle]
            yield group(f"refnx {index}", name, active, captioned=True, more=idle)
