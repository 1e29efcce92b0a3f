import shutil
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")
NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("file", NOTEBOOKS, ids=lambda file: file.stem)
def test_each_notebook_runs_and_draws(lab, file):
    shutil.copy(file, lab.folder)
    code = "".join(c.source for c in nbformat.read(file, 4).cells if c.cell_type == "code")
    views = sum(code.count(f"ir.{name}(") for name in ("Designer", "GrowthView", "Monitor"))
    with lab.window(f"lab/workspaces/{file.stem}/tree/{file.name}") as window:
        window.run_all()
        for index in range(views):
            expect(window.view(index).locator("path.ir-line").first).to_be_attached()
        expect(window.page.locator(".ipyreflect [role=alert]:visible")).to_have_count(0)
        if "Monitor" in code:
            expect(window.page.locator("[data-target=reached]")).to_be_visible()
        if "controls=" in code:
            expect(window.view().get_by_role("slider")).to_have_count(4)
            window.type_into("film.thickness", "400")
            assert window.value("one_film.sample['film'].thickness.value") == 400
        assert window.page.evaluate("jupyterapp.isPluginActivated('ipyreflect:quiet-drags')")
        assert (window.errors, window.outside) == ([], [])
    assert "ipyreflect.lab | extension was successfully" in (lab.folder / "server.log").read_text()
