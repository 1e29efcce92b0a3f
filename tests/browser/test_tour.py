from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")


def test_the_tour_runs_with_both_extensions(lab):
    tour = nbformat.read(Path(__file__).parents[2] / "notebooks/tour.ipynb", 4)
    with lab.notebook(
        *(cell.source for cell in tour.cells if cell.cell_type == "code")
    ) as notebook:
        notebook.view(2)
        expect(notebook.slider("area_per_molecule")).to_have_attribute("aria-valuenow", "50")
        expect(notebook.page.locator(".ipyreflect [role=alert]:visible")).to_have_count(0)
        assert notebook.page.evaluate("jupyterapp.isPluginActivated('ipyreflect:quiet-drags')")
        assert (
            "ipyreflect.lab | extension was successfully loaded"
            in (lab.folder / "server.log").read_text()
        )
        assert (notebook.errors, notebook.outside) == ([], [])
