import re
import runpy
import shlex
from pathlib import Path

import pytest

import ipyreflect as ir
from ipyreflect.lab.command import main

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in p.read_text()], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = tmp_path / "examples.py"
    script.write_text("\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)))
    assert "ir" in runpy.run_path(str(script))


def test_the_commands_run(experiment, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    experiment.data = ir.simulate(experiment, seed=1)
    ir.save_project(experiment, "film.reflect")
    ir.save_project(ir.examples.growth(), "growth.reflect")
    lines = re.findall(
        r"^ipyreflect (\w+ \w+\.reflect.*)", (ROOT / "docs/lab.md").read_text(), re.MULTILINE
    )
    assert [main(shlex.split(line, comments=True)) for line in lines] == [0] * 6


def test_every_public_name_is_listed_and_every_link_leads_somewhere():
    listed = (ROOT / "docs/api.md").read_text()
    assert [name for name in ir.__all__ if not re.search(rf"`{name}\b", listed)] == []
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
