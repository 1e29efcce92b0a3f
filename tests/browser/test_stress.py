"""A view recovers from whatever happens around it, and loses nothing."""

import pytest
from playwright.sync_api import expect

import ipyreflect as ir
from monkey import SETUP, differences, use_at_random

pytestmark = pytest.mark.xdist_group("browser")
# A network that can be slowed, or cut. While it is cut, messages vanish in both directions.
NETWORK = """
window.network = {delay: 0, cut: false, sockets: []};
window.WebSocket = class extends WebSocket {
    constructor(...given) { super(...given); network.sockets.push(this); }
    later(act) { if (!network.cut) setTimeout(act, network.delay / 2); }
    send(data) { this.later(() => this.readyState === 1 && super.send(data)); }
    set onmessage(take) { super.onmessage = event => this.later(() => take(event)); }
};
network.drop = () => {
    network.cut = false;
    for (const socket of network.sockets) if (socket.url.includes("/channels")) socket.close(4000);
};
"""


def shows(window, name, value):
    expect(window.slider(name)).to_have_attribute("aria-valuenow", f"{value:g}", timeout=30_000)


def type_without_waiting(window, name, text):
    window.slider(name).click()
    window.page.keyboard.type(f"{text}\n")


@pytest.mark.parametrize("delay", [0, 150])
def test_random_use_ends_with_the_view_equal_to_python(lab, delay):
    with lab.notebook(SETUP, script=NETWORK) as window:
        window.page.evaluate(f"network.delay = {delay}")
        assert use_at_random(window, 6, seed=delay).total() > 10
        assert differences(window) == {}
        assert (window.errors, window.console, window.value("failures")) == ([], [], [])


def test_a_result_never_overwrites_a_newer_edit(lab):
    with lab.notebook(SETUP) as window:
        window.view().get_by_role("button", name="Fit", exact=True).click()
        window.type_into("top.thickness", "222")
        expect(window.view().get_by_text("before your last change")).to_be_visible()
        expect(window.view().get_by_role("button", name="Discard")).to_be_visible(timeout=30_000)
        shows(window, "top.thickness", 222)
        assert window.value("experiment.sample['top'].thickness.value") == 222


def test_a_blocking_cell(lab):
    with lab.notebook(SETUP) as window:
        busy = window.view().get_by_text("The kernel is busy")
        # With the model's lock, so that it also blocks the views of a kernel that has subshells.
        code = "import time\nfrom ipyreflect.model.node import batch\nwith batch: time.sleep(8)"
        window.page.evaluate(
            "code => { jupyterapp.shell.currentWidget.sessionContext.session.kernel"
            ".requestExecute({code}); }",
            code,
        )
        window.page.wait_for_timeout(300)
        type_without_waiting(window, "top.thickness", "111")
        type_without_waiting(window, "top.sld", "3.5")
        expect(busy).to_be_visible()
        shows(window, "top.thickness", 111)
        shows(window, "top.sld", 3.5)
        expect(busy).to_be_hidden()


@pytest.mark.parametrize("host", ["notebook", "document"])
def test_a_dropped_websocket(lab, host):
    ir.save_project(ir.examples.two_layers(), lab.folder / "dropped.reflect")
    opening = (
        lab.notebook(SETUP, script=NETWORK) if host == "notebook" else lab.window(script=NETWORK)
    )
    with opening as window:
        if host == "document":
            window.command("docmanager:open", path="dropped.reflect")
        view = window.view()
        window.page.evaluate("network.cut = true")
        view.get_by_role("button", name="+ layer").click()
        type_without_waiting(window, "top.thickness", "111")
        window.page.evaluate("network.drop()")
        shows(window, "top.thickness", 111)
        expect(window.view().locator("[data-panel=sample] [data-siblings]")).to_have_count(3)
        window.drag(window.slider("top.sld"), 20)
        expect(window.view().locator("[role=alert]")).to_be_hidden()


def test_a_full_disk_during_a_save(lab):
    ir.save_project(ir.examples.two_layers(), file := lab.folder / "full.reflect")
    before = file.read_text()

    def full(route):
        if route.request.method != "PUT":
            return route.fallback()
        return route.fulfill(status=500, json={"message": "[Errno 28] No space left on device"})

    with lab.window() as window:
        window.command("docmanager:open", path=file.name)
        window.type_into("top.thickness", "111")
        window.page.route("**/api/contents/full.reflect*", full)
        window.page.keyboard.press("Control+s")
        expect(window.page.locator(".jp-Dialog")).to_contain_text("No space left")
        window.page.keyboard.press("Escape")
        assert (window.dirty, file.read_text()) == (True, before)
        window.page.unroute("**/api/contents/full.reflect*")
        window.slider("top.sld").focus()
        window.save()
    assert ir.load_project(file).sample["top"].thickness.value == 111


def test_the_designer_by_keyboard_alone(lab):
    name = "<img src=x onerror=window.hacked=1>"
    with lab.window() as window:
        ir.save_project(ir.examples.two_layers(), lab.folder / "keys.reflect")
        window.command("docmanager:open", path="keys.reflect")
        view, keys = window.view(), window.page.keyboard

        def tab_to(label, *presses):
            focused = "document.activeElement.ariaLabel ?? document.activeElement.textContent"
            for _ in range(300):
                keys.press("Tab")
                if window.page.evaluate(focused) == label:
                    for press in presses:
                        keys.press(press) if press[0].isupper() else keys.type(press)
                        window.settle()
                    return
            pytest.fail(f"Tab never reaches {label}.")

        tab_to("Name of top", "Control+a", name, "Enter")
        tab_to(f"{name}.thickness", "ArrowUp", "1", "25", "Enter")
        tab_to("Move bottom", "ArrowUp")
        tab_to("+ layer", "Enter")
        tab_to("plan 1.angle", "1", "Enter")
        tab_to("+ measurement", "Enter", "Control+z")
        tab_to("Pin plan", "Enter")
        tab_to("Export…", "Enter")
        with window.page.expect_download() as download:
            tab_to("Summary for a proposal (HTML)", "Enter")
        assert download.value.path().read_text().count("<img") == 1
        window.save()
        saved = ir.load_project(lab.folder / "keys.reflect")
        assert [layer.name for layer in saved.sample] == ["bottom", name, "layer3"]
        assert (saved.sample[name].thickness.value, [m.angle for m in saved.measurements]) == (
            125,
            [1, 2],
        )
        assert saved.work.pinned
        assert (view.locator("img").count(), window.page.evaluate("window.hacked")) == (0, None)
