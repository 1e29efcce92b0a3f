"""A real JupyterLab on loopback, driven through Chromium. The benchmarks use it too."""

import ast
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

# `make test` names an environment that holds nothing but the wheel, Notebook and Voilà.
PYTHON = os.environ.get("IPYREFLECT_PYTHON", sys.executable)
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
    "docmanager-extension/plugin": {"autosave": False},
}
EVALUATE = """async ([code, expression]) => {
    const kernel = window.jupyterapp.shell.currentWidget.context.sessionContext.session.kernel;
    const reply = await kernel.requestExecute({code, user_expressions: {result: expression}}).done;
    return reply.content;
}"""


def system_chromium():
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)


class Lab:
    def __init__(self, folder, port, token, browser, python, environment):
        self.folder, self.browser = folder, browser
        self.python, self.environment = python, environment
        self.url, self.token = f"http://127.0.0.1:{port}", token
        self._numbers = count()

    def api(self, path, method="GET"):
        request = urllib.request.Request(f"{self.url}/api/{path}?token={self.token}", method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.loads(response.read() or "null")

    @contextmanager
    def window(self, path="", width=1400, height=900, script=None):
        """A browser at this path of the server. By default that is Lab, with a fresh workspace."""
        context = self.browser.new_context(viewport={"width": width, "height": height})
        try:
            if script:
                context.add_init_script(script)
            window = Window(context.new_page(), self.url)
            path = path or f"lab/workspaces/window{next(self._numbers)}"
            # The server keeps the file that Lab last opened, and Notebook 7 fails to browse to it.
            context.request.get(f"{self.url}/lab?token={self.token}")
            window.page.goto(f"{self.url}/{path}?token={self.token}")
            if path.startswith("lab"):
                window.page.wait_for_function("window.jupyterapp", timeout=90_000)
                window.page.evaluate("jupyterapp.restored.then(() => {})")
                window.page.wait_for_selector("#jupyterlab-splash", state="detached")
            yield window
        finally:
            context.close()
            for kernel in self.api("kernels"):
                self.api(f"kernels/{kernel['id']}", "DELETE")

    def write_notebook(self, cells):
        name = f"notebook{next(self._numbers)}"
        document = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        document.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(document, self.folder / f"{name}.ipynb")
        return name

    @contextmanager
    def notebook(self, *cells, width=1400, height=1100, script=None):
        """A new notebook with these cells, all of them run."""
        name = self.write_notebook(cells)
        with self.window(
            f"lab/workspaces/{name}/tree/{name}.ipynb", width, height, script
        ) as window:
            window.run_all()
            yield window


class Window:
    def __init__(self, page, origin):
        self.page, self.errors, self.outside = page, [], []
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        page.on("console", lambda m: m.type == "error" and self.console.append(m.text))
        self.console = []
        local = (origin, "blob:", "data:")
        page.on("request", lambda r: r.url.startswith(local) or self.outside.append(r.url))

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext"
            "?.session?.kernel?.status == 'idle'",
            timeout=90_000,
        )

    def run_all(self):
        self.wait_for_kernel()
        self.page.evaluate("jupyterapp.shell.collapseLeft?.()")
        self.command("notebook:run-all-cells")
        self.command("notebook:hide-all-cell-code")
        failures = self.page.locator(
            ".jp-RenderedText[data-mime-type$='error'], .jp-RenderedText[data-mime-type$='stderr']"
        )
        assert not failures.count(), failures.all_inner_texts()

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([n, a]) => { await window.jupyterapp.commands.execute(n, a); }",
            [name, arguments],
        )

    def run(self, code, expression="None"):
        """Run code in the kernel, and return the value of an expression as JSON gives it."""
        reply = self.page.evaluate(EVALUATE, [code, f"__import__('json').dumps({expression})"])
        result = reply.get("user_expressions", {}).get("result", reply)
        assert result["status"] == "ok", f"{result['ename']}: {result['evalue']}"
        return json.loads(ast.literal_eval(result["data"]["text/plain"]))

    def value(self, expression):
        return self.run("", expression)

    def view(self, index=0):
        """One of our views, once it has drawn."""
        view = self.page.locator(".ipyreflect:visible:has(.ir-panel)").nth(index)
        view.and_(self.page.locator("[data-idle]")).wait_for(timeout=60_000)
        return view

    def slider(self, name):
        return self.page.get_by_role("slider", name=name, exact=True).first

    def settle(self):
        """Wait until every request has been answered and drawn."""
        self.page.wait_for_function("!document.querySelector('.ipyreflect:not([data-idle])')")

    def drag(self, target, dx=0, dy=0, *, release=True):
        target.scroll_into_view_if_needed()
        box = target.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + dx, y + dy, steps=10)
        if release:
            self.page.mouse.up()
        self.settle()

    def type_into(self, name, text):
        self.slider(name).click()
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")
        self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()
        self.settle()

    def until(self, condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(100)

    @contextmanager
    def settings(self, plugin, **values):
        change = """async ([plugin, text]) => {
            const tokens = [...(jupyterapp.pluginRegistry ?? jupyterapp)._services.keys()];
            const token = tokens.find(({name}) => name.endsWith(":ISettingRegistry"));
            const registry = await jupyterapp.resolveRequiredService(token);
            const before = (await registry.load(plugin)).raw;
            await registry.upload(plugin, text);
            return before;
        }"""
        before = self.page.evaluate(change, [plugin, json.dumps(values)])
        try:
            yield
        finally:
            self.page.evaluate(change, [plugin, before])

    def open_with_us(self, folder, name):
        self.command("filebrowser:go-to-path", path=folder)
        self.page.locator(".jp-DirListing-item", has_text=name).first.click(button="right")
        self.page.locator(".lm-Menu-item", has_text="Open with ipyreflect").click()
        self.view()

    def launch(self, card):
        self.command("launcher:create")
        self.page.locator(".jp-LauncherCard:visible", has_text=card).first.click()

    @property
    def dirty(self):
        return self.page.evaluate("jupyterapp.shell.currentWidget.context.model.dirty")

    def save(self):
        self.settle()
        self.page.keyboard.press("Control+s")
        self.page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")

    def download(self, opener, choice):
        self.page.get_by_role("button", name=opener, exact=True).first.click()
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=choice, exact=True).click()
        return Path(download.value.path()).read_bytes()

    def dark(self):
        self.command("apputils:change-theme", theme="JupyterLab Dark")
        self.page.wait_for_selector("body[data-jp-theme-light=false]", state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")


@contextmanager
def running_lab(folder, python=PYTHON):
    """The server has its own empty settings, so it behaves as it does after installation."""
    folder = Path(folder)
    for name, values in SETTINGS.items():
        file = folder / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(folder / name.lower()) for name in places}
    environment["JUPYTERLAB_SETTINGS_DIR"] = str(folder / "settings")
    environment.pop("PYTHONPATH", None)
    environment["PATH"] = f"{Path(python).parent}{os.pathsep}{environment['PATH']}"
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, token = probe.getsockname()[1], secrets.token_hex(16)
    command = [
        *(python, "-m", "jupyterlab", "--no-browser", "--allow-root", "--expose-app-in-browser"),
        *("--ip=127.0.0.1", f"--port={port}", f"--IdentityProvider.token={token}"),
        *(
            "--LabApp.extension_manager=readonly",
            "--JupyterNotebookApp.expose_app_in_browser=True",
            f"--ServerApp.root_dir={folder}",
        ),
    ]
    with (folder / "server.log").open("w") as log, sync_playwright() as playwright:
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log, cwd=folder)
        try:
            browser = playwright.chromium.launch(executable_path=system_chromium(), args=QUIET)
            lab = Lab(folder, port, token, browser, python, environment)
            for _ in range(300):
                try:
                    lab.api("status")
                    break
                except OSError:
                    time.sleep(0.2)
            yield lab
        finally:
            server.terminate()
            server.wait(30)
