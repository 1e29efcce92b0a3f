import json
import subprocess
import sys

import numpy as np
import pytest

import ipyreflect as ir
from ipyreflect.lab.command import main
from ipyreflect.lab.launch import prepared


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def as_json(capsys, *arguments, code=0):
    assert main([*arguments, "--json"]) == code
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def test_fisher_fit_and_plan(experiment, capsys):
    experiment.data = ir.simulate(experiment, seed=1)
    ir.save_project(experiment, "a.reflect")
    assert as_json(capsys, "fisher", "a.reflect")["sigma"] == ir.fisher(experiment).sigma
    fitted = as_json(capsys, "fit", "a.reflect", "--save", "b.reflect")
    assert fitted["values"] == pytest.approx(ir.fit(experiment).values)
    assert ir.load_project("b.reflect").sample["top"].sld.value == fitted["values"]["top.sld"]
    plan = as_json(capsys, "plan", "a.reflect", "--minutes", "30", "--angles", "0.5:1.5")
    assert sum(run["minutes"] for run in plan["measurements"]) == pytest.approx(30, rel=0.01)
    assert all(0.5 <= run["angle"] <= 1.5 for run in plan["measurements"])
    assert main(["fisher", "a.reflect"]) == 0
    assert capsys.readouterr().out == f"{ir.fisher(experiment)}\n"


def test_exit_codes(experiment, capsys):
    ir.save_project(ir.examples.dmpc(), "poor.reflect")
    assert not as_json(capsys, "fit", "poor.reflect", "--method", "local", code=3)["trusted"]
    for measurement in experiment.measurements:
        measurement.minutes = 0
    ir.save_project(experiment, "plan.reflect")
    assert set(as_json(capsys, "fisher", "plan.reflect")["sigma"].values()) == {None}
    for arguments, message in {
        "fit plan.reflect": "no data",
        "fisher missing.reflect": "cannot be opened",
        "predict plan.reflect": "Kinetics",
        "plan plan.reflect --dose 5": "--dose",
        "export plan.reflect nowhere/a.svg": "nowhere",
        "nonsense": "the examples are",
    }.items():
        assert main(arguments.split()) == 2
        assert message in capsys.readouterr().err
    ran = subprocess.run(
        [sys.executable, "-m", "ipyreflect", "fit", "plan.reflect"], capture_output=True
    )
    assert (ran.returncode, ran.stdout, ran.stderr.count(b"\n")) == (2, b"", 1)


def test_a_series_is_predicted_and_planned(capsys):
    ir.save_project(film := ir.examples.growth(), "film.reflect")
    found = as_json(capsys, "predict", "film.reflect")
    assert found["trajectory"]["film.thickness"] == pytest.approx(
        ir.predict(film).trajectory["film.thickness"]
    )
    assert np.sum(
        as_json(capsys, "plan", "film.reflect", "--dose", "1e6")["counts"]
    ) == pytest.approx(1e6, rel=0.02)


def test_what_is_opened_gets_a_new_project(experiment, tmp_path):
    assert [prepared("bilayer").name for _ in range(2)] == ["bilayer.reflect", "bilayer-2.reflect"]
    ir.save(ir.simulate(experiment, seed=1), "run.ort")
    assert len(ir.load_project(prepared("run.ort")).data) == 2
    series = ir.examples.growth().series
    np.savetxt("film.dat", np.column_stack([series.q, series.r.T]))
    (tmp_path / "frames").mkdir()
    for number, r in enumerate(series.r):
        np.savetxt(f"frames/f{number}.dat", np.column_stack([series.q, r]))
    for source in ("film.dat", "frames"):
        assert ir.load_project(prepared(source)).series.r == pytest.approx(series.r)
    assert len(list(prepared("notebooks").parent.glob("*.ipynb"))) == 5


def test_no_curve_from_an_instrument_is_taken_for_a_series(shared):
    for name in json.loads((shared / "data/files/expected.json").read_text()):
        if (file := shared / "data/files" / name).is_file() and name not in UNTOLD:
            assert not isinstance(ir.load_project(prepared(str(file))), ir.Kinetics), name
    with pytest.raises(ir.InputError, match="one curve"):
        ir.load_series(shared / "data/files/isis_hogben_3col.dat")


UNTOLD = ("xray_log10.log", "xray_raw_angles.csv", "xray_two_theta.dat")
