"""The shipped network."""

import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest

import ipyreflect as ir
from films import KINDS, dip, errors, foreign_series, random_film
from page import Page

WEIGHTS = files("ipyreflect.analysis.network") / "growth.npz"
DEGRADED = {
    "full": lambda series, seed: series,
    "50 points": lambda series, seed: series.sparse(50, seed),
    "10 counts": lambda series, seed: series.noisy(10, seed),
}


@pytest.mark.parametrize("kind", DEGRADED)
def test_unseen_films_from_the_papers_ranges(kind):
    found, trusted = [], []
    for seed in range(40):
        film = random_film(seed)
        result = ir.predict(ir.growth(DEGRADED[kind](ir.simulate(film), seed)))
        found.append(errors(result.trajectory, ir.trajectory(film)))
        trusted.append(result.trusted)
    assert (np.median(found, axis=0) < [5, 1.8, 1]).all()  # with no data: 21, 1.8 and 2.8
    assert np.mean(trusted) >= 0.8


@pytest.mark.parametrize("kind", DEGRADED)
def test_the_papers_series(kind, shared):
    series, manual = dip(shared)
    results = [ir.predict(ir.growth(DEGRADED[kind](series, seed))) for seed in range(15)]
    assert np.median([errors(r.trajectory, manual)[0] for r in results]) < 12


def test_intervals_hold_what_they_claim():
    held = []
    for seed in range(150):
        random = np.random.default_rng(seed)
        film = random_film(seed, speed=random.uniform(0.3, 1.9), monolayer=random.uniform(13, 18))
        truth = ir.trajectory(film)
        film = ir.growth(
            list(DEGRADED.values())[seed % 3](ir.simulate(film), seed), film.laws[0].monolayer.value
        )
        result = ir.predict(film)
        ends = [
            (result.interval(f"film.{k}", level), truth[f"film.{k}"])
            for level in (0.68, 0.95)
            for k in KINDS
        ]
        held.append([np.mean(((low <= true) & (true <= high))[1:]) for (low, high), true in ends])
    narrow, wide = np.mean(held, axis=0).reshape(2, -1).mean(axis=1)
    # 150 films leave 3 points of chance on the first. benchmarks/network.py takes 2000.
    assert (narrow, wide) == (pytest.approx(0.68, abs=0.08), pytest.approx(0.95, abs=0.05))


@pytest.mark.parametrize(
    "case", ["other grid", "few frames", "gaps", "fixed q", "unfinished", "seconds"]
)
def test_it_takes_the_users_own_series(case):
    film = random_film(3, monolayer=14)
    q, t = np.linspace(0.01, 0.14, 109), np.linspace(0, 16, 80)
    q = {"other grid": np.geomspace(0.02, 0.3, 71), "fixed q": [0.05, 0.075, 0.11, 0.21]}.get(
        case, q
    )
    film.series = ir.Series(q, t[::8] if case == "few frames" else t)
    series, truth = ir.simulate(film), ir.trajectory(film)["film.thickness"]
    frame = np.arange(len(series))[:, None]
    missing = {"gaps": (frame > 20) & (frame < 45), "unfinished": frame > 40}.get(case, False)
    series = series.replaced(r=np.where(missing, np.nan, series.r))
    series = series.replaced(t=1.7e9 + 600 * series.t) if case == "seconds" else series
    result = ir.predict(ir.growth(series, 14))
    assert result.trusted
    assert np.abs(result.trajectory["film.thickness"] - truth).mean() < 5
    assert (
        np.abs(result.trajectory["film.thickness"] - truth)
        < 4 * result.band["film.thickness"] + 0.1
    ).all()


def test_it_is_a_fit_result_whose_values_give_its_trajectory():
    film = ir.growth(ir.simulate(random_film(1)))
    before, result = film.parameters["G4"].value, ir.predict(film)
    assert isinstance(result, type(ir.fit(film, "local")))
    assert film.parameters["G4"].value == before
    assert np.sqrt(result.covariance.diagonal()) == pytest.approx(list(result.sigma.values()))
    assert "film.thickness" in repr(result)
    result.apply()
    assert errors(ir.trajectory(film), result.trajectory)[0] < 1.5


def test_a_film_that_was_already_there():
    film = random_film(2)
    late = ir.simulate(film)[30:]
    result = ir.predict(ir.growth(late.replaced(t=late.t - late.t[0])))
    assert result.trusted
    assert result.values["start"] < -3
    assert result.trajectory["film.thickness"] == pytest.approx(
        ir.trajectory(film)["film.thickness"][30:], abs=6
    )


@pytest.mark.parametrize("kind", DEGRADED)
def test_a_foreign_series_is_never_trusted_and_wrong(kind):
    for name, (series, truth) in foreign_series(seed=0).items():
        result = ir.predict(ir.growth(DEGRADED[kind](series, 0)))
        error = np.abs(result.trajectory["film.thickness"] - truth).mean()
        assert not result.trusted or error < 4 * result.band["film.thickness"].mean() + 5, name


