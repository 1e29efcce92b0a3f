"""What a new project begins as."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from .. import examples
from ..errors import InputError, unknown_name
from ..io.files import naming, read_bytes
from ..io.load import is_plain_table, load
from ..io.series import load_series
from ..model.experiment import Experiment
from ..model.kinetics import growth
from ..model.layers import Layer
from ..model.measurement import Measurement
from ..model.sample import Sample
from ..model.series import Series

EXAMPLES: dict[str, Callable[[], Experiment]] = {
    name: getattr(examples, name) for name in examples.__all__
}
# Fewer data sets in one file are more likely to be contrasts or spin states than frames.
_FEWEST_FRAMES = 13


def _one_layer() -> Sample:
    sample = Sample([Layer("film", sld=4, thickness=100, roughness=3)])
    sample.backing.roughness = 3
    return sample


def starter(name: str, instrument: str = "OFFSPEC") -> Experiment:
    """An example, "new plan" or "new growth"."""
    if name == "new plan":
        plan = [Measurement(0.7, 7.5, 70), Measurement(2.0, 30, 70)]
        return Experiment(_one_layer(), plan, instrument=instrument)
    if name == "new growth":
        return growth(Series(np.linspace(0.01, 0.14, 109), np.linspace(0, 16, 80), counts=1e6))
    if name not in EXAMPLES:
        raise unknown_name("example", name, EXAMPLES)
    return EXAMPLES[name]()


def around_data(path: Path, instrument: str = "OFFSPEC") -> Experiment:
    """A growing film for a series or a folder of frames, or else one layer for the curves."""
    if path.is_dir():
        return growth(load_series(path))
    with naming(path.name):
        plain = is_plain_table(read_bytes(path))
    try:
        if len(series := load_series(path)) >= (3 if plain else _FEWEST_FRAMES):
            return growth(series)
    except InputError:
        pass  # then it is curves, or `load` says what is wrong with it
    return Experiment(_one_layer(), instrument=instrument, data=load(path))
