"""A sample that changes while it is measured."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..arrays import Floats, checked_array
from ..errors import InputError
from ..tables import Table
from . import kinds
from .experiment import Experiment
from .history import all_or_nothing
from .holder import Quantity, by_unique_name, parameter_table
from .kinds import Kind
from .laws import Law
from .layer_by_layer import PAPER_RATES, RATES, SHAPE, LayerByLayer
from .layers import Layer, Medium
from .materials import USUAL_WAVELENGTH
from .node import Node
from .parameter import Parameter
from .sample import Sample
from .series import Series
from .traits import Checked, Many, Maybe, One, checked_choice, checked_number


class _ExposureTrait(Checked[Floats]):
    def convert(self, name: str, value: Any) -> Floats:
        table = checked_array(name, value)
        if table.ndim != 2 or table.shape[0] != 2 or table.shape[1] < 2:
            raise InputError(f"{name} must be (times, exposures), with two or more of each.")
        if (np.diff(table[0]) <= 0).any() or (np.diff(table[1]) < 0).any() or not np.ptp(table[1]):
            raise InputError(f"{name} must have rising times, and exposures that never fall.")
        return table


class Kinetics(Experiment):
    """A sample whose parameters follow `laws`, and the `series` that is measured or planned.

    The laws' clock starts at the time `start`. With `exposure=(times, exposures)` it counts
    exposure, so that an uneven deposition rate is allowed for. `resolution` is a FWHM in % of q,
    for a series without dq. Scale, background, resolution, `q_offset` and `start` begin fixed.
    """

    series = One(Series)
    laws = Many(Law)
    exposure = Maybe(_ExposureTrait())
    q_offset = Quantity(kinds.Q_OFFSET)
    start = Quantity(Kind())

    def __init__(
        self,
        sample: Any,
        series: Series,
        laws: Iterable[Law],
        *,
        exposure: Any = None,
        start: float | None = None,
        scale: float = 1,
        background: float = 0,
        resolution: float = 0,
        q_offset: float = 0,
    ) -> None:
        self._pending = True
        super().__init__(sample, scale=scale, background=background, resolution=resolution)
        self._ready = self._pending = False
        self.series, self.laws, self.exposure = series, laws, exposure
        self._create("q_offset", q_offset)
        usual, kind = _usual_start(self.series)
        self._own["start"] = Parameter(
            "start", usual if start is None else start, kind=kind, owner=self
        )
        self._finish()

    def take_series(self, series: Series) -> None:
        """Change to a series with other times. The start and any growth law are set up anew."""
        with all_or_nothing(self):
            self.series, self.exposure, self.start.range = series, None, None
            self.start.value, self.start.kind = _usual_start(series)
            layers = {
                p.thickness: p
                for p in getattr(self.sample, "parts", tuple)()
                if isinstance(p, Layer)
            }
            self.laws = [
                _usual_growth(self, layers[law.targets[0]], law.monolayer.value)
                if isinstance(law, LayerByLayer)
                else law
                for law in self.laws
            ]

    @property
    def driven(self) -> list[Parameter]:
        return [target for law in self.laws for target in law.targets]

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        laws = () if self._pending else self.laws
        of_laws = [(p.name, p) for law in laws for p in law.own.values()]
        return by_unique_name([*of_laws, *super().parameters.items()])

    def children(self) -> Iterable[Node]:
        return (*super().children(), *(() if self._pending else self.laws))

    def check(self) -> None:
        super().check()
        if self.data or self.measurements:
            raise InputError("A Kinetics holds a series, not data sets or measurements.")
        if self._pending:
            return
        own, driven = set(self.sample.parameters.values()), self.driven
        if not driven:
            raise InputError("A Kinetics needs at least one law.")
        for target in driven:
            if target not in own:
                raise InputError(f"A law drives {target.name}, which is not part of the sample.")
            if target.locked or driven.count(target) > 1:
                raise InputError(f"{target.name} can follow only one law or link.")

    def table(self) -> Table:
        driven = self.driven
        rest = {name: p for name, p in self.parameters.items() if p not in driven}
        laws = [
            f"{' and '.join(t.name for t in law.targets)}: {type(law).__name__}."
            for law in self.laws
        ]
        return parameter_table(rest, [*laws, *self.notes()])


# For each probe: the SLDs of silicon and its oxide, and the range of the film's.
_SLDS = {"x-ray": (20.0, 17.8, (5.0, 20.0)), "neutron": (2.07, 3.47, (-1.0, 9.5))}


def growth(
    series: Series, monolayer: float = 16.6, *, probe: str = "x-ray", **settings: Any
) -> Kinetics:
    """A film that grows layer by layer on oxidised silicon. A fit needs no starting values.

    `monolayer` is in Å. Other keywords are those of Kinetics.
    """
    silicon, oxide, film_range = _SLDS[checked_choice("probe", probe, USUAL_WAVELENGTH)]
    film = Layer("film", sld=sum(film_range) / 2, thickness=0)
    film.sld.vary(*film_range)
    wafer = Layer("oxide", sld=oxide, thickness=10, roughness=2.5)
    for parameter in wafer.own.values():
        parameter.free = False
    sample = Sample([film, wafer], backing=Medium("Si", silicon, roughness=1), probe=probe)
    kinetics = Kinetics(sample, series, [LayerByLayer(film, monolayer)], **settings)
    kinetics.laws = [_usual_growth(kinetics, film, monolayer)]
    return kinetics


def _usual_start(series: Series) -> tuple[float, Kind]:
    """Times of day, or since 1970, do not count from the start of the change."""
    first, span = float(series.t[0]), float(np.ptp(series.t)) or 1.0
    return 0 if 0 <= first <= span / 4 else first, Kind(span=span, linear_over=span / 100)


def _usual_growth(kinetics: Kinetics, film: Layer, monolayer: float) -> LayerByLayer:
    """The paper's central film, whatever the unit of time."""
    clock = laws_clock(kinetics.series.t[-1:], np.array([kinetics.start.value]), kinetics.exposure)
    per_time = 16 * 16.6 / checked_number("monolayer", monolayer) / (float(clock[0, 0]) or 16)
    rates = {name: per_time * sum(ends) / 2 for name, ends in zip(RATES, PAPER_RATES, strict=True)}
    law = LayerByLayer(film, monolayer, per_time, **rates)
    for name, ((low, high), _) in SHAPE.items():
        law.own[name].prior = ((low + high) / 2, high - low)
    return law


def laws_clock(times: Floats, starts: Floats, exposure: Floats | None) -> Floats:
    """The time or exposure since each of `starts`, as starts × times. Before the start it is 0."""

    def exposed(t: Floats) -> Floats:
        if exposure is None:
            return t
        known, amounts = exposure
        rates = np.diff(amounts) / np.diff(known)  # the first and last go on beyond the table
        beyond = rates[0] * np.minimum(t - known[0], 0) + rates[-1] * np.maximum(t - known[-1], 0)
        return np.interp(t, known, amounts) + beyond

    return np.maximum(exposed(times) - exposed(starts)[:, None], 0)
