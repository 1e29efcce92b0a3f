"""Time-of-flight instruments: a spectrum, the angle at which it was taken, and a beam current."""

from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files

import numpy as np

from ..arrays import Floats, checked_array
from ..errors import InputError, unknown_name
from .materials import USUAL_WAVELENGTH
from .traits import checked_choice, checked_number

# File, reference angle in degrees, and current in µA.
_SHIPPED = {
    "OFFSPEC": ("OFFSPEC_non_polarised_old.dat", 0.3, 40),
    "OFFSPEC polarised": ("OFFSPEC_Polarised.dat", 0.7, 40),
    "INTER": ("INTER_non_polarised.dat", 0.7, 40),
    "POLREF": ("POLREF_non_polarised.dat", 0.7, 40),
    "POLREF polarised": ("POLREF_polarised.dat", 0.7, 40),
    "SURF": ("SURF_non_polarised.dat", 0.7, 160),
}
INSTRUMENTS = tuple(_SHIPPED)


@dataclass(frozen=True, eq=False)
class Instrument:
    """A direct beam: the `counts_per_minute` in the bin at each `wavelength` (Å).

    `angle` (degrees) is the one for which the slits were set. Flux grows as the angle squared,
    up to the `widest_angle`, at which the slits are fully open.
    """

    name: str
    wavelength: Floats = field(repr=False)
    counts_per_minute: Floats = field(repr=False)
    angle: float
    probe: str = "neutron"
    widest_angle: float | None = None
    note: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        wavelength = checked_array(f"{self.name}: wavelength", self.wavelength)
        counts = checked_array(f"{self.name}: counts", self.counts_per_minute, negative=False)
        if wavelength.ndim != 1 or wavelength.shape != counts.shape or wavelength.size < 2:
            raise InputError(f"{self.name}: give two or more wavelengths, and counts for each.")
        order = np.argsort(wavelength)
        if wavelength.min() <= 0 or not np.diff(wavelength[order]).all():
            raise InputError(f"{self.name}: wavelengths must be positive, and all different.")
        if not counts.any():
            raise InputError(f"{self.name}: the spectrum holds no counts.")
        checked = {
            "wavelength": checked_array("wavelength", wavelength[order]),
            "counts_per_minute": checked_array("counts", counts[order]),
            "angle": checked_number(f"{self.name}: angle", self.angle, 0.001, 90),
            "probe": checked_choice(f"{self.name}: probe", self.probe, USUAL_WAVELENGTH),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        if self.widest_angle is not None:
            checked_number(f"{self.name}: widest_angle", self.widest_angle, 0.001, 90)

    def flux_factor(self, angle: float) -> float:
        widest = self.widest_angle or 90
        return (min(angle, widest) / min(self.angle, widest)) ** 2

    def with_widest_angle(self, angle: float) -> "Instrument":
        return replace(self, widest_angle=angle)


@dataclass(frozen=True, eq=False)
class Monochromatic:
    """One `wavelength` (Å) and fixed slits, with `counts_per_minute` in the direct beam.

    With `beam_width` and `sample_length`, in the same unit, part of the beam misses at low angles.
    """

    name: str
    wavelength: float
    counts_per_minute: float
    probe: str = "neutron"
    beam_width: float | None = None
    sample_length: float | None = None
    note: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if (self.beam_width is None) != (self.sample_length is None):
            raise InputError(f"{self.name}: the footprint needs both beam_width and sample_length.")
        for name in ("wavelength", "counts_per_minute", "beam_width", "sample_length"):
            if name in ("wavelength", "counts_per_minute") or getattr(self, name) is not None:
                checked_number(f"{self.name}: {name}", getattr(self, name), 1e-9)
        object.__setattr__(
            self, "probe", checked_choice(f"{self.name}: probe", self.probe, USUAL_WAVELENGTH)
        )


def find_instrument(name: object) -> Instrument:
    """The shipped instrument of this name, in any letter case."""
    for known in _SHIPPED:
        if known.lower() == str(name).lower().replace("polarized", "polarised"):
            return _read_shipped(known)
    error = unknown_name("instrument", name, _SHIPPED)
    raise type(error)(f"{error} For your own direct beam, use ir.load_instrument.")


@cache
def _read_shipped(name: str) -> Instrument:
    file, angle, current = _SHIPPED[name]
    with (files(__package__) / "spectra" / file).open() as text:
        wavelength, per_microamp_hour = np.loadtxt(text, delimiter=",", unpack=True)
    note = f"{name}'s absolute count rate is unconfirmed, and may be off by a factor of two."
    counts = per_microamp_hour * current / 60
    return Instrument(name, wavelength, counts, angle, note="" if name == "OFFSPEC" else note)
