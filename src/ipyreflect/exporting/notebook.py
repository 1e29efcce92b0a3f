"""The cells of a notebook that goes on from a project."""

import math

from ..model.bilayer import Bilayer, Lipid
from ..model.experiment import Experiment
from ..model.kinetics import Kinetics
from ..model.layers import Layer, Material, Repeat
from ..model.parameter import NO_RANGE, Parameter
from ..model.sample import Sample
from ..project.write import described


def notebook_cells(model: Experiment, copy: str) -> tuple[list[str], bool]:
    """And whether they need the project at the path `copy`. A plan with no data is spelled out."""
    name, view = (
        ("kinetics", "GrowthView") if isinstance(model, Kinetics) else ("experiment", "Designer")
    )
    project = described(model)
    plain = (
        project.get("data") == []
        and isinstance(project["instrument"], str)
        and project["sample"]["kind"] != "refnx"
        and not (project["sample"]["variables"] or "pinned" in project)
        and all(run.q is None and run.dwell is None for run in model.measurements)
    )
    code = _plan(model, project) if plain else [f"{name} = ir.load_project({copy!r})"]
    cells = [
        "\n".join(["import ipyreflect as ir", "", *code]),
        f"ir.{view}({name})",
        f"ir.fisher({name})",
    ]
    return cells, not plain


def _call(function: str, *values: object, **keywords: object) -> str:
    given = [*map(repr, values), *(f"{name}={value!r}" for name, value in keywords.items())]
    return f"ir.{function}({', '.join(given)})"


def _part(part: Material | Repeat) -> str:
    if isinstance(part, Repeat):
        return f"ir.Repeat({part.name!r}, [{', '.join(map(_part, part.layers))}], {part.times})"
    needed = ("sld", "density", "thickness")
    values: dict[str, object] = {n: p.value for n, p in part.own.items() if p.value or n in needed}
    if part.formula:
        values = {"formula": part.formula} | {
            n: v for n, v in values.items() if n not in ("sld", "isld")
        }
    return _call("Layer" if isinstance(part, Layer) else "Medium", part.name, **values)


def _plan(experiment: Experiment, project: dict[str, object]) -> list[str]:
    sample = experiment.sample
    assert isinstance(sample, Sample)
    layers = ["[", *(f"    {_part(layer)}," for layer in sample.layers), "]"]
    if isinstance(sample, Lipid):
        values = {label: parameter.value for label, parameter in sample.own.items()}
        lines = [f"sample = ir.{'Bilayer' if isinstance(sample, Bilayer) else 'Monolayer'}("]
        lines += [*(f"    {label}={value!r}," for label, value in values.items()), ")"]
        lines += [
            f"sample.{side} = {_part(getattr(sample, side))}" for side in ("fronting", "backing")
        ]
        lines += ["sample.layers = [", *layers[1:]] * bool(sample.layers)
        lines += [
            f"sample.{n} = {v!r}" for n in ("wavelength", "field") if (v := getattr(sample, n))
        ]
    else:
        options = {
            n: v
            for n in ("probe", "wavelength", "field")
            if (v := getattr(sample, n)) not in (None, 0, "neutron")
        }
        lines = ["sample = ir.Sample(", *(f"    {line}" for line in layers[:-1]), "    ],"]
        lines += [f"    {side}={_part(getattr(sample, side))}," for side in ("fronting", "backing")]
        lines += [*(f"    {name}={value!r}," for name, value in options.items()), ")"]
    runs = (f"    {_call('Measurement', **run)}," for run in project["measurements"])  # type: ignore[attr-defined]
    settings = ", ".join(
        f"{label}={parameter.value!r}" for label, parameter in experiment.own.items()
    )
    lines += ["plan = [", *runs, "]"]
    settings = f"instrument={project['instrument']!r}, {settings}"
    lines += [f"experiment = ir.Experiment(sample, plan, {settings})"]
    free_at_first = {
        parameter
        for part in sample.parts()
        for label, parameter in part.own.items()
        if isinstance(part, Layer)
        and label in ("density" if part.formula else "sld", "thickness", "roughness")
    }
    states, links = [], []
    for name, parameter in experiment.parameters.items():
        here = f"experiment.parameters[{name!r}]"
        # A lipid's own parameters start in all sorts of states.
        at_first = None if parameter in sample.own.values() else parameter in free_at_first
        states += (
            [] if parameter.locked else [f"{here}{step}" for step in _steps(parameter, at_first)]
        )
        if parameter.expression:
            links += [
                f"{here}.link({parameter.expression!r})",
                *(f"{here}{s}" for s in _steps(parameter, False)),
            ]
    return lines + states + links


def _steps(parameter: Parameter, free_at_first: bool | None) -> list[str]:
    steps = []
    if parameter.range != NO_RANGE or (free_at_first is None and parameter.free):
        steps.append(
            f".range = {tuple(end if math.isfinite(end) else None for end in parameter.range)}"
        )
    if parameter.prior:
        steps.append(f".prior = {tuple(parameter.prior)}")
    if parameter.held and not parameter.free:
        steps.append(".fix()")
    elif parameter.free != free_at_first:
        steps.append(f".free = {parameter.free}")
    return steps
