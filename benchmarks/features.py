"""The jobs that `everything.py` times: each feature, through each interface, at three sizes."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import ipyreflect as ir
from films import random_film
from page import Page
from samples import stack

Job = Callable[[], object]
SIZES = ("small", "usual", "large")
# Layers, points in all and contrasts; and the frames of a series.
_STATIC = {"small": (1, 60, 1), "usual": (6, 500, 2), "large": (60, 5000, 12)}
_FRAMES = {"small": 10, "usual": 80, "large": 800}


def planned(size: str) -> Any:
    """Fresh random layers of 20 to 60 Å. Up to 20 thicknesses and SLDs are free, each to ±10 %."""
    layers, points, contrasts = _STATIC[size]
    sample = stack(np.random.default_rng().uniform([1, 20, 2], [8, 60, 5], (layers, 3)).tolist())
    sample.fronting, sample.backing = ir.Medium("wafer", 2.07), ir.Medium("water", 6.36, 3)
    for count, layer in enumerate(sample):
        for parameter in (layer.sld, layer.thickness, layer.roughness):
            free = parameter is not layer.roughness and count % -(-layers // 10) == 0
            parameter.vary(
                0.9 * parameter.value, 1.1 * parameter.value
            ) if free else parameter.fix()
    plan = [
        ir.Measurement(angle, minutes, points // (2 * contrasts), contrast=float(water))
        for water in np.linspace(ir.D2O, ir.H2O, contrasts)
        for angle, minutes in ((0.7, 15), (2.0, 60))
    ]
    return ir.Experiment(sample, plan)


def measured(size: str) -> Any:
    experiment = planned(size)
    experiment.data, experiment.measurements = ir.simulate(experiment), []
    for parameter in experiment.parameters.values():
        if parameter.free:
            parameter.value = np.random.default_rng().uniform(*parameter.range)
    return experiment


def grown(size: str) -> Any:
    return ir.growth(ir.simulate(random_film(None, _FRAMES[size], counts=1e6)))


def _nudge(model: Any, name: str) -> float:
    return model.parameters[name].value * np.random.default_rng().uniform(0.998, 1.002)


def _after_a_change(work: Callable[[Any], object]) -> Callable[[Any], Job]:
    def job(model: Any) -> object:
        name = "G4" if isinstance(model, ir.Kinetics) else "layer1.thickness"
        model.parameters[name].value = _nudge(model, name)
        return work(model)

    return lambda model: lambda: job(model)


def _page(model: Any) -> Page:
    return Page((ir.GrowthView if isinstance(model, ir.Kinetics) else ir.Designer)(model))


def _drag(name: str, of: Callable[[Any], float] | None = None) -> Callable[[Any], Job]:
    def prepare(model: Any) -> Job:
        page, value = _page(model), of or (lambda model: _nudge(model, name))
        field = page.field(name)["id"]
        return lambda: page.ask("set", id=field, value=value(model), live=True)

    return prepare


def _button(name: str) -> Callable[[Any], Job]:
    def prepare(model: Any) -> Job:
        page = _page(model)
        return lambda: (page.command(name), page.finished_job(600))

    return prepare


def _download(what: str, kind: str) -> Callable[[Any], Job]:
    def prepare(model: Any) -> Job:
        page = _page(model)
        return lambda: page.ask("export", what=what, format=kind, options=[])

    return prepare


def _command(name: str, *more: str) -> Callable[[Any], Job]:
    def prepare(model: Any) -> Job:
        ir.save_project(model, "a.reflect")
        line = [sys.executable, "-m", "ipyreflect", name, "a.reflect", *more]

        def run() -> None:
            done = subprocess.run(line, capture_output=True, text=True, check=False)
            assert done.returncode in (0, 3), done.stderr

        return run

    return prepare


def _function(work: Callable[[Any], object]) -> Callable[[Any], Job]:
    return lambda model: lambda: work(model)


def _reading(
    write: Callable[[Any, Path], object], read: Callable[[Path], object], name: str
) -> Callable[[Any], Job]:
    return lambda model: (write(model, Path(name)), lambda: read(Path(name)))[1]


def _write_frames(model: Any, folder: Path) -> None:
    folder.mkdir()
    for number, r in enumerate(model.series.r):
        np.savetxt(folder / f"{number}.dat", np.column_stack([model.series.q, r]))


def _monitor(model: Any) -> Job:
    of_series = isinstance(model, ir.Kinetics)
    monitor = ir.Monitor(
        model, targets={"film.thickness": 500} if of_series else {"layer1.thickness": 1e-4}
    )
    return lambda: (
        monitor.push(model.series if of_series else ir.simulate(model)),
        monitor.wait(600),
    )


_WATER = (ir.H2O, ir.D2O)
#: (feature, interface): the input, and what makes the job for it.
JOBS: dict[tuple[str, str], tuple[Callable[[str], Any], Callable[[Any], Job]]] = {
    ("simulate", "function"): (planned, _after_a_change(ir.simulate)),
    ("Fisher matrix", "function"): (planned, _after_a_change(ir.fisher)),
    ("Fisher matrix", "drag of a layer"): (planned, _drag("layer1.thickness")),
    ("Fisher matrix", "drag of an angle"): (
        planned,
        _drag("plan 1.angle", lambda _: np.random.default_rng().uniform(0.6, 0.8)),
    ),
    ("Fisher matrix", "drag of a time"): (
        planned,
        _drag("plan 1.minutes", lambda _: np.random.default_rng().uniform(5, 50)),
    ),
    ("Fisher matrix", "command"): (planned, _command("fisher")),
    ("time to a target", "function"): (
        planned,
        _after_a_change(lambda m: ir.minutes_to(m, {"layer1.thickness": 0.01})),
    ),
    ("scan of contrasts", "function"): (planned, _after_a_change(lambda m: ir.scan(m, "contrast"))),
    ("plan", "function"): (planned, _function(lambda m: ir.optimise(m, contrasts=_WATER))),
    ("plan", "button"): (planned, _button("optimise")),
    ("plan", "command"): (planned, _command("plan")),
    ("global fit", "function"): (measured, _function(lambda m: ir.fit(m, seed=None))),
    ("global fit", "button"): (measured, _button("fit")),
    ("global fit", "command"): (measured, _command("fit")),
    ("posterior", "function"): (planned, _function(ir.posterior)),
    ("new data", "Monitor"): (planned, _monitor),
    ("open ORSO data", "function"): (
        measured,
        _reading(lambda m, f: ir.save(m.data, f), ir.load, "a.ort"),
    ),
    ("save a project", "function"): (
        measured,
        _function(lambda m: ir.save_project(m, "a.reflect")),
    ),
    ("open a project", "function"): (
        measured,
        _reading(ir.save_project, ir.load_project, "a.reflect"),
    ),
    ("export a PNG", "function"): (measured, _function(lambda m: ir.export(m, "a.png"))),
    ("export a PNG", "button"): (measured, _download("reflectivity", "png")),
    ("export a PNG", "command"): (measured, _command("export", "a.png")),
    ("export a script", "function"): (measured, _function(lambda m: ir.export(m, "a.py"))),
    ("export a summary", "function"): (planned, _function(lambda m: ir.export(m, "a.html"))),
    ("open a folder of frames", "function"): (
        grown,
        _reading(_write_frames, ir.load_series, "frames"),
    ),
    ("save a series", "function"): (grown, _function(lambda m: ir.save_project(m, "a.reflect"))),
    ("R(q, t)", "function"): (grown, _after_a_change(ir.simulate)),
    ("R(q, t)", "drag of a rate"): (grown, _drag("G4")),
    ("R(q, t)", "drag of the counts"): (
        grown,
        _drag("counts", lambda _: np.random.default_rng().uniform(10, 1000)),
    ),
    ("co-refinement", "function"): (grown, _function(lambda m: ir.fit(m, seed=None))),
    ("co-refinement", "button"): (grown, _button("fit")),
    ("co-refinement", "command"): (grown, _command("fit")),
    ("prediction", "function"): (grown, _function(ir.predict)),
    ("prediction", "button"): (grown, _button("predict")),
    ("prediction", "command"): (grown, _command("predict")),
    ("new frame", "Monitor"): (grown, _monitor),
    ("plan a series", "function"): (grown, _function(lambda m: ir.optimise(m, dose=1e6))),
}
