"""A stand-in for a data reduction: another process that rewrites one run's file."""

import subprocess
import sys

import numpy as np

import ipyreflect as ir

MONITOR = """
import ipyreflect as ir
calls, experiment = [], ir.Experiment(ir.examples.two_layers().sample)
monitor = ir.Monitor(experiment, "reduced", {"top.thickness": 0.08}, callback=calls.append)
monitor
"""
WRITE = "import sys, time; open(sys.argv[1], 'w').write(sys.stdin.read()); print(time.time())"


def rewrite(folder, minutes):
    """Write the run as it is after so many minutes, and return when that was done."""
    plan = ir.Experiment(ir.examples.two_layers().sample, [ir.Measurement(1.2, minutes, 90)])
    (data,) = ir.simulate(plan, seed=minutes)
    text = "".join(
        "{:.6e} {:.6e} {:.6e}\n".format(*row) for row in np.column_stack([data.q, data.r, data.dr])
    )
    folder.mkdir(exist_ok=True)
    return float(
        subprocess.check_output(
            [sys.executable, "-c", WRITE, folder / "run1.dat"], input=text, text=True
        )
    )
