import base64
import csv
import io
import runpy
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import ipyreflect as ir
from ipyreflect.engine.forward import Forward
from ipyreflect.engine.freeze import freeze
from ipyreflect.exporting.notebook import notebook_cells
from page import Page
from projects import KINDS, facts

HOSTILE = ["<img src=x onerror=alert(1)>", "=1+1", "$\\frac{$", "_a;=2", "'''\n import os"]


def rows_of(file):
    return list(csv.reader(io.StringIO(file.read_text("utf-8-sig"), newline="")))


@pytest.mark.parametrize(
    ("example", "plot"),
    [("two_layers", plot) for plot in ("reflectivity", "profile", "uncertainty", "ellipses")]
    + [("growth", plot) for plot in ("trajectory", "maps", "cuts", "film")]
    + [("dmpc", "reflectivity")],
)
def test_each_plot_has_a_picture_and_numbers(example, plot, tmp_path):
    model = getattr(ir.examples, example)()
    for name in ("a.svg", "b.svg", "a.csv"):
        ir.export(model, tmp_path / name, plot)
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert "Å" in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    header, *rows = rows_of(tmp_path / "a.csv")
    assert len(rows) >= 6
    assert {len(row) for row in rows} == {len(header)}


def test_the_numbers_are_the_models_and_follow_an_edit(experiment, tmp_path):
    for thickness in (100, 170):
        experiment.sample["top"].thickness = thickness
        ir.export(experiment, tmp_path / "r.csv", options=["rq4"])
        line = [row for row in rows_of(tmp_path / "r.csv") if row[0] == "plan 1, model"]
        q, drawn = np.array([(row[2], row[4]) for row in line], float).T
        assert drawn == pytest.approx(
            (ir.reflectivity(experiment.sample, q, resolution=2) + 1e-6) * q**4, rel=1e-3
        )
    ir.export(experiment, tmp_path / "s.csv", "uncertainty")
    assert {row[0]: float(row[3]) for row in rows_of(tmp_path / "s.csv")[1:]} == ir.fisher(
        experiment
    ).sigma
    ir.export(experiment, tmp_path / "r.PNG")
    assert Image.open(tmp_path / "r.PNG").info["dpi"][0] == pytest.approx(300, abs=1)


def test_the_other_views_export_too(experiment, tmp_path):
    for name in ("top.roughness", "bottom.roughness", "top.sld", "bottom.sld"):
        experiment.parameters[name].fix()
    refits = ir.RefitView(experiment, 5)
    refits.wait()
    views = [ir.ScanView(experiment, "angle"), ir.ScanView(experiment, "angle", "contrast"), refits]
    views += [ir.StoppingView(experiment), ir.CornerView(ir.posterior(experiment, samples=100))]
    for view in views:
        view.export(tmp_path / "a.svg")
        view.export(tmp_path / "a.csv")
        assert "top.thickness" in (tmp_path / "a.svg").read_text()
        assert "top.thickness" in (tmp_path / "a.csv").read_text()
        view.close()


@pytest.mark.parametrize("kind", [*KINDS, "dmpc", "yig"])
def test_the_refnx_script_gives_the_same_curves(kind, tmp_path):
    model = KINDS.get(kind, getattr(ir.examples, kind, None))()
    ir.export(model, tmp_path / "model.py")
    theirs = np.concatenate(list(runpy.run_path(str(tmp_path / "model.py"))["curves"].values()))
    if isinstance(model, ir.Kinetics):
        model.series = model.series.replaced(counts=None)
        ours = ir.simulate(model).r[model.series.present]
    else:
        ours = Forward(freeze(model)).curve()
    # refnx cuts its Gaussian at 3.5σ, which shows at a critical edge.
    assert theirs == pytest.approx(ours, rel=5e-3)
    assert np.median(np.abs(theirs / ours - 1)) < 6e-4


