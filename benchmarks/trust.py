"""Are the error bars right? The verdict against sampling, and the checks of Durant et al."""

import sys

import numpy as np

import ipyreflect as ir
from samples import (
    CORRELATED,
    UNCORRELATED,
    fix_roughness,
    quartz,
    quartz_slices,
    random_layers,
    stack,
    two_angles,
)
from timing import SHARED, report, verdict

TABLE_3 = {
    "uncorrelated": (UNCORRELATED, [-0.003, -0.011, -0.002, 0.010]),
    "correlated": (CORRELATED, [-0.012, -0.556, -0.054, 0.286, 0.012, 0.264]),
}


def verdict_against_sampling() -> bool:
    random, outcomes = np.random.default_rng(), []
    for count in range(50):
        found = ir.posterior(
            two_angles(stack(random_layers(random, 1 + count % 6))),
            samples=600,
            most_steps=3000,
            seed=random,
        )
        trust, sampled = found.fit.verdict.trust, found.sigma
        outcomes += [
            (trust[n], abs(found.fit.sigma[n] / sampled[n] - 1) < 0.25) for n in found.names
        ]
    trusted, agrees = np.transpose(outcomes)
    rows = [
        (name, which.sum(), f"{agrees[which].mean():.1%}")
        for name, which in (("trust", trusted), ("doubt", ~trusted))
    ]
    report(
        "50 random samples of 1 to 6 layers",
        ("verdict", "parameters", "Fisher σ within 25 %"),
        rows,
    )
    return verdict("95 % of trusted σ agree with sampling", agrees[trusted].mean() >= 0.95)


def table_3() -> bool:
    rows, coverage = [], []
    for name, (layers, published) in TABLE_3.items():
        experiment = two_angles(fix_roughness(stack(layers)), background=1e-7)
        paper, ours = (
            ir.refit_study(experiment, 1000, method="local", statistic=s)
            for s in ("paper", "poisson")
        )
        coverage += list(ours.coverage.values()) if name == "uncorrelated" else []
        for parameter, value in zip(ours.names, published, strict=True):
            numbers = (
                value,
                paper.bias[parameter],
                ours.bias[parameter],
                ours.scatter[parameter] / 1000**0.5,
            )
            rows.append(
                (name, parameter, *(f"{x:.3f}" for x in numbers), f"{ours.coverage[parameter]:.1%}")
            )
        print(f"{name}: {ir.refit_study(experiment, 50).summary}")
    report(
        "Bias of 1000 fits",
        ("sample", "parameter", "Table 3", "paper's method", "Poisson", "±", "1σ coverage"),
        rows,
    )
    return verdict("1σ covers 63 to 73 %", all(0.63 <= share <= 0.73 for share in coverage))


def real_data() -> bool:
    fits = {
        "DMPC": (ir.fit(ir.examples.dmpc()), 1632),
        "quartz | Cu | Si": (ir.fit(quartz(SHARED)), 740),
    }
    rows = [
        (name, published, f"{fit.chi2:.0f}", fit.trusted) for name, (fit, published) in fits.items()
    ]
    report("Real fits", ("data", "χ² of the published values", "ours", "trusted"), rows)
    slices = quartz_slices(SHARED)
    print(f"\nMeasured against simulated noise\n{ir.compare_noise(slices)}")
    slices.data = [
        ir.Dataset(*(c[d.q > 0.026] for c in (d.q, d.r, d.dr)), name=d.name) for d in slices.data
    ]
    print(f"\nThe same above q = 0.026\n{ir.compare_noise(slices)}")
    return verdict(
        "lower χ² than published", all(fit.chi2 < published for fit, published in fits.values())
    )


def main() -> bool:
    met = [real_data(), verdict_against_sampling(), table_3()]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
