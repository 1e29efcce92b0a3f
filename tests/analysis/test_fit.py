import numpy as np
import pytest
from refnx.analysis import Objective
from refnx.dataset import Data1D
from refnx.reflect import SLD, ReflectModel
from scipy import optimize, stats

import brute_force
import ipyreflect as ir
from samples import (
    fix_roughness,
    measured,
    quartz,
    random_layers,
    slabs_of,
    stack,
    two_angles,
    within_a_quarter,
)

FAINT = [(4, 100, 2), (4.5, 150, 2)]


@pytest.fixture
def experiment():
    return measured(ir.examples.two_layers().sample, seed=1)


def test_the_fit_is_the_poisson_maximum_and_only_apply_changes_the_model():
    experiment = measured(fix_roughness(stack([(4, 100, 2)])), seed=1)
    q, counts, incident = (
        np.hstack([getattr(d, name) for d in experiment.data])
        for name in ("q", "counts", "incident")
    )
    curve = brute_force.convolution(q, q * 0.02 / brute_force.FWHM, slabs_of([(4, 100, 2)]), 1500)

    def cost(x):
        return -stats.poisson.logpmf(
            counts.round(), (curve(slabs_of([(*x, 2)])) + 1e-6) * incident
        ).sum()

    best = optimize.minimize(cost, [4, 100], method="Nelder-Mead", options={"xatol": 1e-5}).x
    result = ir.fit(experiment)
    assert (
        np.abs((np.array(list(result.values.values())) - best) / list(result.sigma.values())).max()
        < 0.02
    )
    assert result.trusted
    assert experiment.sample["layer1"].thickness.value == 100
    result.apply()
    assert experiment.sample["layer1"].thickness.value == result.values["layer1.thickness"]


@pytest.mark.parametrize(
    ("count", "method"), [(1, "de"), (2, "de"), (2, "global"), (3, "global"), (5, "global")]
)
def test_a_global_search_finds_the_minimum_from_anywhere(count, method):
    random = np.random.default_rng(count)
    experiment = measured(within_a_quarter(stack(random_layers(random, count))), seed=1)
    from_the_truth = ir.fit(experiment, "local").chi2
    for parameter in experiment.parameters.values():
        if parameter.free:
            parameter.value = random.uniform(*parameter.range)
    assert ir.fit(experiment, method).chi2 < from_the_truth + 0.5


def test_a_parameter_with_no_range_is_searched_over_a_stated_one(experiment):
    experiment.sample["top"].thickness = 140
    result = ir.fit(experiment)
    assert result.searched["top.thickness"] == (70, 210)
    assert "70 to 210" in repr(result)
    assert result.values["top.thickness"] == pytest.approx(100, abs=0.6)


def test_a_roughness_that_starts_at_zero_still_moves():
    experiment = measured(stack([(4, 100, 6)]), seed=1)
    experiment.sample["layer1"].roughness = 0
    assert ir.fit(experiment, "local").values["layer1.roughness"] == pytest.approx(6, abs=1)


def test_links_priors_and_limits_hold(experiment):
    sample = experiment.sample
    sample["bottom"].thickness.link("250 - top.thickness")
    sample["top"].sld.prior = (4.1, 1e-4)
    sample["bottom"].sld.value = 7.9
    sample["bottom"].sld.vary(7, 7.95)
    values = ir.fit(experiment).values
    assert "bottom.thickness" not in values
    assert values["top.sld"] == pytest.approx(4.1, abs=1e-3)
    assert values["bottom.sld"] == 7.95


def test_empty_bins_give_no_bias_also_from_a_plain_file(tmp_path):
    plan = two_angles(fix_roughness(stack(FAINT)), minutes=(1, 4))
    pulls = []
    for seed in range(120):
        data = []
        for simulated in ir.simulate(plan, seed):
            np.savetxt(
                tmp_path / "run.dat",
                np.column_stack([simulated.q, simulated.r, simulated.dr]),
                "%.5e",
            )
            data += ir.load(tmp_path / "run.dat")
        result = ir.fit(ir.Experiment(plan.sample, data=data), "local")
        assert set(result.statistics.values()) == {"poisson"}
        pulls.append(
            [
                (result.values[n] - p.value) / result.sigma[n]
                for n, p in plan.parameters.items()
                if p.free
            ]
        )
    assert np.abs(np.mean(pulls, axis=0)).max() < 0.3


