"""`.reflect` documents, as someone who writes no Python uses them."""

import io
import json
import subprocess
import threading
from contextlib import suppress

import numpy as np
import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect

import ipyreflect as ir

pytestmark = pytest.mark.xdist_group("browser")
DOCUMENT = "__import__('ipyreflect.lab.document', fromlist=['_'])._server.document"


def opened(lab, window, name, model=None):
    if model:
        ir.save_project(model, lab.folder / name)
    window.command("docmanager:open", path=name)
    return window.view()


def path_of(window):
    return window.page.evaluate("jupyterapp.shell.currentWidget.context.path")


def kill_kernel(window):
    psutil.Process(window.value("__import__('os').getpid()")).kill()


def shows(window, name, value):
    expect(window.slider(name)).to_have_attribute("aria-valuenow", f"{value:g}", timeout=30_000)


def test_launcher_drag_save_close_reopen(lab):
    with lab.window() as window:
        window.launch("Experiment plan")
        view = window.view()
        window.page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")
        window.drag(window.slider("film.thickness"), 40)
        window.press("Pin plan")
        window.type_into("plan 2.minutes", "55")
        expect(window.page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(1)
        window.slider("film.sld").click()
        window.page.keyboard.type("5.5")  # and no Enter
        window.save()
        numbers, path = view.locator("[data-panel=uncertainty]").text_content(), path_of(window)
        saved = ir.load_project(lab.folder / path)
        assert (saved.sample["film"].sld.value, saved.minutes) == (5.5, 62.5)
        assert saved.sample["film"].thickness.value > 100
        window.command("application:close")
        window.until(lambda: not lab.api("kernels"))
        expect(opened(lab, window, path).locator("[data-panel=uncertainty]")).to_have_text(numbers)
        assert not window.dirty
        assert (window.errors, window.console, window.outside) == ([], [], [])


def test_a_killed_or_restarted_kernel_loses_nothing(lab):
    with lab.window() as window:
        opened(lab, window, "killed.reflect", ir.examples.two_layers())
        window.press("+ layer")
        window.type_into("layer3.thickness", "77")
        window.drag(window.slider("bottom.thickness"), 40, release=False)
        dragged = float(window.slider("bottom.thickness").get_attribute("aria-valuenow"))
        kill_kernel(window)
        window.page.mouse.up()
        window.type_into("top.sld", "3.25")  # while there is no kernel
        shows(window, "top.sld", 3.25)
        expected = {"layer3.thickness": 77, "bottom.thickness": dragged, "top.sld": 3.25}
        state = f"{{n: {DOCUMENT}.model.parameters[n].value for n in {list(expected)}}}"
        assert window.value(state) == expected
        window.page.evaluate(
            "jupyterapp.shell.currentWidget.context.sessionContext.restartKernel()"
        )
        window.type_into("top.roughness", "4")
        assert window.value(state) == expected
        assert window.dirty
        window.page.evaluate("jupyterapp.shell.currentWidget.context.sessionContext.shutdown()")
        window.press("Start a kernel")
        expect(window.page.locator(".ir-notice")).to_be_hidden(timeout=30_000)
        window.save()
        saved = ir.load_project(lab.folder / "killed.reflect").parameters
        assert {name: saved[name].value for name in expected} == expected
        assert saved["top.roughness"].value == 4


def test_reload_rename_undo_revert_and_autosave(lab):
    with lab.window() as window:
        opened(lab, window, "before.reflect", ir.examples.two_layers())
        window.page.evaluate("jupyterapp.shell.currentWidget.context.rename('after.reflect')")
        window.type_into("top.thickness", "110")
        window.save()
        window.type_into("top.thickness", "120")
        window.page.wait_for_timeout(1500)  # Lab stores its layout after a pause
        window.page.on("dialog", lambda dialog: dialog.accept())
        window.page.reload()
        shows(window, "top.thickness", 120)
        assert (window.dirty, path_of(window)) == (True, "after.reflect")
        window.page.wait_for_selector("#jupyterlab-splash", state="detached")
        window.slider("top.sld").focus()
        window.command("editmenu:undo")
        shows(window, "top.thickness", 110)
        window.page.keyboard.press("Control+Shift+z")
        shows(window, "top.thickness", 120)
        window.page.evaluate("jupyterapp.shell.currentWidget.context.revert()")
        shows(window, "top.thickness", 110)
        assert not window.dirty
        with window.settings(
            "@jupyterlab/docmanager-extension:plugin", autosave=True, autosaveInterval=1
        ):
            window.type_into("top.thickness", "130")
            file = lab.folder / "after.reflect"
            window.until(lambda: "130.0" in file.read_text())
        assert not (lab.folder / "before.reflect").exists()


def test_two_documents_and_two_views_of_one(lab):
    with lab.window(width=1900) as window:
        opened(lab, window, "first.reflect", ir.examples.two_layers())
        window.command("docmanager:clone")
        sliders = window.page.get_by_role("slider", name="top.thickness", exact=True)
        expect(sliders).to_have_count(2)
        window.type_into("top.thickness", "140")
        expect(sliders.last).to_have_attribute("aria-valuenow", "140")
        window.save()
        window.command("application:close")
        window.type_into("top.thickness", "100")
        window.save()
        first = psutil.Process(window.value("__import__('os').getpid()"))
        opened(lab, window, "second.reflect", ir.examples.growth())
        window.press("Predict")
        window.press("Apply")
        window.save()
        assert len(lab.api("kernels")) == 2
        window.command("docmanager:open", path="first.reflect")
        window.until(lambda: path_of(window) == "first.reflect")
        window.command("application:close")
        window.until(lambda: len(lab.api("kernels")) == 1 and not first.is_running())
        window.type_into("film.sld", "9")
        assert ir.load_project(lab.folder / "second.reflect").results["prediction"].trusted
        assert (window.errors, window.console) == ([], [])


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "damaged"), ('{"format": "ipyreflect project", "version": 9}', "newer ipyreflect")],
)
def test_a_bad_file_is_explained_and_left_alone(lab, text, message):
    (file := lab.folder / "bad.reflect").write_text(text)
    with lab.window() as window:
        window.command("docmanager:open", path=file.name)
        expect(window.page.locator(".ir-notice")).to_contain_text(message, timeout=30_000)
        assert not window.dirty
    assert file.read_text() == text


