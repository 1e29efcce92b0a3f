"""Durant et al. (2021): Fisher information for neutron reflectometry."""

import time
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import numpy as np

import ipyreflect as ir
import samples
from timing import SHARED, report, seconds

PAIR = {"uncorrelated": samples.UNCORRELATED, "correlated": samples.CORRELATED}
TABLE_2 = [
    (198, 53, 15),
    (230, 155, 24),
    (263, 363, 36),
    (292, 19681, 47),
    (331, 2968, 60),
    (372, 3862, 76),
]
TABLE_3 = {
    "uncorrelated": (-0.003, -0.011, -0.002, 0.010),
    "correlated": (-0.012, -0.556, -0.054, 0.286, 0.012, 0.264),
}
LONGEST = 30  # seconds for one sampler in Table 2


def save(view: Any, file: Path) -> Any:
    result = view.wait() if hasattr(view, "wait") else None
    for ending in (".png", ".csv"):
        view.export(file.with_suffix(ending))
    view.close()
    return result


def sampling_time(experiment: Any, method: str) -> str:
    end = time.monotonic() + LONGEST

    def in_time(_: object) -> None:
        if time.monotonic() > end:
            raise TimeoutError

    try:
        return f"{seconds(lambda: ir.posterior(experiment, method=method, progress=in_time)):.1f}"
    except TimeoutError:
        return f"over {LONGEST}"


def table_2() -> None:
    random, rows = np.random.default_rng(2021), []
    for count, (mcmc, nested, fisher) in enumerate(TABLE_2, 1):
        ten = [
            samples.two_angles(
                samples.within_a_quarter(samples.stack(samples.random_layers(random, count)))
            )
            for _ in range(11)
        ]
        ours = np.mean([seconds(lambda e=each: ir.fisher(e)) for each in ten][1:])
        times = [sampling_time(ten[0], method) for method in ("mcmc", "nested")]
        rows.append((count, times[0], mcmc, times[1], nested, f"{1e3 * ours:.1f}", fisher))
    report(
        "Durant, Table 2",
        ("layers", "MCMC, s", "theirs", "nested, s", "theirs", "Fisher, ms", "theirs"),
        rows,
    )


def table_1_and_figure_1(folder: Path) -> None:
    experiment = samples.quartz(SHARED)
    experiment.sample.backing.roughness.vary()
    result = ir.fit(experiment, scale_and_background=False)
    rows = [
        (name, experiment.parameters[name].value, f"{value:.4g}", f"{result.sigma[name]:.2g}")
        for name, value in result.values.items()
    ]
    report("Durant, Table 1", ("parameter", "theirs", "ours", "σ"), rows)
    print(f"χ² {result.chi2:.0f}; theirs 740. {result.summary}")
    noise = save(ir.NoiseView(samples.quartz_slices(SHARED)), folder / "durant_1")
    print(f"\nDurant, Fig. 1 (theirs: T² 0.159, p 0.874)\n{noise}")


def two_samples(folder: Path, pool: Executor) -> None:
    for name, layers in PAIR.items():
        sample = samples.within_a_quarter(samples.fix_roughness(samples.stack(layers)))
        experiment, rows = samples.two_angles(sample, background=1e-7), []
        info, sampled = (
            ir.fisher(experiment),
            [ir.posterior(experiment, method=m) for m in ("mcmc", "nested")],
        )
        for posterior in sampled:
            save(ir.CornerView(posterior), folder / f"durant_2_{name}_{posterior.method}")
        studies = [
            ir.refit_study(experiment, 1000, method="local", statistic=s, executor=pool)
            for s in ("paper", "poisson")
        ]
        for parameter, theirs in zip(info.names, TABLE_3[name], strict=True):
            widths = (
                info.conditional_sigma,
                info.sigma,
                *(posterior.sigma for posterior in sampled),
            )
            error = studies[0].scatter[parameter] / 1000**0.5
            biases = [f"{study.bias[parameter]:.3f}" for study in studies]
            rows.append(
                (
                    parameter,
                    *(f"{each[parameter]:.2g}" for each in widths),
                    theirs,
                    *biases,
                    f"{error:.3f}",
                )
            )
        header = (
            "parameter",
            "their σ (eq. 8)",
            "our σ",
            "MCMC",
            "nested",
            "their bias",
            "their way",
            "Poisson",
            "±",
        )
        report(f"Durant, Fig. 2 and Table 3, {name}", header, rows)
        study = save(
            ir.TimeStudyView(experiment, trials=10, executor=pool), folder / f"durant_3_{name}"
        )
        print(f"\nDurant, Fig. 3, {name}\n{study}")


def figure_4(folder: Path) -> None:
    def plan(*contrasts: float) -> Any:
        runs = [
            ir.Measurement(*run, contrast=c) for c in contrasts for run in ((0.7, 15), (2.0, 60))
        ]
        return ir.Experiment(ir.Bilayer(), runs)

    for plot in ("reflectivity", "profile"):
        ir.export(ir.examples.dmpc(), folder / f"durant_4_{plot}.png", plot)
    for name, further in (("first", False), ("second", True)):
        view = ir.ScanView(plan(ir.D2O), "contrast", further=further)
        view.measure = "information"
        waters = view.scan.axes["contrast"]
        rows = [
            (n, f"{waters[g.argmax()]:.2f}", f"{view.scan.best(n)['contrast']:.2f}")
            for n, g in view.scan.information.items()
        ]
        report(
            f"Durant, Fig. 4: the best {name} contrast",
            ("parameter", "by information", "by σ"),
            rows,
        )
        save(view, folder / f"durant_4_{name}")
    for name, contrasts in (("D2O", [ir.D2O]), ("D2O_H2O", [ir.D2O, ir.H2O])):
        posterior = ir.posterior(plan(*contrasts), method="nested")
        save(ir.CornerView(posterior), folder / f"durant_4_{name}")
        print(f"\nDurant, Fig. 4, {name}\n{posterior}", flush=True)


def reproduce(folder: Path, pool: Executor) -> None:
    table_2()
    table_1_and_figure_1(folder)
    two_samples(folder, pool)
    figure_4(folder)
