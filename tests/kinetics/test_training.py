"""Tiny networks, trained for real."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ipyreflect as ir
from ipyreflect.lab.command import main

RANGES = {"gel.thickness.final": (130, 200), "gel.thickness.tau": (5, 30)}
TINY = {"ranges": RANGES, "maps": 3000, "width": 16, "seed": 3}


def gel(final=160, tau=15):
    sample = ir.Sample([ir.Layer("gel", sld=5, thickness=100, roughness=4)])
    sample["gel"].sld.fix()
    sample["gel"].roughness.fix()
    law = ir.laws.Relaxation(sample["gel"].thickness, final=final, tau=tau)
    law.initial.fix()
    return ir.Kinetics(
        sample, ir.Series(np.linspace(0.015, 0.09, 20), np.arange(0, 60, 3), counts=1e6), [law]
    )


def quiet(_):
    pass


def test_a_network_learns_a_relaxation_law(tmp_path):
    network = ir.train(
        gel(), tmp_path / "gel.npz", ranges=RANGES, maps=25_000, width=64, progress=quiet
    )
    error, guess, narrow, wide = network.accuracy["gel.thickness"]
    assert error < guess / 5
    assert (narrow, wide) == (pytest.approx(0.68, abs=0.06), pytest.approx(0.95, abs=0.04))
    measured = gel()
    measured.series = ir.simulate(gel(final=185, tau=9), seed=1)
    result = ir.predict(measured, tmp_path / "gel.npz")
    assert result.trusted
    assert result.values == pytest.approx(
        {"gel.thickness.final": 185, "gel.thickness.tau": 9}, abs=3
    )
    assert result.values == ir.predict(measured, network).values
    measured.series = ir.simulate(gel(final=400), seed=1)
    assert not ir.predict(measured, network).trusted
    measured.series = measured.series.replaced(t=3 * measured.series.t)
    with pytest.raises(ir.InputError, match="lasts 171"):
        ir.predict(measured, network)
    with pytest.raises(ir.InputError, match="other laws"):
        ir.predict(ir.examples.growth(), network)


def test_an_interruption_or_an_executor_changes_nothing(tmp_path):
    straight = ir.train(gel(), tmp_path / "a.npz", progress=quiet, **TINY)

    def interrupt(step):
        if step.fraction > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ir.train(gel(), tmp_path / "b.npz", progress=interrupt, **TINY)
    with pytest.raises(ir.InputError, match="other settings"):
        ir.train(gel(), tmp_path / "b.npz", progress=quiet, **TINY | {"seed": 4})
    steps = []
    with ThreadPoolExecutor(2) as pool:
        resumed = ir.train(gel(), tmp_path / "b.npz", progress=steps.append, executor=pool, **TINY)
    assert steps[0].fraction > 0.5
    assert all(np.array_equal(resumed.arrays[name], a) for name, a in straight.arrays.items())
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.npz", "b.npz"]


def test_the_command_trains_with_a_progress_bar(tmp_path, capsys):
    ir.save_project(gel(), project := tmp_path / "gel.reflect")
    small = ["--maps", "1000", "--width", "8"]
    options = ["--project", str(project), "--range", "gel.thickness.tau=5:30", "--workers", "1"]
    for name, more in (("gel.npz", options), ("growth.npz", [])):
        assert main(["train", str(tmp_path / name), *small, *more]) == 0
        printed = capsys.readouterr()
        assert "100%" in printed.err
        assert printed.out == f"{ir.load_network(tmp_path / name)}\n"
    assert ir.load_network(tmp_path / "gel.npz").domain.ranges["gel.thickness.tau"] == [5, 30]
    # So little training must not pass for a good one.
    assert not ir.predict(ir.examples.growth(), tmp_path / "growth.npz").trusted
    assert ir.load_network(tmp_path / "growth.npz").domain == ir.load_network().domain


def test_bad_requests_are_refused_before_any_work(tmp_path, monkeypatch):
    for message, options in {
        "no parameter that can vary": {"ranges": {"gel.thickness": (1, 2)}},
        "must rise": {"ranges": {"gel.sld": (2, 1)}},
        "can only lie between": {"flaws": {"gel.roughness": (-5, 5)}},
    }.items():
        with pytest.raises(ir.InputError, match=message):
            ir.train(gel(), tmp_path / "a.npz", **options)
    with pytest.raises(ir.InputError, match="folder that exists"):
        ir.train(gel(), tmp_path / "no/a.npz")
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "ipyreflect.analysis.network.learner", raising=False)
    with pytest.raises(ir.InputError, match="pip install torch"):
        ir.train(gel(), tmp_path / "a.npz", progress=quiet)
