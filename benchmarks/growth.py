"""Co-refinement beside the method of Mareček et al., its errors on real series, and its memory."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from refnx.analysis import CurveFitter, GlobalObjective, Objective, Parameter, Transform
from refnx.dataset import Data1D
from refnx.reflect import SLD, ReflectModel

import ipyreflect as ir
from brute_force import growth_by_scipy
from films import PAPER_RANGES, dip, errors, polymer, random_film, tuebingen
from timing import SHARED, report, verdict

CAPPED_SECONDS = 240


class OutOfTimeError(Exception):
    pass


def papers_way(series: ir.Series) -> float:
    """Its seconds, or the cap if it has not converged by then."""
    free = {
        name: Parameter(sum(ends) / 2, name, ends, vary=True) for name, ends in PAPER_RANGES.items()
    }
    law, times = [p for name, p in free.items() if name != "film.sld"], series.t * 16 / series.t[-1]
    solved: dict[tuple[float, ...], tuple[np.ndarray, np.ndarray]] = {}
    start = time.perf_counter()

    def course(kind: int, frame: int, *parameters: Parameter) -> float:
        key = tuple(float(p.value) for p in parameters)
        if key not in solved:
            if time.perf_counter() - start > CAPPED_SECONDS:
                raise OutOfTimeError
            solved.clear()
            solved[key] = growth_by_scipy(times, *key, layers=40, tolerance=1e-4)
        return solved[key][kind][frame]

    objectives, material = [], SLD(free["film.sld"])
    for frame, r in enumerate(series.r):
        film = material(0, 0)
        film.thick.set_constraint(course, args=(0, frame, *law))
        film.rough.set_constraint(course, args=(1, frame, *law))
        model = ReflectModel(
            SLD(0) | film | SLD(17.8)(10, 2.5) | SLD(20)(0, 1), bkg=0, dq=0, threads=1
        )
        objectives.append(
            Objective(
                model, Data1D((series.q, r)), transform=Transform("logY"), auxiliary_params=law
            )
        )
    try:
        CurveFitter(GlobalObjective(objectives)).fit("differential_evolution", verbose=False)
    except OutOfTimeError:
        return CAPPED_SECONDS
    return time.perf_counter() - start


def large_fit() -> tuple[float, float]:
    series = ir.simulate(random_film(None, 500, 1000, counts=1e6))
    start = time.perf_counter()
    assert ir.fit(ir.growth(series)).trusted
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3


def main() -> bool:
    with ProcessPoolExecutor(1, get_context("spawn")) as alone:
        print(
            "\n500 × 1000, imports included: {:.1f} s, {:.0f} MB".format(
                *(large := alone.submit(large_fit).result())
            )
        )
    ir.simulate(random_film(0))
    cases = {"dip_403K": dip(SHARED)} | {
        name: tuebingen(SHARED, name) for name in ("DIP_1", "PEN_1", "PEN_2")
    }
    rows, seconds = [], {}
    for name, (series, reference) in cases.items():
        start = time.perf_counter()
        result = ir.fit(ir.growth(series))
        seconds[name] = time.perf_counter() - start
        rows.append(
            (
                name,
                f"{seconds[name]:.1f}",
                result.trusted,
                *errors(result.trajectory, reference).round(2),
            )
        )
    report(
        "Mean absolute errors",
        ("series", "seconds", "trusted", "thickness", "roughness", "SLD"),
        rows,
    )
    kinetics, published = polymer(SHARED)
    gap = ir.fit(kinetics).trajectory["PVF.thickness"] - published["pvf_thickness"]
    print(f"sns_polymer: {np.abs(gap).mean():.1f} Å from the published thickness")
    theirs = papers_way(cases["dip_403K"][0])
    print(
        f"The paper's way, stopped after at most {CAPPED_SECONDS} s: "
        f"{theirs:.0f} s, {theirs / seconds['dip_403K']:.0f} times ours"
    )
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        series, manual = cases["dip_403K"]
        study = ir.degradation_study(
            ir.growth(series), manual, points=(25, 50, 200), counts=(10, 30, 300), executor=pool
        )
    print(f"\n{study}")
    worst = max(
        study.median("film.thickness", points=50), study.median("film.thickness", counts=30)
    )
    met = [
        verdict("3 s, and 100× the paper's way", seconds["dip_403K"] <= min(3, theirs / 100)),
        verdict("under 12 Å with 50 points and with 30 counts", worst < 12),
        verdict("under 1 GB at 500 × 1000", large[1] < 1000),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
