"""A lipid bilayer on oxidised silicon, described by its molecules."""

from collections.abc import Callable, Iterable, Mapping

from ..errors import InputError
from . import kinds
from .holder import Quantity
from .layers import Layer, Medium, Repeat, Row
from .materials import D2O
from .parameter import Parameter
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


_LEAFLET = (
    "area_per_molecule",
    "bound_waters",
    "head_volume",
    "head_scattering_length",
    "tail_volume",
    "tail_scattering_length",
)
Defaults = Mapping[str, tuple[float, tuple[float, float] | None]]


def leaflet_rows(
    term: Callable[[str], Term], solvent: Term, roughness: Term, wet: Term, side: str
) -> tuple[Row, Row]:
    """The head and the tails of one leaflet, whose parameters `term` looks up."""
    area, tail_volume = term("area_per_molecule"), term("tail_volume")
    bound = number(WATER_VOLUME) * term("bound_waters")
    head_volume = term("head_volume") + bound
    head_sld = (term("head_scattering_length") + bound * solvent) / head_volume
    tail_sld = term("tail_scattering_length") / tail_volume
    return (
        Row(f"{side}head", head_volume / area, head_sld, ZERO, roughness, wet),
        Row(f"{side}tails", tail_volume / area, tail_sld, ZERO, roughness, wet),
    )


class Lipid(Sample):
    """A sample with a lipid film in it. A given value widens its parameter's range if need be."""

    area_per_molecule = Quantity(kinds.AREA)
    bound_waters = Quantity(kinds.MOLECULES)
    head_volume = Quantity(kinds.VOLUME)
    head_scattering_length = Quantity(kinds.SCATTERING_LENGTH)
    tail_volume = Quantity(kinds.VOLUME)
    tail_scattering_length = Quantity(kinds.SCATTERING_LENGTH)

    def __init__(
        self,
        layers: Iterable[Layer | Repeat],
        fronting: Medium,
        water: Medium,
        defaults: Defaults,
        values: Mapping[str, float],
    ) -> None:
        if unknown := values.keys() - defaults.keys():
            raise TypeError(f"{type(self).__name__} has no parameter {min(unknown)!r}.")
        super().__init__(layers, fronting, water)
        for label, (default, usual) in defaults.items():
            kind = getattr(type(self), label.removeprefix("outer_")).kind
            parameter = self._own[label] = Parameter(
                label, values.get(label, default), kind=kind, owner=self
            )
            if usual:
                parameter.vary(min(usual[0], parameter.value), max(usual[1], parameter.value))

    def check(self) -> None:
        super().check()
        if self.probe != "neutron":
            raise InputError("A lipid's scattering lengths are for neutrons.")


class Bilayer(Lipid):
    """Si | oxide | underlayers | head | tails | tails | head | water. The default lipid is DMPC.

    Any parameter can be given as a keyword. With "outer_" before it, as in outer_tail_volume=, it
    becomes the outer leaflet's own. `oxide_roughness` is that of the support's outer surface.
    """

    silicon_roughness = Quantity(kinds.ROUGHNESS)
    oxide_thickness = Quantity(kinds.THICKNESS)
    oxide_roughness = Quantity(kinds.ROUGHNESS)
    oxide_hydration = Quantity(kinds.FRACTION)
    oxide_sld = Quantity(kinds.SLD)
    bilayer_roughness = Quantity(kinds.ROUGHNESS)
    bilayer_hydration = Quantity(kinds.FRACTION)

    def __init__(
        self, underlayers: Iterable[Layer | Repeat] = (), *, water: float = D2O, **values: float
    ) -> None:
        outer = {f"outer_{label}": _DMPC[label] for label in _LEAFLET if f"outer_{label}" in values}
        super().__init__(
            underlayers, Medium("Si", sld=2.073), Medium("water", sld=water), _DMPC | outer, values
        )
        self._finish()

    def rows(self, solvent: Term, *, bare: bool = False) -> list[Row]:
        own, surface = self._own, self.oxide_roughness.term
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
            return self._between_media(support, solvent, surface)
        shared = (solvent, self.bilayer_roughness.term, self.bilayer_hydration.term)
        head, tails = leaflet_rows(lambda label: own[label].term, *shared, "inner ")
        outer = leaflet_rows(
            lambda label: own.get(f"outer_{label}", own[label]).term, *shared, "outer "
        )
        lipid = [head._replace(roughness=surface), tails, *reversed(outer)]
        return self._between_media(support + lipid, solvent, self.bilayer_roughness.term)
