"""Training a network on simulations, in rounds that can be resumed."""

import json
import time
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Floats
from ...engine.freeze_series import freeze_series
from ...engine.portable import detached
from ...engine.problem import Problem
from ...engine.series_problem import SeriesProblem
from ...errors import InputError
from ...io.files import PathLike, naming
from ...model.kinetics import Kinetics
from ...model.traits import checked_whole
from ..parallel import start_trials
from ..progress import Progress, Report, progress_bar
from .domain import KNOTS, Domain, domain_of, growth_domain, growth_plan
from .encoding import Singles
from .layers import first_weights, shapes
from .simulation import FILMS, VIEWS, Maps, simulate_maps, usual_series
from .weights import Network, read_arrays, stored_precision, write_arrays

MAPS, WIDTH = 300_000, 256
_STEPS_PER_ROUND = 8
_SECONDS_BETWEEN_CHECKPOINTS = 30


def train(
    kinetics: Kinetics | None,
    path: PathLike,
    *,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    flaws: Mapping[str, tuple[float, float]] | None = None,
    counts: tuple[float, float] | None = None,
    maps: int = MAPS,
    width: int = WIDTH,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Report | None = None,
) -> Network:
    """Train a network for this Kinetics, or with None for any growing film, and save it at `path`.

    It learns the free parameters, within `ranges` or their own. Parameters in `flaws` stray in the
    simulations, and `counts` is the range of those at total reflection. After an interruption the
    same call goes on from `path` + ".unfinished". It needs torch, and uses a GPU if there is one.
    """
    maps, seed = checked_whole("maps", maps, 1000, 1e10), checked_whole("seed", seed, 0, 2**63)
    width = checked_whole("width", width, 8, 512)
    problem = detached(freeze_series(growth_plan() if kinetics is None else kinetics))
    if kinetics is None and (ranges or flaws or counts):
        raise InputError("Ranges, flaws and counts need a Kinetics that they apply to.")
    if kinetics is None:
        domain = growth_domain(problem)
        command = f"ipyreflect train {Path(path).name} --maps {maps} --width {width} --seed {seed}"
    else:
        domain = domain_of(kinetics, problem, ranges or {}, flaws or {}, counts)
        command = f"ir.train(kinetics, path, maps={maps}, width={width}, seed={seed})"
    target = Path(path).expanduser()
    if not target.parent.is_dir() or target.is_dir():
        raise InputError(f"{path} must name a file in a folder that exists.")
    checkpoint = target.with_name(f"{target.name}.unfinished")
    with progress_bar(progress) as report:
        run = _Run(problem, domain, maps, width, seed, executor)
        arrays = stored_precision(run.learn(checkpoint, report))
        network = Network(domain, {n: a.astype("f4") for n, a in arrays.items()}, command, {}, 0)
        network = measured(network, run.unseen())
    network.save(target)
    checkpoint.unlink(missing_ok=True)
    return network


def _simulate(
    domain: Domain, usual: Floats, problem: Problem, groups: int, random: np.random.Generator
) -> Maps:
    assert isinstance(problem, SeriesProblem)
    return simulate_maps(problem, domain, usual, groups, random)


