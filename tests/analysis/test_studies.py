from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from refnx.reflect import SLD

import ipyreflect as ir
from samples import CORRELATED, UNCORRELATED, fix_roughness, quartz_slices, stack, two_angles


def test_one_sigma_covers_the_truth_68_percent_of_the_time():
    study = ir.refit_study(two_angles(fix_roughness(stack(UNCORRELATED))), 800, method="local")
    assert all(0.63 <= share <= 0.73 for share in study.coverage.values())
    assert study.scatter == pytest.approx(study.sigma, rel=0.1)


def test_the_papers_method_gives_its_table_3_and_poisson_less_bias():
    experiment = two_angles(fix_roughness(stack(CORRELATED)), background=1e-7)
    paper, ours = (
        ir.refit_study(experiment, 400, method="local", statistic=s) for s in ("paper", "poisson")
    )
    published = np.array([-0.012, -0.556, -0.054, 0.286, 0.012, 0.264])
    error = np.array(list(paper.scatter.values())) * np.sqrt(1 / 400 + 1 / 1000)
    assert np.abs((list(paper.bias.values()) - published) / error).max() < 3
    assert abs(ours.bias["layer1.thickness"]) < 0.6 * abs(paper.bias["layer1.thickness"])


def test_second_minima_are_counted():
    sample = fix_roughness(stack([(2, 60, 2), (4, 60, 2)], backing=(0, 2)))
    for layer in sample:
        layer.sld.vary(1, 5)
    study = ir.refit_study(ir.Experiment(sample, [ir.Measurement(4, 10)]), 12)
    assert 0 < study.second_minima == np.sum(study.fitted[:, 0] > 3)


def test_every_executor_gives_the_same_answer():
    from distributed import Client, LocalCluster

    top, bottom = SLD(4)(100, 2), SLD(8)(150, 2)
    top.thick.vary = True
    bottom.thick.set_constraint(lambda: 250 - top.thick.value)
    experiments = [
        two_angles(stack([(4, 100, 4)])),
        two_angles(SLD(0) | top | bottom | SLD(2)(0, 2)),
    ]

    def answers(executor):
        return [
            ir.refit_study(each, 4, seed=5, executor=executor).fitted.tolist()
            for each in experiments
        ]

    expected = answers(None)
    with (
        ThreadPoolExecutor(2) as threads,
        ProcessPoolExecutor(1, get_context("spawn")) as processes,
    ):
        assert answers(threads) == answers(processes) == expected
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        assert answers(client.get_executor()) == expected


def test_errors_fall_as_the_root_of_time():
    study = ir.time_study(
        two_angles(fix_roughness(stack(UNCORRELATED))), (1, 30, 1000), 40, method="local"
    )
    for name in study.names:
        assert study.slope(study.sigma[name]) == pytest.approx(-0.5)
        assert study.slope(study.fit_sigma[name]) == pytest.approx(-0.5, abs=0.01)
        assert study.slope(study.error[name]) == pytest.approx(-0.5, abs=0.08)


def test_only_the_paired_noise_test_notices_a_wrong_flux(experiment):
    experiment.data = ir.simulate(experiment, seed=1)
    assert ir.compare_noise(experiment).paired.p > 0.05
    for measurement in experiment.measurements:
        measurement.minutes *= 1.3
    wrong = ir.compare_noise(experiment)
    assert wrong.paired.p < 1e-6 < 0.05 < wrong.unpaired.p


def test_measured_flux_on_quartz(shared):
    slices = ir.compare_noise(quartz_slices(shared)).slices
    ratios = [
        each.measured[each.q > 0.026].sum() / each.expected[each.q > 0.026].sum() for each in slices
    ]
    assert ratios[1:] == pytest.approx([1.10, 1.13, 1.12, 1.07, 0.53], abs=0.02)
    assert ratios[0] == pytest.approx(0.93, abs=0.15)  # 149 counts, so ±0.07
