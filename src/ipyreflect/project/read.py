"""From the plain data of a project, which the schema has passed, to a model."""

import math
from typing import Any

import numpy as np

from ..engine.refnx_store import build_refnx
from ..errors import InputError, unknown_name
from ..model.dataset import Dataset
from ..model.experiment import Experiment
from ..model.holder import Holder, Named
from ..model.instrument import Instrument, Monochromatic, find_instrument
from ..model.kinds import Kind
from ..model.kinetics import Kinetics
from ..model.laws import Law
from ..model.layers import Layer, Medium, Repeat
from ..model.measurement import Measurement
from ..model.parameter import Parameter
from ..model.refnx_sample import RefnxSample
from ..model.sample import Sample
from ..model.series import Series
from ..model.work import Pinned, Record, Work
from ..tables import Table
from .kinds import LAWS, SAMPLES

Json = dict[str, Any]


def built(project: Json) -> Experiment:
    return _Reader().model(project)


def _without(stored: Json, *names: str) -> Json:
    return {name: value for name, value in stored.items() if name not in names}


class _Reader:
    """Objects are made with stand-in values, and then each parameter is given its state."""

    def __init__(self) -> None:
        self._linked: list[tuple[Parameter, Json]] = []
        self._mirrors: dict[int, Parameter] = {}

    def model(self, project: Json) -> Experiment:
        sample = self._sample(project["sample"])
        model: Experiment
        if project["kind"] == "kinetics":
            laws = [self._law(law, sample) for law in project["laws"]]
            model = Kinetics(
                sample, Series(**project["series"]), laws, exposure=project.get("exposure")
            )
        else:
            own: Json = {n: 0 for n, state in project["parameters"].items() if not _is_refnx(state)}
            plan = [Measurement(**each) for each in project["measurements"]]
            model = Experiment(sample, plan, instrument=_instrument(project["instrument"]), **own)
            model.data = list(map(self._dataset, project["data"]))
        self._fill(model, project["parameters"])
        for parameter, state in self._linked:
            parameter.link(state["link"])
            if not parameter.foreign:
                parameter.range = state.get("range")
        model.work = _work(project)
        return model

    def _sample(self, stored: Json) -> Sample | RefnxSample:
        if stored["kind"] == "refnx":
            objects = build_refnx(stored["objects"])
            wrapped = RefnxSample(objects[stored["object"]])
            places = {id(each): place for place, each in enumerate(objects)}
            self._mirrors = {places.get(id(m.original), -1): m for m in wrapped.mirrors}
            self._linked += [
                (self._mirrors[int(at)], {"link": text}) for at, text in stored["links"].items()
            ]
            return wrapped
        outer = {label: 1 for label in stored["parameters"] if label.startswith("outer_")}
        sample = SAMPLES[stored["kind"]](**outer)
        sample.fronting, sample.backing = (
            Medium(f"\0{n}", 0) for n in range(2)
        )  # frees their names
        sample.probe, sample.wavelength = stored["probe"], stored.get("wavelength")
        sample.fronting, sample.backing = (
            self._part(stored["fronting"]),
            self._part(stored["backing"]),
        )
        sample.layers, sample.field = list(map(self._part, stored["layers"])), stored["field"]
        sample.variables = [
            self._set(Parameter(n, 0), state) for n, state in stored["variables"].items()
        ]
        self._fill(sample, stored["parameters"])
        return sample

    def _part(self, stored: Json) -> Any:
        if stored["kind"] == "repeat":
            return Repeat(stored["name"], list(map(self._part, stored["layers"])), stored["times"])
        given: Json = (
            {"formula": stored["formula"], "density": 1} if "formula" in stored else {"sld": 0}
        )
        name = stored["name"]
        part = (
            Layer(name, thickness=0, **given)
            if stored["kind"] == "layer"
            else Medium(name, **given)
        )
        self._fill(part, stored["parameters"])
        return part

    def _law(self, stored: Json, sample: Any) -> Law:
        kind, targets = stored["kind"], [sample.parameters[name] for name in stored["targets"]]
        if kind == "layer by layer":
            law = LAWS[kind](sample[targets[0].name.rpartition(".")[0]])
        elif kind == "spline":
            law = LAWS[kind](targets[0], stored["times"])
        else:
            stand_ins = {"linear": [1], "power law": [1, 1]}.get(kind, [targets[0].value, 1])
            law = LAWS[kind](targets[0], *stand_ins)
        if list(law.targets) != targets:
            raise InputError(f"A {kind} law cannot drive {' and '.join(stored['targets'])}.")
        self._fill(law, stored["parameters"])
        return law

    def _dataset(self, stored: Json) -> Dataset:
        dataset = Dataset(**_without(stored, "parameters", "dq_convention", "notes"))
        dataset.dq_convention, dataset.notes = stored.get("dq_convention"), stored.get("notes", ())
        shared = {
            n: self._mirrors[s["refnx"]] for n, s in stored["parameters"].items() if _is_refnx(s)
        }
        dataset.share(shared)
        self._fill(dataset, stored["parameters"])
        return dataset

    def _fill(self, holder: Holder, states: Json) -> None:
        for label, state in states.items():
            if label not in holder.own:
                raise unknown_name("parameter", holder.describe(label), holder.own)
            if not _is_refnx(state):
                self._set(holder.own[label], state)

    def _set(self, parameter: Parameter, state: Any) -> Parameter:
        state = state if isinstance(state, dict) else {"value": state}
        if scale := state.get("scale"):
            ends = {
                n: sign * math.inf for n, sign in (("low", -1), ("high", 1)) if scale[n] is None
            }
            parameter.kind = Kind(**scale | ends)
        parameter.range, parameter.value = None, state["value"]
        parameter.prior, parameter.free = state.get("prior"), state.get("free", False)
        parameter.held = state.get("held", False)
        if "link" in state:  # once all that it can name is there
            self._linked.append((parameter, state))
        else:
            parameter.range = state.get("range")
        if state.get("inherited"):
            parameter.inherited = True
        return parameter


def _is_refnx(state: Any) -> bool:
    return isinstance(state, dict) and "refnx" in state


def _instrument(stored: Any) -> Instrument | Monochromatic:
    if isinstance(stored, str):
        return find_instrument(stored)
    return (Instrument if stored["kind"] == "spectrum" else Monochromatic)(
        **_without(stored, "kind")
    )


def _work(project: Json) -> Work:
    pinned = project.get("pinned")
    plan = tuple(Measurement(**each) for each in pinned["measurements"]) if pinned else ()
    return Work(
        Pinned(plan, _instrument(pinned["instrument"]), pinned["settings"]) if pinned else None,
        {kind: _record(stored) for kind, stored in project.get("results", {}).items()},
        **project.get("monitor", {}),
    )


def _record(stored: Json) -> Record:
    trajectory, band = (
        Named((name, np.array(values, float)) for name, values in stored[part].items())
        for part in ("trajectory", "band")
    )
    return Record(
        stored["summary"],
        stored["trusted"],
        _table(stored["table"]),
        Named(stored["values"]),
        Named(
            (name, math.inf if sigma is None else sigma) for name, sigma in stored["sigma"].items()
        ),
        trajectory,
        band,
        tuple(Measurement(**each) for each in stored["measurements"]),
    )


def _table(stored: Json) -> Table:
    if any(len(row) != len(stored["header"]) for row in stored["rows"]):
        raise InputError("a result's table has rows of unequal length.")
    return Table(
        stored["header"],
        stored["rows"],
        stored["notes"],
        stored["below"] and _table(stored["below"]),
    )
