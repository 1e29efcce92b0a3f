"""The planner and the scans in a real JupyterLab."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")
SETUP = """
import ipyreflect as ir
experiment = ir.Experiment(ir.Bilayer(), [ir.Measurement(0.7, 50, contrast=6.36)])
"""


def test_optimise_drag_the_budget_apply_and_click_a_scan(lab):
    scan = "view = ir.ScanView(experiment, 'contrast', further=True); view"
    with lab.notebook(SETUP, "ir.Designer(experiment)", scan, height=1500) as notebook:
        view = notebook.view()
        view.get_by_role("button", name="Optimise").click()
        expect(view.get_by_role("status")).to_contain_text("in 50 min", timeout=30_000)
        notebook.drag(notebook.slider("budget"), 35)
        expect(view.get_by_role("status")).to_contain_text("in 101 min", timeout=30_000)
        view.get_by_role("button", name="Apply").click()
        notebook.settle()
        assert notebook.value("experiment.minutes") == 101
        count = notebook.value("len(experiment.measurements)")
        notebook.page.wait_for_timeout(1500)  # the scan catches up
        notebook.page.locator(".bqplot .dot").nth(50).click(force=True)
        expect(view.get_by_label(f"Name of plan {count + 1}")).to_be_attached()
        assert notebook.value("experiment.measurements[-1].contrast") == pytest.approx(2.9, abs=0.2)
        assert (notebook.errors, notebook.outside) == ([], [])