def test_the_settings_and_a_kernel_without_ipyreflect(lab):
    hide = "import sys; sys.modules['ipyreflect'] = None"
    hide += "; from ipykernel import kernelapp; kernelapp.launch_new_instance()"
    spec = {
        "argv": [lab.python, "-c", hide, "-f", "{connection_file}"],
        "display_name": "Bare",
        "language": "python",
    }
    (folder := lab.folder / "jupyter_data_dir/kernels/bare").mkdir(parents=True)
    (folder / "kernel.json").write_text(json.dumps(spec))
    try:
        with (
            lab.window() as window,
            window.settings("ipyreflect:documents", instrument="INTER", kernel="bare"),
        ):
            window.launch("Experiment plan")
            expect(window.page.locator(".ir-notice")).to_contain_text("pip install", timeout=30_000)
            window.page.evaluate(
                "jupyterapp.shell.currentWidget.context.sessionContext"
                ".changeKernel({name: 'python3'}).then(() => {})"
            )
            expect(window.view().locator("[data-panel=measurements] header select")).to_have_value(
                "INTER"
            )
    finally:
        (folder / "kernel.json").unlink()


def test_planning_from_the_launcher_to_a_run_sheet_and_a_notebook(lab):
    with lab.window() as window:
        window.launch("bilayer plan")
        window.view()
        window.press("Optimise")
        window.press("Apply")
        sheet = window.download("Export…", "Run sheet (CSV)").decode("utf-8-sig")
        assert sheet == ir.optimise(ir.examples.bilayer(), contrasts=(ir.H2O, ir.D2O)).to_csv()
        assert Image.open(io.BytesIO(window.download("Export SLD profile", "PNG"))).width > 1000
        window.press("R·q⁴")
        assert "R·q⁴" in window.download("Export Reflectivity", "SVG").decode()
        window.type_into("area_per_molecule", "52")
        sigma = window.value(f"__import__('ipyreflect').fisher({DOCUMENT}.model).sigma")
        window.press("Continue in a notebook")
        window.run_all()
        shows(window, "area_per_molecule", 52)
        assert window.value("ir.fisher(experiment).sigma") == sigma


