"""The Designer in a real JupyterLab, worked with the mouse and the keyboard."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")
SETUP = (
    "import ipyreflect as ir\nexperiment = ir.examples.two_layers()\ntop = experiment.sample['top']"
)


@pytest.fixture(scope="module")
def opened(lab):
    with lab.notebook(SETUP, "designer = ir.Designer(experiment); designer") as notebook:
        notebook.view()
        yield notebook


@pytest.fixture
def notebook(opened):
    yield opened
    assert (opened.errors, opened.outside) == ([], [])
    opened.run("for _ in range(300): designer.undo()\ndesigner.unpin(); designer.select(None)")
    expect(opened.view().get_by_role("button", name="Undo")).to_be_disabled()


def panel(notebook, name):
    return notebook.view().locator(f"[data-panel={name}]")


def test_a_drag_changes_python_and_every_picture_while_axes_hold_still(notebook):
    pictures = {
        "reflectivity": ".ir-line",
        "profile": ".ir-line",
        "uncertainty": ".ir-bar-row",
        "ellipses": ".ir-cell",
    }

    def drawn():
        return [
            panel(notebook, name).locator(mark).first.evaluate("e => e.outerHTML")
            for name, mark in pictures.items()
        ]

    axes = panel(notebook, "profile").locator(".ir-axes")
    before, axes_before = drawn(), axes.inner_html()
    notebook.drag(notebook.slider("top.thickness"), 80, release=False)
    assert all(old != new for old, new in zip(before, drawn(), strict=True))
    assert axes.inner_html() == axes_before
    notebook.page.mouse.up()
    notebook.settle()
    assert axes.inner_html() != axes_before
    assert notebook.value("top.thickness.value") == 140
    expect(notebook.slider("top.thickness")).to_have_attribute("aria-valuenow", "140")
    sigma = notebook.value("ir.fisher(experiment).sigma['top.thickness']")
    expect(notebook.view().locator("[data-name='top.thickness']")).to_contain_text(
        f"±{sigma:.2g} Å"
    )
    interfaces = panel(notebook, "profile").locator(".ir-band").first.bounding_box()
    end = (
        panel(notebook, "profile")
        .locator("[data-moves='bottom.thickness'] .ir-mark")
        .evaluate("e => e.getBoundingClientRect().x")
    )
    assert interfaces["width"] / (end - interfaces["x"]) == pytest.approx(140 / 290, abs=0.01)
    notebook.page.keyboard.press("Control+z")
    notebook.settle()
    assert notebook.value("top.thickness.value") == 100


def test_dragging_the_profile_itself(notebook):
    profile = panel(notebook, "profile")
    pixels_per_angstrom = profile.locator(".ir-band").first.bounding_box()["width"] / 100
    notebook.drag(profile.locator("[data-moves='top.thickness']"), 30)
    assert notebook.value("top.thickness.value") == pytest.approx(
        100 + 30 / pixels_per_angstrom, abs=0.5
    )
    notebook.drag(profile.locator("[data-moves='top.sld']"), dy=-25)
    assert 4.5 < notebook.value("top.sld.value") < 6


def test_python_redraws_the_view(notebook):
    notebook.run("top.thickness.value = 123; top.name = '<img src=x onerror=alert(1)>'")
    expect(notebook.slider("<img src=x onerror=alert(1)>.thickness")).to_have_attribute(
        "aria-valuenow", "123"
    )
    expect(notebook.view().locator("img")).to_have_count(0)


def test_typing_stepping_and_refusals(notebook):
    notebook.type_into("top.thickness", "-3")
    expect(notebook.view().get_by_role("alert")).to_contain_text("top.thickness must be at least 0")
    expect(notebook.slider("top.thickness")).to_have_attribute("aria-valuenow", "100")
    for key in ("ArrowUp", "ArrowUp", "PageUp", "d", "d"):
        notebook.page.keyboard.press(key)
    notebook.settle()
    expect(notebook.view().get_by_role("alert")).to_be_hidden()
    notebook.type_into("bottom.thickness", "=2 * top.thickness")
    assert notebook.value("[layer.thickness.value for layer in experiment.sample]") == [106, 212]
    notebook.view().get_by_title("Fix top.sld").click()
    notebook.view().get_by_label("Highest value").fill("6")
    notebook.page.keyboard.press("Enter")
    notebook.settle()
    assert notebook.value("[top.sld.free, top.sld.range[1]]") == [False, 6]


def test_adding_renaming_reordering_and_removing(notebook):
    view = notebook.view()
    view.get_by_role("button", name="+ layer").click()
    view.get_by_label("Name of layer3").fill("cap")
    notebook.page.keyboard.press("Enter")
    notebook.drag(view.get_by_label("Move cap", exact=True), dy=-85)
    view.get_by_label("Remove bottom").click()
    view.get_by_role("button", name="+ measurement").click()
    view.get_by_label("Move plan 3", exact=True).press("ArrowUp")
    notebook.settle()
    assert notebook.value("[layer.name for layer in experiment.sample]") == ["cap", "top"]
    assert notebook.value("[m.angle for m in experiment.measurements]") == [0.7, 4, 2]


def test_pinning_enlarging_and_zooming(notebook):
    view = notebook.view()
    view.get_by_role("button", name="Pin plan").click()
    notebook.type_into("plan 1.minutes", "30")
    notebook.type_into("plan 2.minutes", "120")
    expect(view.locator(".ir-gain")).to_have_text(["−50 %"] * 6)
    view.get_by_role("button", name="top.thickness and bottom.thickness").click()
    expect(panel(notebook, "ellipses")).to_contain_text("bottom.thickness (Å)")
    view.get_by_role("button", name="all pairs").click()
    axes = panel(notebook, "reflectivity").locator(".ir-axes:visible").first
    before = axes.inner_html()
    notebook.drag(panel(notebook, "reflectivity").locator(".ir-backdrop:visible").first, 60, 40)
    assert axes.inner_html() != before
    panel(notebook, "reflectivity").get_by_role("button", name="Reset the zoom").click()
    assert axes.inner_html() == before


def test_a_backlog_ends_on_the_last_value_in_a_few_frames(notebook):
    first = int(notebook.view().get_attribute("data-frame"))
    notebook.drag(notebook.slider("top.thickness"), 4, release=False)
    notebook.slider("top.thickness").evaluate("""slider => {
        const box = slider.getBoundingClientRect();
        const at = (dx) => ({clientX: box.x + box.width / 2 + dx, clientY: box.y, bubbles: true});
        for (let dx = 1; dx <= 200; dx++) {
            slider.dispatchEvent(new PointerEvent("pointermove", at(dx)));
        }
        slider.dispatchEvent(new PointerEvent("pointerup", at(200)));
    }""")
    notebook.page.mouse.up()
    notebook.settle()
    assert notebook.value("top.thickness.value") == 200
    assert int(notebook.view().get_attribute("data-frame")) - first < 12


def test_a_file_from_the_picker(notebook, tmp_path):
    (tmp_path / "scan.csv").write_text("2theta,R\n0.5,0.1\n1.0,0.01\n")
    view = notebook.view()
    view.locator("input[type=file]").set_input_files(tmp_path / "scan.csv")
    view.get_by_label("wavelength (Å)").fill("1.54")
    view.get_by_role("button", name="Open", exact=True).click()
    expect(view.get_by_label("Name of scan")).to_be_visible()
    transfer = notebook.page.evaluate_handle("""() => {
        const transfer = new DataTransfer();
        transfer.items.add(new File(["0.01 1 0.1 0.001\\n0.02 0.5 0.1 0.001\\n"], "dropped.dat"));
        return transfer;
    }""")
    view.locator(".ir-table-measurements").dispatch_event("drop", {"dataTransfer": transfer})
    view.get_by_label("More of dropped").click()
    view.get_by_label("dropped.dq_convention").select_option("sigma")
    expect(view).to_contain_text("read as one sigma")
    assert notebook.value("experiment.data[1].dq[0]") == pytest.approx(0.001)


def test_it_fits_a_cell_and_reflows(notebook):
    assert notebook.view().bounding_box()["height"] <= 750
    notebook.page.set_viewport_size({"width": 860, "height": 1100})
    expect(notebook.view().locator(".ir-grid-of-panels")).to_have_css(
        "grid-template-columns", re.compile(r"^\S+ \S+$")
    )
    assert notebook.view().evaluate("e => e.scrollWidth <= e.clientWidth")
    notebook.page.set_viewport_size({"width": 1400, "height": 1100})


def test_panels_in_boxes_follow_a_drag_of_the_bilayer(lab):
    cell = """
import ipyreflect as ir, ipywidgets
bilayer = ir.examples.dmpc()
profile = ir.Designer(bilayer, panels="profile")
ipywidgets.HBox([profile, profile.panel("reflectivity"), profile.panel("uncertainty")])
"""
    with lab.notebook(cell) as notebook:
        line = notebook.view(1).locator(".ir-line").last
        before = line.get_attribute("d")
        assert notebook.view(2).bounding_box()["width"] > 350
        notebook.drag(notebook.view().locator("[data-moves=area_per_molecule]").last, 15)
        expect(line).not_to_have_attribute("d", before)
        assert 40 < notebook.value("bilayer.sample.area_per_molecule.value") < 48
