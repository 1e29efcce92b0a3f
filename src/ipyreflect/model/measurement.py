"""Planned measurements, and what they share with measured data."""

import numpy as np
from numpy.typing import ArrayLike

from .. import limits
from ..errors import InputError
from . import kinds
from .holder import Holder
from .traits import Choice, Column, Count, Flag, Maybe, Name, Number, QColumn


class Run(Holder):
    """One curve, planned or measured, and the state of the sample that it sees."""

    name = Name(optional=True)
    spin: Choice[str | None] = Choice(None, "up", "down", "up-down", "down-up")
    bare = Flag()
    model = Count(0, 10_000)

    def __init__(self, name: str, spin: str | None, bare: bool, model: int) -> None:
        super().__init__()
        self.name = name
        self.spin, self.bare, self.model = spin, bare, model

    def describe(self, trait: str) -> str:
        return f"{self._trait_values.get('name') or type(self).__name__}.{trait}"


class Measurement(Run):
    """A planned run at one `angle` (degrees), counted for `minutes`.

    It has `points` geometric bins, or bins centred on the given `q`. `contrast` replaces the SLD
    of the backing and the solvent. `bare` leaves out the film. `model` picks one of a refnx
    GlobalObjective's models.

    On a monochromatic instrument it is a scan in `points` equal steps up to `angle`, or over `q`.
    `dwell` shares the time among the points; by default equally.
    """

    angle = Number(0.001, 90, "°")
    minutes = Number(0, 1e9, "min")
    points = Count(1, limits.POINTS)
    q = Maybe(QColumn())
    dwell = Maybe(Column(negative=False))
    contrast = Maybe(Number(kinds.SLD.low, kinds.SLD.high, kinds.SLD_UNIT))

    def __init__(
        self,
        angle: float,
        minutes: float,
        points: int = 100,
        *,
        q: ArrayLike | None = None,
        dwell: ArrayLike | None = None,
        contrast: float | None = None,
        spin: str | None = None,
        bare: bool = False,
        model: int = 0,
        name: str = "",
    ) -> None:
        super().__init__(name, spin, bare, model)
        self.angle, self.minutes, self.points = angle, minutes, points
        self.q, self.dwell, self.contrast = q, dwell, contrast
        self._finish()

    def check(self) -> None:
        size = self.points if self.q is None else self.q.size
        if self.dwell is not None and (self.dwell.size != size or not self.dwell.any()):
            raise InputError(f"{self.describe('dwell')} needs a share of the time for each point.")
        if self.q is not None and np.unique(self.q).size < 2:
            raise InputError(f"{self.describe('q')} needs two or more different values.")

    def __repr__(self) -> str:
        bins = f"points={self.points}" if self.q is None else f"q=<{self.q.size} values>"
        options = {"contrast": self.contrast, "spin": self.spin, "bare": self.bare or None}
        given = "".join(f", {key}={value!r}" for key, value in options.items() if value is not None)
        return f"Measurement(angle={self.angle:g}, minutes={self.minutes:g}, {bins}{given})"
