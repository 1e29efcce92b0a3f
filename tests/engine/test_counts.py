import numpy as np
import pytest

import ipyreflect as ir
from ipyreflect.engine.counts import measured_incident
from samples import stack, two_angles


def incident(*arguments, instrument="OFFSPEC", **settings):
    experiment = ir.Experiment(
        ir.Sample(), [ir.Measurement(*arguments, **settings)], instrument=instrument
    )
    return ir.fisher(experiment).problem.incident


@pytest.mark.parametrize("points", [1, 7, 3000])
def test_bins_share_the_whole_spectrum_and_none_is_empty(points):
    per_microamp_hour = ir.Experiment(ir.Sample()).instrument.counts_per_minute.sum() * 1.5
    counts = incident(0.6, 3, points)
    assert counts.sum() == pytest.approx(per_microamp_hour * 2 * (0.6 / 0.3) ** 2)
    assert counts.min() > 0


def test_given_q_in_any_order_share_the_beam():
    q = np.geomspace(0.03, 0.1, 30)
    plain, shuffled = incident(0.7, 1, q=q), incident(0.7, 1, q=[*q[::-1], q[0], 5, 6])
    assert shuffled[1:29] == pytest.approx(plain[::-1][1:29])
    assert shuffled[29] + shuffled[30] == pytest.approx(plain[0])
    assert shuffled[-1] == 0


@pytest.mark.parametrize("name", ir.INSTRUMENTS)
def test_every_shipped_instrument_counts(name):
    assert 1e4 < incident(0.7, 1, instrument=name.lower()).sum() < 1e8


def test_a_users_own_direct_beam(tmp_path):
    file = tmp_path / "beam.csv"
    file.write_text("My beam\nwavelength;counts\n2,0;100\n3,0;300\n4,0;200\n")
    counted = ir.load_instrument(file, angle=0.5, minutes=2)
    assert incident(1, 10, instrument=counted).sum() == pytest.approx(300 * 4 * 10)
    assert ir.load_instrument(file, angle=0.5, current=30).counts_per_minute.sum() == 300


def test_simulated_counts_are_poisson_seeded_and_keep_empty_bins():
    experiment = two_angles(stack([(4, 100, 2), (4.5, 150, 2)]), minutes=(1, 4))
    runs = [ir.simulate(experiment, seed) for seed in range(200)]
    counts = np.array([np.hstack([data.counts for data in run]) for run in runs])
    expected = np.hstack(
        [(ir.reflectivity(experiment.sample, d.q, 2) + 1e-6) * d.incident for d in runs[0]]
    )
    assert np.abs((counts.mean(axis=0) - expected) / np.sqrt(expected / 200)).max() < 4.5
    assert np.mean(counts.var(axis=0) / expected) == pytest.approx(1, abs=0.05)
    assert np.mean(counts == 0) == pytest.approx(0.25, abs=0.04)
    again = ir.simulate(experiment, seed=0)[1]
    assert again.r.tolist() == runs[0][1].r.tolist()
    assert again.dr == pytest.approx(np.sqrt(again.counts) / again.incident)


def test_incident_counts_of_measured_data_come_from_the_errors_or_the_neighbours():
    data = ir.Dataset([0.03, 0.01, 0.02], [1e-2, 1, -2e-7], [1e-3, 0.1, 1e-6])
    assert measured_incident(data) == pytest.approx([1e4, 100, 1e3])
