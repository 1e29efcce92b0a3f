import gc
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from refnx.reflect import SLD, ReflectModel, Spline
from scipy import special, stats

import ipyreflect as ir
from ipyreflect.widgets.traces import steady_counts
from page import Page


@pytest.fixture
def page(experiment):
    view = ir.Designer(experiment)
    yield Page(view)
    view.close()


def test_typescript_has_the_same_messages():
    js = Path(__file__).parents[2] / "js"
    written = subprocess.check_output([sys.executable, js / "write_protocol.py"], text=True)
    assert written == (js / "src/lib/protocol.ts").read_text(), "run `make protocol`"


def test_a_frame_holds_the_numbers_that_python_gives(page, experiment):
    page.set("top.thickness", 120)
    trace = page.parts["reflectivity"]["traces"][1]
    assert trace["line_r"] == pytest.approx(
        ir.reflectivity(experiment.sample, trace["line_q"], 2) + 1e-6
    )
    assert page.parts["uncertainty"]["sigma"].tolist() == list(ir.fisher(experiment).sigma.values())


def test_a_change_from_python_reaches_every_view_in_one_frame(page, sample):
    other = Page(page.view.panel("profile"))
    before = len(other.frames)
    for value in range(101, 131):
        sample["top"].thickness.value = value
    page.until(lambda: page.field("top.thickness")["value"] == 130)
    other.until(lambda: other.parts["profile"]["slabs"][1]["end"] == 130)
    assert list(other.parts) == ["profile"]
    assert len(other.frames) - before < 10


def test_a_drag_is_one_undo_step_and_so_is_a_change_from_python(page, sample):
    for value in (105, 110, 115):
        page.set("top.thickness", value, live=True)
    page.set("top.thickness", 115)
    sample["top"].sld.value = 5
    states = []
    for name in ("undo", "undo", "redo", "redo"):
        page.command(name)
        states.append((sample["top"].thickness.value, sample["top"].sld.value))
    assert states == [(115, 4), (100, 4), (115, 4), (115, 5)]


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("top.thickness", -5, "top.thickness"),
        ("top.thickness", "abc", "'abc'"),
        ("top.thickness", "1,500", "two numbers"),
        ("top.thickness", "=top.thickness", "cycle"),
        ("plan 1.points", "2.5", "whole"),
        ("instrument", "NOPE", "NOPE"),
    ],
)
def test_a_bad_value_is_named_and_changes_nothing(page, experiment, name, value, named):
    before = repr(experiment), repr(experiment.sample)
    assert named in page.set(name, value)
    assert (repr(experiment), repr(experiment.sample)) == before
    assert not page.parts["toolbar"]["editing"]["can_undo"]


def test_an_edit_that_cannot_be_computed_is_taken_back():
    mirror = ir.Repeat("mirror", [ir.Layer("Ni", 9, 100)], 10)
    page = Page(ir.Designer(ir.Sample([mirror])))
    assert "limit" in page.set("Ni.thickness", 9e5)
    assert mirror.layers[0].thickness.value == 100


def test_arranging_and_configuring(page, experiment, sample):
    page.ask("add", id="layer", index=0)
    page.ask("move", id=page.row("layer3")["id"], index=0)
    page.ask("remove", id=page.row("top")["id"], index=0)
    page.ask("configure", id=page.row("layer3")["id"], what="name", text=["cap"])
    page.configure("cap.thickness", "range", "10", "90,5")
    page.configure("cap.thickness", "prior", "", "2")
    page.configure("cap.sld", "state", "fixed")
    page.configure("cap.roughness", "link", "bottom.roughness")
    page.ask("add", id="measurement", index=0)
    page.set("plan 3.contrast", "6,36")
    page.ask("move", id=page.row("plan 3")["id"], index=0)
    page.set("instrument", "INTER")
    cap = sample["cap"]
    assert [layer.name for layer in sample] == ["cap", "bottom"]
    assert (cap.thickness.range, cap.thickness.prior) == ((10, 90.5), (50, 2))
    assert (cap.sld.status, cap.roughness.status) == ("fixed", "linked")
    assert (experiment.measurements[0].contrast, experiment.instrument.name) == (6.36, "INTER")
    for _ in range(12):
        page.command("undo")
    assert ir.fisher(experiment).sigma == ir.fisher(ir.examples.two_layers()).sigma


