"""A stack of layers between two media."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from .. import limits
from ..errors import InputError, unknown_name
from ..tables import Table, Tabular
from .holder import Holder, parameter_table
from .layers import Layer, Material, Medium, Repeat, Row
from .materials import USUAL_WAVELENGTH, sld_at_unit_density
from .node import Node, batch
from .parameter import Parameter
from .term import ZERO, Term
from .traits import Choice, Many, Maybe, Number, One, checked_whole


class Sample(Tabular, Holder):
    """Layers in the order in which the beam meets them. By default they are on silicon, in air.

    The backing is also the solvent. `probe` ("neutron" or "x-ray") and `wavelength` (Å) turn
    chemical formulas into SLDs. `variables` are further Parameters, for links to use.
    `field` is the applied field in tesla. It matters only to spin flip, which it would split.
    """

    is_link_scope = True
    layers: Many[Layer | Repeat] = Many(Layer, Repeat)
    fronting = One(Medium)
    backing = One(Medium)
    variables = Many(Parameter)
    probe = Choice(*USUAL_WAVELENGTH)
    field = Number(0, 100, "T")
    wavelength = Maybe(Number(0.01, 100, "Å"))

    def __init__(
        self,
        layers: Iterable[Layer | Repeat] = (),
        fronting: Medium | None = None,
        backing: Medium | None = None,
        *,
        probe: str = "neutron",
        wavelength: float | None = None,
        field: float = 0,
        variables: Iterable[Parameter] = (),
    ) -> None:
        super().__init__()
        self.layers, self.variables = layers, variables
        self.probe, self.wavelength, self.field = probe, wavelength, field
        self.fronting = Medium("air", sld=0) if fronting is None else fronting
        self.backing = self._silicon() if backing is None else backing
        self._finish()
        self.refresh()

    def _silicon(self) -> Medium:
        if self.probe == "neutron":
            return Medium("Si", sld=2.047)
        return Medium("Si", formula="Si", density=2.329)

    @property
    def radiation(self) -> tuple[str, float]:
        """The probe, and the wavelength in Å, at which formulas are evaluated."""
        return self.probe, self.wavelength or USUAL_WAVELENGTH[self.probe]

    @property
    def solvent(self) -> Parameter:
        """The SLD that a measurement's contrast replaces."""
        return self.backing.sld

    @property
    def is_magnetic(self) -> bool:
        return self._in_use("magnetic_sld")

    @property
    def flips_spins(self) -> bool:
        """Whether some magnetisation may lie across the field."""
        return self.is_magnetic and self._in_use("magnetic_angle")

    def _in_use(self, label: str) -> bool:
        found = (part.own[label] for part in self.parts() if isinstance(part, Layer))
        return any(parameter.value or parameter.free or parameter.source for parameter in found)

    def parts(self) -> Iterator[Material | Repeat]:
        """Everything with a name, from the fronting to the backing."""
        yield self.fronting
        for item in self.layers:
            yield item
            if isinstance(item, Repeat):
                yield from item.layers
        yield self.backing

    def __getitem__(self, name: str) -> Any:
        parts = {part.name: part for part in self.parts()}
        if name not in parts:
            raise unknown_name("layer", name, parts)
        return parts[name]

    def __iter__(self) -> Iterator[Layer | Repeat]:
        return iter(self.layers)

    def __contains__(self, item: object) -> bool:
        return any(item is part or item == part.name for part in self.parts())

    def add(self, layer: Layer | Repeat, index: int | None = None) -> None:
        """Insert a layer or group, by default next to the backing."""
        layers = list(self.layers)
        layers.insert(len(layers) if index is None else index, layer)
        self.layers = layers

    def remove(self, layer: Layer | Repeat | str) -> None:
        with batch:
            group, item = self._find(layer)
            group.layers = [other for other in group.layers if other is not item]

    def move(self, layer: Layer | Repeat | str, index: int) -> None:
        """Put a layer at `index` among its neighbours."""
        with batch:
            group, item = self._find(layer)
            group.layers = moved(group.layers, item, index)

    def _find(self, layer: Layer | Repeat | str) -> tuple["Sample | Repeat", Any]:
        item = self[layer] if isinstance(layer, str) else layer
        groups: list[Sample | Repeat] = [self, *(g for g in self.layers if isinstance(g, Repeat))]
        for group in groups:
            if item in group.layers:
                return group, item
        raise InputError(f"{getattr(item, 'name', item)} is not one of this sample's layers.")

    def rows(self, solvent: Term, *, bare: bool = False) -> list[Row]:
        """Every slab, media included, against a backing whose SLD is `solvent`."""
        film = [] if bare else self._layer_rows()
        return self._between_media(film, solvent, self.backing.roughness.term)

    def _layer_rows(self) -> list[Row]:
        return [row for item in self.layers for row in item.rows()]

    def _between_media(self, film: list[Row], solvent: Term, roughness: Term) -> list[Row]:
        return [
            Row(self.fronting.name, ZERO, self.fronting.sld.term, ZERO, ZERO),
            *film,
            Row(self.backing.name, ZERO, solvent, self.backing.isld.term, roughness),
        ]

    def children(self) -> Iterable[Node]:
        return (self.fronting, *self._own.values(), *self.layers, self.backing, *self.variables)

    def check(self) -> None:
        slabs = sum(len(i.layers) * i.times if isinstance(i, Repeat) else 1 for i in self.layers)
        if slabs > limits.SLABS:
            raise InputError(f"The sample would have {slabs} layers; the limit is {limits.SLABS}.")
        names = Counter([part.name for part in self.parts()] + [p.name for p in self.variables])
        name, count = names.most_common(1)[0]
        if count > 1:
            raise InputError(f"The name {name!r} is used twice. Each part needs its own.")
        for material in self._compounds():
            sld_at_unit_density(material.formula, *self.radiation)
        self._check_links_stay_inside()

    def refresh(self) -> None:
        for material in self._compounds():
            material.irradiate(*self.radiation)

    def _compounds(self) -> list[Material]:
        return [part for part in self.parts() if isinstance(part, Material) and part.formula]

    def notes(self) -> list[str]:
        """What a user should know about this model."""
        notes = []
        if self._compounds():
            notes.append("Formulas give SLDs for {}s of {:g} Å.".format(*self.radiation))
        return notes

    def table(self) -> Table:
        order = " | ".join(dict.fromkeys(row.label for row in self.rows(ZERO)))
        return parameter_table(self.parameters, [order, *self.notes()])


def moved(items: Iterable[Any], item: Any, index: int) -> list[Any]:
    """`items` with `item` at `index`."""
    others = [other for other in items if other is not item]
    others.insert(checked_whole("The position", index, 0, len(others)), item)
    return others
