import numpy as np
import pytest

import brute_force
import ipyreflect as ir
from samples import random_layers, slabs_of, stack


def from_rows(rows):
    layers = [
        ir.Layer(f"layer{n}", sld, d, rough, isld=isld)
        for n, (d, sld, isld, rough) in enumerate(rows[1:-1])
    ]
    _, sld, isld, rough = rows[-1]
    return ir.Sample(
        layers, ir.Medium("front", rows[0][1]), ir.Medium("back", sld, rough, isld=isld)
    )


@pytest.mark.parametrize("case", range(8))
def test_orso_suite(shared, case):
    folder = shared / "data/orso_validation/unpolarised"
    rows = np.loadtxt(folder / f"layers/test{ {4: 0, 5: 1}.get(case, case) }.layers")
    q, expected, *rest = np.loadtxt(folder / f"data/test{case}.dat").T
    if not rest:
        assert ir.reflectivity(from_rows(rows), q) == pytest.approx(expected, rel=8e-5, abs=0)
        return
    found = ir.reflectivity(from_rows(rows), q, dq=rest[1])
    assert found == pytest.approx(brute_force.smeared(q, rows, rest[1]), rel=1e-3, abs=0)
    # ORSO cut its Gaussian at 3.5σ, which matters at the foot of a Bragg peak.
    assert found == pytest.approx(expected, rel={4: 0.005, 5: 0.1}[case], abs=0)
    assert np.median(np.abs(found / expected - 1)) < 1e-3


@pytest.mark.parametrize("seed", range(12))
def test_smearing_of_random_stacks(seed):
    random = np.random.default_rng(seed)
    layers, resolution = random_layers(random, 1 + seed % 6), random.choice([0.2, 1, 3, 8])
    q = random.uniform(0.004, 0.4, 80)
    expected = brute_force.smeared(
        q, slabs_of(layers), q * resolution / 100 / brute_force.FWHM, 12000
    )
    assert ir.reflectivity(stack(layers), q, resolution) == pytest.approx(expected, rel=1e-3, abs=0)


def test_a_thick_film_does_not_alias_even_after_another_resolution():
    film = stack([(6, 3000, 3)], backing=(2.07, 3))
    for before in (0.1, 10):
        ir.reflectivity(film, 0.2, resolution=before)
        assert ir.reflectivity(film, 0.2, resolution=5) == pytest.approx(3.598e-6, rel=3e-4)


def test_a_strong_multilayer():
    layers, q = [(9.4, 70, 2), (-1.9, 30, 2)] * 40, np.linspace(0.01, 0.3, 120)
    expected = brute_force.smeared(q, slabs_of(layers), q * 0.02 / brute_force.FWHM, 12000)
    assert ir.reflectivity(stack(layers), q, 2) == pytest.approx(expected, rel=1e-3, abs=0)


def test_any_mixture_of_widths(sample):
    q = np.array([0.05, 0.0, 0.05, 0.002, 0.1, 0.012, 0.2])
    dq = np.array([0, 1e-3, 1e-7, 2e-3, 0.02, 1e-5, 1e-3])
    offsets = np.linspace(-6, 6, 200_000)
    weights, slabs = np.exp(-(offsets**2) / 2), slabs_of([(4, 100, 2), (8, 150, 2)])
    expected = [
        np.average(brute_force.parratt(np.abs(a + b * offsets), slabs), weights=weights)
        for a, b in zip(q, dq, strict=True)
    ]
    assert ir.reflectivity(sample, q, dq=dq) == pytest.approx(expected, rel=1e-3, abs=0)


def test_resolution_is_a_fwhm_in_percent_and_dq_one_sigma(sample):
    q = np.linspace(0.01, 0.2, 30)
    assert ir.reflectivity(sample, q, 4) == pytest.approx(
        ir.reflectivity(sample, q, dq=q * 0.04 / 2.35482), rel=1e-4
    )


@pytest.mark.parametrize("resolution", [0, 2])
def test_q_of_any_shape_order_and_writability(sample, resolution):
    q = np.asfortranarray(np.linspace(0.01, 0.2, 12).reshape(3, 4))
    q.flags.writeable = False
    one_by_one = [[ir.reflectivity(sample, x, resolution) for x in row] for row in q]
    assert ir.reflectivity(sample, q, resolution) == pytest.approx(np.array(one_by_one), rel=1e-3)
    assert ir.reflectivity(sample, [], resolution).shape == (0,)


@pytest.mark.parametrize("q", [-0.1, np.nan, "text", [[0.1], [0.1, 0.2]]])
def test_bad_q_is_refused(q):
    with pytest.raises(ir.InputError, match="q must"):
        ir.reflectivity(ir.Sample(), q)


def test_the_bilayers_chi_squared():
    """The published figures used refnx's smearing, which is 2 % too narrow."""
    experiment = ir.examples.dmpc()
    for data, expected in zip(experiment.data, (1096, 450, 86), strict=True):
        for resolution, tolerance in ((2, 0.02), (1.96, 0.005)):
            r = ir.reflectivity(
                experiment.sample, data.q, resolution, contrast=data.contrast.value, bare=data.bare
            )
            model = data.scale.value * r + data.background.value
            assert np.sum(((data.r - model) / data.dr) ** 2) == pytest.approx(
                expected, rel=tolerance
            )


def test_the_profile_is_a_sum_of_error_functions(sample):
    z, sld = ir.sld_profile(sample)
    assert np.interp([-30, 0, 2, 50, 100, 200, 290], z, sld) == pytest.approx(
        [0, 2, 4 * 0.84134, 4, 6, 8, 2.047], abs=1e-3
    )
