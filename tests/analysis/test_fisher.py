import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import brute_force
import ipyreflect as ir
from ipyreflect.analysis.inversion import covariance_within
from samples import fix_roughness, random_layers, slabs_of, stack, two_angles

SLAB_CASES = ["uncorrelated", "correlated", "thick_film", "fine_resolution", "zero_sld_layer"]


@pytest.mark.parametrize("name", [*SLAB_CASES, "dmpc_d2o", "dmpc_d2o_h2o"])
def test_reference_values(shared, name):
    case = json.loads((shared / "reference/fisher.json").read_text())[name]
    settings = {"resolution": case["resolution_percent_fwhm"], "background": case["background"]}
    if name in SLAB_CASES:
        experiment = two_angles(stack(case["layers_sld_thickness_roughness"]), **settings)
        for key, parameter in experiment.parameters.items():
            parameter.free = key in case["sigma"]
    else:
        runs = case["angle_minutes_points_per_contrast"]
        plan = [
            ir.Measurement(*run, contrast=water) for water in case["water_slds"] for run in runs
        ]
        experiment = ir.Experiment(ir.Bilayer(), plan, **settings)
    info = ir.fisher(experiment)
    assert info.sigma == pytest.approx(case["sigma"], rel=0.005)
    assert info.conditional_sigma == pytest.approx(case["conditional_sigma"], rel=0.005)


# The last five hide narrow resonances below their critical edges.
@pytest.mark.parametrize("seed", [*range(18), 41, 47, 143, 293, 581])
def test_random_stacks_against_brute_force(seed):
    random = np.random.default_rng(seed)
    layers, resolution = random_layers(random, 1 + seed % 6), random.uniform(1, 6)
    info = ir.fisher(two_angles(stack(layers), resolution=resolution))
    q = np.hstack([curve.q for curve in info.problem.curves])
    entries = [(row + 1, column) for row in range(len(layers)) for column in (1, 0, 3)]
    sigma, conditional = brute_force.fisher_sigma(
        q, info.problem.incident, slabs_of(layers), entries, resolution, 1e-6
    )
    assert list(info.sigma.values()) == pytest.approx(sigma, rel=0.005)
    assert list(info.conditional_sigma.values()) == pytest.approx(conditional, rel=0.005)


def test_the_authors_stored_values(shared):
    stored = json.loads((shared / "data/quartz_cu_si/authors_results.json").read_text())
    easy = stored["samples"]["easy_sample"]
    sample = fix_roughness(stack(easy["layers_sld_thickness_roughness"]))
    information = ir.fisher(two_angles(sample, background=1e-7)).information
    found = [1 / information[f"layer{n}.{kind}"] for n in (1, 2) for kind in ("thickness", "sld")]
    assert found == pytest.approx(easy["mean_inverse_diagonal_fisher"], rel=0.01)


@pytest.mark.parametrize("name", ["Si.sld", "resolution"])
def test_parameters_that_move_the_critical_edge_or_the_smearing(name):
    layers, backing = [(3, 60, 3)], (6.3, 3)
    experiment = two_angles(stack(layers, backing))
    experiment.parameters[name].vary()
    info = ir.fisher(experiment)
    q = np.hstack([curve.q for curve in info.problem.curves])

    def curve(step):
        sld, resolution = (6.3 + step, 2) if name == "Si.sld" else (6.3, 2 + 10 * step)
        return brute_force.smeared(
            q, slabs_of(layers, (sld, 3)), q * resolution / 100 / brute_force.FWHM
        )

    slope = (curve(0.002) - curve(-0.002)) / (0.004 if name == "Si.sld" else 0.04)
    expected = np.sum(slope**2 * info.problem.incident / (curve(0) + 1e-6))
    assert info.information[name] == pytest.approx(expected, rel=0.005)


def test_a_null_direction_spoils_only_its_own_parameters():
    split = stack([(4, 60, 2), (4, 40, 2), (8, 150, 2)])
    split["layer2"].sld.link("layer1.sld")
    info = ir.fisher(two_angles(split))
    whole = ir.fisher(two_angles(stack([(4, 100, 2), (8, 150, 2)])))
    lost = [name for name, sigma in info.sigma.items() if sigma == np.inf]
    assert lost == ["layer1.thickness", "layer2.thickness", "layer2.roughness"]
    assert info.sigma["layer3.thickness"] == pytest.approx(
        whole.sigma["layer2.thickness"], rel=1e-3
    )
    assert info.most_entangled("layer1.thickness") == ("layer2.thickness", pytest.approx(-1))