def test_a_growth_that_stops_is_followed_but_its_values_are_not_trusted():
    film, order = random_film(0), np.minimum(np.arange(80), 45)
    series, truth = ir.simulate(film), ir.trajectory(film)["film.thickness"][order]
    result = ir.predict(ir.growth(series.replaced(r=series.r[order])))
    assert errors(result.trajectory, dict.fromkeys(result.trajectory, truth))[0] < 8
    assert not result.trusted


def test_few_points_do_not_hide_a_stop():
    fooled, order = 0, np.minimum(2 * np.arange(80), 79)
    for seed in range(50, 100):  # the network alone is fooled by six of these
        series, truth = ir.simulate(film := random_film(seed)), ir.trajectory(film)
        result = ir.predict(ir.growth(series.replaced(r=series.r[order]).sparse(50, seed)))
        fooled += result.trusted and (
            result.trajectory["film.thickness"][-1] > 1.5 * truth["film.thickness"][-1]
        )
    assert fooled <= 2


def test_what_it_was_not_trained_for_is_refused(experiment):
    series = ir.simulate(random_film(0))
    freed, other = ir.growth(series), ir.growth(series)
    freed.laws[0].monolayer.vary()
    other.laws = [ir.laws.Linear(other.sample["film"].thickness, 10)]
    for message, model in {
        "monolayer is 30.*12.5 to 18.5": ir.growth(series, 30),
        "oxide.sld is 3.47": ir.growth(series, probe="neutron"),
        "does not predict monolayer": freed,
        "other laws": other,
        "only a plan": random_film(0),
        "q from 0.015 to 0.22": ir.growth(series.replaced(q=series.q + 0.3)),
        "Expected an ir.Kinetics": experiment,
    }.items():
        with pytest.raises(ir.InputError, match=message):
            ir.predict(model)
    assert not ir.predict(ir.growth(series.sparse(5, 0))).trusted


def test_a_damaged_or_mismatched_file_is_refused(tmp_path):
    content, arrays = WEIGHTS.read_bytes(), dict(np.load(WEIGHTS))
    card = arrays["card"].tobytes()

    def changed(**changes):
        np.savez(tmp_path / "x.npz", **arrays | changes)
        return (tmp_path / "x.npz").read_bytes()

    cases = [
        ("damaged", content[: len(content) // 2]),
        ("damaged", content[:99_999] + bytes([content[99_999] ^ 1]) + content[100_000:]),
        ("damaged", b"hello"),
        ("damaged", changed(told=np.array([{"a": 1}]))),  # that is a pickle
        ("do not match", changed(told=np.zeros((5, 5)))),
        ("not numbers", changed(bias=arrays["bias"] * np.nan)),
        (
            "another version",
            changed(card=np.frombuffer(card.replace(b'"format": 1', b'"format": 2'), "u1")),
        ),
        ("does not describe", changed(card=np.frombuffer(card.replace(b"flaws", b"claws"), "u1"))),
    ]
    for message, damaged in cases:
        (tmp_path / "bad.npz").write_bytes(damaged)
        with pytest.raises(ir.InputError, match=f"bad.npz: .*{message}"):
            ir.predict(ir.examples.growth(), tmp_path / "bad.npz")
    assert len(content) < 10e6
    assert "ipyreflect train" in repr(ir.load_network())


def test_predicting_needs_no_torch():
    code = "import sys; sys.modules['torch'] = None; import ipyreflect as ir"
    code += "; assert ir.predict(ir.examples.growth()).trusted"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_view_the_monitor_and_the_study_use_it():
    film = random_film(4)
    series, truth = ir.simulate(film), ir.trajectory(film)["film.thickness"]
    page = Page(ir.GrowthView(ir.growth(series)))

    def marks(kind, label=""):
        drawn = page.parts["trajectory"]["charts"][0]["marks"]
        return np.array(
            [m["y"] for m in drawn if m["kind"] == kind and m["label"].startswith(label)]
        )

    assert marks("line", "network")[0] == pytest.approx(truth, abs=4)
    spreads = []
    for counts in (3000, 10):
        page.set("counts", counts)
        spreads.append(marks("faint")[:, -1].std())
        expected = ir.predict(ir.growth(series.noisy(counts, 0))).trajectory["film.thickness"]
        assert marks("line", "network")[0] == pytest.approx(expected)
    assert spreads[1] > 3 * spreads[0] > 0

    monitor = ir.Monitor(ir.growth(series[:6]), targets={"film.thickness": 400})
    for frames in (30, 31):
        monitor.push(series[:frames])
        monitor.wait()
        assert monitor.prediction.trajectory["film.thickness"] == pytest.approx(
            truth[:frames], abs=4
        )
    monitor.close()

    study = ir.degradation_study(ir.growth(series), points=[], counts=[], trials=1, simulated=False)
    assert study.median("film.thickness", "network") < 2 < study.median("film.thickness", "no data")
