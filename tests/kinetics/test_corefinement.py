from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ipyreflect as ir
from films import dip, errors, polymer, random_film, tuebingen
from samples import fix_roughness, stack


def test_the_papers_series(shared):
    series, manual = dip(shared)
    film = ir.growth(series)
    result = ir.fit(film)
    thickness, roughness, _ = errors(result.trajectory, manual)
    assert (result.trusted, thickness <= 9.6, roughness <= 1.5) == (True, True, True)
    assert "d" in result.left_open
    assert errors(ir.trajectory(film), manual)[0] > 25
    result.apply()
    assert ir.trajectory(film)["film.thickness"] == pytest.approx(
        result.trajectory["film.thickness"]
    )


@pytest.mark.parametrize(
    "degrade", [lambda s, seed: s.sparse(50, seed), lambda s, seed: s.noisy(30, seed)]
)
def test_fifty_points_or_thirty_counts_are_enough(shared, degrade):
    series, manual = dip(shared)
    found = [
        errors(ir.fit(ir.growth(degrade(series, seed))).trajectory, manual)[0] for seed in range(5)
    ]
    assert np.median(found) < 12


@pytest.mark.parametrize(("name", "most"), [("DIP_1", 4), ("PEN_1", 5), ("PEN_2", 5)])
def test_the_tuebingen_series(shared, name, most):
    series, published = tuebingen(shared, name)
    result = ir.fit(ir.growth(series))
    assert result.trusted
    assert errors(result.trajectory, published)[0] < most


@pytest.mark.parametrize("name", ["PEN_1", "PEN_2"])
def test_a_film_that_was_already_there_is_not_trusted_if_the_start_is_held(shared, name):
    film = ir.growth(tuebingen(shared, name)[0])
    film.start.fix()
    assert "spline" in ir.fit(film).summary


def test_the_shrinking_polymer(shared):
    kinetics, published = polymer(shared)
    result = ir.fit(kinetics)
    assert result.trusted
    assert result.trajectory["PVF.thickness"] == pytest.approx(published["pvf_thickness"], rel=0.02)


@pytest.mark.parametrize(("seed", "speed"), [(1, 0.17), (2, 0.5), (3, 1), (4, 2.7)])
def test_simulated_films_from_thin_to_thick_with_honest_bands(seed, speed):
    film = random_film(seed, speed=speed, counts=1e5)
    truth = ir.trajectory(film)
    result = ir.fit(ir.growth(ir.simulate(film, seed)))
    assert result.trusted
    for name, course in truth.items():
        pulls = (result.trajectory[name] - course)[1:] / result.band[name][1:]
        assert np.sqrt(np.mean(pulls**2)) < 2.5
    assert errors(result.trajectory, truth)[0] < 0.3


def test_a_few_fixed_q_with_uneven_times():
    film = random_film(5, counts=1e6)
    film.series = ir.Series(
        [0.06, 0.1, 0.189], np.sort(np.random.default_rng(0).uniform(0, 16, 150)), counts=1e6
    )
    result = ir.fit(ir.growth(ir.simulate(film, 0), start=0))
    assert errors(result.trajectory, ir.trajectory(film))[0] < 2


def test_the_wafer_and_the_set_up_can_be_freed():
    film = random_film(6, counts=1e7)
    wanted = {"scale": 0.85, "q_offset": 4e-4, "background": 2e-6, "oxide.thickness": 13}
    for name, value in wanted.items():
        film.parameters[name].value = value
    fresh = ir.growth(ir.simulate(film, 0))
    for name in wanted:
        fresh.parameters[name].vary()
    values = ir.fit(fresh).values
    assert {name: values[name] for name in wanted} == pytest.approx(wanted, rel=0.05)


def test_a_wrong_law_is_not_trusted_and_a_spline_mends_it():
    sample = fix_roughness(stack([(4, 100, 3)]))
    thickness, series = (
        sample["layer1"].thickness,
        ir.Series(np.linspace(0.015, 0.15, 60), range(30), counts=1e7),
    )
    kinetics = ir.Kinetics(
        sample,
        series,
        [ir.laws.Function(thickness, lambda t: 200 + 80 * np.sin(t / 5))],
        resolution=3,
    )
    truth, kinetics.series = ir.trajectory(kinetics)["layer1.thickness"], ir.simulate(kinetics, 0)
    assert ir.fit_each_frame(kinetics).trajectory["layer1.thickness"] == pytest.approx(truth, abs=1)
    kinetics.laws = [ir.laws.Linear(thickness, rate=1)]
    assert "single frames fit" in ir.fit(kinetics).summary
    kinetics.laws = [ir.laws.Spline(thickness, np.linspace(0, 29, 9).tolist())]
    result = ir.fit(kinetics)
    assert result.trusted
    assert result.trajectory["layer1.thickness"] == pytest.approx(truth, abs=1.5)


def test_the_study_has_its_baselines_and_is_the_same_on_an_executor():
    film = ir.growth(ir.simulate(random_film(7, frames=20, points=40)))
    options = {"points": [60], "counts": [], "trials": 1}
    study = ir.degradation_study(film, **options)
    with ThreadPoolExecutor(2) as executor:
        assert repr(ir.degradation_study(film, executor=executor, **options)) == repr(study)
    for source in ("measured", "simulated"):
        assert (
            study.median("film.thickness", source=source, points=60)
            < 2
            < study.median("film.thickness", "no data", source)
        )
    assert np.isnan(study.median("film.thickness", "single frames", points=60))
