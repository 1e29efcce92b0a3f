import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute_force
import ipyreflect as ir
from ipyreflect.model.history import History

Q = np.geomspace(0.005, 0.3, 60)


def test_a_mixed_solvent():
    assert ir.water(0.5) == pytest.approx(2.90)


def test_solvent_mixes_in_the_backing_or_the_contrast():
    sample = ir.Sample(
        [ir.Layer("gel", 1, 80, 3, solvent=0.25, isld=0.4)],
        ir.Medium("Si", 2.07),
        ir.Medium("D2O", 6, 4),
    )
    for contrast, water in ((None, 6), (-0.5, -0.5)):
        slabs = [(0, 2.07, 0, 0), (80, 0.75 + water / 4, 0.3, 3), (0, water, 0, 4)]
        assert ir.reflectivity(sample, Q, contrast=contrast) == pytest.approx(
            brute_force.parratt(Q, slabs)
        )


def test_absorption_depends_on_the_wavelength_which_is_shown():
    gadolinium = ir.Layer("Gd", formula="Gd", density=7.9, thickness=50)
    sample = ir.Sample([gadolinium], wavelength=1)
    assert (gadolinium.sld.value, gadolinium.isld.value) == pytest.approx((4.149, 2.171), abs=1e-3)
    sample.wavelength = 4
    assert (gadolinium.sld.value, gadolinium.isld.value) == pytest.approx((0.437, 3.412), abs=1e-3)
    assert "neutrons of 4 Å" in repr(sample)


def test_formulas_for_both_probes_and_a_free_density():
    nickel = ir.Layer("Ni", formula="Ni", density=8.9, thickness=100, roughness=3)
    info = ir.fisher(ir.Experiment(ir.Sample([nickel]), [ir.Measurement(1, 10)]))
    assert nickel.sld.value == pytest.approx(9.41, abs=0.01)
    assert info.names == ["Ni.density", "Ni.thickness", "Ni.roughness"]
    assert ir.Sample(probe="x-ray").backing.sld.value == pytest.approx(20.07, abs=0.03)
    with pytest.raises(ir.InputError, match="density"):
        nickel.sld.value = 3
    with pytest.raises(ir.InputError, match="Xx"):
        nickel.formula = "Xx2"
    assert nickel.formula == "Ni"


def test_a_repeat_is_its_layers_written_out():
    pair = [ir.Layer("Ni", 9.4, 70, 3), ir.Layer("Ti", -1.9, 30, 4)]
    sample = ir.Sample([ir.Repeat("mirror", pair, times=8)])
    slabs = [(0, 0, 0, 0), *[(70, 9.4, 0, 3), (30, -1.9, 0, 4)] * 8, (0, 2.047, 0, 0)]
    assert ir.reflectivity(sample, Q) == pytest.approx(brute_force.parratt(Q, slabs))
    assert sample["Ti"] is pair[1]


def test_spin_states_see_the_sum_and_the_difference():
    sample = ir.Sample([ir.Layer("Fe", 8, 200, 3, magnetic_sld=5)])
    up, down = (
        brute_force.parratt(Q, [(0, 0, 0, 0), (200, sld, 0, 3), (0, 2.047, 0, 0)])
        for sld in (13, 3)
    )
    assert ir.reflectivity(sample, Q, spin="up") == pytest.approx(up)
    assert ir.reflectivity(sample, Q, spin="down") == pytest.approx(down)
    assert ir.reflectivity(sample, Q) == pytest.approx((up + down) / 2)


def test_names_stay_unique(sample):
    with pytest.raises(ir.InputError, match="'bottom' is used twice"):
        sample["top"].name = "bottom"
    with pytest.raises(ir.InputError, match="used twice"):
        sample.add(ir.Layer("Si", 1, 10))
    assert [layer.name for layer in sample] == ["top", "bottom"]


def test_an_unknown_instrument_is_named(experiment):
    with pytest.raises(ir.InputError, match=r"'OFSPEC'.*OFFSPEC"):
        experiment.instrument = "OFSPEC"
    assert experiment.instrument.name == "OFFSPEC"


def test_a_data_set_follows_the_experiment_until_it_is_given_its_own(experiment):
    data = ir.Dataset(Q, Q, Q)
    experiment.add(data)
    experiment.resolution = 4
    assert "the experiment's, 4 % FWHM" in repr(data)
    data.resolution = 3
    experiment.resolution = 5
    assert data.resolution.value == 3
    assert data.resolution.inherit().value == 5


EDITS = [
    lambda e: setattr(e.sample.layers[0], "thickness", e.sample.layers[0].thickness.value + 7),
    lambda e: e.sample.move(e.sample.layers[0], 1),
    lambda e: e.sample.layers[0].roughness.link(f"{e.sample.layers[-1].name}.roughness + 1"),
    lambda e: e.sample.layers[0].roughness.unlink(),
    lambda e: setattr(e.sample.layers[0], "name", e.sample.layers[0].name + "x"),
    lambda e: e.sample.add(ir.Layer("new", 1, 30, 2), 0),
    lambda e: e.sample.remove("new"),
    lambda e: e.add(ir.Measurement(1.2, 5, 20)),
    lambda e: e.sample.layers[-1].sld.fix(),
]


@given(st.lists(st.sampled_from(EDITS), max_size=8))
def test_undoing_and_redoing_change_nothing(edits):
    experiment = ir.examples.two_layers()
    history = History(experiment)

    def state():
        return repr(experiment), repr(experiment.sample), ir.fisher(experiment).matrix.tolist()

    first = state()
    for edit in edits:
        before = state()
        try:
            edit(experiment)
        except ir.InputError:
            assert state() == before
        history.checkpoint()
    last = state()
    for _ in edits:
        history.undo()
    assert state() == first
    for _ in edits:
        history.redo()
    assert state() == last
