"""A refnx Structure, ReflectModel, Objective or GlobalObjective in the place of a Sample.

refnx objects are recognised by their class names, so that the model never imports refnx.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..arrays import FWHM_PER_SIGMA
from ..errors import InputError
from ..tables import Table, Tabular
from . import kinds
from .dataset import Dataset
from .holder import Holder, parameter_table
from .node import Node
from .parameter import Parameter
from .refnx_parameter import RefnxParameter
from .traits import Many

_INSTRUMENT = {
    "scale": ("scale", kinds.SCALE),
    "background": ("bkg", kinds.BACKGROUND),
    "resolution": ("dq", kinds.RESOLUTION),
    "q_offset": ("q_offset", kinds.Q_OFFSET),
}


def is_refnx(thing: object, *names: str) -> bool:
    """Whether `thing` is an instance of a refnx class with one of these names."""
    return any(
        c.__name__ in names and c.__module__.startswith("refnx") for c in type(thing).__mro__
    )


class RefnxSample(Tabular, Holder):
    """Our view of the user's refnx object, which stays the one place where its values live."""

    is_link_scope = True
    is_magnetic = flips_spins = False
    mirrors = Many(RefnxParameter)

    def __init__(self, original: Any) -> None:
        super().__init__()
        self._original = original
        self._objectives = list(_objectives(original))
        self._models = [objective.model for objective in self._objectives] or [original]
        for model in self._models:
            _refuse_unsupported(model)
        self._known: list[RefnxParameter] = []
        self.mirrors = ()
        self._finish()
        self.refresh()

    @property
    def original(self) -> Any:
        """The refnx object."""
        return self._original

    @property
    def structures(self) -> list[Any]:
        return [getattr(model, "structure", model) for model in self._models]

    def mirror(self, original: Any) -> RefnxParameter:
        return next(mirror for mirror in self._known if mirror.original is original)

    def instrument_parameters(self, model: int) -> dict[str, Parameter]:
        """A ReflectModel's scale, background, resolution and q offset. A Structure has none."""
        found = self._models[model]
        if not is_refnx(found, "ReflectModel"):
            return {}
        return {ours: self.mirror(getattr(found, name)) for ours, (name, _) in _INSTRUMENT.items()}

    def solvents(self, model: int) -> list[RefnxParameter]:
        """The SLDs that a contrast replaces: the backing's, and a separate solvent's."""
        structure = self.structures[model]
        backing = structure[0 if structure.reverse_structure else -1]
        materials = [getattr(backing, "sld", None)]
        if structure._solvent is not None:
            materials.append(structure._solvent)
        if not all(is_refnx(m, "SLD") and m.real.constraint is None for m in materials):  # type: ignore[union-attr]
            return []
        return [self.mirror(material.real) for material in materials]  # type: ignore[union-attr]

    def groups(self) -> Iterator[tuple[str, list[RefnxParameter]]]:
        """The parameters of each component, and then all the rest. Each appears once."""
        left = {id(mirror.original): mirror for mirror in self.mirrors}
        for structure in self.structures:
            for component in structure:
                own = [left.pop(id(p)) for p in _flat(component.parameters) if id(p) in left]
                if own:
                    yield str(component.name or type(component).__name__), own
        if left:
            yield "other", list(left.values())

    def datasets(self) -> list[Dataset]:
        """The data of each Objective, sharing its model's parameters."""
        datasets = []
        for index, objective in enumerate(self._objectives):
            dataset = dataset_from_refnx(objective.data, model=index)
            if objective.model.dq_type == "constant":
                dataset.dq = None
            dataset.share(self.instrument_parameters(index))
            datasets.append(dataset)
        return datasets

    def children(self) -> Iterable[Node]:
        return self.mirrors

    def refresh(self) -> None:
        known = {id(mirror.original): mirror for mirror in self._known}
        physical = self._physical_kinds()
        originals = {id(p): p for p in self._reachable_parameters()}
        for key, original in originals.items():
            if key in known:
                known[key].refresh()
            else:
                known[key] = RefnxParameter(original, physical.get(key))
        self._known = list(known.values())
        self.assign({"mirrors": tuple(known[key] for key in originals)})

    def check_usable(self) -> None:
        if any(structure.is_magnetic for structure in self.structures):
            raise InputError(
                "A magnetic refnx Structure is not supported. Use ir.Layer(magnetic_sld=...)."
            )
        for mirror in self.mirrors:
            mirror.check_usable()

    def _reachable_parameters(self) -> list[Any]:
        found = [p for model in self._models for p in _flat(model.parameters)]
        for objective in self._objectives:
            found.extend(_flat(objective.auxiliary_params))
        seen = set(map(id, found))
        for parameter in found:
            for source in _flat([parameter.dependencies(), _closed_over(parameter.constraint)]):
                if id(source) not in seen:
                    seen.add(id(source))
                    found.append(source)
        return [p for p in found if is_refnx(p, "Parameter")]

    def _physical_kinds(self) -> dict[int, kinds.Kind]:
        found: dict[int, kinds.Kind] = {}
        for model in self._models:
            if is_refnx(model, "ReflectModel"):
                found |= {id(getattr(model, name)): kind for name, kind in _INSTRUMENT.values()}
        components = [component for structure in self.structures for component in structure]
        for component in components:
            if is_refnx(component, "Stack"):
                components.extend(component)
            for path, kind in _PHYSICAL.items():
                part = component
                for attribute in path.split("."):
                    part = getattr(part, attribute, None)
                found[id(part)] = kind
        return found

    def notes(self) -> list[str]:
        if any(objective.logp_extra for objective in self._objectives):
            return ["The Objective's logp_extra is not used."]
        return []

    def table(self) -> Table:
        return parameter_table(self.parameters, self.notes())


