"""A lipid bilayer on oxidised silicon, described by its molecules."""

from collections.abc import Iterable

from ..errors import InputError
from . import kinds
from .holder import Quantity
from .layers import Layer, Medium, Repeat, Row
from .materials import D2O
from .sample import Sample
from .term import ZERO, Term, number

WATER_VOLUME = 30.4  # Å³

# Value, and the range of those that start free: DMPC, from Durant et al. (2021).
_DMPC: dict[str, tuple[float, tuple[float, float] | None]] = {
    "silicon_roughness": (2, (1, 8)),
    "oxide_thickness": (14.7, (5, 20)),
    "oxide_roughness": (2, (1, 8)),
    "oxide_hydration": (0.245, (0, 1)),
    "area_per_molecule": (49.9, (30, 60)),
    "bilayer_roughness": (6.57, (1, 8)),
    "bilayer_hydration": (0.074, (0, 1)),
    "bound_waters": (3.59, (0, 20)),
    "oxide_sld": (3.41, None),
    "head_volume": (320.9, None),
    "head_scattering_length": (641, None),
    "tail_volume": (783.3, None),
    "tail_scattering_length": (-308, None),
}


class Bilayer(Sample):
    """Si | oxide | underlayers | head | tails | tails | head | water. The default lipid is DMPC.

    Any of the parameters below can be given as a keyword; its range widens to hold the value.
    `oxide_roughness` is that of the support's outer surface, with or without the lipid on it.
    """

    silicon_roughness = Quantity(kinds.ROUGHNESS)
    oxide_thickness = Quantity(kinds.THICKNESS)
    oxide_roughness = Quantity(kinds.ROUGHNESS)
    oxide_hydration = Quantity(kinds.FRACTION)
    oxide_sld = Quantity(kinds.SLD)
    area_per_molecule = Quantity(kinds.AREA)
    bilayer_roughness = Quantity(kinds.ROUGHNESS)
    bilayer_hydration = Quantity(kinds.FRACTION)
    bound_waters = Quantity(kinds.MOLECULES)
    head_volume = Quantity(kinds.VOLUME)
    head_scattering_length = Quantity(kinds.SCATTERING_LENGTH)
    tail_volume = Quantity(kinds.VOLUME)
    tail_scattering_length = Quantity(kinds.SCATTERING_LENGTH)

    def __init__(
        self, underlayers: Iterable[Layer | Repeat] = (), *, water: float = D2O, **values: float
    ) -> None:
        if unknown := values.keys() - _DMPC.keys():
            raise TypeError(f"Bilayer has no parameter {min(unknown)!r}.")
        super().__init__(underlayers, Medium("Si", sld=2.073), Medium("water", sld=water))
        for label, (default, usual) in _DMPC.items():
            self._create(label, values.get(label, default))
            if usual:
                parameter = self._own[label]
                parameter.vary(min(usual[0], parameter.value), max(usual[1], parameter.value))
        self._finish()

    def check(self) -> None:
        super().check()
        if self.probe != "neutron":
            raise InputError("A Bilayer's scattering lengths are for neutrons.")

    def rows(self, solvent: Term, *, bare: bool = False) -> list[Row]:
        oxide = Row(
            "oxide",
            self.oxide_thickness.term,
            self.oxide_sld.term,
            ZERO,
            self.silicon_roughness.term,
            self.oxide_hydration.term,
        )
        support = [oxide, *self._layer_rows()]
        if bare:
            return self._between_media(support, solvent, self.oxide_roughness.term)

        area, roughness = self.area_per_molecule.term, self.bilayer_roughness.term
        wet = self.bilayer_hydration.term
        bound = number(WATER_VOLUME) * self.bound_waters.term
        head_volume, tail_volume = self.head_volume.term + bound, self.tail_volume.term
        head_sld = (self.head_scattering_length.term + bound * solvent) / head_volume
        tail_sld = self.tail_scattering_length.term / tail_volume
        head = Row("outer head", head_volume / area, head_sld, ZERO, roughness, wet)
        tails = Row("outer tails", tail_volume / area, tail_sld, ZERO, roughness, wet)
        inner_head = head._replace(label="inner head", roughness=self.oxide_roughness.term)
        lipid = [inner_head, tails._replace(label="inner tails"), tails, head]
        return self._between_media(support + lipid, solvent, roughness)
