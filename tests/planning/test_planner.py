from itertools import product

import numpy as np
import pytest
from refnx.analysis import Parameter
from refnx.reflect import SLD

import ipyreflect as ir
from films import errors, random_film
from samples import (
    fix_roughness,
    random_layers,
    score,
    stack,
    two_angles,
    within_a_quarter,
)

WATER = {"contrasts": (ir.H2O, ir.D2O)}


@pytest.fixture
def bilayer():
    return ir.examples.bilayer()


def test_the_bilayer_needs_half_the_time_and_refits_confirm_it(bilayer):
    plan, before = (
        ir.optimise(bilayer, minutes=100, angles=(0.2, 4), criterion="A", **WATER),
        score(bilayer),
    )
    assert len(plan.measurements) <= 6
    assert (plan.efficiency >= 0.97, plan.minutes) == (True, 100)
    assert before / score(bilayer, plan.measurements) == pytest.approx(plan.gain, rel=1e-3)
    assert plan.gain >= 2.05

    def scatter():
        study = ir.refit_study(bilayer, 300, method="local")
        return np.mean((study.errors / ir.fisher(bilayer).problem.free.span) ** 2)

    habitual = scatter()
    plan.apply()
    assert habitual / scatter() == pytest.approx(plan.gain, rel=0.25)
    assert ir.fisher(bilayer).sigma == pytest.approx(plan.sigma, rel=1e-3)


@pytest.mark.parametrize(("seed", "criterion"), list(product(range(3), "ADE")))
def test_against_exhaustive_search(seed, criterion):
    experiment = ir.Experiment(fix_roughness(stack(random_layers(np.random.default_rng(seed), 2))))
    angles = [0.3, 1, 3]
    if seed == 2:
        experiment.data = ir.simulate(two_angles(experiment.sample, (1, 1)), 0)

    def of(*minutes):
        return score(
            experiment,
            [ir.Measurement(*run) for run in zip(angles, minutes, strict=True)],
            criterion,
        )

    grid = {
        (a, b, 60 - a - b): of(a, b, 60 - a - b)
        for a in range(0, 61, 3)
        for b in range(0, 61 - a, 3)
    }
    plan = ir.optimise(experiment, 60, angles=angles, criterion=criterion)
    found = score(experiment, plan.measurements, criterion)
    assert found <= min(grid.values()) * 1.01
    assert 0.95 < plan.efficiency <= min(grid.values()) / found + 1e-3
    single = ir.optimise(experiment, 60, angles=angles, criterion=criterion, max_measurements=1)
    best_single = min(value for minutes, value in grid.items() if 60 in minutes)
    assert score(experiment, single.measurements, criterion) == pytest.approx(best_single, rel=1e-3)


def test_the_bound_holds_against_settings_between_the_candidates(bilayer):
    plan = ir.optimise(bilayer, 100, **WATER)
    finer = ir.optimise(
        bilayer,
        100,
        angles=np.geomspace(0.2, 4, 70).tolist(),
        contrasts=np.linspace(-0.56, 6.36, 50).tolist(),
    )
    assert plan.efficiency <= score(bilayer, finer.measurements) / score(bilayer, plan.measurements)


def test_the_plan_does_not_depend_on_units():
    def plan(unit):
        thickness, top, bottom = (
            Parameter(100 / unit, "d", (50 / unit, 150 / unit), True),
            SLD(4)(100, 3),
            SLD(6)(40, 3),
        )
        top.thick.constraint = thickness * unit
        bottom.sld.real.setp(vary=True, bounds=(4, 8))
        return ir.optimise(ir.Experiment(SLD(0) | top | bottom | SLD(2)(0, 3)), 60).to_csv()

    assert plan(1) == plan(10)


def test_what_was_measured_changes_what_comes_next(bilayer):
    bilayer.measurements = bilayer.measurements[:2]
    bilayer.data = ir.simulate(bilayer, 0)
    assert all(m.contrast < 4 for m in ir.optimise(bilayer, 20, **WATER).measurements)


def test_interest_limits_and_changeover(bilayer):
    general, focused = (
        ir.optimise(bilayer, 100, interest=i, **WATER) for i in (None, "area_per_molecule")
    )
    assert focused.sigma["area_per_molecule"] < 0.9 * general.sigma["area_per_molecule"]
    few = ir.optimise(bilayer, 100, max_angles=2, max_contrasts=2, **WATER).measurements
    assert (len({m.angle for m in few}), len({m.contrast for m in few})) == (2, 2)
    slow = ir.optimise(bilayer, 100, changeover={"contrast": 40}, **WATER)
    assert (slow.changeover, sum(m.minutes for m in slow.measurements)) == (40, 60)


