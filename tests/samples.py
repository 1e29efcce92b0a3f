"""Samples that several tests and the benchmarks share."""

import numpy as np

import ipyreflect as ir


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
