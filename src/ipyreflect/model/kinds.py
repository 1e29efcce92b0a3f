"""The kinds of quantity that a parameter can be."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """A unit, the physical limits, and the sizes that steps and drags go by."""

    unit: str = ""
    low: float = -math.inf
    high: float = math.inf
    #: An uncertainty this large says nothing useful. It stands in for a missing range.
    span: float = 1.0
    #: The curve is near linear over this distance. None: find out from its effect on the slabs.
    linear_over: float | None = None
    #: Dragged by factors, not by equal steps.
    logarithmic: bool = False


SLD_UNIT = "10⁻⁶ Å⁻²"

THICKNESS = Kind("Å", 0, 1e6, span=100, linear_over=10)
ROUGHNESS = Kind("Å", 0, 1e4, span=10, linear_over=10)
SLD = Kind(SLD_UNIT, -1e3, 1e3, span=5, linear_over=0.1)
ABSORPTION = Kind(SLD_UNIT, 0, 1e3, span=0.5, linear_over=0.01)
FRACTION = Kind("", 0, 1, span=1, linear_over=0.1)
DENSITY = Kind("g/cm³", 0, 100, span=5, linear_over=0.1)
ANGLE = Kind("°", -360, 360, span=90, linear_over=10)
AREA = Kind("Å²", 1, 1e4, span=30, linear_over=10)
VOLUME = Kind("Å³", 1, 1e6, span=200, linear_over=100)
SCATTERING_LENGTH = Kind("10⁻⁶ Å", span=500, linear_over=100)
MOLECULES = Kind("", 0, 1e3, span=20, linear_over=5)
SCALE = Kind("", 0, span=1, linear_over=1)
BACKGROUND = Kind("", span=1e-5, linear_over=1, logarithmic=True)
RESOLUTION = Kind("%", 0, 50, span=5, linear_over=1)
Q_OFFSET = Kind("Å⁻¹", -1, 1, span=1e-3, linear_over=1e-4)
