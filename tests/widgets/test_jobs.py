import threading

import numpy as np
import pytest

import ipyreflect as ir
from page import Page
from samples import measured, random_layers, stack


def test_a_fit_is_previewed_and_applied_as_one_undo_step(sample):
    experiment = measured(sample, seed=1)
    sample["top"].thickness, sample["bottom"].sld = 130, 7
    page = Page(ir.Designer(experiment))
    assert "does not describe the data" in page.parts["toolbar"]["notes"][0]
    page.command("fit")
    assert page.finished_job()["tone"] == "good"
    assert np.abs(page.parts["reflectivity"]["traces"][0]["residuals"]).max() < 4
    assert page.field("top.thickness")["value"] == 130
    assert page.field("top.thickness")["badge"].startswith("→ 100")
    page.command("apply")
    assert sample["top"].thickness.value == pytest.approx(100, abs=0.6)
    page.command("undo")
    assert (sample["top"].thickness.value, sample["bottom"].sld.value) == (130, 7)


def test_an_edit_during_a_fit_stays_and_cancel_ends_the_thread():
    experiment = measured(stack(random_layers(np.random.default_rng(0), 8)), seed=1)
    page = Page(ir.Designer(experiment))
    page.command("fit")
    page.set("layer1.thickness", 33)
    assert page.parts["toolbar"]["job"]["running"]
    assert page.parts["profile"]["slabs"][1]["end"] == 33
    page.command("cancel")
    page.until(lambda: all("Fitting" not in thread.name for thread in threading.enumerate()), 5)
    assert experiment.sample["layer1"].thickness.value == 33


def test_the_corner_fills_in_and_its_levels_hold_the_right_probability(experiment):
    view = ir.CornerView(experiment, samples=8000)
    page = Page(view)
    assert page.finished_job()["text"].startswith("Converged")
    assert any(
        f["parts"]["corner"] and f["parts"]["toolbar"]["job"]["running"] for f in page.frames
    )
    corner = page.parts["corner"]
    first = corner["maps"][: corner["bins"] ** 2]
    assert [
        first[first >= level].sum() / first.sum() for level in corner["levels"][:3]
    ] == pytest.approx([0.393, 0.865, 0.989], abs=0.015)
    assert (
        Page(ir.CornerView(view.posterior)).parts["corner"]["maps"].tolist()
        == corner["maps"].tolist()
    )


def test_the_stopping_view_follows_the_model(experiment):
    view = ir.StoppingView(experiment, {"top.thickness": 0.05})
    before = view.minutes["top.thickness"]
    assert before == ir.minutes_to(experiment, view.targets)
    experiment.scale = 0.5
    Page(ir.Designer(experiment)).until(lambda: view.minutes["top.thickness"] > 1.9 * before)
    view.close()


def test_studies_run_in_the_background_and_can_be_cancelled(experiment):
    study = ir.RefitView(experiment, 6, method="local").wait()
    assert study.fitted.tolist() == ir.refit_study(experiment, 6, method="local").fitted.tolist()
    assert ir.TimeStudyView(
        experiment, factors=(1, 4), trials=2, method="local"
    ).wait().minutes.tolist() == [37.5, 150]
    endless = ir.RefitView(experiment, 10_000)
    endless.cancel()
    assert endless.wait(10) is None
    assert "Cancelled" in endless.children[0].children[-1].value