class _Run:
    """Every map is new, and those of a round depend on the seed and the round's number alone."""

    def __init__(
        self,
        problem: SeriesProblem,
        domain: Domain,
        maps: int,
        width: int,
        seed: int,
        executor: Executor | None,
    ) -> None:
        self._problem, self._seed, self._executor = problem, seed, executor
        self._groups = int(np.clip(maps / 3000, 128, 1024)) // (FILMS * VIEWS)  # in each step
        self._rounds = -(-maps // (self._groups * FILMS * VIEWS * _STEPS_PER_ROUND))
        self._recipe = json.loads(json.dumps([asdict(domain), maps, width, seed]))
        random = np.random.default_rng(seed)
        usual, targets = usual_series(problem, domain, random)
        centre, spread = np.nanmean(targets, axis=0), np.nanstd(targets, axis=0)
        spread = np.maximum(spread, 1e-9 * np.abs(centre) + 1e-30)
        self._scales = {"usual": usual, "centre": centre, "spread": spread}
        self._trial = partial(_simulate, domain, usual)
        self._first = first_weights(shapes(width, len(domain.given) + 1, domain.outputs), random)
        self._importance = _importance(domain)

    def learn(self, checkpoint: Path, report: Report) -> dict[str, Any]:
        try:
            from .learner import Learner
        except ImportError as error:
            raise InputError(f"Training needs torch: pip install torch. ({error})") from None
        done, state = self._resumed(checkpoint)
        learner, saved_at, text = Learner(state, self._importance), time.monotonic(), "Training"
        try:
            with closing(self._simulated(range(done, self._rounds))) as rounds:
                for maps in rounds:
                    report(Progress(text, done / self._rounds))
                    text = f"Training, loss {self._learn_round(learner, maps, done):.3f}"
                    done, state = done + 1, learner.state()
                    if time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
                        write_arrays(checkpoint, {"recipe": self._recipe, "done": done}, state)
                        saved_at = time.monotonic()
            report(Progress("Measuring its accuracy", 1))
        finally:
            if done:
                write_arrays(checkpoint, {"recipe": self._recipe, "done": done}, state)
        return {name: state[name] for name in self._first} | self._scales

    def unseen(self) -> Maps:
        later = range(self._rounds, self._rounds + -(-12 // self._groups))
        return Maps.joined(list(self._simulated(later)))

    def _resumed(self, checkpoint: Path) -> tuple[int, dict[str, Singles]]:
        if not checkpoint.exists():
            return 0, self._first
        with naming(checkpoint):
            card, state = read_arrays(checkpoint)
            if card.get("recipe") != self._recipe:
                raise InputError(
                    "it is from a training with other settings. Delete it to start anew."
                )
        return card["done"], state

    def _simulated(self, rounds: range) -> Generator[Maps, None, None]:
        """An executor works on the next round while this one is learnt."""

        def start(number: int) -> Iterator[Maps]:
            cases, seed = [self._groups] * _STEPS_PER_ROUND, [self._seed, number]
            return start_trials(self._problem, self._trial, cases, seed, self._executor)

        upcoming = start(rounds.start) if rounds else iter(())
        for number in rounds:
            present, upcoming = upcoming, start(number + 1) if number + 1 in rounds else iter(())
            yield Maps.joined(list(present))

    def _learn_round(self, learner: Any, maps: Maps, number: int) -> float:
        order = np.random.default_rng([self._seed, number, 1]).permutation(len(maps.targets))
        targets = ((maps.targets - self._scales["centre"]) / self._scales["spread"]).astype("f4")
        steps, losses = self._rounds * _STEPS_PER_ROUND, []
        peak = 6e-3 * min(1, (1000 / steps) ** 0.25)
        for index, rows in enumerate(np.array_split(order, _STEPS_PER_ROUND)):
            count = number * _STEPS_PER_ROUND + index + 1
            rate = peak * min(1, count / (10 + steps / 100), (1 - (count - 1) / steps) / 0.8)
            batch = maps.pictures[rows], maps.context[rows], targets[rows]
            losses.append(learner.step(*batch, count, rate))
        return float(np.mean(losses))


def _importance(domain: Domain) -> Singles:
    """Trajectories matter most, that of a thickness above all, and flaws least."""
    of_values = [0.3 if name in domain.ranges else 0.1 for name in domain.predicted]
    of_courses = [1 if name.endswith("thickness") else 0.3 for name in domain.courses]
    return np.append(of_values, np.repeat(of_courses, KNOTS.size) * 0.6).astype("f4")


def measured(network: Network, maps: Maps) -> Network:
    """The network with its card filled in."""
    domain, usual = network.domain, np.flatnonzero(np.isfinite(maps.targets[:, 0]))
    parts = [network(maps.pictures[i], maps.context[i]) for i in np.array_split(usual, 50)]
    median, narrow, wide, doubt = map(np.concatenate, zip(*parts, strict=True))
    errors = np.abs(median - maps.targets[usual])
    guesses = np.abs(network.arrays["centre"] - maps.targets[usual])
    places = {name: domain.place(name) for name in [*domain.courses, *domain.ranges]}
    accuracy = {
        name: [
            *(float(np.median(each[:, place].mean(axis=1))) for each in (errors, guesses)),
            # The first knot of a growing film is 0 for certain.
            *(
                float((errors <= each)[:, place][:, -KNOTS.size + 1 :].mean())
                for each in (narrow, wide)
            ),
        ]
        for name, place in places.items()
    }
    return replace(network, accuracy=accuracy, usual_doubt=float(np.median(doubt)))
