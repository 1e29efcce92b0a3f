"""Input past each limit. It is tried in a process that may take no more than 1 GB."""

import json
import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np

import ipyreflect as ir


def file(name, content=b"", size=None):
    with Path(name).open("wb") as stream:
        stream.write(content)
        stream.truncate(size)
    return name


def bomb(name, member):
    with (
        zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(member, "w") as stream,
    ):
        for _ in range(200):
            stream.write(bytes(1_000_000))
    return name


def many_frames():
    Path("frames").mkdir()
    for number in range(20_001):
        file(f"frames/{number}.dat")
    return "frames"


def project(change):
    ir.save_project(ir.examples.two_layers(), "a.reflect")
    content = json.loads(Path("a.reflect").read_text())
    change(content)
    return file("a.reflect", json.dumps(content).encode())


def layers(count, thickness=10):
    return [ir.Layer(f"l{n}", 1 + n % 3, thickness) for n in range(count)]


def fisher_of(sample):
    return ir.fisher(ir.Experiment(sample, [ir.Measurement(1, 10)]))


def link(text):
    return ir.examples.two_layers().sample["top"].sld.link(text)


#: By name: what is given the input, and what makes that.
CASES = {
    "a file": (ir.load, lambda: file("a.dat", size=5_000_000_000)),
    "a series' file": (ir.load_series, lambda: "a.dat"),
    "a project's file": (ir.load_project, lambda: "a.dat"),
    "unpacked scans": (ir.load, lambda: bomb("a.brml", "Experiment0/RawData0.xml")),
    "unpacked weights": (ir.load_network, lambda: bomb("a.npz", "card.npy")),
    "numbers in a table": (ir.load, lambda: file("b.dat", b"1 1 1 1\n" * 5_000_000)),
    "points in a file": (ir.load, lambda: file("c.dat", b"0.01 0.5 0.01\n" * 1_000_000)),
    "points": (lambda q: ir.Dataset(q, q), lambda: np.full(1_000_000, 0.1)),
    "planned points": (lambda n: ir.Measurement(1, 1, n), lambda: 10**9),
    "points in a series": (lambda t: ir.Series(t / 1e6, t), lambda: np.arange(15_000.0)),
    "frames": (lambda t: ir.Series([0.1], t), lambda: np.arange(1e6)),
    "files of frames": (ir.load_series, many_frames),
    "layers": (lambda pair: ir.Sample([ir.Repeat("r", pair, 5000)]), lambda: layers(2)),
    "free parameters": (fisher_of, lambda: ir.Sample(layers(200))),
    "thickness": (fisher_of, lambda: ir.Sample(layers(9, 1e6))),
    "measurements": (
        lambda plan: ir.Experiment(ir.Sample(), plan),
        lambda: [ir.Measurement(1, 1) for _ in range(1001)],
    ),
    "a link's length": (link, lambda: "1+" * 10**6 + "1"),
    "a link's nesting": (link, lambda: "-" * 400 + "1"),
    "a project's nesting": (ir.load_project, lambda: file("b.reflect", b"[" * 10**7)),
    "a project's layers": (
        ir.load_project,
        lambda: project(lambda p: p["sample"].update(layers=p["sample"]["layers"] * 4000)),
    ),
    "a project's measurements": (
        ir.load_project,
        lambda: project(lambda p: p.update(measurements=p["measurements"] * 40_000)),
    ),
    "a project's numbers": (
        ir.load_project,
        lambda: file("c.reflect", b'{"a":[' + b"1.5," * 30_000_000 + b"0]}"),
    ),
}


def refusals(folder):
    """By name: the message, and the seconds that it took."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
    return json.loads(
        subprocess.check_output([sys.executable, __file__], cwd=folder, env=environment)
    )


if __name__ == "__main__":
    import resource

    fisher_of(ir.Sample(layers(1)))
    resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
    found = {}
    for case, (take, make) in CASES.items():
        given, start = make(), time.perf_counter()
        try:
            take(given)
            message = "accepted"
        except (ir.InputError, MemoryError) as error:
            message = str(error)[:300] or "out of memory"
        found[case] = message, time.perf_counter() - start
    print(json.dumps(found))
