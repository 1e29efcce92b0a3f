"""The planner beside HOGBEN's optimisers, on the DMPC bilayer with its roughnesses fixed."""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from hogben.models.bilayers import BilayerDMPC
from hogben.optimise import Optimiser

import ipyreflect as ir
from samples import score
from timing import report, verdict

WATER = (ir.H2O, ir.D2O)


def timed(job: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return job(*arguments, **options), time.perf_counter() - start


def hogben() -> dict[str, tuple[list[ir.Measurement], float, dict[str, Any]]]:
    """For each optimiser: its plan, its seconds, and the same limits in our words."""
    sample = BilayerDMPC()
    for parameter in sample.params:
        parameter.vary = "roughness" not in parameter.name.lower()
    sample.params = [parameter for parameter in sample.params if parameter.vary]
    optimiser, quiet = Optimiser(sample), {"workers": 1, "verbose": False}
    splits = [(0.7, 100, 0.2), (2.3, 100, 0.8)]
    (contrasts, shares, _), first = timed(optimiser.optimise_contrasts, 2, splits, 100, **quiet)
    by_contrast = [
        ir.Measurement(a, 100 * share * split, contrast=c)
        for c, share in zip(contrasts, shares, strict=True)
        for a, _, split in splits
    ]
    (angles, shares, _), second = timed(optimiser.optimise_angle_times, 2, list(WATER), 50, **quiet)
    by_angle = [
        ir.Measurement(a, 50 * share, contrast=c)
        for a, share in zip(angles, shares, strict=True)
        for c in WATER
    ]
    return {
        "optimise_contrasts": (
            by_contrast,
            first,
            {"angles": [0.7, 2.3], "contrasts": WATER, "max_contrasts": 2},
        ),
        "optimise_angle_times": (by_angle, second, {"contrasts": list(WATER), "max_angles": 2}),
    }


def main() -> bool:
    experiment = ir.examples.bilayer()
    ir.optimise(ir.examples.two_layers())
    plan, seconds = timed(ir.optimise, experiment, 100, contrasts=WATER)
    print(f"\n{plan}\nFound in {seconds:.2f} s.")
    view, redraws = ir.ScanView(experiment, "contrast"), []
    view.close()  # so that only the calls below redraw it
    for area in np.linspace(45, 55, 5):
        experiment.sample.area_per_molecule = area
        redraws.append(timed(view.redraw)[1])
    print(f"A scan of 100 contrasts redraws in {np.median(redraws):.2f} s.")
    experiment, rows, ahead = ir.examples.bilayer(), [], []
    for name, (theirs, their_seconds, limits) in hogben().items():
        for criterion in "AE":
            ours, our_seconds = timed(ir.optimise, experiment, 100, criterion=criterion, **limits)
            better = score(experiment, theirs, criterion) / score(
                experiment, ours.measurements, criterion
            )
            ahead.append(better >= 1 and their_seconds >= 100 * our_seconds)
            times = (
                f"{our_seconds:.2f}",
                f"{their_seconds:.0f}",
                f"{their_seconds / our_seconds:.0f}×",
            )
            rows.append((name, criterion, *times, f"{better:.2f}"))
    report(
        "Beside HOGBEN",
        ("optimiser", "scored by", "ours, s", "HOGBEN, s", "gain", "its variance / ours"),
        rows,
    )
    met = [
        verdict(
            "1 s, 97 %, 2.05 times", seconds <= 1 and plan.efficiency >= 0.97 and plan.gain >= 2.05
        ),
        verdict("a scan in 0.3 s", np.median(redraws) <= 0.3),
        verdict("100× HOGBEN, with a plan as good", all(ahead)),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