def test_scale_and_background_of_measured_data_are_fitted_unless_fixed():
    sample = fix_roughness(stack(FAINT))
    simulated = ir.simulate(
        two_angles(sample, minutes=(100, 400), scale=0.6, background=8e-6), seed=2
    )[1]
    experiment = ir.Experiment(
        sample, data=ir.Dataset(simulated.q, simulated.r, simulated.dr, name="run")
    )
    result = ir.fit(experiment)
    assert (result.values["run.scale"], result.values["run.background"]) == pytest.approx(
        (0.6, 8e-6), rel=0.06
    )
    assert "run.scale" not in ir.fit(experiment, "local", scale_and_background=False).names
    result.apply()
    assert ir.fisher(experiment).sigma["run.scale"] == pytest.approx(
        result.sigma["run.scale"], rel=0.05
    )
    experiment.data[0].scale.fix()
    assert "run.scale" not in ir.fit(experiment, "local").names


def noisy(sample, q, errors, seed=0):
    r = ir.reflectivity(sample, q, 2)
    return r + np.random.default_rng(seed).normal(0, errors(r)), errors(r)


def test_negative_unsorted_and_repeated_points_stay_in(sample):
    q = np.random.default_rng(0).permutation(np.repeat(np.linspace(0.01, 0.35, 100), 2))
    r, dr = noisy(sample, q, lambda r: 0.03 * r + 1e-6)
    result = ir.fit(ir.Experiment(sample, data=ir.Dataset(q, r, dr, name="run")))
    assert (r < 0).sum() > 10
    assert (result.statistics, result.trusted) == ({"run": "chi2"}, True)
    assert np.count_nonzero(result.residuals["run"]) == 200
    assert abs(result.values["top.thickness"] - 100) < 4 * result.sigma["top.thickness"]


def test_without_error_bars_the_scatter_gives_sigma(sample):
    q = np.linspace(0.01, 0.25, 200)
    r, dr = noisy(sample, q, lambda r: 0.04 * r)
    bare, full = (
        ir.fit(ir.Experiment(sample, data=ir.Dataset(q, r, errors))) for errors in (None, dr)
    )
    assert bare.trusted
    assert bare.sigma["top.thickness"] == pytest.approx(full.sigma["top.thickness"], rel=0.15)
    assert not ir.fit(ir.Experiment(stack([(6, 250, 2)]), data=ir.Dataset(q, r))).trusted


def test_a_wrong_model_is_not_trusted_and_its_sigma_is_widened(experiment):
    experiment.sample.remove("top")
    result = ir.fit(experiment)
    assert not result.trusted
    assert not any(result.verdict.trust.values())
    assert result.sigma["bottom.sld"] > 3 * result.info.sigma["bottom.sld"]
    assert "does not describe the data" in repr(result)


def test_right_models_are_trusted_at_any_number_of_counts():
    sample = stack(FAINT)
    for minutes in (0.05, 1, 1000):
        assert all(
            ir.fit(measured(sample, seed, minutes=(minutes, 4 * minutes)), "local").trusted
            for seed in range(15)
        )


def test_a_mirror_image_solution_is_reported():
    """Far above the critical edge, a film on nothing looks the same either way up."""
    sample = fix_roughness(stack([(2, 60, 2), (4, 60, 2)], backing=(0, 2)))
    for layer in sample:
        layer.sld.vary(1, 5)
    data = ir.simulate(ir.Experiment(sample, [ir.Measurement(4, 10)]), seed=0)
    result = ir.fit(ir.Experiment(sample, data=data))
    assert result.rivals[0].values["layer1.sld"] == pytest.approx(
        result.values["layer2.sld"], abs=0.02
    )
    assert not result.verdict.trust["layer1.sld"]


def test_a_refnx_objective_with_a_closure_is_fitted_without_being_touched(experiment):
    top, bottom = SLD(4, name="top")(90, 2), SLD(8)(160, 2)
    top.thick.setp(vary=True, bounds=(60, 140))
    bottom.thick.set_constraint(lambda: 250 - top.thick.value)
    data = experiment.data[1]
    model = ReflectModel(SLD(0) | top | bottom | SLD(2.047)(0, 2), bkg=1e-6, dq=2)
    seen = set()
    result = ir.fit(
        ir.Experiment(Objective(model, Data1D((data.q, data.r, data.dr)))),
        progress=lambda _: seen.add(top.thick.value),
    )
    assert seen == {90}
    result.apply()
    assert (top.thick.value, bottom.thick.value) == pytest.approx((100, 150), abs=0.5)


def test_the_bilayer_fits_better_than_its_published_values():
    result = ir.fit(ir.examples.dmpc())
    assert result.chi2 < 1096 + 450 + 86 - 50
    assert not result.trusted


def test_quartz_copper_silicon_fits_better_than_its_published_values(shared):
    assert ir.fit(quartz(shared)).chi2 < 400  # Table 1 gives 740


def test_fitting_nothing_is_refused():
    with pytest.raises(ir.InputError, match="no data"):
        ir.fit(ir.examples.two_layers())
