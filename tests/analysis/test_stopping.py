import math

import pytest

import ipyreflect as ir
from samples import fix_roughness, stack, two_angles


@pytest.fixture
def experiment():
    return two_angles(fix_roughness(stack([(4, 100, 2), (4.5, 150, 2)])), minutes=(1, 4))


def test_stopping_too_early(experiment):
    info, target = ir.fisher(experiment), {"layer1.thickness": 0.5}
    assert info.sigma["layer1.thickness"] == pytest.approx(2.46, abs=0.01)
    assert info.conditional_sigma["layer1.thickness"] == pytest.approx(0.465, abs=0.002)
    assert ir.minutes_to(experiment, target) == pytest.approx(122, abs=1)
    experiment.data = ir.simulate(experiment, seed=0)
    assert ir.minutes_to(experiment, target) == pytest.approx(117, abs=1)
    experiment.measurements = []
    assert ir.minutes_to(experiment, target | {"layer1.sld": 10}) == pytest.approx(117, abs=1)
    assert ir.minutes_to(experiment, {"layer1.thickness": 3}) == 0


def test_never_when_the_plan_cannot_see_it():
    sample = stack([(4, 100, 3)])
    experiment = ir.Experiment(sample, data=ir.simulate(two_angles(sample), seed=0))
    experiment.add(ir.Measurement(0.7, 10, bare=True))
    assert ir.minutes_to(experiment, {"layer1.thickness": 0.01}) == math.inf


def test_bad_targets_and_an_unknown_rate_are_named(experiment):
    with pytest.raises(ir.InputError, match=r"layer1\.roughness"):
        ir.minutes_to(experiment, {"layer1.roughness": 1})
    with pytest.raises(ir.InputError, match="target for"):
        ir.minutes_to(experiment, {"layer1.sld": 0})
    with pytest.raises(ir.InputError, match="count rate is unknown"):
        ir.minutes_to(ir.examples.dmpc(), {"area_per_molecule": 0.1})
