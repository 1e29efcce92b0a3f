"""Column files as people save and type them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from refnx.dataset import ReflectDataset

import ipyreflect as ir
from ipyreflect.io.load import load_content
from ipyreflect.io.scan import Options

ROWS = [(0.02, 0.9, 0.01), (0.01, -2e-7, 0.002), (0.02, 0.125, 0.004)]


def text(separator=" ", decimal=".", header="", end="\n", form="{}"):
    lines = [separator.join(form.format(x).replace(".", decimal) for x in row) for row in ROWS]
    return header + end.join(lines) + end


def load(content, encoding="utf-8", **options):
    return load_content(content.encode(encoding), "run.dat", Options(**options))


@pytest.mark.parametrize(
    "content",
    [
        text(),
        text(", ", header="Q, R, dR\n", end="\r\n"),
        text(";", ",", header="sep=;\nMy sample, 25 °C\n\nq;r;dr\n"),
        text("\t", ",", end="\r"),
        text(" ", ",", header="Run 12345 2026\n"),
        text(",", ",", form='"{}"'),
        text(",", end=",,\n,,,\n"),
        text(header="# Qz (1/Å)   R(q)   error(R)\n# a comment\n") + "End of data\n",
        text(" | ", form="{:E}").replace("E", "D"),
        text().replace("-", "\N{MINUS SIGN}"),
        "\n".join(f"{dr},{r},{q}" for q, r, dr in [("QZ", "Reflectivity", "sigma_R"), *ROWS]),
        "\n".join(
            f"{n},{q},{r},{dr}"
            for n, (q, r, dr) in zip(["", 0, 1, 2], [("q", "R", "dR"), *ROWS], strict=True)
        ),
        "q,R,dR\nnm^-1,-,-\n" + "\n".join(f"{10 * q},{r},{dr}" for q, r, dr in ROWS),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_same_numbers_however_they_are_written(content, encoding):
    (data,) = load(content, encoding)
    assert np.column_stack([data.q, data.r, data.dr]) == pytest.approx(np.array(ROWS))
    assert data.dq is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no table"),
        (text() + "0.03 0.1\n", "line 4"),
        (text() + "0.03 O.1 0.01\n" + text(), "line 4"),
        ("x0.01 0.5 0.01\n" + text() * 2, "line 1"),
        ("0.1 0.2 0.3 0.4 0.5\n0.2 0.2 0.3 0.4 0.5\n", "columns="),
        ("q R R\n" + text(), "could each be"),
        ("q R blah\n" + text(), "'blah'"),
        ("# all in 1/nm\n" + text(), "q_unit="),
        ("1.5 0.1\n4.5 0.01\n", "q_unit="),
        ("0.01 -0.1\n0.02 -1.5\n0.03 -3\n", "log=True"),
        ("2theta counts\n1.5 100\n", "wavelength="),
    ],
)
def test_what_is_damaged_or_ambiguous_is_refused_with_its_cause(content, cause):
    with pytest.raises(ir.InputError, match=r"run\.dat") as refusal:
        load(content)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("heading", "value", "convention"),
    [
        ("dq", 0.001 * 2.35482, "FWHM"),
        ("sigma_q", 0.001, "sigma"),
        ("dQ (FWHM)", 0.001 * 2.35482, "FWHM"),
        ("dq/q (%)", 5 * 2.35482, "FWHM"),
    ],
)
def test_the_resolution_convention_is_shown_and_can_be_changed(heading, value, convention):
    (data,) = load(f"q,R,dR,{heading}\n0.02,1,0.1,{value}\n")
    assert (data.dq[0], data.dq_convention) == (pytest.approx(0.001), convention)
    assert convention in data.resolution_note
    data.read_dq_as("sigma")
    assert data.dq[0] == pytest.approx(0.001 * (2.35482 if convention == "FWHM" else 1))


def test_orso_units_and_value_is():
    (data,) = load(
        "# # ORSO reflectivity data file | 1.0 standard | YAML encoding\n# columns:\n"
        "# - {name: Qz, unit: 1/nm}\n# - {name: R}\n# - {error_of: R}\n"
        "# - {error_of: Qz, value_is: FWHM}\n0.2 1 0.1 0.01\n0.3 nan nan nan\n"
    )
    assert (data.q[0], data.dq[0]) == pytest.approx((0.02, 0.000425), rel=1e-3)
    assert "read as a FWHM" in repr(data)
    assert "1 rows without q or R" in repr(data)


@pytest.mark.parametrize("suffix", [".ort", ".csv"])
def test_saving_and_opening_changes_nothing(experiment, tmp_path, suffix):
    experiment.measurements[0].contrast, experiment.measurements[0].spin = 6.36, "down"
    saved = [*ir.simulate(experiment, 1), ir.Dataset(*np.transpose(ROWS), name='=1+1,=2;"x"\t<b>')]
    ir.save(saved, tmp_path / f"runs{suffix}")
    for before, after in zip(saved, ir.load(tmp_path / f"runs{suffix}"), strict=True):
        for name in ("q", "r", "dr", "dq", "incident", "name", "spin", "minutes"):
            assert np.array_equal(getattr(before, name), getattr(after, name)), name
        assert [(p.value, p.inherited) for p in before.own.values()] == [
            (p.value, p.inherited) for p in after.own.values()
        ]
    if suffix == ".csv":
        assert "=" not in (tmp_path / "runs.csv").read_text()


def test_others_can_read_our_orso_files(experiment, tmp_path):
    from orsopy.fileio import load_orso

    data = ir.simulate(experiment, 1)
    ir.save(data, tmp_path / "runs.ort")
    assert load_orso(tmp_path / "runs.ort")[1].data[:, 1].tolist() == data[1].r.tolist()


def test_arrays_and_refnx_data_go_in_directly():
    q, r = np.linspace(0.01, 0.1, 9), np.geomspace(1, 1e-4, 9)
    for source in (
        (q, r, r / 10, q / 50),
        np.column_stack([q, r, r / 10, q / 50]),
        ReflectDataset((q, r, r / 10, q / 50 * 2.35482)),
    ):
        (data,) = ir.load(source)
        assert np.array([data.q, data.r, data.dq]) == pytest.approx(np.array([q, r, q / 50]))


def test_missing_and_oversized_files(tmp_path):
    with pytest.raises(ir.InputError, match=r"absent\.dat"):
        ir.load(tmp_path / "absent.dat")
    with (tmp_path / "huge.dat").open("wb") as file:
        file.truncate(10**9)
    with pytest.raises(ir.InputError, match="limit"):
        ir.load(tmp_path / "huge.dat")


@settings(max_examples=400)
@given(
    st.integers(0, 29), st.floats(0, 1), st.integers(0, 40), st.binary(max_size=6), st.booleans()
)
def test_damage_gives_data_or_our_own_error(shared, which, place, cut, insert, truncate):
    file = sorted(f for f in (shared / "data/files").iterdir() if f.suffix != ".json")[which]
    content = file.read_bytes()
    at = int(place * len(content))
    damaged = content[:at] + insert + (b"" if truncate else content[at + cut :])
    try:
        datasets = load_content(damaged, file.name, Options())
    except ir.InputError as error:
        refusal = str(error)
    else:
        refusal = file.name
        assert all(np.isfinite(data.r).all() for data in datasets)
    assert file.name in refusal


@pytest.mark.parametrize("header", ["time q R", ""])
def test_a_long_table_of_frames_is_not_taken_for_one_curve(header, tmp_path):
    t, q = np.meshgrid([0, 0.5, 1], np.linspace(0.01, 0.1, 30), indexing="ij")
    table = np.column_stack([t.ravel(), q.ravel(), (np.exp(-50 * q) / (1 + t)).ravel()])
    np.savetxt(file := tmp_path / "long.dat", table, header=header)
    with pytest.raises(ir.InputError, match="load_series"):
        ir.load(file)
    assert ir.load_series(file).shape == (3, 30)
    assert len(ir.load(file, columns=[None, "q", "r"])[0]) == 90
