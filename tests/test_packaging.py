"""The package as users get it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import ipyreflect as ir
from lab import PYTHON

ROOT = Path(__file__).parents[1]


def test_importing_loads_nothing_heavy():
    heavy = "{'refnx', 'numba', 'dynesty', 'scipy', 'bqplot', 'torch', 'matplotlib'}"
    code = f"import sys, ipyreflect; assert not {heavy} & sys.modules.keys()"
    # Nor does a Designer wait for what only refnx's own classes need.
    code += "; ipyreflect.fisher(ipyreflect.examples.two_layers())"
    code += "; assert 'scipy.stats' not in sys.modules"
    code += "; from refnx.reflect import SLD, ReflectModel, _creflect"
    code += "; ReflectModel(SLD(0) | SLD(2))([0.1])"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif("IPYREFLECT_PYTHON" not in os.environ, reason="`make test` installs the wheel.")
def test_the_wheel_works_by_itself(tmp_path):
    def run(*command):
        return subprocess.check_output(
            command, cwd=tmp_path, text=True, env={"HOME": str(tmp_path)}
        )

    code = "import ipyreflect as ir; from ipyreflect.lab.launch import prepared; print(ir.__file__)"
    code += (
        "; [getattr(ir, name) for name in ir.__all__]; prepared('growth'); prepared('notebooks')"
    )
    assert run(PYTHON, "-c", code).startswith(str(Path(PYTHON).parents[1]))
    command = Path(PYTHON).with_name("ipyreflect")
    assert json.loads(run(command, "predict", "growth.reflect", "--json"))["trusted"]
    run(command, "export", "growth.reflect", "a.png")
    assert len(list(tmp_path.glob("*/*.ipynb"))) == 5


def test_the_extension_offers_what_python_has():
    settings = json.loads((ROOT / "js/schema/documents.json").read_text())
    assert tuple(settings["properties"]["instrument"]["enum"]) == ir.INSTRUMENTS
    launcher = (ROOT / "js/src/lab/documents.ts").read_text()
    assert all(f"  {name}: [" in launcher for name in ir.examples.__all__)
