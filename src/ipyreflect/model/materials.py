"""Scattering length densities of compounds and of water."""

from functools import lru_cache

from ..errors import InputError
from .traits import checked_number

H2O = -0.56
D2O = 6.36
#: Å: thermal neutrons, for which the tables are given, and copper Kα1.
USUAL_WAVELENGTH = {"neutron": 1.798, "x-ray": 1.5406}


def water(d2o: float) -> float:
    """The neutron SLD of water with this volume fraction of D2O, in 10⁻⁶ Å⁻²."""
    return H2O + checked_number("The fraction of D2O", d2o, 0, 1) * (D2O - H2O)


@lru_cache(maxsize=256)
def sld_at_unit_density(formula: str, probe: str, wavelength: float) -> complex:
    """SLD + i·absorption of a compound at 1 g/cm³, in 10⁻⁶ Å⁻²."""
    import periodictable  # slow to import, and most models have no formula

    try:
        compound = periodictable.formula(formula)
    except Exception as error:  # the parser raises several unrelated types
        raise InputError(f"Cannot read the chemical formula {formula!r}: {error}") from None
    if not compound.atoms:
        raise InputError(f"The chemical formula {formula!r} holds no atoms.")
    calculate = periodictable.neutron_sld if probe == "neutron" else periodictable.xray_sld
    try:
        real, imaginary = calculate(compound, density=1.0, wavelength=wavelength)[:2]
        sld = complex(real, abs(imaginary))
    except (TypeError, ValueError, ZeroDivisionError):
        sld = complex("nan")
    if sld != sld:
        raise InputError(f"There are no {probe} data for {formula!r} at {wavelength:g} Å.")
    return sld