def test_a_data_file_is_opened_fitted_and_monitored(lab):
    real = ir.Sample([ir.Layer("film", 4.2, 131, 3)], backing=ir.Medium("Si", 2.047, 3))
    (folder := lab.folder / "beam time/reduced").mkdir(parents=True)

    def reduce_after(minutes, file):
        plan = [ir.Measurement(0.7, minutes / 5), ir.Measurement(2.0, 4 * minutes / 5)]
        ir.save(ir.simulate(ir.Experiment(real, plan), seed=minutes), file)

    reduce_after(3, folder.parent / "run 7.ort")
    with lab.window() as window:
        window.open_with_us("beam time", "run 7.ort")
        window.press("Fit")
        window.press("Apply")
        assert float(
            window.slider("film.thickness").get_attribute("aria-valuenow")
        ) == pytest.approx(131, abs=3)
        window.press("Monitor")
        window.page.get_by_label("Files to watch").fill("reduced")
        window.page.get_by_label("Add a target").focus()
        window.page.get_by_label("Add a target").select_option("film.thickness")
        window.type_into("target for film.thickness", "0.25")
        expect(window.page.locator("[data-target=counting]")).to_be_visible(timeout=30_000)
        reduce_after(100, folder / "run8.ort")
        expect(window.page.locator("[data-target=reached]")).to_be_visible(timeout=30_000)
        window.save()
        work = ir.load_project(folder.parent / "run 7.reflect").work
        assert (work.watch, work.targets) == ("reduced", {"film.thickness": 0.25})


def test_a_growth_is_analysed_from_a_folder_and_from_chosen_files(lab):
    series = ir.examples.growth().series
    (folder := lab.folder / "grown/frames").mkdir(parents=True)
    for number, r in enumerate(series.r):
        np.savetxt(folder / f"scan_{number}.dat", np.column_stack([series.q, r]))
    expected = ir.fit(ir.examples.growth()).values["G4"]
    with lab.window() as window:
        for how in ("folder", "files"):
            if how == "folder":
                window.open_with_us("grown", "frames")
            else:
                window.launch("Growth analysis")
                window.view().locator("input[type=file]").set_input_files(list(folder.iterdir()))
            window.press("Fit")
            window.press("Apply")
            assert float(window.slider("G4").get_attribute("aria-valuenow")) == pytest.approx(
                expected, rel=1e-3
            )
        window.press("Continue in a notebook")
        window.run_all()
        assert window.value("kinetics.parameters['G4'].value") == pytest.approx(expected, rel=1e-3)


def test_a_project_larger_than_a_websocket_message(lab):
    plan = ir.Series(np.linspace(0.01, 0.14, 700), np.linspace(0, 16, 800))
    film = ir.growth(ir.simulate(ir.growth(plan)))
    with lab.window() as window:
        opened(lab, window, "large.reflect", film)
        assert (lab.folder / "large.reflect").stat().st_size > 11e6
        for value in ("9", "10"):
            window.type_into("film.sld", value)
        window.save()
    saved = ir.load_project(lab.folder / "large.reflect")
    assert saved.sample["film"].sld.value == 10
    assert np.array_equal(saved.series.r, film.series.r)


def test_the_command_opens_lab_on_loopback_with_a_token(lab, tmp_path):
    (tmp_path / "jupyter_server_config.json").write_text(
        '{"ServerApp": {"ip": "0.0.0.0"}, "IdentityProvider": {"token": ""}}'
    )
    environment = lab.environment | {
        "JUPYTER_CONFIG_DIR": str(tmp_path),
        "JUPYTERLAB_WORKSPACES_DIR": str(tmp_path / "w"),
    }
    command = [lab.python, "-m", "ipyreflect", "two_layers", "--no-browser"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        page, watchdog = lab.browser.new_page(), threading.Timer(90, server.kill)
        watchdog.start()
        try:
            url = next(
                line.split()[-1] for line in server.stdout if line.strip().startswith("http://")
            )
            while not (
                listening := [
                    c.laddr.ip
                    for c in psutil.Process(server.pid).net_connections()
                    if c.status == "LISTEN"
                ]
            ):
                page.wait_for_timeout(100)
            assert listening == ["127.0.0.1"]
            assert page.request.get(url.partition("/lab")[0] + "/api/contents").status == 403
            page.goto(url)
            expect(page.get_by_role("slider", name="top.thickness")).to_be_visible(timeout=60_000)
        finally:
            page.close()
            watchdog.cancel()
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.communicate(timeout=30)
