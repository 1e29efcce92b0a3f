"""Starting JupyterLab on something."""

import os
import secrets
import shutil
from itertools import count
from pathlib import Path
from urllib.parse import quote

from ..errors import InputError
from ..project.files import load_project, save_project
from .starters import EXAMPLES, around_data, starter


def launch(what: str | None, port: int | None, *, browser: bool) -> None:
    """It listens on this machine alone and wants a token, whatever Jupyter's own settings say."""
    from jupyterlab.labapp import LabApp

    token, page = secrets.token_hex(24), "/lab"
    options = ["--ServerApp.ip=127.0.0.1", f"--IdentityProvider.token={token}", "--log-level=WARN"]
    options += [f"--ServerApp.port={port}"] * (port is not None) + ["--no-browser"] * (not browser)
    options += ["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    root = Path.cwd()
    if what is not None:
        file = prepared(what).resolve()
        root = root if file.is_relative_to(root) else file.parent
        page = f"/lab/tree/{quote(file.relative_to(root).as_posix())}"
    options += [f"--{app}.default_url={page}" for app in ("LabApp", "ServerApp")]
    server = LabApp.initialize_server([f"--ServerApp.root_dir={root}", *options])
    address = f"{server.connection_url.rstrip('/')}{page}?token={token}"
    print(f"JupyterLab is at this address until you press Ctrl+C:\n{address}", flush=True)
    server.start()


def prepared(what: str) -> Path:
    """The file to open. Examples and data get a new project, and nothing is overwritten."""
    path = Path(what).expanduser()
    if path.suffix.lower() == ".reflect":
        load_project(path)  # so that the terminal says what is wrong with it
        return path
    if path.suffix.lower() == ".ipynb" and path.is_file():
        return path
    if what == "notebooks":
        folder = _unused(Path("ipyreflect-notebooks"))
        shutil.copytree(_notebooks(), folder, ignore=shutil.ignore_patterns(".*"))
        return min(folder.glob("*.ipynb"))
    if what in EXAMPLES and not path.is_file():
        model, name = starter(what), what
    elif path.exists():
        model, name = around_data(path), path.resolve().stem
    else:
        raise InputError(f"There is no file {what}, and the examples are: {', '.join(EXAMPLES)}.")
    project = _unused(Path(f"{name}.reflect"))
    save_project(model, project)
    print(f"Made {project}.")
    return project


def _unused(path: Path) -> Path:
    others = (path.with_stem(f"{path.stem}-{n}") for n in count(2))
    return next(other for other in others if not other.exists()) if path.exists() else path


def _notebooks() -> Path:
    """A wheel has them in the package, and a checkout beside it."""
    package = Path(__file__).parents[1]
    return next(f for f in (package / "notebooks", package.parents[1] / "notebooks") if f.is_dir())
