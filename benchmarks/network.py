"""The shipped network: its speed, errors and intervals, and what it distrusts."""

import sys
import time
from typing import Any

import numpy as np

import ipyreflect as ir
from films import KINDS, PAPER_RANGES, dip, errors, foreign_series, random_film, tuebingen
from ipyreflect.analysis.network.domain import growth_domain, growth_plan
from ipyreflect.analysis.network.simulation import FILMS, VIEWS, simulate_maps
from ipyreflect.engine.freeze_series import freeze_series
from timing import SHARED, report, seconds, use_one_core, verdict

DATA = {
    "all": lambda series, random: series,
    "200 points": lambda series, random: series.sparse(200, random),
    "50 points": lambda series, random: series.sparse(50, random),
    "25 points": lambda series, random: series.sparse(25, random),
    "300 counts": lambda series, random: series.noisy(300, random),
    "30 counts": lambda series, random: series.noisy(30, random),
    "10 counts": lambda series, random: series.noisy(10, random),
}


def triple(values: Any) -> str:
    return ", ".join(f"{value:.2f}" if value < 1 else f"{value:.1f}" for value in values)


def held(result: Any, truth: Any) -> list[float]:
    """The share of frames within the 68 and 95 % intervals: of each trajectory, then of G1 to g."""
    shares = []
    for level in (0.68, 0.95):
        for names in (*([f"film.{kind}"] for kind in KINDS), list(PAPER_RANGES)[:-1]):
            ends = [(result.interval(name, level), truth[name]) for name in names]
            inside = [(low <= true) & (true <= high) for (low, high), true in ends]
            shares.append(np.mean([each[1:] if np.ndim(each) else each for each in inside]))
    return shares


def simulated(random: np.random.Generator, films: int, wide: bool) -> dict[str, Any]:
    """By kind of data: each film's errors, coverage, trust and seconds."""
    found: dict[str, list[Any]] = {name: [] for name in [*DATA, "none"]}
    for _ in range(films):
        monolayer = random.uniform(13, 18) if wide else 16.6
        film = random_film(random, monolayer=monolayer)
        if wide:
            for name, ends in ir.load_network().domain.ranges.items():
                film.parameters[name].value = random.uniform(*ends)
            pace = random.uniform(60, 590) / ir.trajectory(film)["film.thickness"][-1]
            for name in ("G1", "G2", "G3", "G4"):
                film.parameters[name].value *= pace
        series = ir.simulate(film)
        truth = {name: p.value for name, p in film.parameters.items()} | ir.trajectory(film)
        found["none"].append(errors(ir.trajectory(ir.growth(series, monolayer)), truth))
        for name, degrade in DATA.items():
            model = ir.growth(degrade(series, random), monolayer)
            start = time.perf_counter()
            result = ir.predict(model)
            spent = time.perf_counter() - start
            found[name].append(
                [*errors(result.trajectory, truth), *held(result, truth), result.trusted, spent]
            )
    return {name: np.array(rows) for name, rows in found.items()}


