"""The laws that a Kinetics can follow."""

from .model.laws import Avrami, Function, Linear, PowerLaw, RateEquations, Relaxation, Spline
from .model.layer_by_layer import LayerByLayer

__all__ = [
    "Avrami",
    "Function",
    "LayerByLayer",
    "Linear",
    "PowerLaw",
    "RateEquations",
    "Relaxation",
    "Spline",
]
