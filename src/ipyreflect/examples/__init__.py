"""Ready experiments. Each call makes a new one."""

from importlib.resources import files

import numpy as np

from ..model import kinetics
from ..model.bilayer import Bilayer
from ..model.dataset import Dataset
from ..model.experiment import Experiment
from ..model.layers import Layer, Medium
from ..model.measurement import Measurement
from ..model.sample import Sample
from ..model.series import Series

__all__ = ["dmpc", "growth", "two_layers"]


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


def dmpc() -> Experiment:
    """A DMPC bilayer in D2O and H2O, and its bare wafer, as measured on CRISP at ISIS.

    Values are those of Durant et al. (2021). The data come from HOGBEN; see data/LICENSE-hogben.
    """
    runs = [
        ("wafer D2O", "Si-D2O.dat", 6.19, 0.677763, 3.20559e-6),
        ("DMPC D2O", "Si-DMPC-D2O.dat", 6.19, 0.645217, 2.05875e-6),
        ("DMPC H2O", "Si-DMPC-H2O.dat", -0.5227, 0.667776, 2.80358e-6),
    ]
    data = []
    for name, file, contrast, scale, background in runs:
        with (files(__package__) / "data" / file).open() as text:
            q, r, dr = np.loadtxt(text, delimiter=",", unpack=True)
        bare = "DMPC" not in name
        data.append(
            Dataset(
                q,
                r,
                dr,
                name=name,
                contrast=contrast,
                scale=scale,
                background=background,
                bare=bare,
            )
        )
    return Experiment(Bilayer(), resolution=2, background=5e-6, data=data)


def growth() -> kinetics.Kinetics:
    """Diindenoperylene growing on oxidised silicon, followed with X-rays in 69 frames.

    The data come from mlreflect; see data/LICENSE-mlreflect. Time is the number of the frame.
    """
    with (files(__package__) / "data" / "DIP-growth.dat").open() as text:
        q, *frames = np.loadtxt(text, unpack=True)
    return kinetics.growth(Series(q, np.arange(len(frames)), frames))