def main() -> bool:
    use_one_core()
    random, series, manual = np.random.default_rng(), *dip(SHARED)
    ir.predict(ir.growth(series))
    paper, wide = simulated(random, 300, wide=False), simulated(random, 300, wide=True)
    rows, real = [], {}
    for name, degrade in DATA.items():
        results = [ir.predict(ir.growth(degrade(series, random))) for _ in range(100)]
        real[name] = np.median([errors(result.trajectory, manual) for result in results], axis=0)
        cells = [triple(real[name]), f"{np.mean([result.trusted for result in results]):.0%}"]
        for films in (paper[name], wide[name]):
            cells += [triple(np.median(films[:, :3], axis=0)), f"{films[:, -2].mean():.0%}"]
        rows.append((name, *cells))
    guesses = [
        errors(ir.trajectory(ir.growth(series)), manual),
        *(np.median(f["none"], axis=0) for f in (paper, wide)),
    ]
    rows.append(("no data", *(cell for guess in guesses for cell in (triple(guess), ""))))
    header = (
        "data",
        "DIP at 403 K",
        "trusted",
        "the paper's ranges",
        "trusted",
        "its own ranges",
        "trusted",
    )
    report("Median errors in thickness, roughness and SLD", header, rows)

    groups = {"the paper's ranges": paper, "its own ranges": wide}
    coverage = {
        n: np.vstack([f[kind][:, 3:11] for kind in DATA]).mean(axis=0).reshape(2, 4)
        for n, f in groups.items()
    }
    network = ir.load_network()
    card = np.array(
        [
            *(network.accuracy[f"film.{kind}"][2:] for kind in KINDS),
            np.mean([network.accuracy[name][2:] for name in list(PAPER_RANGES)[:-1]], axis=0),
        ]
    ).T
    coverage["as in training (its card)"] = card
    rows = [
        (name, *(f"{a:.0%}, {b:.0%}" for a, b in shares.T)) for name, shares in coverage.items()
    ]
    report("Within the 68 and 95 % intervals", ("films", *KINDS, "law's parameters"), rows)

    rows = []
    for name in ("DIP_1", "PEN_1", "PEN_2"):
        other, reference = tuebingen(SHARED, name)
        result, guess = ir.predict(ir.growth(other)), ir.trajectory(ir.growth(other))
        rows.append(
            (
                name,
                triple(errors(result.trajectory, reference)),
                result.trusted,
                triple(errors(guess, reference)),
            )
        )
    report("The Tübingen series", ("series", "errors", "trusted", "no data"), rows)

    outcomes: dict[str, list[tuple[bool, bool]]] = {}
    for seed in random.integers(2**32, size=30):
        for name, (foreign, truth) in foreign_series(seed).items():
            for kind in ("all", "50 points", "10 counts"):
                result = ir.predict(ir.growth(DATA[kind](foreign, random)))
                error = np.abs(result.trajectory["film.thickness"] - truth).mean()
                wrong = error > 4 * result.band["film.thickness"].mean() + 5
                outcomes.setdefault(name, []).append((result.trusted, result.trusted and wrong))
    rows = [(name, len(each), *np.sum(each, axis=0)) for name, each in outcomes.items()]
    report(
        "Series unlike the training",
        ("series", "tried", "trusted", "trusted and over 4σ + 5 Å off"),
        rows,
    )

    problem = freeze_series(growth_plan())
    count = -(-25_000 // (FILMS * VIEWS))
    simulating = seconds(
        lambda: simulate_maps(
            problem, growth_domain(problem), network.arrays["usual"], count, random
        )
    )
    times = 1e3 * np.array(
        [
            [np.median(f[kind][:, -1]), np.quantile(f[kind][:, -1], 0.95)]
            for f in groups.values()
            for kind in DATA
        ]
    )
    print(
        f"\nFrom series to result: medians of {times[:, 0].min():.1f} to "
        f"{times[:, 0].max():.1f} ms, 95 % within {times[:, 1].max():.1f} ms"
    )
    print(f"25,000 training maps: {simulating:.1f} s")
    hard = ("50 points", "10 counts")
    met = [
        verdict("10 ms on one core", times[:, 0].max() <= 10),
        verdict("25,000 maps in 2 min", simulating < 120),
        verdict("12 Å on the real series", max(real[kind][0] for kind in hard) < 12),
        verdict("5 Å on simulated films", max(np.median(paper[kind][:, 0]) for kind in hard) < 5),
        *(
            verdict(
                f"trajectories' coverage within 5 points, {name}",
                np.abs(shares[:, :3].mean(axis=1) - [0.68, 0.95]).max() <= 0.05,
            )
            for name, shares in coverage.items()
        ),
        *(
            verdict(
                f"parameters' coverage within 5 points, {name}",
                np.abs(shares[:, 3] - [0.68, 0.95]).max() <= 0.05,
            )
            for name, shares in coverage.items()
        ),
        verdict(
            "no foreign series trusted and wrong",
            not any(wrong for each in outcomes.values() for _, wrong in each),
        ),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