def test_a_pinned_plan_is_judged_on_the_present_sample(page, experiment):
    page.command("pin plan")
    for name, minutes in (("plan 1", 30), ("plan 2", 120)):
        page.set(f"{name}.minutes", minutes)
    page.set("top.thickness", 60)
    bars = page.parts["uncertainty"]
    assert bars["sigma"] == pytest.approx(bars["pinned_sigma"] / 2)


def test_selecting_shows_the_sources_and_the_entanglement(page):
    page.view.select("top.thickness")
    page.until(lambda: page.parts["reflectivity"]["shares_of"] == "top.thickness")
    assert sum(t["shares"].sum() for t in page.parts["reflectivity"]["traces"]) == pytest.approx(1)
    assert "bottom.thickness" in page.parts["toolbar"]["editing"]["inspected"]["remark"]


def test_dragging_the_bilayers_profile_solves_for_its_parameters():
    experiment = ir.examples.dmpc()
    page = Page(ir.Designer(experiment))
    slabs = {slab["label"]: slab for slab in page.parts["profile"]["slabs"]}
    assert slabs["outer tails"]["moves_end"] == "area_per_molecule"
    assert slabs["outer tails"]["moves_sld"] == "bilayer_hydration"
    page.ask("profile", row=slabs["outer tails"]["row"], what="end", value=60, live=False)
    assert experiment.sample.area_per_molecule.value == pytest.approx(
        (430.036 + 2 * 783.3) / (60 - 14.7), abs=0.01
    )
    page.ask("profile", row=slabs["outer tails"]["row"], what="end", value=-100, live=False)
    assert experiment.sample.area_per_molecule.value == 60


def test_a_refnx_model_is_dragged_and_read_back_after_each_cell():
    film = SLD(3, name="film")(50, 3)
    film.thick.vary = True
    page = Page(
        ir.Designer(ReflectModel(SLD(0) | film | Spline(80, [2, 4], [0.3, 0.3]) | SLD(6)(0, 2)))
    )
    assert page.set("film - thick", 70) is None
    page.ask("profile", row=1, what="sld", value=3.5, live=False)
    assert (film.thick.value, film.sld.real.value) == (70, 3.5)
    film.thick.value = 20
    page.view._session.after_cell()
    page.until(lambda: page.field("film - thick")["value"] == 20)
    page.command("undo")
    assert film.thick.value == 70


def test_roughness_beyond_thickness_is_flagged(page):
    assert not page.row("top")["warning"]
    page.set("top.thickness", 0)
    assert "Roughness exceeds thickness" in page.row("top")["warning"]


def test_no_time_at_all_and_no_runs_at_all(page):
    for name in ("plan 1", "plan 2"):
        page.set(f"{name}.minutes", 0)
    assert page.field("top.sld")["badge"] == "not determined"
    for _ in range(2):
        assert page.ask("remove", id=page.row("plan 1")["id"], index=0) is None
    assert page.parts["reflectivity"]["traces"][0]["line_r"].max() > 0.9


def test_opening_a_file_asks_for_what_it_cannot_say(page, experiment):
    content = [b"2theta,R\n0.5,0.1\n1.0,0.01\n"]
    assert "wavelength=" in page.ask("open", content, names=["scan.csv"], options={})
    assert page.ask("open", content, names=["scan.csv"], options={"wavelength": "1,54"}) is None
    assert experiment.data[0].q[1] == pytest.approx(0.07121, abs=1e-5)


def test_closing_frees_the_model():
    view = ir.Designer(ir.examples.two_layers())
    Page(view)
    model = weakref.ref(view.experiment)
    view.close()
    del view
    gc.collect()
    assert model() is None


def test_steady_counts_are_poisson_quantiles():
    random = np.random.default_rng(0)
    mean, deviates = 10 ** random.uniform(-2, 5, 3000), random.standard_normal(3000)
    off = steady_counts(mean, deviates) - stats.poisson.ppf(special.ndtr(deviates), mean)
    assert np.abs(off).max() <= 1
    assert np.mean(off != 0) < 0.01
