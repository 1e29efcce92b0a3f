"""The names that a project file has for the model's classes."""

from typing import Any

from ..model import laws
from ..model.bilayer import Bilayer
from ..model.experiment import Experiment
from ..model.kinetics import Kinetics
from ..model.layer_by_layer import LayerByLayer
from ..model.layers import Layer, Medium, Repeat
from ..model.monolayer import Monolayer
from ..model.sample import Sample

FORMAT = "ipyreflect project"
#: Raise it with any change that an older reader would refuse, and migrate in files.py.
VERSION = 1

MODELS = {"experiment": Experiment, "kinetics": Kinetics}
SAMPLES = {"layers": Sample, "bilayer": Bilayer, "monolayer": Monolayer}
PARTS = {"medium": Medium, "layer": Layer, "repeat": Repeat}
LAWS: dict[str, Any] = {
    "linear": laws.Linear,
    "power law": laws.PowerLaw,
    "relaxation": laws.Relaxation,
    "avrami": laws.Avrami,
    "spline": laws.Spline,
    "layer by layer": LayerByLayer,
}
RUN = ("name", "spin", "bare", "model")
MEASUREMENT = ("angle", "minutes", "points", "contrast", "q", "dwell")
