"""Spin flip, other instruments, and other lipid films."""

import numpy as np
import pytest

import brute_force
import ipyreflect as ir
from page import Page
from samples import slabs_of, stack

Q = np.geomspace(0.01, 0.3, 40)
SPINS = ("down", "down-up", "up-down", "up")


def canted(angle=90, **settings):
    layers = [
        ir.Layer("a", 4, 200, magnetic_sld=1, magnetic_angle=angle),
        ir.Layer("b", 2, 200, magnetic_sld=1),
    ]
    return ir.Sample(layers, backing=ir.Medium("c", 4), **settings)


def test_orso_polarised(shared):
    q, *expected = np.loadtxt(shared / "data/orso_validation/polarised/data/test1.dat").T
    for spin, r in zip(SPINS, expected, strict=True):
        assert ir.reflectivity(canted(), q, spin=spin) == pytest.approx(r, rel=1e-6, abs=0)
    assert ir.reflectivity(canted(), q) == pytest.approx(sum(expected) / 2, rel=1e-6, abs=0)


def test_a_tiny_angle_gives_the_collinear_curves_and_a_strong_field_is_refused():
    for spin in ("up", "down"):
        assert ir.reflectivity(canted(1e-6), Q, 3, spin=spin) == pytest.approx(
            ir.reflectivity(canted(0), Q, 3, spin=spin), rel=1e-3
        )
    with pytest.raises(ir.InputError, match="Zeeman"):
        ir.reflectivity(canted(field=0.244), Q, spin="up-down")


def test_the_angle_is_fitted_from_all_four_channels():
    experiment = ir.Experiment(
        canted(50), [ir.Measurement(0.7, 60, 50, spin=spin) for spin in SPINS]
    )
    experiment.data = ir.simulate(experiment, 0)
    experiment.sample["a"].magnetic_angle.vary(0, 180).value = 30
    result = ir.fit(experiment, "local")
    assert abs(result.values["a.magnetic_angle"] - 50) < 4 * result.sigma["a.magnetic_angle"] < 8


def test_the_yig_example_shows_its_spin_asymmetry():
    experiment = ir.examples.yig()
    points, line = Page(ir.Designer(experiment)).parts["reflectivity"]["asymmetry"]["marks"]
    up, down = (data.r for data in experiment.data)
    assert points["y"][:20] == pytest.approx(((up - down) / (up + down))[:20], abs=0.02)
    low = points["x"] < 0.06
    assert (
        np.corrcoef(points["y"][low], np.interp(points["x"][low], line["x"], line["y"]))[0, 1] > 0.9
    )


def test_a_monochromatic_scan_with_a_footprint():
    instrument = ir.Monochromatic("lab", 1.54, 6e8, "x-ray", beam_width=0.1, sample_length=10)
    sample = ir.Sample(
        [ir.Layer("film", formula="Cr", density=7.2, thickness=200, roughness=4)], probe="x-ray"
    )
    experiment = ir.Experiment(
        sample, [ir.Measurement(1, 8, 4, dwell=[1, 1, 2, 4])], instrument=instrument
    )
    (data,) = ir.simulate(experiment, 0)
    sine = np.sin(np.radians([0.25, 0.5, 0.75, 1]))
    assert data.q == pytest.approx(4 * np.pi * sine / 1.54)
    assert data.incident == pytest.approx(6e8 * np.array([1, 1, 2, 4]) * np.minimum(1, 100 * sine))
    plan = ir.optimise(experiment, 8, angles=(0.1, 3))
    assert (plan.gain > 1, {m.points for m in plan.measurements}) == (True, {1})


def test_flux_stops_growing_at_the_widest_slits():
    instrument = ir.find_instrument("OFFSPEC").with_widest_angle(2)
    experiment = ir.Experiment(
        ir.Sample(), [ir.Measurement(a, 1) for a in (1, 2, 4)], instrument=instrument
    )
    counts = np.array([data.incident.sum() for data in ir.simulate(experiment, 0)])
    assert counts / counts[0] == pytest.approx([1, 4, 4])


def test_an_instrument_calibrated_from_a_run_predicts_another():
    sample = stack([(4, 100, 2)])
    (run,) = ir.simulate(
        ir.Experiment(sample, [ir.Measurement(0.5, 300, 200)], instrument="INTER"), 0
    )
    calibrated = ir.calibrate(ir.Dataset(run.q, run.r, run.dr), angle=0.5, minutes=300)
    true, found = (
        ir.fisher(ir.Experiment(sample, [ir.Measurement(1.5, 20)], instrument=i)).sigma
        for i in ("INTER", calibrated)
    )
    assert found == pytest.approx(true, rel=0.02)


def test_a_monolayer_and_unlike_leaflets_are_their_slabs():
    head = 291 + 30.4 * 6.7
    slabs = slabs_of(
        [(-324 / 840, 840 / 54, 3), ((715 + 30.4 * 6.7 * 2) / head, head / 54, 3)], (2, 3)
    )
    assert ir.reflectivity(ir.Monolayer(), Q, contrast=2) == pytest.approx(
        brute_force.parratt(Q, slabs), rel=1e-9
    )
    plain, unlike = (
        ir.to_refnx(b).slabs()
        for b in (
            ir.Bilayer(),
            ir.Bilayer(outer_area_per_molecule=60, outer_tail_scattering_length=5000),
        )
    )
    assert unlike[:4] == pytest.approx(plain[:4])
    assert unlike[4, :2] == pytest.approx([783.3 / 60, 0.926 * 5000 / 783.3 + 0.074 * 6.36])


def test_the_measured_monolayer_is_fitted():
    experiment = ir.examples.dppg(deuterated=True)
    assert 45 < ir.fit(experiment).values["area_per_molecule"] < 70
    assert Page(ir.Designer(experiment)).field("area_per_molecule")["state"] == "free"
