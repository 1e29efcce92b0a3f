"""The Fisher matrix after a changed thickness, beside HOGBEN, on Durant's Table 2 samples."""

import sys
import time
from functools import partial

import numpy as np
from hogben.utils import Fisher
from refnx.reflect import ReflectModel

import brute_force
import ipyreflect as ir
from samples import random_layers, slabs_of, stack, two_angles
from timing import report, seconds, verdict

SAMPLES, CHANGES = 10, 15


def compare(layers: list[list[float]]) -> tuple[float, float, float, float]:
    """Median seconds for us and for HOGBEN, and the worst error in σ of each."""
    experiment = two_angles(stack(layers))
    thickness, info = experiment.sample["layer1"].thickness, ir.fisher(experiment)
    q, incident = np.concatenate([c.q for c in info.problem.curves]), info.problem.incident

    # HOGBEN is handed its q and counts, so that its time holds neither file reading nor simulation.
    structure = ir.to_refnx(experiment.sample)
    theirs = [p for slab in structure[1:-1] for p in (slab.sld.real, slab.thick, slab.rough)]
    for parameter in theirs:
        parameter.bounds = (parameter.value - 0.5, parameter.value + 0.5)  # no rescaling
    order = np.argsort(q)
    peer = Fisher([q[order]], theirs, [incident[order]], [ReflectModel(structure, bkg=1e-6, dq=2)])

    entries = [(row + 1, column) for row in range(len(layers)) for column in (1, 0, 3)]
    truth, _ = brute_force.fisher_sigma(q, incident, slabs_of(layers), entries, 2, 1e-6)
    sigmas = (list(info.sigma.values()), np.sqrt(np.linalg.inv(peer.fisher_information).diagonal()))

    def ours(value: float) -> object:
        thickness.value = value
        return ir.fisher(experiment).matrix

    def hogben(value: float) -> object:
        theirs[1].value = value
        return peer.fisher_information

    time.sleep(0.2)  # lets the linear algebra library's threads go idle
    values = thickness.value + 0.7 * np.arange(1, CHANGES + 1)
    times = [
        np.median([seconds(partial(job, value)) for value in values]) for job in (ours, hogben)
    ]
    return (*times, *(np.abs(sigma / truth - 1).max() for sigma in sigmas))


def main() -> bool:
    random, rows, gains, errors = np.random.default_rng(), [], [], []
    for count in range(1, 7):
        results = np.array([compare(random_layers(random, count)) for _ in range(SAMPLES)])
        ours, hogben = results[:, :2].mean(axis=0) * 1e3
        error, their_error = results[:, 2:].max(axis=0)
        gains.append(hogben / ours)
        errors.append(error)
        rows.append(
            (
                count,
                f"{ours:.2f}",
                f"{hogben:.1f}",
                f"{gains[-1]:.0f}×",
                f"{error:.2%}",
                f"{their_error:.1%}",
            )
        )
    header = ("layers", "ours, ms", "HOGBEN, ms", "gain", "our worst σ error", "HOGBEN's")
    report("Fisher matrix after a changed thickness", header, rows)
    return verdict("at least 10× HOGBEN, within 0.5 %", min(gains) >= 10 and max(errors) < 0.005)


if __name__ == "__main__":
    sys.exit(not main())
