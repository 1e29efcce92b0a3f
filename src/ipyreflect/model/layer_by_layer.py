"""Layer-by-layer growth: Trofimov's rate equations, as Woll and Mareček et al. use them."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from .kinds import Kind
from .laws import Course, Law
from .layers import Layer
from .parameter import Parameter
from .traits import checked_number

RATES = ("G1", "G2", "G3", "G4")
# The critical coverage's parameters: the ranges of Mareček et al., and the limits.
SHAPE = {
    "a": ((0.2, 0.6), (0.01, 0.95)),
    "b": ((0.05, 0.7), (0.0, 5.0)),
    "c": ((0.11, 0.4), (0.01, 0.95)),
    "d": ((-7.0, 0.0), (-30.0, 3.0)),
    "g": ((0.002, 0.12), (1e-4, 0.95)),
}
#: The ranges of G1 to G4 in that paper, for 16 units of time.
PAPER_RATES = ((0.5, 1.1), (0.5, 1.1), (0.7, 1.2), (0.9, 1.7))


@dataclass(frozen=True)
class GrowthCourse:
    """Columns: G1 to G4, a, b, c, d, g, and the monolayer's height."""

    #: Of the integration, for each monolayer at the fastest rate.
    steps: float = 24.0

    def __call__(self, values: Floats, clock: Floats) -> Floats:
        from .growth_equations import moments

        return moments(values[:, :9], clock, self.steps) * values[:, 9, None, None]

    def coverages(self, values: Floats, clock: Floats) -> Floats:
        """For one row of values: frames × monolayers."""
        from .growth_equations import coverages

        return coverages(values[:9], clock, self.steps)


class LayerByLayer(Law):
    """Drives a layer's thickness and roughness. `monolayer` is in Å, and starts fixed.

    G1 to G4 are the rates of the first, second, third and all later monolayers, in monolayers for
    each unit of time. a, b, c, d and g shape the coverage at which the next monolayer starts.
    """

    def __init__(
        self, layer: Layer, monolayer: float = 16.6, rate: float = 1.0, **values: float
    ) -> None:
        if not isinstance(layer, Layer):
            raise InputError(f"LayerByLayer needs the Layer that grows, not {layer!r}.")
        if unknown := values.keys() - {*RATES, *SHAPE}:
            raise TypeError(f"LayerByLayer has no parameter {min(unknown)!r}.")
        super().__init__(layer.thickness, layer.roughness)
        rate = checked_number("rate", rate, 1e-30)
        for label in RATES:
            kind = Kind("ML/time", 1e-3 * rate, np.inf, span=2 * rate, linear_over=rate / 10)
            self._add(label, values.get(label, rate), kind)
        for label, (usual, limits) in SHAPE.items():
            width = usual[1] - usual[0]
            self._add(
                label,
                values.get(label, sum(usual) / 2),
                Kind("", *limits, span=2 * width, linear_over=width / 3),
            )
        height = Kind("Å", 0.5, 1000, span=5, linear_over=1)
        self._own["monolayer"] = Parameter("monolayer", monolayer, kind=height, owner=self)
        self._finish()

    def describe(self, trait: str) -> str:
        return trait

    def course(self) -> Course:
        return GrowthCourse()
