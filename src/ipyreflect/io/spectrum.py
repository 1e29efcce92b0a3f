"""A user's own direct beam."""

from pathlib import Path

import numpy as np

from ..errors import InputError
from ..model.instrument import Instrument
from ..model.traits import checked_number
from .files import PathLike, as_text, naming, read_bytes
from .headers import normalised
from .table import read_blocks


def load_instrument(
    path: PathLike,
    *,
    angle: float,
    minutes: float | None = None,
    current: float | None = None,
    name: str | None = None,
    probe: str = "neutron",
) -> Instrument:
    """A time-of-flight instrument from a file of wavelengths (Å) and the counts in each bin.

    `angle` (degrees) is the one for which the slits were set. Give the `minutes` that the counts
    took or, if they are counts for each µAh, the beam `current` in µA.
    """
    if (minutes is None) == (current is None):
        raise InputError("Give minutes= (the counting time) or current= (µA, for counts per µAh).")
    if minutes is None:
        minutes = 60 / checked_number("current", current, 1e-9)
    duration = checked_number("minutes", minutes, 1e-9)
    with naming(path):
        (block,) = read_blocks(as_text(read_bytes(path)), lambda *_: False)
        table = block.numbers[:, block.filled]
        if table.shape[1] > 3:
            raise InputError("it must have wavelength, counts and at most their errors.")
        wavelength, counts = table.T[:2]
        header = normalised(" ".join(block.preamble[-2:]))
        names = block.dialect.cells(normalised("".join(block.preamble[-1:])).lstrip("# "))
        if len(names) == table.shape[1] and names[1].startswith(("wavelength", "lambda")):
            wavelength, counts = counts, wavelength
        if np.ptp(np.sign(np.diff(wavelength))) and not np.ptp(np.sign(np.diff(counts))):
            raise InputError("its first column must be the wavelength, and its second the counts.")
        if any(unit in header for unit in ("(nm)", "[nm]", "/nm", "_nm", "in nm")):
            wavelength = wavelength * 10
        if np.nanmax(wavelength) > 100:
            raise InputError("its first column is too large for wavelengths in Å.")
        return Instrument(name or Path(path).stem, wavelength, counts / duration, angle, probe)
