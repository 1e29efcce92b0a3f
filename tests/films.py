"""Growth series that several tests and the benchmarks share."""

import numpy as np

import ipyreflect as ir

KINDS = ("thickness", "roughness", "sld")
PAPER_RANGES = {
    "G1": (0.5, 1.1),
    "G2": (0.5, 1.1),
    "G3": (0.7, 1.2),
    "G4": (0.9, 1.7),
    "a": (0.2, 0.6),
    "b": (0.05, 0.7),
    "c": (0.11, 0.4),
    "d": (-7, 0),
    "g": (0.002, 0.12),
    "film.sld": (7, 18.5),
}


def random_film(seed, frames=80, points=109, speed=1, counts=None, monolayer=16.6):
    """A film from the ranges of Mareček et al., on their grid. `speed` multiplies its rates."""
    random = np.random.default_rng(seed)
    film = ir.growth(
        ir.Series(np.linspace(0.01, 0.14, points), np.linspace(0, 16, frames), counts=counts),
        monolayer,
    )
    for name, ends in PAPER_RANGES.items():
        film.parameters[name].value = random.uniform(*ends) * (speed if name[0] == "G" else 1)
    return film


def foreign_series(seed):
    """By name: a series that is no usual growth on silicon, and its true thickness."""
    random, found = np.random.default_rng(seed), {}
    changes = {
        "900 Å": {"speed": 3.2},
        "2000 Å": {"speed": 7},
        "faint film": {"film.sld": 2.5},
        "metal film": {"film.sld": 60},
        "on glass-like SLD 12": {"Si.sld": 12, "oxide.sld": 12},
        "on sapphire": {"Si.sld": 33, "oxide.sld": 33},
        "neutrons": {"Si.sld": 2.07, "oxide.sld": 3.47, "film.sld": 4},
        "thermal oxide": {"oxide.thickness": 1000},
        "not normalised": {"scale": 30},
        "high background": {"background": 3e-3},
        "misaligned": {"q_offset": 0.008},
    }
    for name, values in changes.items():
        film = random_film(seed, speed=values.pop("speed", 1))
        film.sample["film"].sld.range = None
        for parameter, value in values.items():
            film.parameters[parameter].value = value
        found[name] = ir.simulate(film), ir.trajectory(film)["film.thickness"]
    usual = random_film(seed)
    series, thickness, frames = (
        ir.simulate(usual),
        ir.trajectory(usual)["film.thickness"],
        np.arange(80),
    )
    orders = {
        "shrinking": frames[::-1],
        "shuffled": random.permutation(80),
        "static": 0 * frames + 50,
    }
    orders |= {
        "stops halfway": np.minimum(2 * frames, 79),
        "starts halfway": np.maximum(2 * frames - 79, 0),
    }
    for name, order in orders.items():
        found[name] = series.replaced(r=series.r[order]), thickness[order]
    found["noise"] = series.replaced(r=10 ** random.uniform(-5, 0, series.shape)), np.inf
    return found


def dip(shared):
    """The paper's series, and the manual fits by name, with NaN for the frames that have none."""
    folder = shared / "data/kinetics/dip_403K"
    series, manual = (
        ir.load_series(folder / "reflectivity.csv"),
        np.genfromtxt(folder / "manual_fit.csv", delimiter=",", names=True),
    )
    reference = {f"film.{kind}": np.full(len(series), np.nan) for kind in KINDS}
    for kind in KINDS:
        reference[f"film.{kind}"][manual["frame"].astype(int)] = manual[kind]
    return series, reference


def tuebingen(shared, name):
    folder = shared / "data/kinetics/tuebingen"
    series, fits = (
        ir.load_series(folder / f"{name}_R.txt"),
        np.genfromtxt(folder / f"{name}_fit.csv", delimiter=",", names=True),
    )
    return series, {f"film.{kind}": fits[f"Film_{kind}"] for kind in KINDS}


def errors(trajectory, reference):
    """The mean absolute errors in thickness, roughness and SLD."""
    return np.array(
        [
            np.nanmean(np.abs(trajectory[f"film.{kind}"] - reference[f"film.{kind}"]))
            for kind in KINDS
        ]
    )


def polymer(shared):
    """The shrinking run of sns_polymer, from its steady state, and the published thicknesses."""
    folder = shared / "data/kinetics/sns_polymer"
    rows = np.genfromtxt(
        folder / "189237_fit.csv", delimiter=",", skip_header=2, dtype=None, encoding="utf-8"
    )
    layers = [
        ir.Layer(name, sld, thickness, roughness)
        for name, thickness, sld, _, roughness in rows[1:-1]
    ]
    sample = ir.Sample(
        layers, ir.Medium("Si", 2.07), ir.Medium("solvent", rows[-1][2], rows[-1][4])
    )
    for parameter in sample.parameters.values():
        parameter.fix()
    film, interface = layers[-1], sample.backing.roughness
    laws = [
        ir.laws.Relaxation(p, final=p.value, tau=500) for p in (film.thickness, film.sld, interface)
    ]
    series = ir.load_series(folder / "r189245_series.txt")
    published = np.genfromtxt(folder / "189245-bayes-forward.csv", delimiter=",", names=True)
    return ir.Kinetics(sample, series, laws, scale=0.6594, background=1.2e-6), published
