"""The package as users get it."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def python(code, **options):
    return subprocess.check_output([sys.executable, "-c", code], text=True, **options).strip()


def test_importing_loads_nothing_heavy():
    heavy = "{'refnx', 'numba', 'dynesty', 'scipy', 'bqplot'}"
    assert python(f"import sys, ipyreflect; print(sorted({heavy} & sys.modules.keys()))") == "[]"


def test_a_wheel_holds_everything_and_works_outside_the_checkout(tmp_path):
    # From a copy: building rewrites the bundles, which the browser tests are using.
    listed = subprocess.check_output(
        ["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True
    )
    for name in filter(lambda name: (ROOT / name).exists(), listed.splitlines()):
        (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "source" / name).write_bytes((ROOT / name).read_bytes())
    build = [
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--quiet",
        "--no-deps",
        "--wheel-dir",
        tmp_path,
        tmp_path / "source",
    ]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        names = "\n".join(wheel.namelist())
    assert "labextensions/ipyreflect/package.json" in names
    assert "jupyter_server_config.d/ipyreflect.json" in names
    code = "import ipyreflect as ir; ir.Designer(ir.examples.dmpc())"
    code += "; ir.fisher(ir.examples.two_layers()); print(ir.__file__)"
    found = python(
        code, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path / "site"), "PATH": ""}
    )
    assert found.startswith(str(tmp_path / "site"))
