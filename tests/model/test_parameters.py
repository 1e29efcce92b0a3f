import copy
import math
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ipyreflect as ir


def test_what_starts_free(experiment, sample):
    free = [name for name, parameter in experiment.parameters.items() if parameter.free]
    assert free == [
        f"{a}.{b}" for a in ("top", "bottom") for b in ("sld", "thickness", "roughness")
    ]
    assert sample.parameters["top.thickness"] is sample["top"].thickness
    assert sample["top"].thickness.bounds[0] == 0


@pytest.mark.parametrize("bad", [-20, "thick", None, math.nan, math.inf, True, [1], 1j])
def test_a_bad_value_is_named_and_the_old_one_stays(sample, bad):
    with pytest.raises(ir.InputError, match=r"top\.thickness"):
        sample["top"].thickness.value = bad
    with pytest.raises(ir.InputError, match=r"film\.thickness"):
        ir.Layer("film", sld=1, thickness=bad)
    assert sample["top"].thickness.value == 100


def test_ranges_are_enforced_both_ways(sample):
    thickness = sample["top"].thickness.vary(80, 140)
    with pytest.raises(ir.InputError, match="outside its range"):
        thickness.value = 150
    with pytest.raises(ir.InputError, match="outside its range"):
        thickness.vary(110, 120)
    with pytest.raises(ir.InputError, match="low to high"):
        thickness.vary(140, 80)
    assert (thickness.value, thickness.range) == (100, (80, 140))


def test_assigning_a_number_keeps_the_parameter(sample):
    thickness = sample["top"].thickness
    sample["top"].thickness = 120
    assert sample["top"].thickness is thickness
    assert thickness.value == 120


def test_typing_mistakes_raise(sample):
    with pytest.raises(AttributeError, match="thicknes"):
        sample["top"].thicknes = 3
    with pytest.raises(TypeError):
        ir.Layer("a", sld=1, thick=3)
    with pytest.raises(KeyError, match=r"top\.thickness"):
        sample.parameters["top.thicknes"]


def test_links_follow_through_chains_and_are_observed(sample):
    seen = []
    sample["Si"].roughness.link("bottom.roughness + top.roughness")
    sample["bottom"].roughness.link("2 * top.roughness")
    sample["Si"].roughness.observe(lambda change: seen.append(change.new), "value")
    sample["top"].roughness.value = 3
    assert (sample["bottom"].roughness.value, seen) == (6, [9])


def test_linking_removes_a_fisher_row_and_unlinking_restores_it(experiment, sample):
    def thicknesses():
        return [name for name in ir.fisher(experiment).names if "thickness" in name]

    sample["bottom"].thickness.link("top.thickness")
    assert thicknesses() == ["top.thickness"]
    sample["bottom"].thickness.unlink()
    assert thicknesses() == ["top.thickness", "bottom.thickness"]


def test_a_cycle_is_refused_by_name(sample):
    sample["bottom"].thickness.link("top.thickness")
    with pytest.raises(ir.InputError, match=r"top\.thickness → bottom\.thickness → top\.thickness"):
        sample["top"].thickness.link("bottom.thickness / 2")
    assert sample["top"].thickness.free


def test_a_change_that_a_follower_cannot_take_is_refused(sample):
    sample["bottom"].thickness.link("250 - top.thickness")
    with pytest.raises(ir.InputError, match=r"bottom\.thickness"):
        sample["top"].thickness.value = 300
    with pytest.raises(ir.InputError, match="Unlink"):
        sample["bottom"].thickness.value = 10
    with pytest.raises(ir.InputError, match="Unlink"):
        sample.remove("top")
    assert [layer.thickness.value for layer in sample] == [100, 150]


def test_links_survive_renaming_to_any_name(sample):
    roughness = sample["bottom"].roughness.link("2*top.roughness")
    sample["top"].name = "2 µm (wet)"
    assert roughness.expression == "2*`2 µm (wet).roughness`"
    assert roughness.link(roughness.expression).value == 4
    assert roughness.link("sqrt(2 µm (wet).thickness) ^ 1").value == 10


@pytest.mark.parametrize(
    "text",
    [
        "",
        "__import__('os')",
        "top",
        "top.sld.real",
        "1/0",
        "9**9**9",
        "-" * 100 + "1",
        "1 # c",
        "max(1)",
        "[1]",
        "1" * 600,
    ],
)
def test_bad_links_are_refused(sample, text):
    with pytest.raises(ir.InputError, match=r"Cannot link bottom\.sld"):
        sample["bottom"].sld.link(text)


@given(
    st.lists(st.sampled_from([*"()+-*/^., `01e", "top.sld", "sqrt", "pi", "\0", "é"]), max_size=12)
)
def test_any_link_text_works_or_is_refused(pieces):
    sample = ir.examples.two_layers().sample
    sld = sample["bottom"].sld
    try:
        assert math.isfinite(sld.link("".join(pieces)).value)
    except ir.InputError:
        assert (sld.value, sld.free) == (8, True)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_copies_are_whole_and_independent(experiment, clone):
    experiment.sample["bottom"].roughness.link("2 * top.roughness")
    twin = clone(experiment)
    assert ir.fisher(twin).sigma == ir.fisher(experiment).sigma
    twin.sample["top"].roughness.value = 5
    assert twin.sample["bottom"].roughness.value == 10
    assert experiment.sample["bottom"].roughness.value == 4
    assert ir.fisher(twin).values["top.roughness"] == 5
