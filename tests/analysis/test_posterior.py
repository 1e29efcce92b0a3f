import numpy as np
import pytest
from scipy import special, stats

import brute_force
import ipyreflect as ir
from samples import fix_roughness, measured, random_layers, slabs_of, stack, two_angles


@pytest.mark.parametrize("method", ["mcmc", "nested"])
def test_moments_and_evidence_against_integration_on_a_grid(method):
    sample = stack([(4, 100, 2)])
    layer = sample["layer1"]
    layer.sld.fix()
    layer.roughness.vary(0, 10)
    layer.thickness.vary(96, 104).prior = (99.5, 1)
    experiment = measured(sample, seed=3, minutes=(1, 4))
    q, counts, incident = (
        np.hstack([getattr(d, name) for d in experiment.data])
        for name in ("q", "counts", "incident")
    )
    curve = brute_force.convolution(q, q * 0.02 / brute_force.FWHM, slabs_of([(4, 100, 2)]), 600)
    grid = (
        np.array(np.meshgrid(96.1 + 0.2 * np.arange(40), 0.125 + 0.25 * np.arange(40)))
        .reshape(2, -1)
        .T
    )
    logs = [
        stats.poisson.logpmf(counts.round(), (curve(slabs_of([(4, *x)])) + 1e-6) * incident).sum()
        for x in grid
    ]
    logs += stats.truncnorm.logpdf(grid[:, 0], -3.5, 4.5, 99.5, 1) + np.log(0.2 * 0.25 / 10)
    weights = special.softmax(logs)
    sigma = np.sqrt(weights @ (grid - weights @ grid) ** 2)

    found = ir.posterior(experiment, method)
    assert found.converged
    assert (found.samples.mean(axis=0) - weights @ grid) / sigma == pytest.approx([0, 0], abs=0.12)
    assert list(found.sigma.values()) == pytest.approx(sigma, rel=0.08)
    assert found.log_evidence == pytest.approx(
        special.logsumexp(logs), abs=0.05 + 3 * found.log_evidence_error
    )


def test_a_plan_is_simulated_seeded_and_matches_fisher(experiment):
    fix_roughness(experiment.sample)
    first, second = (ir.posterior(experiment, seed=4) for _ in range(2))
    assert first.sigma == pytest.approx(ir.fisher(experiment).sigma, rel=0.08)
    assert first.samples.tolist() == second.samples.tolist()
    assert experiment.data == ()


def test_a_chain_that_is_cut_short_says_so():
    found = ir.posterior(two_angles(ir.Bilayer()), most_steps=100)
    assert not found.converged
    assert "Not converged" in repr(found)


def test_the_bilayer_in_d2o_alone_is_not_trusted():
    plan = [ir.Measurement(0.7, 15, contrast=6.35), ir.Measurement(2, 60, contrast=6.35)]
    assert not any(ir.verdict(ir.Experiment(ir.Bilayer(), plan, background=5e-6)).trust.values())


def test_strong_correlation_alone_is_trusted_but_a_nearby_bound_is_not():
    experiment = two_angles(fix_roughness(stack([(4, 200, 2), (6, 6, 2)])), minutes=(3e4, 1e5))
    assert np.abs(np.triu(ir.fisher(experiment).correlation, 1)).max() > 0.97
    assert ir.verdict(experiment).trusted
    experiment.sample["layer1"].sld.vary(3, 4)
    assert "bound" in ir.verdict(experiment).reasons["layer1.sld"]


def test_where_the_verdict_is_trust_sampling_agrees():
    agreements = []
    for seed in range(1000, 1008):
        found = ir.posterior(
            two_angles(stack(random_layers(np.random.default_rng(seed), 1 + seed % 3))), samples=500
        )
        trusted = [name for name, trust in found.fit.verdict.trust.items() if trust]
        agreements += [
            abs(found.fit.sigma[name] / found.sigma[name] - 1) < 0.25 for name in trusted
        ]
    assert len(agreements) > 25
    assert np.mean(agreements) >= 0.95
