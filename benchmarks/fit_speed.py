"""Global fits and MCMC beside refnx, on the samples of Durant's Table 2 with ±25 % ranges."""

import resource
import sys
import time
from typing import Any

import numpy as np
from emcee.autocorr import integrated_time
from refnx.analysis import CurveFitter, Objective
from refnx.dataset import Data1D
from refnx.reflect import ReflectModel

import ipyreflect as ir
from samples import measured, random_layers, stack, within_a_quarter
from timing import report, seconds, verdict

SAMPLES = {1: 6, 2: 6, 3: 4, 4: 2, 6: 1}
MCMC_SECONDS = 40


def in_refnx(experiment: Any) -> Objective:
    """As the paper does it: χ² with √N errors, without the empty bins."""
    q, r, dr = (np.hstack([getattr(d, name) for d in experiment.data]) for name in ("q", "r", "dr"))
    model = ReflectModel(ir.to_refnx(experiment.sample), bkg=1e-6, dq=2, threads=1)
    order = np.argsort(q)
    return Objective(model, Data1D(tuple(column[order][r[order] > 0] for column in (q, r, dr))))


def global_fits(layers: int, random: np.random.Generator) -> tuple[float, bool, float, bool]:
    """For us and for refnx: the seconds, and whether it did as well as a fit from the truth."""
    experiment = measured(within_a_quarter(stack(random_layers(random, layers))), random)
    from_truth = in_refnx(experiment)
    CurveFitter(from_truth).fit("least_squares", verbose=False)
    our_best = ir.fit(experiment, "local").chi2
    for parameter in experiment.sample.parameters.values():
        if parameter.free:
            parameter.value = random.uniform(*parameter.range)
    start = time.perf_counter()
    result = ir.fit(experiment, seed=random)
    ours = time.perf_counter() - start
    peer = in_refnx(experiment)
    theirs = seconds(lambda: CurveFitter(peer).fit("differential_evolution", verbose=False))
    return ours, result.chi2 < our_best + 1, theirs, peer.chisqr() < from_truth.chisqr() + 1


def sampling_rates(layers: int, random: np.random.Generator) -> tuple[float, float]:
    """Effective samples a second. Ours pays for its fit and burn-in; refnx is given both."""
    experiment = measured(within_a_quarter(stack(random_layers(random, layers))), random)
    start = time.perf_counter()
    found = ir.posterior(experiment, seed=random)
    ours = found.effective_samples / (time.perf_counter() - start)
    peer = in_refnx(experiment)
    walkers = max(20, 2 * len(found.names) + 4)
    fitter = CurveFitter(peer, nwalkers=walkers)
    order = [found.names.index(parameter.name) for parameter in peer.varying_parameters()]
    fitter.initialise(random.permutation(np.unique(found.samples, axis=0))[:walkers, order])
    start = time.perf_counter()
    while time.perf_counter() - start < MCMC_SECONDS:
        fitter.sample(50, pool=1, verbose=False)
    # A short chain underestimates its correlation time, which flatters refnx.
    effective = fitter.chain[..., 0].size / integrated_time(fitter.chain, tol=0).max()
    return ours, effective / (time.perf_counter() - start)


def main() -> bool:
    random, rows, gains, found = np.random.default_rng(), [], [], np.zeros(2)
    ir.reflectivity(ir.Sample(), 0.1)
    for layers, count in SAMPLES.items():
        ours, our_share, theirs, their_share = np.mean(
            [global_fits(layers, random) for _ in range(count)], axis=0
        )
        gains.append(theirs / ours)
        found += count * np.array([our_share, their_share])
        hits = (f"{share * count:.0f} of {count}" for share in (our_share, their_share))
        rows.append((layers, f"{ours:.2f}", f"{theirs:.1f}", f"{gains[-1]:.0f}×", *hits))
    report(
        "Global fit", ("layers", "ours, s", "refnx, s", "gain", "best minimum: ours", "refnx"), rows
    )
    rates = {layers: sampling_rates(layers, random) for layers in (1, 3, 6)}
    rows = [
        (3 * n, f"{ours:.0f}", f"{theirs:.1f}", f"{ours / theirs:.0f}×")
        for n, (ours, theirs) in rates.items()
    ]
    report("MCMC, effective samples a second", ("parameters", "ours", "refnx", "gain"), rows)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"Peak memory: {peak:.0f} MB")
    met = [
        verdict("fits 5× faster, and as often right", min(gains) >= 5 and found[0] >= found[1]),
        verdict(
            "5× the samples, in under 1 GB",
            all(a >= 5 * b for a, b in rates.values()) and peak < 1000,
        ),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
