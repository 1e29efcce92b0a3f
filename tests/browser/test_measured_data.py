"""Fitting, sampling and monitoring in a real JupyterLab."""

import pytest
from playwright.sync_api import expect

from reduction import MONITOR, rewrite

pytestmark = pytest.mark.xdist_group("browser")
SETUP = (
    "import ipyreflect as ir\nexperiment = ir.examples.two_layers()\ntop = experiment.sample['top']"
)


def test_fit_apply_undo_and_posterior(lab):
    cell = (
        "experiment.data = ir.simulate(experiment, 1); top.thickness = 130; ir.Designer(experiment)"
    )
    with lab.notebook(SETUP, cell) as notebook:
        view = notebook.view()
        expect(view).to_contain_text("does not describe the data")
        view.get_by_role("button", name="Fit", exact=True).click()
        view.get_by_role("button", name="Apply").click()
        notebook.settle()
        assert notebook.value("top.thickness.value") == pytest.approx(100, abs=0.6)
        view.get_by_role("button", name="Posterior").click()
        expect(view.get_by_role("status")).to_contain_text("Converged", timeout=60_000)
        expect(view.locator(".ir-corner circle")).to_have_count(15 * 3)
        view.get_by_role("button", name="Undo").click()
        expect(notebook.slider("top.thickness")).to_have_attribute("aria-valuenow", "130")
        expect(view.locator(".ir-corner")).to_be_hidden()
        assert (notebook.errors, notebook.outside) == ([], [])


def test_dragging_a_target(lab):
    with lab.notebook(
        SETUP, "view = ir.StoppingView(experiment, {'top.thickness': 0.05}); view"
    ) as notebook:
        text = notebook.page.get_by_text("top.thickness to ±")
        before = text.inner_text()
        notebook.page.wait_for_timeout(1000)  # bqplot lays itself out twice
        notebook.drag(notebook.page.locator(".bqplot .dot").first, dy=-50)
        expect(text).not_to_have_text(before)
        assert notebook.value("view.targets['top.thickness']") > 0.07
        assert notebook.value(
            "view.minutes['top.thickness'] == ir.minutes_to(experiment, view.targets)"
        )
        assert (notebook.errors, notebook.outside) == ([], [])


def test_the_monitor_follows_another_process(lab):
    with lab.notebook(MONITOR) as notebook:
        status = notebook.view().locator(".ir-status")
        expect(status).to_have_text("waiting for data")
        for minutes, text in ((5, "times the counts"), (10, "more minute"), (400, "reached")):
            rewrite(lab.folder / "reduced", minutes)
            expect(status).to_contain_text(text, timeout=20_000)
        assert notebook.value("len(calls)") == 1
        assert notebook.errors == []


def test_a_negative_point_is_drawn_on_the_floor(lab):
    code = """
import ipyreflect as ir
data = ir.Dataset([0.02, 0.1, 0.2], [1e-2, 1e-5, -2e-7], [1e-3, 1e-6, 3e-7])
ir.Designer(ir.Experiment(ir.examples.two_layers().sample, data=data))
"""
    with lab.notebook(code) as notebook:
        plot = notebook.view().locator("[data-panel=reflectivity]")
        assert plot.locator(".ir-below").get_attribute("d").count("M") == 1
        assert plot.locator(".ir-stems").first.get_attribute("d").count("M") == 3
        assert "NaN" not in plot.inner_html()