_PHYSICAL = {
    "thick": kinds.THICKNESS,
    "rough": kinds.ROUGHNESS,
    "vfsolv": kinds.FRACTION,
    "sld.real": kinds.SLD,
    "sld.imag": kinds.ABSORPTION,
    "thickness_heads": kinds.THICKNESS,
    "thickness_tails": kinds.THICKNESS,
    "rough_head_tail": kinds.ROUGHNESS,
    "rough_preceding_mono": kinds.ROUGHNESS,
    "apm": kinds.AREA,
    "extent": kinds.THICKNESS,
}


def dataset_from_refnx(data: Any, model: int = 0) -> Dataset:
    """A refnx data set as ours. refnx keeps the resolution as a FWHM."""
    dq = None if data.x_err is None else np.asarray(data.x_err) / FWHM_PER_SIGMA
    name = str(data.name or "").replace("`", "'")
    return Dataset(data.x, data.y, data.y_err, dq, name=name, model=model)


def _objectives(thing: Any) -> Iterator[Any]:
    if is_refnx(thing, "GlobalObjective"):
        if np.any(np.asarray(thing.lambdas) != 1):
            raise InputError("A GlobalObjective with lambdas is not supported. Scale its errors.")
        for objective in thing.objectives:
            yield from _objectives(objective)
    elif is_refnx(thing, "Objective"):
        if thing.lnsigma is not None:
            raise InputError("An Objective with lnsigma is not supported. Widen its error bars.")
        yield thing


def _refuse_unsupported(model: Any) -> None:
    if is_refnx(model, "Structure"):
        return
    # A subclass with its own `model` computes something that the slabs do not describe.
    if is_refnx(model, "ReflectModel") and type(model).model.__qualname__ == "ReflectModel.model":
        return
    raise InputError(
        "The sample must be an ir.Sample, or a refnx Structure, plain ReflectModel, Objective "
        f"or GlobalObjective, not {type(model).__name__}."
    )


def _closed_over(constraint: Any) -> list[Any]:
    """The refnx parameters that a function reads from its closure, defaults or globals."""
    code = getattr(constraint, "__code__", None)
    if code is None:
        return []
    values = [cell.cell_contents for cell in constraint.__closure__ or ()]
    values += [constraint.__globals__.get(name) for name in code.co_names]
    return [v for v in (*values, *(constraint.__defaults__ or ())) if is_refnx(v, "Parameter")]


def _flat(nested: Iterable[Any]) -> Iterator[Any]:
    for item in nested:
        if hasattr(item, "constraint"):
            yield item
        elif isinstance(item, Iterable) and not isinstance(item, str):
            yield from _flat(item)
