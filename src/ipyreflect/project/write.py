"""From a model to the plain data of a project."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from functools import lru_cache
from typing import Any

import numpy as np

from ..engine.refnx_store import RefnxWriter
from ..errors import InputError, wrong_kind
from ..model.dataset import Dataset
from ..model.experiment import Experiment
from ..model.holder import Holder
from ..model.instrument import INSTRUMENTS, Instrument, Monochromatic, find_instrument
from ..model.kinetics import Kinetics
from ..model.laws import Function, Law, Spline
from ..model.layers import Material, Repeat
from ..model.measurement import Measurement
from ..model.node import batch
from ..model.parameter import NO_RANGE, Parameter
from ..model.refnx_sample import RefnxSample
from ..model.sample import Sample
from ..model.series import Series
from ..model.work import Record, Work
from ..tables import finite
from .kinds import FORMAT, LAWS, MEASUREMENT, MODELS, PARTS, RUN, SAMPLES, VERSION

Json = dict[str, Any]


def described(model: Experiment, work: Work | None = None) -> Json:
    """Arrays stay arrays. The data come last, so that the top of a file can be read."""
    if not isinstance(model, Experiment):
        raise wrong_kind("Experiment", model)
    with batch:
        model.sample.refresh()
        return _Writer(model).project(work or model.work)


def _kind(thing: object, known: Mapping[str, type], name: str) -> str:
    for kind, cls in known.items():
        if type(thing) is cls:
            return kind
    raise InputError(
        f"{name} is a {type(thing).__name__}, "
        "which cannot be stored in a project: that holds no code."
    )


def _given(thing: object, *names: str) -> Json:
    """These attributes, but for those that are not set."""
    found = {name: getattr(thing, name) for name in names}
    return {n: v for n, v in found.items() if isinstance(v, np.ndarray) or v not in (None, "", ())}


class _Writer:
    def __init__(self, model: Experiment) -> None:
        self._model, self._refnx = model, None
        if isinstance(model.sample, RefnxSample):
            linked = {id(mirror.original) for mirror in model.sample.mirrors if mirror.source}
            self._refnx = RefnxWriter(model.sample.original, linked)

    def project(self, work: Work) -> Json:
        model = self._model
        project: Json = {
            "format": FORMAT,
            "version": VERSION,
            "kind": _kind(model, MODELS, "The model"),
        }
        project["sample"] = self._sample(model.sample)
        if isinstance(model, Kinetics):
            project["parameters"] = self._own(model, scaled={"start"})
            project["laws"] = list(map(self._law, model.laws))
            return (
                project
                | _work(work)
                | _given(model, "exposure")
                | {"series": _series(model.series)}
            )
        project["instrument"] = _instrument(model.instrument)
        project["parameters"] = self._own(model)
        project["measurements"] = list(map(_measurement, model.measurements))
        return project | _work(work) | {"data": list(map(self._dataset, model.data))}

    def _sample(self, sample: Sample | RefnxSample) -> Json:
        if isinstance(sample, RefnxSample):
            assert self._refnx
            links = {
                str(self._refnx.places[id(mirror.original)]): mirror.expression
                for mirror in sample.mirrors
                if mirror.source
            }
            return {
                "kind": "refnx",
                **self._refnx.root,
                "objects": self._refnx.objects,
                "links": links,
            }
        return {
            "kind": _kind(sample, SAMPLES, "The sample"),
            **_given(sample, "probe", "wavelength", "field"),
            "fronting": self._part(sample.fronting),
            "layers": list(map(self._part, sample.layers)),
            "backing": self._part(sample.backing),
            "parameters": self._own(sample),
            "variables": {p.label: self._parameter(p, scaled=True) for p in sample.variables},
        }

    def _part(self, part: Material | Repeat) -> Json:
        head = {"kind": _kind(part, PARTS, part.name), "name": part.name}
        if isinstance(part, Repeat):
            return head | {"times": part.times, "layers": list(map(self._part, part.layers))}
        own = self._own(part)
        if part.formula:
            del own["sld"], own["isld"]
        return head | _given(part, "formula") | {"parameters": own}

    def _law(self, law: Law) -> Json:
        names = {parameter: name for name, parameter in self._model.sample.parameters.items()}
        targets = [names[target] for target in law.targets]
        if isinstance(law, Function):
            raise InputError(
                f"The law of {targets[0]} is the function {law.function_name}, which cannot be "
                "stored in a project: that holds no code."
            )
        head = {"kind": _kind(law, LAWS, f"The law of {targets[0]}"), "targets": targets}
        times = {"times": law.times} if isinstance(law, Spline) else {}
        return head | times | {"parameters": self._own(law, scaled=set(law.own))}

    def _dataset(self, dataset: Dataset) -> Json:
        _kind(dataset, {"": Dataset}, dataset.name)
        about = _given(dataset, *RUN, "minutes", "dq_convention", "notes")
        return (
            about
            | {"parameters": self._own(dataset)}
            | _given(dataset, "q", "r", "dr", "dq", "incident")
        )

    def _own(self, holder: Holder, scaled: Any = ()) -> Json:
        return {label: self._parameter(p, label in scaled) for label, p in holder.own.items()}

    def _parameter(self, parameter: Parameter, scaled: bool) -> Any:
        """A fixed parameter with nothing more to it is just its value."""
        if self._refnx and parameter.foreign:
            return {"refnx": self._refnx.places[id(parameter.original)]}  # type: ignore[attr-defined]
        state: Json = {"value": parameter.value}
        state |= {
            flag: True for flag in ("free", "held", "inherited") if getattr(parameter, flag, False)
        }
        if parameter.range != NO_RANGE:
            state["range"] = list(map(finite, parameter.range))
        state |= _given(parameter, "prior")
        if parameter.source:
            state["link"] = parameter.expression
        if scaled:  # its limits and step sizes came from the value that it was made with
            kind = parameter.kind
            state["scale"] = asdict(kind) | {"low": finite(kind.low), "high": finite(kind.high)}
        return state if len(state) > 1 else parameter.value


def _measurement(measurement: Measurement) -> Json:
    _kind(measurement, {"": Measurement}, measurement.name or "A measurement")
    given = _given(measurement, *MEASUREMENT, *RUN)
    return {name: v for name, v in given.items() if name not in ("bare", "model") or v}


def _instrument(instrument: Instrument | Monochromatic) -> Any:
    if instrument.name in INSTRUMENTS and _is_shipped(instrument):
        return instrument.name
    kind = _kind(
        instrument, {"spectrum": Instrument, "monochromatic": Monochromatic}, instrument.name
    )
    return {"kind": kind} | _given(instrument, *(each.name for each in fields(instrument)))


def _is_shipped(instrument: Instrument | Monochromatic) -> bool:
    shipped: Any = vars(find_instrument(instrument.name))
    return all(np.array_equal(value, shipped.get(name)) for name, value in vars(instrument).items())


@lru_cache(maxsize=1)  # the same arrays each time, so that their text is worked out once
def _series(series: Series) -> Json:
    def least(grid: Any) -> Any:
        """One row for all frames, or one number for all points, where that says the same."""
        if not np.array_equal(grid, np.broadcast_to(grid[0], grid.shape), equal_nan=True):
            return grid
        return float(grid[0, 0]) if (grid == grid[0, 0]).all() else grid[0]

    grids = {name: least(grid) for name, grid in _given(series, "counts", "dr", "dq").items()}
    return _given(series, "notes", "t", "q") | grids | _given(series, "r")


def _work(work: Work) -> Json:
    stored: Json = {}
    if pinned := work.pinned:
        stored["pinned"] = {
            "instrument": _instrument(pinned.instrument),
            "settings": dict(pinned.settings),
            "measurements": list(map(_measurement, pinned.measurements)),
        }
    if work.watch or work.targets:
        stored["monitor"] = {"watch": work.watch, "targets": dict(work.targets)}
    if work.results:
        stored["results"] = {kind: _record(record) for kind, record in work.results.items()}
    return stored


@lru_cache(maxsize=4)
def _record(record: Record) -> Json:
    return {
        "summary": record.summary,
        "trusted": record.trusted,
        "values": dict(record.values),
        "sigma": {name: finite(sigma) for name, sigma in record.sigma.items()},
        "trajectory": dict(record.trajectory),
        "band": dict(record.band),
        "measurements": list(map(_measurement, record.measurements)),
        "table": asdict(record.shown),
    }
