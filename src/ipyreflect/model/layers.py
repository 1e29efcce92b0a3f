"""What a sample is built from: media, layers and repeated groups."""

from collections.abc import Iterable
from typing import NamedTuple

from .. import limits
from ..errors import InputError
from . import kinds
from .holder import Holder, Quantity
from .link import Link
from .materials import USUAL_WAVELENGTH, sld_at_unit_density
from .node import Node
from .parameter import Parameter
from .term import ZERO, Term, number
from .traits import Count, Many, Maybe, Name


class Row(NamedTuple):
    """One slab, as arithmetic on parameters. Its roughness is on its fronting side."""

    label: str
    thickness: Term
    sld: Term
    isld: Term
    roughness: Term
    solvent: Term = ZERO
    magnetic_sld: Term = ZERO
    magnetic_angle: Term = ZERO


class _FromFormula(Parameter):
    """An SLD or absorption that is proportional to a density."""

    @property
    def locked(self) -> str | None:
        if self.source is None:
            return None
        return f"{self.name} comes from a chemical formula. Change the density."

    @property
    def expression(self) -> None:
        return None

    def _refuse_if_derived(self) -> None:
        self._refuse_if_locked()


class Material(Holder):
    """Something with an SLD, given as a number or by a formula and a density."""

    name = Name()
    formula = Maybe(Name())
    sld = Quantity(kinds.SLD)
    isld = Quantity(kinds.ABSORPTION)
    density = Quantity(kinds.DENSITY)
    roughness = Quantity(kinds.ROUGHNESS)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self._radiation = ("neutron", USUAL_WAVELENGTH["neutron"])
        self._per_density: complex | None = None

    def _create_sld(
        self,
        sld: float | None,
        isld: float,
        formula: str | None,
        density: float | None,
        *,
        free: bool,
    ) -> None:
        self.formula = formula
        if formula is None and density is None and sld is not None:
            self._create("sld", sld, free=free)
            self._create("isld", isld)
        elif formula is not None and density is not None and sld is None and not isld:
            self._create("density", density, free=free)
            self._create("sld", 0, _FromFormula)
            self._create("isld", 0, _FromFormula)
            self.refresh()
        else:
            raise InputError(f"{self.name} needs either sld=, or formula= and density=.")

    def describe(self, trait: str) -> str:
        return f"{self.name}.{trait}"

    def check(self) -> None:
        if (self.formula is None) == ("density" in self._own):
            raise InputError(f"{self.name} cannot change between an SLD and a formula. Replace it.")
        if self.formula:
            sld_at_unit_density(self.formula, *self._radiation)

    def irradiate(self, probe: str, wavelength: float) -> None:
        """Choose the radiation for which a formula's SLD is worked out."""
        self._radiation = (probe, wavelength)
        self.refresh()

    def refresh(self) -> None:
        if not self.formula:
            return
        per_density = sld_at_unit_density(self.formula, *self._radiation)
        if per_density != self._per_density:
            self._per_density = per_density
            for parameter, factor in ((self.sld, per_density.real), (self.isld, per_density.imag)):
                parameter.follow(Link(number(factor) * self.density.term, ()))

    def __repr__(self) -> str:
        values = (f"{label}={p.value:g}" for label, p in self._own.items() if p.value)
        return f"{type(self).__name__}({', '.join([repr(self.name), *values])})"


class Medium(Material):
    """A half-space: the fronting, where the beam comes from, or the backing. All starts fixed."""

    def __init__(
        self,
        name: str,
        sld: float | None = None,
        roughness: float = 0,
        *,
        isld: float = 0,
        formula: str | None = None,
        density: float | None = None,
    ) -> None:
        super().__init__(name)
        self._create_sld(sld, isld, formula, density, free=False)
        self._create("roughness", roughness)
        self._finish()


class Layer(Material):
    """A uniform film. Thickness and roughness are in Å, SLDs in 10⁻⁶ Å⁻², density in g/cm³.

    The roughness is that of the interface on the fronting side. `solvent` is the volume fraction
    filled by the backing. `magnetic_angle` is in the plane, in degrees from the field.
    The SLD (or density), thickness and roughness start free.
    """

    thickness = Quantity(kinds.THICKNESS)
    solvent = Quantity(kinds.FRACTION)
    magnetic_sld = Quantity(kinds.SLD)
    magnetic_angle = Quantity(kinds.ANGLE)

    def __init__(
        self,
        name: str,
        sld: float | None = None,
        thickness: float | None = None,
        roughness: float = 0,
        *,
        isld: float = 0,
        solvent: float = 0,
        magnetic_sld: float = 0,
        magnetic_angle: float = 0,
        formula: str | None = None,
        density: float | None = None,
    ) -> None:
        super().__init__(name)
        self._create_sld(sld, isld, formula, density, free=True)
        self._create("thickness", thickness, free=True)
        self._create("roughness", roughness, free=True)
        self._create("solvent", solvent)
        self._create("magnetic_sld", magnetic_sld)
        self._create("magnetic_angle", magnetic_angle)
        self._finish()

    def rows(self) -> list[Row]:
        return [Row(self.name, *(self._own[label].term for label in Row._fields[1:]))]


class Repeat(Holder):
    """A group of layers that recurs `times` times, with the same parameters each time."""

    name = Name()
    layers = Many(Layer)
    times = Count(1, limits.SLABS)

    def __init__(self, name: str, layers: Iterable[Layer], times: int) -> None:
        super().__init__()
        self.name = name
        self.layers, self.times = layers, times
        self._finish()

    def describe(self, trait: str) -> str:
        return f"{self.name}.{trait}"

    def children(self) -> Iterable[Node]:
        return self.layers

    def rows(self) -> list[Row]:
        return [row for layer in self.layers for row in layer.rows()] * self.times

    def __repr__(self) -> str:
        return f"Repeat({self.name!r}, {list(self.layers)}, times={self.times})"