def test_the_script_runs_from_another_folder_without_ipyreflect(experiment, tmp_path):
    experiment.sample["bottom"].roughness.link("max(1, 2 * top.roughness)")
    ir.export(experiment, file := tmp_path / "model.py")
    assert str(tmp_path) not in file.read_text()
    code = "import runpy, sys; sys.modules['ipyreflect'] = None"
    code += f"; m = runpy.run_path({str(file)!r}, run_name='__main__')"
    code += "; m['top_roughness'].value = 4; assert m['bottom_roughness'].value == 8"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd="/", text=True)
    assert np.loadtxt(io.StringIO(printed))[:, 1] == pytest.approx(
        Forward(freeze(experiment)).curve(), rel=5e-3
    )


@pytest.mark.parametrize("name", HOSTILE)
def test_a_name_stays_text_in_every_export(name, experiment, tmp_path):
    experiment.sample["top"].name = experiment.measurements[0].name = name
    for plot in ("reflectivity", "uncertainty"):
        ir.export(experiment, tmp_path / "a.svg", plot)
        picture = ElementTree.parse(tmp_path / "a.svg").getroot()
        assert name.split("\n")[0] in "".join(picture.itertext())
        assert not [node for node in picture.iter() if node.tag.endswith("img")]
        ir.export(experiment, tmp_path / "a.csv", plot)
        cells = [cell for row in rows_of(tmp_path / "a.csv") for cell in row]
        assert any(name in cell for cell in cells)
        assert not any(cell.startswith("=") for cell in cells)
    ir.export(experiment, tmp_path / "a.html")
    assert (tmp_path / "a.html").read_text().count("<img") == 1
    ir.export(experiment, tmp_path / "a.py")
    assert name in runpy.run_path(str(tmp_path / "a.py"))["runs"]
    (tmp_path / "cell.py").write_text(notebook_cells(experiment, "")[0][0])
    assert facts(runpy.run_path(str(tmp_path / "cell.py"))["experiment"]) == facts(experiment)


@pytest.mark.parametrize("kind", [*KINDS, "two_layers", "plain layers"])
def test_a_notebook_rebuilds_the_state(kind, tmp_path):
    model = ir.examples.two_layers() if kind == "two_layers" else KINDS[kind.split()[-1]]()
    if kind == "plain layers":
        model.sample["Ti"].thickness.unlink()
        model.sample.variables = []
        model = ir.Experiment(model.sample, model.measurements[:1], scale=0.9)
    cells, needs_copy = notebook_cells(model, str(tmp_path / "copy.reflect"))
    assert needs_copy == (kind not in ("bilayer", "two_layers", "plain layers"))
    ir.save_project(model, tmp_path / "copy.reflect")
    (tmp_path / "cells.py").write_text("\n".join(cells))
    made = runpy.run_path(str(tmp_path / "cells.py"))
    assert facts(made.get("experiment") or made["kinetics"]) == facts(model)


def test_the_view_exports_the_plan_that_it_offers():
    page = Page(ir.Designer(ir.examples.bilayer()))
    page.command("optimise")
    page.finished_job()

    def download(what, kind):
        assert page.ask("export", what=what, format=kind, options=[]) is None
        return page.frames[-1]["download"]["content"].tobytes().decode("utf-8-sig")

    plan = ir.optimise(ir.examples.bilayer(), contrasts=(ir.H2O, ir.D2O))
    assert download("run sheet", "csv") == plan.to_csv()
    assert plan.run_sheet().html() in download("summary", "html")
    assert "can be .svg" in page.ask("export", what="profile", format="exe", options=[])


@pytest.mark.parametrize(
    "view",
    [
        lambda: ir.Designer(ir.examples.two_layers()),
        lambda: ir.Designer(ir.examples.two_layers(), "sample"),
        lambda: ir.GrowthView(ir.examples.growth()),
        lambda: ir.Monitor(ir.examples.two_layers()),
        lambda: ir.StoppingView(ir.examples.two_layers()),
    ],
)
def test_a_widget_brings_a_still_picture(view):
    bundle = (widget := view())._repr_mimebundle_()
    data = bundle[0] if isinstance(bundle, tuple) else bundle
    assert "application/vnd.jupyter.widget-view+json" in data
    assert np.ptp(Image.open(io.BytesIO(base64.b64decode(data["image/png"]))).convert("L")) > 200
    widget.close()
