import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ipyreflect as ir
from ipyreflect.project.files import project_of_text, project_text
from ipyreflect.project.write import described
from page import Page
from projects import KINDS, facts

# Files as the first version of the format wrote them. They must open for good: never edit them.
VERSION_1 = Path(__file__).parent / "version1"


def reopened(model, folder, **options):
    ir.save_project(model, folder / "a.reflect", **options)
    return ir.load_project(folder / "a.reflect")


@pytest.mark.parametrize(
    "make", [*KINDS.values(), *(getattr(ir.examples, n) for n in ir.examples.__all__)]
)
def test_saving_and_opening_change_nothing(make, tmp_path):
    model = make()
    again = reopened(model, tmp_path)
    assert facts(again) == facts(model)
    assert project_text(described(again)) == (tmp_path / "a.reflect").read_text()


@pytest.mark.parametrize("kind", KINDS)
def test_version_1_opens_with_the_same_numbers(kind):
    model, expected = (
        ir.load_project(VERSION_1 / f"{kind}.reflect"),
        json.loads((VERSION_1 / "expected.json").read_text()),
    )
    info = ir.fisher(model)
    assert dict(info.information) == pytest.approx(expected[kind], rel=2e-2)
    assert {n: p.status for n, p in model.parameters.items()} == {
        n: p.status for n, p in KINDS[kind]().parameters.items()
    }
    assert (model.work.pinned is not None, list(model.results)) == (
        kind == "layers",
        {"bilayer": ["plan"], "growth": ["fit"]}.get(kind, []),
    )


def test_a_refnx_structure_from_to_refnx_keeps_its_constraints(tmp_path):
    model = ir.Experiment(ir.to_refnx(ir.Bilayer()), [ir.Measurement(1, 10, 30)])
    assert facts(reopened(model, tmp_path)) == facts(model)


def test_results_and_the_pinned_plan_come_back(experiment, tmp_path):
    experiment.data = ir.simulate(experiment, seed=1)
    first = Page(ir.Designer(experiment))
    first.command("pin plan")
    experiment.measurements[0].minutes = 60
    first.command("quick fit")
    first.finished_job()
    fitted, plan = experiment.results["fit"], ir.optimise(experiment, 50)
    first.command("cancel")
    again = reopened(experiment, tmp_path, results=[plan])
    assert repr(again.results["fit"]) == repr(fitted)
    assert repr(again.results["plan"]) == repr(plan)
    second = Page(ir.Designer(again))
    assert np.array_equal(*(page.parts["uncertainty"]["pinned_sigma"] for page in (first, second)))
    assert second.parts["toolbar"]["actions"][-2:] == ["Apply last fit", "Apply last plan"]
    second.command("apply last fit")
    second.command("apply last plan")
    assert again.sample["top"].thickness.value == fitted.values["top.thickness"] != 100
    assert again.minutes == pytest.approx(50, rel=0.01)
    assert "Apply last fit" not in second.parts["toolbar"]["actions"]


def test_code_is_refused_by_name_and_the_old_file_stays(tmp_path):
    from refnx.reflect import SLD, Slab, Tanh

    class Sponge(Slab):
        pass

    class Crystal(ir.Layer):
        pass

    def twice(source):
        return 2 * source.value

    def swell(t, rate):
        return 100 + rate * t

    def on_silicon(slab):
        return ir.Experiment(SLD(0) | slab | SLD(2)(0, 3))

    tied, soft, gel = SLD(3, "tied")(10, 3), SLD(3, "soft")(10, 3), ir.Layer("gel", 2, 100)
    tied.thick.set_constraint(twice, args=(tied.rough,))
    soft.interfaces = Tanh()
    law = ir.laws.Function(gel.thickness, swell, rate=1)
    cases = {
        "Sponge 'mine'": on_silicon(Sponge(10, 3, 3, name="mine")),
        "twice.*tied - thick": on_silicon(tied),
        "interfaces of the Slab 'soft'": on_silicon(soft),
        "ice is a Crystal": ir.Experiment(ir.Sample([Crystal("ice", 1, 10)])),
        "gel.thickness is the function swell": ir.Kinetics(
            ir.Sample([gel]), ir.Series([0.1], [0, 1]), [law]
        ),
    }
    (file := tmp_path / "a.reflect").write_text("earlier")
    for message, model in cases.items():
        with pytest.raises(ir.InputError, match=message):
            ir.save_project(model, file)
    assert file.read_text() == "earlier"


def test_a_full_disk_leaves_the_old_file_whole(experiment, tmp_path, monkeypatch):
    ir.save_project(experiment, file := tmp_path / "a.reflect")
    before = file.read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        ir.save_project(ir.examples.dmpc(), file)
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (before, [file])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "newer ipyreflect"),
        ('"ipyreflect project"', '"other"', "not an ipyreflect project"),
        ('"data": [', '"data": ', r"line \d+ is not JSON"),
        ('"minutes": 20.0', '"minutes": "long"', r"measurements\[0\].minutes"),
        ('"minutes": 20.0', '"minutes": NaN', "must be finite"),
        ('"times": 3', '"times": 3, "colour": 1', "colour"),
        ('"times": 3', '"times": 3000000', "at most 5000"),
        ("period - Ni.thickness", "__import__('os').getcwd()", "not arithmetic"),
        ('"isld": 0.01', '"islde": 0.01', "no parameter"),
    ],
)
def test_a_damaged_file_says_where(old, new, message, tmp_path):
    text = (VERSION_1 / "layers.reflect").read_text()
    assert old in text
    (file := tmp_path / "bad.reflect").write_text(text.replace(old, new))
    with pytest.raises(ir.InputError, match=f"bad.reflect: .*{message}"):
        ir.load_project(file)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_project_that_an_editor_saved_opens(encoding, tmp_path):
    text = (VERSION_1 / "layers.reflect").read_text().replace("\n", "\r\n")
    (tmp_path / "a.reflect").write_bytes(text.encode(encoding))
    assert facts(ir.load_project(tmp_path / "a.reflect")) == facts(
        ir.load_project(VERSION_1 / "layers.reflect")
    )


def places(value):
    for key in value if isinstance(value, dict) else range(min(len(value), 40)):
        yield value, key
        if isinstance(value[key], dict | list) and (
            isinstance(value, dict) or key < 2 or isinstance(value[key], dict)
        ):
            yield from places(value[key])


JUNK = st.sampled_from(
    [None, True, -1, 0, 1e308, 10**30, "", "x", [], [[]], [None], {}, {"refnx": 3}, {"object": 0}]
)


@pytest.mark.parametrize("kind", KINDS)
@given(st.randoms(use_true_random=True), st.lists(JUNK, min_size=1, max_size=2))
def test_any_damage_gives_our_own_error_or_a_model_that_saves(kind, random, junk):
    project = json.loads((VERSION_1 / f"{kind}.reflect").read_text())
    for value in junk:
        holder, key = random.choice(list(places(project)))
        holder[key] = json.loads(json.dumps(value))
    try:
        model = project_of_text(json.dumps(project))
        text = project_text(described(model))
    except ir.InputError:
        return
    assert project_text(described(project_of_text(text))) == text
