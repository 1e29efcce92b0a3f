"""Samples that several tests and the benchmarks share."""

import numpy as np

import ipyreflect as ir

# The samples of Durant's Fig. 2.
UNCORRELATED = [(4, 100, 2), (8, 150, 2)]
CORRELATED = [(3, 50, 2), (5.5, 30, 6), (6, 35, 2)]


def stack(layers, backing=(2.047, 2)):
    """Layers given as (SLD, thickness, roughness), named layer1, layer2, …, under air."""
    return ir.Sample(
        [ir.Layer(f"layer{n}", *values) for n, values in enumerate(layers, 1)],
        backing=ir.Medium("Si", *backing),
    )


def slabs_of(layers, backing=(2.047, 2)):
    rows = [(thickness, sld, 0, roughness) for sld, thickness, roughness in layers]
    return np.array([(0, 0, 0, 0), *rows, (0, backing[0], 0, backing[1])], dtype=float)


def random_layers(random, count):
    """As in Table 2 of Durant et al."""
    return random.uniform([-1, 20, 2], [10, 1000, 8], (count, 3)).tolist()


def two_angles(sample, minutes=(7.5, 30), **settings):
    plan = [
        ir.Measurement(angle, time, 70) for angle, time in zip((0.7, 2.0), minutes, strict=True)
    ]
    return ir.Experiment(sample, plan, **settings)


def fix_roughness(sample):
    for name, parameter in sample.parameters.items():
        if name.endswith("roughness"):
            parameter.fix()
    return sample


def within_a_quarter(sample):
    """Every free parameter gets the range of Durant's Table 2."""
    for parameter in sample.parameters.values():
        if parameter.free:
            parameter.vary(*sorted([0.75 * parameter.value, 1.25 * parameter.value]))
    return sample


def measured(sample, seed, **settings):
    """An experiment with simulated data, and nothing planned."""
    return ir.Experiment(sample, data=ir.simulate(two_angles(sample, **settings), seed))


def quartz(shared):
    """Table 1 of Durant et al."""
    sample = stack([(1.795, 790.7, 24.5), (6.385, 297.9, 3.5)], backing=(3.354, 12.9))
    data = ir.load(shared / "data/quartz_cu_si/QCS_all.dat")
    return ir.Experiment(sample, data=data, scale=0.783, background=8e-7, resolution=2.5)


def quartz_slices(shared):
    """The 1.5 min slices of Durant's Fig. 1, each with the measurement that it was."""
    experiment, angles = quartz(shared), (0.3, 0.4, 0.5, 0.6, 0.7, 2.0)
    experiment.data = [
        ir.load(shared / f"data/quartz_cu_si/QCS_{10 * a:02.0f}_1uA.dat") for a in angles
    ]
    experiment.measurements = [ir.Measurement(angle, 1.5) for angle in angles]
    return experiment


def score(experiment, measurements=None, criterion="A", names=None):
    """A plan's variance by a criterion, in units of the ranges, from ir.fisher alone."""
    trial = experiment.with_data([])
    trial.measurements = experiment.measurements if measurements is None else measurements
    info = ir.fisher(trial)
    chosen = [info.names.index(name) for name in names or info.names]
    span = info.problem.free.span[chosen]
    block = info.covariance[np.ix_(chosen, chosen)] / np.outer(span, span)
    if not np.isfinite(block).all():
        return np.inf
    variances = np.linalg.eigvalsh(block)
    return {"A": variances.mean(), "D": np.exp(np.log(variances).mean()), "E": variances.max()}[
        criterion
    ]
