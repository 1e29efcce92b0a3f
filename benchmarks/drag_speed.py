"""A 3 s mouse drag in JupyterLab, beside refnx's Motofit, and the kernel's memory."""

import math
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from lab import Lab, Window, running_lab
from timing import ROOT, report, verdict

SECONDS = 3
SETUP = f"""
import sys; sys.path.insert(0, {str(ROOT / "tests")!r})
import numpy as np, ipyreflect as ir
from samples import *
three = stack([(3, 50, 2), (5.5, 130, 6), (6, 35, 2)])
"""
MOTOFIT = """
%matplotlib ipympl
import warnings; warnings.simplefilter("ignore")  # it sends infinite limits as JSON
from refnx.reflect import Motofit, ReflectModel
app = Motofit()
box = app(model=ReflectModel(ir.to_refnx(three), dq=2))
app.model_view.structure_view.slab_views[1].w_thick.value = 51  # gives it the slider
box
"""
CONTRASTS = """
runs = [(0.7, 15), (2, 60)]
plan = [ir.Measurement(*run, 100, contrast=c) for c in (6.36, 2.07, -0.56) for run in runs]
ir.Designer(ir.Experiment(ir.Bilayer(), plan, background=5e-6))
"""
FILM = """
from films import random_film
ir.GrowthView(ir.growth(ir.simulate(random_film(None, {}, {})).noisy(1e6)))
"""
CASES = {
    "three layers": ("view = ir.Designer(two_angles(three)); view", "layer1.thickness"),
    "bilayer, three measured sets": ("ir.Designer(ir.examples.dmpc())", "area_per_molecule"),
    "bilayer, three planned contrasts": (CONTRASTS, "area_per_molecule"),
    "six layers": (
        "ir.Designer(two_angles(stack(random_layers(np.random.default_rng(), 6))))",
        "layer1.thickness",
    ),
    "growth, 80 × 109": (FILM.format(80, 109), "G4"),
    "growth, 500 × 1000": (FILM.format(500, 1000), "G4"),
    "Motofit, three layers": (MOTOFIT, None),
}
UPDATES = """
import psutil
field = view._session.editor.id_of(three["layer1"].thickness)
view.send = lambda *message: None
def update(count):
    for value in np.random.default_rng().uniform(20, 500, count).tolist():
        request = {"kind": "set", "id": field, "value": value, "live": False}
        view._receive(None, {"ticket": str(value), "request": request}, [])
    return psutil.Process().memory_info().rss / 1e6
"""


def drag(notebook: Window, handle: Any) -> tuple[float, float]:
    """Frames a second, and the median milliseconds from input to paint."""
    page = notebook.page
    handle.scroll_into_view_if_needed()
    box = handle.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.wait_for_timeout(1500)
    page.mouse.move(x, y)
    page.mouse.down()
    begin, start = page.evaluate("performance.now()"), time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS:
        page.mouse.move(x + 90 * abs(math.remainder(elapsed * 1.5, 2)), y)  # returns once a frame
    page.mouse.up()
    paints = np.array(page.evaluate("probe.paints"))
    paints = paints[(paints[:, 1] > begin) & (paints[:, 0] < begin + 1000 * SECONDS)]
    _, first = np.unique(paints[:, 1], return_index=True)
    return first.size / SECONDS, float(np.median(paints[first, 0] - paints[first, 1]))


def measure(lab: Lab, cell: str, slider: str | None) -> tuple[float, float]:
    probe = Path(__file__).with_name("drag_probe.js").read_text()
    with lab.notebook(SETUP, cell, script=probe, height=1300) as notebook:
        if slider is None:
            notebook.page.locator(".jupyter-matplotlib canvas").first.wait_for()
            return drag(notebook, notebook.page.locator(".noUi-handle").first)
        notebook.view()
        return drag(notebook, notebook.slider(slider))


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder, running_lab(folder) as lab:
        results = {name: measure(lab, *case) for name, case in CASES.items()}
        rows = [(name, f"{rate:.0f}", f"{delay:.0f}") for name, (rate, delay) in results.items()]
        report("A 3 s drag in JupyterLab", ("case", "frames a second", "input to paint, ms"), rows)
        with lab.notebook(SETUP, CASES["three layers"][0]) as notebook:
            notebook.view()
            warm, later = notebook.run(UPDATES, "[update(1000), update(10_000)]")
    print(f"Kernel memory: {warm:.0f} MB after 1,000 updates, {later:.0f} MB after 10,000 more")
    (rate, delay), (_, their_delay) = results["three layers"], results["Motofit, three layers"]
    slowest_bilayer = min(rate for name, (rate, _) in results.items() if "bilayer" in name)
    met = [
        verdict(
            "30 frames a second, 3× quicker than Motofit", rate >= 30 and their_delay >= 3 * delay
        ),
        verdict("25 frames a second for the bilayer", slowest_bilayer >= 25),
        verdict("30 frames for growth", results["growth, 80 × 109"][0] >= 30),
        verdict("10 frames for growth at 500 × 1000", results["growth, 500 × 1000"][0] >= 10),
        verdict("under 400 MB, and no growth", later < min(400, warm + 5)),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
