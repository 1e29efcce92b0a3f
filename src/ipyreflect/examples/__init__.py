"""Ready experiments. Each call makes a new one."""

from importlib.resources import files
from typing import Any

import numpy as np

from ..model import kinetics
from ..model.bilayer import Bilayer
from ..model.dataset import Dataset
from ..model.experiment import Experiment
from ..model.layers import Layer, Medium
from ..model.materials import D2O, H2O
from ..model.measurement import Measurement
from ..model.monolayer import Monolayer
from ..model.sample import Sample
from ..model.series import Series

__all__ = ["bilayer", "dmpc", "dppg", "growth", "two_layers", "yig"]


def two_layers() -> Experiment:
    """Two layers on silicon, planned at two angles on OFFSPEC."""
    sample = Sample(
        [
            Layer("top", sld=4, thickness=100, roughness=2),
            Layer("bottom", sld=8, thickness=150, roughness=2),
        ],
        fronting=Medium("air", sld=0),
        backing=Medium("Si", sld=2.047, roughness=2),
    )
    plan = [
        Measurement(angle=0.7, minutes=7.5, points=70),
        Measurement(angle=2.0, minutes=30, points=70),
    ]
    return Experiment(sample, plan, instrument="OFFSPEC", resolution=2, background=1e-6)


def bilayer() -> Experiment:
    """A DMPC bilayer, planned by habit: D2O and H2O, each for 10 min at 0.7° and 40 min at 2.3°."""
    sample = Bilayer()
    for name in ("silicon_roughness", "oxide_roughness", "bilayer_roughness"):
        sample.parameters[name].fix()
    runs = [(0.7, 10), (2.3, 40)]
    plan = [Measurement(*run, contrast=water) for water in (D2O, H2O) for run in runs]
    return Experiment(sample, plan, background=5e-6)


def dmpc() -> Experiment:
    """A DMPC bilayer in D2O and H2O, and its bare wafer, as measured on CRISP at ISIS.

    Values are those of Durant et al. (2021). The data come from HOGBEN; see data/LICENSE-hogben.
    """
    runs = [
        ("wafer D2O", "Si-D2O.dat", 6.19, 0.677763, 3.20559e-6),
        ("DMPC D2O", "Si-DMPC-D2O.dat", 6.19, 0.645217, 2.05875e-6),
        ("DMPC H2O", "Si-DMPC-H2O.dat", -0.5227, 0.667776, 2.80358e-6),
    ]
    data = [
        _measured(
            file,
            ",",
            name=name,
            contrast=contrast,
            scale=scale,
            background=background,
            bare="DMPC" not in name,
        )
        for name, file, contrast, scale, background in runs
    ]
    return Experiment(Bilayer(), resolution=2, background=5e-6, data=data)


def growth() -> kinetics.Kinetics:
    """Diindenoperylene growing on oxidised silicon, followed with X-rays in 69 frames.

    The data come from mlreflect; see data/LICENSE-mlreflect. Time is the number of the frame.
    """
    with (files(__package__) / "data" / "DIP-growth.dat").open() as text:
        q, *frames = np.loadtxt(text, unpack=True)
    return kinetics.growth(Series(q, np.arange(len(frames)), frames))


def _measured(file: str, delimiter: str | None, **settings: Any) -> Dataset:
    with (files(__package__) / "data" / file).open() as text:
        q, r, dr = np.loadtxt(text, delimiter=delimiter, unpack=True)
    return Dataset(q, r, dr, **settings)


def yig() -> Experiment:
    """Platinum on a magnetic garnet, with both spin states as measured. From HOGBEN."""
    layers = [
        Layer("Pt", 5.646, 21.08, 8.211),
        Layer("interlayer", 4.678, 19.67, 2),
        Layer("YIG", 5.836, 713.8, 13.55, magnetic_sld=0.349),
    ]
    layers[-1].magnetic_sld.vary(0, 1)
    data = [_measured(f"YIG_{spin}.dat", None, name=spin, spin=spin) for spin in ("up", "down")]
    sample = Sample(layers, backing=Medium("YAG", 5.304, 30))
    return Experiment(
        sample,
        instrument="OFFSPEC polarised",
        scale=1.025,
        background=4e-7,
        resolution=2.8,
        data=data,
    )


def dppg(*, deuterated: bool = False) -> Experiment:
    """A DPPG monolayer with a protein under it, on D2O and on null-reflecting water.

    With `deuterated` tails it is on the latter alone. The data come from HOGBEN, and the
    values are only a start for a fit.
    """
    runs = [("hDPPG-D2O", 6.35, 1.8899, 6.74e-6), ("hDPPG-NRW", 0.1, 1.8574, 1.215e-5)]
    data = [
        _measured(
            f"{name}.dat", ",", name=name, contrast=contrast, scale=scale, background=background
        )
        for name, contrast, scale, background in (
            [("dDPPG-NRW", 0.1, 1.8832, 1.007e-5)] if deuterated else runs
        )
    ]
    sample = Monolayer(tail_scattering_length=6130) if deuterated else Monolayer()
    for dataset in data:  # the data begin above the critical edge, so they cannot tell their scale
        dataset.scale.fix()
    # Its labile hydrogens follow the water, which is the same as some more water in it.
    sample.add(Layer("protein", sld=2.6, thickness=33, roughness=3, solvent=0.65))
    sample["protein"].sld.fix()
    sample["protein"].solvent.vary()
    return Experiment(sample, instrument="SURF", resolution=3, background=5e-6, data=data)