def test_parameters_with_no_effect_or_at_a_limit():
    sample = stack([(4, 100, 0), (2.047, 50, 3)])
    sample["layer2"].sld.fix()
    sample["layer1"].isld.vary()
    info = ir.fisher(two_angles(sample))
    assert [name for name, sigma in info.sigma.items() if sigma == np.inf] == [
        "layer1.roughness",
        "layer2.thickness",
    ]
    assert "not determined" in repr(info)


def test_no_time_determines_nothing_and_time_restores_it(experiment):
    before = ir.fisher(experiment).sigma
    for measurement in experiment.measurements:
        measurement.minutes = 0
    assert not any(ir.fisher(experiment).determined.values())
    experiment.measurements[0].minutes, experiment.measurements[1].minutes = 7.5, 30
    assert ir.fisher(experiment).sigma == before


def test_nothing_planned_or_nothing_free(experiment):
    assert set(ir.fisher(ir.Experiment(experiment.sample)).sigma.values()) == {np.inf}
    for parameter in experiment.parameters.values():
        parameter.fix()
    assert ir.fisher(experiment).matrix.shape == (0, 0)


@given(st.integers(0, 10**6), st.floats(0.1, 50))
def test_information_adds_is_linear_in_time_and_never_negative(seed, factor):
    sample = stack(random_layers(np.random.default_rng(seed), 2))
    low, high, both = (
        ir.fisher(two_angles(sample, minutes)).matrix
        for minutes in [(5, 0), (0, 9), (5 * factor, 9)]
    )
    scale = np.sqrt(np.outer(both.diagonal(), both.diagonal()))
    assert (factor * low + high) / scale == pytest.approx(both / scale, abs=1e-4)
    assert np.linalg.eigvalsh(both / scale).min() > -1e-12


def test_measured_and_planned_add_and_a_prior_counts_once(experiment):
    planned = ir.fisher(experiment).information["top.sld"]
    experiment.data = ir.simulate(experiment, seed=1)
    experiment.sample["top"].sld.prior = (4, 0.01)
    assert ir.fisher(experiment).information["top.sld"] == pytest.approx(
        2 * planned + 1e4, rel=1e-4
    )


@pytest.mark.parametrize("conditional", [False, True])
def test_ellipses_lie_on_their_contours(experiment, conditional):
    info = ir.fisher(experiment)
    pair = np.ix_([1, 4], [1, 4])
    form = info.matrix[pair] if conditional else np.linalg.inv(info.covariance[pair])
    ellipse = info.ellipse("top.thickness", "bottom.thickness", 2, conditional=conditional)
    offsets = ellipse.points().T - [100, 150]
    assert np.einsum("ni,ij,nj->n", offsets, form, offsets) == pytest.approx(4)
    assert ellipse.probability == pytest.approx(0.8647, abs=1e-4)
    assert len(info.ellipses()) == 15


def test_a_points_share_is_what_more_counts_there_would_gain(experiment):
    info = ir.fisher(experiment)
    shares = {run: share.sum() for run, (_, share) in info.sources("top.roughness").items()}
    experiment.measurements[1].minutes *= 1.001
    gain = 1 - (ir.fisher(experiment).sigma["top.roughness"] / info.sigma["top.roughness"]) ** 2
    assert sum(shares.values()) == pytest.approx(1)
    assert gain == pytest.approx(0.001 * shares["plan 2"], rel=0.01)


def test_tables_have_units_and_keep_names_as_text(experiment):
    experiment.sample["top"].name = "<img src=x>"
    info = ir.fisher(experiment)
    assert "Å" in repr(info)
    assert "<img" not in info._repr_html_() + experiment.sample._repr_html_()


def test_a_null_direction_keeps_its_width_and_overwhelming_information_can_be_inverted():
    only_the_sum = np.ones((2, 2))
    covariance = covariance_within(1e6 * only_the_sum, np.array([2.0, 2.0]))
    assert covariance == pytest.approx(np.array([[2, -2], [-2, 2]]), rel=1e-5)
    assert (covariance_within(1e30 * only_the_sum, np.ones(2)).diagonal() > 0).all()