def test_targets_in_the_least_time(bilayer):
    targets = {"area_per_molecule": 0.2, "oxide_thickness": 0.3}
    plan = ir.optimise(bilayer, targets=targets, **WATER)
    assert all(plan.sigma[name] <= sigma * 1.001 for name, sigma in targets.items())
    assert plan.efficiency > 0.95
    assert plan.current_minutes == pytest.approx(ir.minutes_to(bilayer, targets), rel=0.03)
    with pytest.raises(ir.InputError, match="too few"):
        ir.optimise(bilayer, 10, targets=targets, **WATER)
    bilayer.data = ir.simulate(bilayer, 0)
    assert ir.optimise(bilayer, targets={"area_per_molecule": 5}).measurements == []


@pytest.mark.parametrize("robust", ["average", "worst"])
def test_robust_plans_do_better_over_the_ranges(robust):
    from ipyreflect.analysis.planning.goal import scenarios

    experiment = two_angles(within_a_quarter(stack([(4, 30, 4)])))
    experiment.sample["layer1"].thickness.vary(10, 400)
    plans = [ir.optimise(experiment, 60, robust=kind).measurements for kind in (None, robust)]
    problem, scores = ir.fisher(experiment).problem, []
    for values in scenarios(problem, robust, None, 0):
        for name, value in zip(problem.free.names, values[problem.free.columns], strict=True):
            experiment.parameters[name].value = value
        scores.append([score(experiment, plan) for plan in plans])
    plain, hedged = (np.mean if robust == "average" else np.max)(scores, axis=0)
    assert hedged < plain


def test_a_plan_over_a_posterior(experiment):
    experiment.data = ir.simulate(experiment, 0)
    assert ir.optimise(experiment, 30, over=ir.posterior(experiment, samples=200)).efficiency > 0.95


def test_impossible_requests_name_their_cause(bilayer):
    bilayer.sample.oxide_sld.vary()
    with pytest.raises(ir.InputError, match=r"can determine oxide_hydration, oxide_sld"):
        ir.optimise(bilayer, 100, contrasts=[6.36])
    with pytest.raises(ir.InputError, match="max_contrasts=1"):
        ir.optimise(bilayer, 100, max_contrasts=1, **WATER)
    for options, cause in (
        ({"angles": (4, 1)}, "angles"),
        ({"criterion": "Q"}, "criterion"),
        ({"changeover": {"tea": 5}}, "tea"),
    ):
        with pytest.raises(ir.InputError, match=cause):
            ir.optimise(bilayer, 100, **options)


def test_the_run_sheet(bilayer):
    plan = ir.optimise(bilayer, 100, angles=[1], contrasts=[ir.H2O, 2.9])
    header, first, _ = plan.to_csv().splitlines()
    assert header == "run,angle (°),minutes,contrast,H2O (%),D2O (%)"
    assert first.endswith(",2.9,50,50")
    assert "50:50" in repr(plan)


def test_a_magnetic_reference_layer_is_designed_and_both_spins_are_used():
    under = ir.Layer("under", sld=8, thickness=5, roughness=3, magnetic_sld=3)
    experiment = two_angles(fix_roughness(ir.Bilayer([under])), instrument="OFFSPEC polarised")
    for parameter in under.own.values():
        parameter.fix()
    assert {m.spin for m in ir.optimise(experiment, 100).measurements} == {"up", "down"}
    before, design = (
        score(experiment),
        ir.optimise_sample(experiment, {"under.thickness": (5, 200)}),
    )
    scanned = []
    for under.thickness in np.linspace(5, 200, 30):
        scanned.append(score(experiment))
    design.apply()
    assert score(experiment) <= min(scanned) * 1.001
    assert design.gain == pytest.approx(before / score(experiment), rel=0.05)


def test_planned_points_of_a_growth_need_half_the_dose_of_random_ones():
    plan = ir.optimise(ir.growth(random_film(0).series), dose=1e5)
    planned, chance = [], []
    for seed in range(7):
        film = random_film(100 + seed, counts=2e5 / plan.series.present.sum())
        for found, series in (
            (chance, film.series.sparse(plan.series.present.sum(), seed)),
            (planned, plan.series),
        ):
            film.series = series
            result = ir.fit(ir.growth(ir.simulate(film, seed), start=0))
            found.append(errors(result.trajectory, ir.trajectory(film))[0])
    assert plan.series.counts.sum() == pytest.approx(1e5)
    assert np.median(planned) <= np.median(chance)
