"""The `ipyreflect` command."""

import argparse
import json
import sys
from collections.abc import Sequence
from typing import Any

import ipyreflect as ir

from ..errors import InputError
from ..tables import finite

BAD_INPUT, NOT_TRUSTED, INTERRUPTED = 2, 3, 130
_FACTS = ["summary", "trusted", "values", "sigma", "conditional_sigma", "units", "reduced_chi2"]
_FACTS += ["efficiency", "gain", "t", "trajectory", "band"]
_EPILOGUE = """\
Without a command, the argument is opened: ipyreflect bilayer, ipyreflect run7.ort.
Exit codes: 0 done, 2 bad input, 3 the result is not trusted."""


def _range(text: str) -> tuple[float, float]:
    low, _, high = text.partition(":")
    try:
        return float(low), float(high)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} must be LOW:HIGH") from None


def _named_range(text: str) -> tuple[str, tuple[float, float]]:
    name, _, ends = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"{text!r} must be NAME=LOW:HIGH")
    return name, _range(ends)


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        "ipyreflect",
        description="Plan and analyse reflectometry experiments.",
        epilog=_EPILOGUE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=ir.__version__)
    commands = parser.add_subparsers(dest="command", metavar="command")

    def command(name: str, about: str, run: Any) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=about, description=about)
        sub.set_defaults(run=run)
        return sub

    def analysis(name: str, about: str, run: Any) -> argparse.ArgumentParser:
        sub = command(name, about, lambda given: _analyse(given, run))
        sub.add_argument("project", help="a .reflect file")
        sub.add_argument("--json", action="store_true", help="print JSON in place of a table")
        if name != "fisher":
            sub.add_argument(
                "--save", metavar="FILE", help="write the project with the result applied"
            )
        return sub

    sub = command("open", "open JupyterLab on an example, a project, or data", _open)
    sub.add_argument(
        "what",
        nargs="?",
        help="a .reflect file, a data file, a folder of frames, 'notebooks', or an example: "
        "two_layers, bilayer, dmpc, dppg, yig, growth",
    )
    sub.add_argument("--no-browser", action="store_true", help="only print the address")
    sub.add_argument("--port", type=int)
    analysis("fisher", "how well each parameter will be known", lambda model, _: ir.fisher(model))
    sub = analysis(
        "fit", "fit the data", lambda model, given: ir.fit(model, given.method, seed=given.seed)
    )
    sub.add_argument("--method", default="global", choices=("global", "local", "de"))
    sub.add_argument("--seed", type=int, default=0)
    sub = analysis("plan", "what to measure next", _plan)
    sub.add_argument("--minutes", type=float, help="by default those of the present plan")
    sub.add_argument("--angles", type=_range, metavar="LOW:HIGH")
    sub.add_argument(
        "--contrasts", type=_range, metavar="LOW:HIGH", help="such as --contrasts=-0.56:6.36"
    )
    sub.add_argument("--criterion", choices=("A", "D", "E"))
    sub.add_argument("--dose", type=float, help="for a series: the counts of all points together")
    sub = analysis(
        "predict",
        "ask the network about a series",
        lambda model, given: ir.predict(model, given.network),
    )
    sub.add_argument("--network", metavar="FILE", help="by default the shipped one")
    sub = command("export", "write a plot, its numbers, a refnx script or a summary", _export)
    sub.add_argument("project", help="a .reflect file")
    sub.add_argument("file", help="ends in .svg, .png, .csv, .py or .html")
    sub.add_argument("what", nargs="?", help="a plot, such as profile, or 'run sheet'")
    sub = command("train", "train a network; run it again to go on after an interruption", _train)
    sub.add_argument("file", help="where to save it, such as network.npz")
    sub.add_argument("--project", help="a .reflect file with a series; by default any growing film")
    for option in ("--range", "--flaw"):
        sub.add_argument(
            option, type=_named_range, action="append", default=[], metavar="NAME=LOW:HIGH"
        )
    sub.add_argument("--counts", type=_range, metavar="LOW:HIGH")
    for option in ("--maps", "--width", "--seed"):
        sub.add_argument(option, type=int)
    sub.add_argument(
        "--workers", type=int, default=0, help="processes that simulate beside the training"
    )
    return parser, list(commands.choices)


def main(arguments: Sequence[str] | None = None) -> int:
    parser, commands = _parser()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if not arguments or arguments[0] not in (*commands, "-h", "--help", "--version"):
        arguments.insert(0, "open")
    given = parser.parse_args(arguments)
    try:
        return given.run(given) or 0
    except (InputError, OSError) as error:
        print(f"ipyreflect: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def _set(given: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(given, name)) is not None}


def _open(given: argparse.Namespace) -> None:
    from .launch import launch

    launch(given.what, given.port, browser=not given.no_browser)


def _plan(model: Any, given: argparse.Namespace) -> Any:
    options = _set(given, "minutes", "angles", "contrasts", "criterion", "dose")
    if isinstance(model, ir.Kinetics) != ("dose" in options) or (
        "dose" in options and len(options) > 1
    ):
        raise InputError(
            "A series is planned by --dose alone, and anything else by the other options."
        )
    if "contrasts" not in options and "dose" not in options:
        from ..analysis.planning.planner import usual_contrasts

        options["contrasts"] = usual_contrasts(model)
    return ir.optimise(model, **options)


def _analyse(given: argparse.Namespace, run: Any) -> int:
    model = ir.load_project(given.project)
    result = run(model, given)
    print(json.dumps(_plain(_facts(result)), indent=2) if given.json else result)
    trusted = getattr(result, "trusted", True)
    if getattr(given, "save", None):
        if trusted:
            result.apply()
        ir.save_project(model, given.save, [result] * hasattr(result, "recorded_as"))
    return 0 if trusted else NOT_TRUSTED


def _facts(result: Any) -> dict[str, Any]:
    facts = {name: getattr(result, name) for name in _FACTS if hasattr(result, name)}
    if hasattr(result, "measurements"):
        fields = ("angle", "minutes", "points", "contrast", "spin", "bare", "model")
        facts["measurements"] = [
            {n: getattr(run, n) for n in fields} for run in result.measurements
        ]
    if series := getattr(result, "series", None):
        facts |= {"t": series.t, "q": series.q, "counts": series.counts}
    return facts


def _plain(value: Any) -> Any:
    """JSON has no infinity: the σ of what cannot be determined is null."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return finite(value) if isinstance(value, float) else value


def _export(given: argparse.Namespace) -> None:
    ir.export(ir.load_project(given.project), given.file, given.what)


def _train(given: argparse.Namespace) -> None:
    from concurrent.futures import ProcessPoolExecutor
    from contextlib import nullcontext
    from multiprocessing import get_context

    kinetics: Any = given.project and ir.load_project(given.project)
    options = _set(given, "counts", "maps", "width", "seed")
    options |= {"ranges": dict(given.range), "flaws": dict(given.flaw)}
    pool = (
        ProcessPoolExecutor(given.workers, get_context("spawn"))
        if given.workers > 0
        else nullcontext()
    )
    with pool as executor:
        print(ir.train(kinetics, given.file, executor=executor, **options))
