"""The widgets in other front ends, and with no kernel."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")
# These come with an empty notebook and no ipyreflect too. Voilà asks the internet for fonts.
HOSTS_OWN = r"reading 'schema'|@jupyter-notebook/lab-extension|net::ERR_"
CELLS = (
    "import ipyreflect as ir\nexperiment = ir.examples.two_layers()\nir.Designer(experiment)",
    "ir.StoppingView(experiment, {'top.thickness': 0.05})",
    "ir.GrowthView(ir.examples.growth())",
)


@pytest.mark.parametrize("host", ["notebooks", "voila/render"])
def test_notebook_7_and_voila(lab, host):
    with lab.window(f"{host}/{lab.write_notebook(CELLS)}.ipynb", height=2400) as window:
        if host == "notebooks":
            window.run_all()
        sigma = window.view().locator(".ir-bar-row[data-name='top.thickness']")
        forecast = window.page.get_by_text("top.thickness to ±0.05")
        before = sigma.text_content(), forecast.text_content()
        window.drag(window.slider("top.sld"), 60)
        expect(sigma).not_to_have_text(before[0])
        expect(forecast).not_to_have_text(before[1])
        window.drag(window.slider("G4"), 20)
        assert b"<svg" in window.download("Export Reflectivity", "SVG")
        assert [e for e in window.errors + window.console if not re.search(HOSTS_OWN, e)] == []


def test_a_view_becomes_a_still_picture_without_its_kernel(lab):
    with lab.notebook(*CELLS, height=2400) as window:
        window.view(1)
        window.type_into("top.thickness", "123.5")
        window.page.wait_for_timeout(1500)  # for the chart
        window.save()
        file = lab.folder / window.page.evaluate("jupyterapp.shell.currentWidget.context.path")
        pictures = [cell.outputs[0].data["image/svg+xml"] for cell in nbformat.read(file, 4).cells]
        assert "123.5" in pictures[0]
        assert "further counting time" in pictures[1]
        assert "data:image/png" in pictures[2]
        window.type_into("top.thickness", "150")  # the save has left it alive
        assert window.value("experiment.sample['top'].thickness.value") == 150
        window.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        stills = window.page.locator(".ir-still img")
        expect(stills).to_have_count(3, timeout=30_000)
    with lab.window(f"lab/workspaces/still/tree/{file.name}", height=2400) as window:
        stills = window.page.locator(".ir-still img")
        expect(stills).to_have_count(3, timeout=30_000)
        window.page.wait_for_function(
            "[...document.querySelectorAll('.ir-still img')].every(i => i.naturalWidth > 500)"
        )
        expect(window.page.get_by_text("Run the cell to make it live")).to_have_count(3)
        expect(window.page.get_by_text("model not found")).to_have_count(0)
        window.run_all()
        window.view(1)
        expect(stills).to_have_count(0)


def test_a_live_view_comes_back_after_a_reload(lab):
    with lab.notebook(CELLS[0]) as window:
        window.type_into("top.thickness", "111")
        window.save()
        window.page.reload()
        expect(window.slider("top.thickness")).to_have_attribute(
            "aria-valuenow", "111", timeout=60_000
        )
