import numpy as np
import pytest

import ipyreflect as ir

Q, T = np.linspace(0.01, 0.14, 8), np.array([0, 1.5, 2, 7, 9.5])
R = np.exp(-60 * Q) * (1 + 0.05 * np.sin(T[:, None] + 40 * Q))


def table(rows, separator=","):
    return "\n".join(separator.join(map(str, row)) for row in rows) + "\n"


ACROSS = [[t, *row] for t, row in zip(T, R, strict=True)]
DOWN = [[q, *row] for q, row in zip(Q, R.T, strict=True)]
LONG = [(t, q, r) for t, row in zip(T, R, strict=True) for q, r in zip(Q, row, strict=True)]


@pytest.mark.parametrize(
    ("text", "times"),
    [
        (table([["time", *Q], *ACROSS]), T),
        (table([["", *Q], *ACROSS], ";").replace(".", ","), T),
        ("My film\n\n" + table([Q, *ACROSS], " "), T),
        (table([["q", *T], *DOWN], "\t"), T),
        (table([["q (1/nm)", *T], *([10 * q, *row] for q, *row in DOWN)]), T),
        (table(DOWN), range(5)),
        (table([["q", *(f"R{n}" for n in range(5))], *DOWN]), range(5)),
        (table([Q, *R]), range(5)),
        (table([("t (s)", "Q", "R"), *LONG]), T),
        (
            table(
                [
                    ("R", "Time", "q"),
                    *((r, t, q) for t, q, r in sorted(LONG, key=lambda row: row[1])),
                ]
            ),
            T,
        ),
        (table(LONG, " "), T),
    ],
)
def test_every_layout_gives_the_same_series(tmp_path, text, times):
    (tmp_path / "series.csv").write_text(text)
    series = ir.load_series(tmp_path / "series.csv")
    assert series.t.tolist() == list(times)
    assert series.q == pytest.approx(Q)
    assert series.r == pytest.approx(R)


def test_a_matrix_that_could_lie_either_way_asks(tmp_path):
    (tmp_path / "m.csv").write_text(table([["", 0.1, 0.2, 0.3], [0.5, 1, 1, 1], [0.6, 1, 0.9, 1]]))
    with pytest.raises(ir.InputError, match="layout="):
        ir.load_series(tmp_path / "m.csv")
    assert ir.load_series(tmp_path / "m.csv", layout="q first row").t.tolist() == [0.5, 0.6]


def matrix_under(heading, ending=""):
    rows = [f"{q},{0.1**n},{0.2 * 0.1**n},0,{0.3 * 0.1**n}" for n, q in enumerate(Q)]
    return "".join(f"{line}{ending}\n" for line in [heading, *rows])


@pytest.mark.parametrize("ending", ["", ","])
@pytest.mark.parametrize(
    "heading",
    ["q,0,12.5,25,40", "q,t=0,t=12.5,t=25,t=40", "# Q,R (0 s),R (12.5 s),R (25 s),R (40 s)"],
)
def test_a_matrix_keeps_the_times_in_its_heading(tmp_path, heading, ending):
    (tmp_path / "m.csv").write_text(matrix_under(heading, ending))
    assert ir.load_series(tmp_path / "m.csv").t.tolist() == [0, 12.5, 25, 40]


def test_a_matrix_with_a_missing_time_or_two_decimal_marks_is_refused(tmp_path):
    (tmp_path / "m.csv").write_text(matrix_under("q,0,oops,25,40"))
    with pytest.raises(ir.InputError, match="cell 3 of its first row"):
        ir.load_series(tmp_path / "m.csv")
    (tmp_path / "m.csv").write_text("".join(f"{q};0,5;0,4;0,3\n" for q in Q))
    for load in (ir.load, ir.load_series):
        with pytest.raises(ir.InputError, match="decimal commas"):
            load(tmp_path / "m.csv")


def test_a_folder_in_natural_order_with_one_unreadable_frame(tmp_path):
    for number in range(1, 81):
        rows = [(q, number / 100) for q in Q[: 8 - number % 2]]
        (tmp_path / f"run_{number}.dat").write_text("oops" if number == 7 else table(rows))
    (tmp_path / "run_20.dat").unlink()
    for source in (tmp_path, tmp_path / "run_*.dat"):
        series = ir.load_series(source)
        assert series.r[:, 0] == pytest.approx((series.t + 1) / 100)
        assert (len(series), series.present[0].sum(), series.present[1].sum()) == (78, 7, 8)
        assert "run_7.dat" in series.notes[0]


def test_an_orso_file_of_many_sets(tmp_path):
    ir.save([ir.Dataset(Q, row, row / 10, Q / 100) for row in R], tmp_path / "series.ort")
    series = ir.load_series(tmp_path / "series.ort", t=T)
    assert (series.t.tolist(), series.r.tolist(), series.dq[3].tolist()) == (
        T.tolist(),
        R.tolist(),
        (Q / 100).tolist(),
    )


def test_sparse_and_noisy_leave_the_original_alone():
    series = ir.Series(Q, T[::-1], R[::-1])
    few, more = series.sparse(7, seed=1), series.sparse(9, seed=1)
    assert (few.present.sum(), (few.present & ~more.present).sum()) == (7, 0)
    noisy = few.noisy(1e6, seed=1)
    pulls = (noisy.r - R)[few.present] / np.sqrt(R[few.present] / 1e6)
    assert 0.3 < pulls.std() < 2
    assert (noisy.present == few.present).all()
    assert series.r.tolist() == R.tolist()


def test_bad_series_are_refused():
    with pytest.raises(ir.InputError, match=r"\(5, 8\)"):
        ir.Series(Q, T, R.T)
    with pytest.raises(ir.InputError, match="no points"):
        ir.Series(Q, T, R * np.nan)


def test_empty_and_unnormalised_series_say_what_is_wrong():
    series = ir.examples.growth().series[::3]
    with pytest.raises(ir.InputError, match=r"ir\.growth"):
        ir.fit(series)
    with pytest.raises(ir.InputError, match="above zero"):
        ir.fit(ir.growth(series.replaced(r=series.r * 0)))
    result = ir.fit(ir.growth(series.replaced(r=series.r * 1e5)), "local")
    assert not result.trusted
    assert "normalise" in result.summary
