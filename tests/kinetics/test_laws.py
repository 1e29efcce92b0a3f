import json

import numpy as np
import pytest

import brute_force
import ipyreflect as ir
from films import random_film
from samples import fix_roughness, slabs_of, stack

Q, T = np.linspace(0.01, 0.2, 40), np.array([0, 1, 2.5, 4, 9])


def test_reference_growth(shared):
    reference = json.loads((shared / "reference/growth.json").read_text())
    film = ir.growth(ir.Series(Q, reference["times"]))
    for case in reference["cases"]:
        for name, value in case["parameters"].items():
            film.parameters[name].value = value
        for kind in ("thickness", "roughness"):
            assert ir.trajectory(film)[f"film.{kind}"] == pytest.approx(case[kind], abs=0.02)


@pytest.mark.parametrize("seed", range(6))
def test_random_growth_against_scipy(seed):
    film = random_film(seed, frames=12, speed=0.3 + seed / 3)
    values = {name: p.value for name, p in film.laws[0].own.items() if name != "monolayer"}
    found = ir.trajectory(film)
    expected = brute_force.growth_by_scipy(film.series.t, **values)
    assert np.array([found["film.thickness"], found["film.roughness"]]) == pytest.approx(
        np.array(expected), abs=0.02
    )


def test_growth_starts_at_the_bare_wafer_and_roughness_adds_in_quadrature():
    film = random_film(0)
    r, course, q = ir.simulate(film).r, ir.trajectory(film), film.series.q
    assert r[0] == pytest.approx(
        brute_force.parratt(q, slabs_of([(17.8, 10, 2.5)], (20, 1))), rel=2e-3
    )
    top = (
        course["film.sld"][50],
        course["film.thickness"][50],
        np.hypot(course["film.roughness"][50], 2.5),
    )
    assert r[50] == pytest.approx(
        brute_force.parratt(q, slabs_of([top, (17.8, 10, 2.5)], (20, 1))), rel=1e-6
    )


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda p: ir.laws.Linear(p, rate=-20), np.maximum(100 - 20 * T, 0)),
        (lambda p: ir.laws.PowerLaw(p, rate=30, exponent=0.5), 100 + 30 * T**0.5),
        (lambda p: ir.laws.Relaxation(p, final=60, tau=3), 60 + 40 * np.exp(-T / 3)),
        (
            lambda p: ir.laws.Avrami(p, final=200, tau=3, exponent=2),
            200 - 100 * np.exp(-((T / 3) ** 2)),
        ),
        (lambda p: ir.laws.Spline(p, [0, 2, 5], [10, 30, 60]), 10 + 10 * T),
        (
            lambda p: ir.laws.Function(p, lambda t, size: size * (2 + np.sin(t)), size=40),
            80 + 40 * np.sin(T),
        ),
        (lambda p: ir.laws.RateEquations(p, lambda t, y, k: k / y, k=900), np.sqrt(1e4 + 1800 * T)),
    ],
)
def test_each_law_and_its_smeared_curves(make, expected):
    sample = stack([(4, 100, 3)])
    kinetics = ir.Kinetics(
        sample,
        ir.Series(Q, T),
        [make(sample["layer1"].thickness)],
        resolution=4,
        scale=0.9,
        background=1e-6,
    )
    assert ir.trajectory(kinetics)["layer1.thickness"] == pytest.approx(expected, abs=1e-4)
    curve = brute_force.smeared(Q, slabs_of([(4, expected[2], 3)]), Q * 0.04 / brute_force.FWHM)
    assert ir.simulate(kinetics).r[2] == pytest.approx(0.9 * curve + 1e-6, rel=1e-3)


def test_exposure_start_and_links():
    sample = stack([(4, 100, 3), (2, 50, 3)])
    sample["layer2"].thickness.link("200 - layer1.thickness")
    law = ir.laws.Linear(sample["layer1"].thickness, rate=1)
    kinetics = ir.Kinetics(
        sample, ir.Series(Q, T), [law], exposure=([0, 2, 4], [0, 20, 22]), start=1
    )
    assert ir.trajectory(kinetics)["layer1.thickness"] == pytest.approx([100, 100, 110.5, 112, 117])
    assert ir.simulate(kinetics).r[4] == pytest.approx(
        brute_force.parratt(Q, slabs_of([(4, 117, 3), (2, 83, 3)]))
    )


@pytest.mark.parametrize("resolution", [0, 3])
def test_fisher_of_a_plan_against_plain_differences(resolution):
    sample = fix_roughness(stack([(4, 100, 3)]))
    law = ir.laws.Relaxation(sample["layer1"].thickness, final=160, tau=3)
    kinetics = ir.Kinetics(
        sample, ir.Series(Q + 0.003, T, counts=1e6), [law], resolution=resolution
    )
    for parameter in (kinetics.scale, kinetics.q_offset):
        parameter.vary()

    def model(initial, final, tau, sld, scale, offset):
        q, stacks = (
            Q + 0.003,
            [slabs_of([(sld, final + (initial - final) * np.exp(-t / tau), 3)]) for t in T],
        )
        if not resolution:
            return scale * np.hstack([brute_force.parratt(q + offset, slabs) for slabs in stacks])
        return scale * np.hstack(
            [
                brute_force.smeared(q + offset, slabs, q * 0.03 / brute_force.FWHM)
                for slabs in stacks
            ]
        )

    x, steps = np.array([100, 160, 3, 4, 1, 0]), np.array([1e-3, 1e-3, 1e-4, 1e-4, 1e-3, 1e-7])
    jacobian = np.array([(model(*x + h) - model(*x - h)) / (2 * h.sum()) for h in np.diag(steps)])
    expected = np.sqrt(np.linalg.inv(jacobian * 1e6 / model(*x) @ jacobian.T).diagonal())
    assert list(ir.fisher(kinetics).sigma.values()) == pytest.approx(expected, rel=0.005)


def test_impossible_kinetics_are_refused_by_name():
    sample, other = stack([(4, 100, 3)]), stack([(4, 100, 3)])
    thickness, series = sample["layer1"].thickness, ir.Series(Q, T)
    with pytest.raises(ir.InputError, match="not part of the sample"):
        ir.Kinetics(other, series, [ir.laws.Linear(thickness, 1)])
    with pytest.raises(ir.InputError, match="only one law"):
        ir.Kinetics(sample, series, [ir.laws.Linear(thickness, 1), ir.laws.Linear(thickness, 2)])
    with pytest.raises(ir.InputError, match="ZeroDivisionError"):
        ir.simulate(ir.Kinetics(sample, series, [ir.laws.Function(thickness, lambda t: 1 / 0)]))
    with pytest.raises(ir.InputError, match="only a plan"):
        ir.fit(ir.growth(series))
