"""A trained network, and its file: numpy arrays in a zip, with a card in JSON."""

import io
import json
import threading
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from importlib.resources import as_file, files
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from ...arrays import Floats
from ...errors import InputError
from ...io.files import PathLike, naming, read_bytes, refuse_if_large, write_atomically
from ...tables import Table, Tabular, figures
from .domain import Domain
from .encoding import BINS, Singles
from .layers import forward, shapes

FORMAT = 1
_LIMITING = threading.Lock()
_thread_pools = cache(ThreadpoolController)


class Answer(NamedTuple):
    """Each array is maps × outputs, but `foreign`, the chance that a map is unlike the training."""

    median: Floats
    within_68: Floats
    within_95: Floats
    foreign: Floats


@dataclass(frozen=True, repr=False, eq=False)
class Network(Tabular):
    """It prints as its card: the ranges, the command that trained it, and its accuracy."""

    domain: Domain
    #: The weights; `usual` (ln R in each bin); and the `centre` and `spread` of each output.
    arrays: Mapping[str, Singles]
    command: str
    #: By name, on fresh simulations: median error, that of a guess, and the two coverages.
    accuracy: Mapping[str, list[float]]
    #: The median chance of being foreign that it gives to series that are not.
    usual_doubt: float

    def __call__(self, pictures: Any, context: Any) -> Answer:
        # Threads gain nothing on products so small, and wait ten times as long for a busy core.
        with _LIMITING, _thread_pools().limit(limits=1, user_api="blas"):
            answers, odds = forward(self.arrays, pictures.astype("f4"), context.astype("f4"))
        spread = self.arrays["spread"].astype(np.float64)
        widths = np.exp(np.minimum(answers[:, 1:], 5)) * spread
        median = self.arrays["centre"] + answers[:, 0] * spread
        # It is learnt on films with and without flaws, and is a little wide for those without.
        return Answer(
            median, 0.96 * widths[:, 0], widths.max(axis=1), 0.5 + 0.5 * np.tanh(odds / 2)
        )

    @cached_property
    def size(self) -> int:
        return sum(array.size for array in self.arrays.values())

    def save(self, path: PathLike) -> None:
        card: dict[str, Any] = {
            "domain": asdict(self.domain),
            "command": self.command,
            "accuracy": self.accuracy,
        }
        card["usual_doubt"] = self.usual_doubt
        write_arrays(path, card, stored_precision(self.arrays))

    def table(self) -> Table:
        domain = self.domain
        ranges = {**domain.ranges, **domain.given, **domain.flaws, "q": domain.q}
        ranges |= {"counts": domain.counts}
        if domain.final_thickness:
            ranges = {"final thickness": domain.final_thickness} | ranges
        rows = [(n, *map(figures, ends)) for n, ends in ranges.items() if n not in domain.rates]
        accuracy = Table(
            ("on fresh simulations", "median error", "with no data", "in 68 %", "in 95 %"),
            [
                (name, figures(error, 2), figures(guess, 2), f"{narrow:.0%}", f"{wide:.0%}")
                for name, (error, guess, narrow, wide) in self.accuracy.items()
            ],
        )
        note = f"{self.size:,} weights, from: {self.command}"
        return Table(("trained on", "from", "to"), rows, [note], accuracy)


def stored_precision(arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {name: a.astype("f2" if a.size > 10_000 else "f4") for name, a in arrays.items()}


def write_arrays(path: PathLike, card: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    content, text = io.BytesIO(), json.dumps({"format": FORMAT, **card})
    np.savez(content, card=np.frombuffer(text.encode(), np.uint8), **arrays)
    write_atomically(path, content.getvalue())


def read_arrays(path: PathLike) -> tuple[dict[str, Any], dict[str, Singles]]:
    content = io.BytesIO(read_bytes(path))
    try:
        with zipfile.ZipFile(content) as archive:
            refuse_if_large(sum(entry.file_size for entry in archive.infolist()))
        content.seek(0)
        with np.load(content, allow_pickle=False) as stored:
            card = dict(json.loads(stored["card"].tobytes()))
            arrays = {name: stored[name].astype("f4") for name in stored.files if name != "card"}
    except InputError:
        raise
    except Exception:  # zipfile, zlib, numpy and json each have errors of their own
        raise InputError("it is damaged, or does not hold an ipyreflect network.") from None
    if card.get("format") != FORMAT:
        raise InputError("it is from another version of ipyreflect. Upgrade, or train it again.")
    return card, arrays


def load_network(path: PathLike | None = None) -> Network:
    """A network that `ir.train` saved. Without a path, the one for growth that ipyreflect ships."""
    if path is None:
        return _shipped()
    with naming(path):
        card, arrays = read_arrays(path)
        try:
            domain = Domain(**card["domain"])
            network = Network(
                domain, arrays, card["command"], card["accuracy"], float(card["usual_doubt"])
            )
            network.table()
            domain.columns([*domain.predicted, *domain.courses, *domain.given, *domain.rates])
            wanted = shapes(arrays["bias"].size, len(domain.given) + 1, domain.outputs)
        except (KeyError, TypeError, ValueError, AttributeError):
            raise InputError("its card does not describe a trained network.") from None
        wanted |= {"usual": (BINS,), "centre": (domain.outputs,), "spread": (domain.outputs,)}
        if {name: array.shape for name, array in arrays.items()} != wanted:
            raise InputError("its weights do not match its card.")
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise InputError("some of its weights are not numbers.")
        return network


def as_network(network: Network | PathLike | None) -> Network:
    return network if isinstance(network, Network) else load_network(network)


@cache
def _shipped() -> Network:
    with as_file(files(__package__) / "growth.npz") as path:
        return load_network(path)
