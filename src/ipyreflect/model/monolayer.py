"""A lipid monolayer on water."""

from . import kinds
from .bilayer import Lipid, leaflet_rows
from .holder import Quantity
from .layers import Medium, Row
from .materials import D2O
from .term import ZERO, Term

# DPPG: a head of C8H12O10P and tails of C30H62. With C30D62 their scattering length is 6130.
_DPPG: dict[str, tuple[float, tuple[float, float] | None]] = {
    "area_per_molecule": (54, (30, 90)),
    "bound_waters": (6.7, (0, 20)),
    "monolayer_roughness": (3, (1, 8)),
    "head_volume": (291, None),
    "head_scattering_length": (715, None),
    "tail_volume": (840, None),
    "tail_scattering_length": (-324, None),
}


class Monolayer(Lipid):
    """Air | tails | heads | layers | water. The default lipid is DPPG.

    Any of its parameters can be given as a keyword. Layers that you add lie under the heads.
    """

    monolayer_roughness = Quantity(kinds.ROUGHNESS)

    def __init__(self, *, water: float = D2O, **values: float) -> None:
        super().__init__((), Medium("air", sld=0), Medium("water", sld=water), _DPPG, values)
        self._finish()

    def rows(self, solvent: Term, *, bare: bool = False) -> list[Row]:
        roughness = self.monolayer_roughness.term
        head, tails = leaflet_rows(
            lambda label: self._own[label].term, solvent, roughness, ZERO, ""
        )
        return self._between_media(
            [] if bare else [tails, head, *self._layer_rows()], solvent, roughness
        )
