"""The GrowthView in a real JupyterLab."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")


def test_drag_crosshair_play_fit_and_undo(lab):
    with lab.notebook(
        "import ipyreflect as ir\nfilm = ir.examples.growth()\nir.GrowthView(film)", height=1300
    ) as notebook:
        view = notebook.view()

        def pictures():
            return [
                canvas.evaluate("c => c.toDataURL()") for canvas in view.locator("canvas").all()
            ]

        before, rate = pictures(), notebook.value("film.parameters['G4'].value")
        notebook.drag(notebook.slider("G4"), -40)
        assert [old == new for old, new in zip(before, pictures(), strict=True)] == [
            True,
            False,
            False,
        ]
        dragged = notebook.value("film.parameters['G4'].value")
        assert dragged < rate

        time = view.locator("[data-panel=cuts] .ir-chart-title").first
        expect(time).to_have_text("t = 34")
        notebook.drag(view.locator("[data-panel=maps] .ir-backdrop").first, dy=60)
        expect(time).to_have_text("t = 16")
        view.get_by_role("button", name="Play").click()
        expect(time).to_have_text("t = 68", timeout=20_000)

        view.get_by_role("button", name="Fit", exact=True).click()
        view.get_by_role("button", name="Apply").click()
        expect(view).to_contain_text("single frames")
        notebook.settle()
        assert notebook.value("ir.trajectory(film)['film.thickness'][-1]") == pytest.approx(
            158, abs=4
        )
        view.get_by_role("button", name="Undo").click()
        notebook.settle()
        assert notebook.value("film.parameters['G4'].value") == dragged
        assert (notebook.errors, notebook.outside) == ([], [])
