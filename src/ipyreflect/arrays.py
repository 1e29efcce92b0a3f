"""Array types, and the check that users' arrays pass on their way in."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]

FWHM_PER_SIGMA = 2.3548200450309493


def checked_array(name: str, values: ArrayLike, *, negative: bool = True) -> Floats:
    """A read-only, C-ordered copy of `values`, all of them finite."""
    try:
        if np.iscomplexobj(values):
            raise TypeError
        array = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold real numbers.") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite, but holds {array[~np.isfinite(array)][0]}.")
    if not negative and (array < 0).any():
        raise InputError(f"{name} must not be negative, but holds {array.min():g}.")
    array.flags.writeable = False
    return array
