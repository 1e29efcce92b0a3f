"""Files as instruments and programs wrote them."""

import json

import numpy as np
import pytest

import ipyreflect as ir

NEED_TELLING = {
    "xray_log10.log": {"log": True},
    "xray_two_theta.dat": {"wavelength": 1.54},
    "xray_raw_angles.csv": {"wavelength": 1.0, "columns": {"two_theta": "tt", "r": "p100k_roi1"}},
}


def test_every_file_gives_its_expected_values(shared):
    folder = shared / "data/files"
    expected = json.loads((folder / "expected.json").read_text())
    assert len(expected) == 30
    for name, entry in expected.items():
        datasets = ir.load(folder / name, **NEED_TELLING.get(name, {}))
        assert len(datasets) == entry["n_datasets"], name
        for dataset, values in zip(datasets, entry["datasets"], strict=True):
            assert len(dataset) == values["finite_points"], name
            assert np.sum(dataset.r <= 0) == values["nonpositive_R"], name
            for end, index in (("first", 0), ("last", -1)):
                for key, column in (("q", "q"), ("R", "r"), ("dR", "dr"), ("dq_sigma", "dq")):
                    wanted, found = values[end][key], getattr(dataset, column)
                    if wanted is not None:
                        assert found[index] == pytest.approx(wanted, rel=1e-6), (name, key)
                    elif key != "q":
                        assert found is None, (name, key)


@pytest.mark.parametrize("name", NEED_TELLING)
def test_what_a_file_cannot_say_is_asked_for_by_name(shared, name):
    with pytest.raises(ir.InputError) as refusal:
        ir.load(shared / "data/files" / name)
    assert all(f"{argument}=" in str(refusal.value) for argument in NEED_TELLING[name])


@pytest.mark.parametrize(
    ("name", "spins"),
    [
        ("orso_two_spin_states.ort", ["up", "down"]),
        ("ncnr_reductus_two_spin_states.txt", ["down", "up"]),
        ("ncnr_ng1_polarised.reflA", ["down"]),
        ("sns_quicknxs.dat", ["up"]),
        ("orso_three_sets.orb", ["up", "down", None]),
        ("ansto_platypus.xml", [None]),
    ],
)
def test_spin_states(shared, name, spins):
    assert [dataset.spin for dataset in ir.load(shared / "data/files" / name)][:2] == spins[:2]
