"""A sample, what is planned for it, and what has been measured."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from .. import limits
from ..errors import InputError
from ..tables import Table, Tabular, figures
from . import kinds
from .dataset import Dataset, Setting
from .holder import Holder, Quantity, by_unique_name
from .instrument import Instrument, Monochromatic, find_instrument
from .measurement import Measurement, Run
from .node import Node, batch
from .parameter import Parameter
from .refnx_sample import RefnxSample, dataset_from_refnx, is_refnx
from .sample import Sample, moved
from .traits import Checked, Many
from .work import Record, Work

_DEFAULTS = {"scale": 1.0, "background": 1e-6, "resolution": 2.0}


def as_sample(sample: Any) -> Sample | RefnxSample:
    return sample if isinstance(sample, Sample | RefnxSample) else RefnxSample(sample)


class _SampleTrait(Checked[Sample | RefnxSample]):
    def validate(self, obj: Node, value: Any) -> Sample | RefnxSample:
        sample = as_sample(value)
        if obj._ready:
            for candidate in (sample, obj._trait_values["sample"]):
                if isinstance(candidate, RefnxSample) and candidate.instrument_parameters(0):
                    raise InputError(
                        "A refnx ReflectModel cannot be swapped. Make a new Experiment."
                    )
        return sample


class _InstrumentTrait(Checked[Instrument | Monochromatic]):
    def convert(self, name: str, value: Any) -> Instrument | Monochromatic:
        return value if isinstance(value, Instrument | Monochromatic) else find_instrument(value)


class _DataTrait(Many[Dataset]):
    def convert(self, name: str, value: Any) -> tuple[Dataset, ...]:
        def flat(item: Any) -> list[Any]:
            if isinstance(item, list | tuple):  # ir.load gives a list for each file
                return [dataset for inner in item for dataset in flat(inner)]
            return [dataset_from_refnx(item) if is_refnx(item, "Data1D") else item]

        return super().convert(name, [] if value is None else flat(value))


class Experiment(Tabular, Holder):
    """Planned `measurements` and measured `data` of one sample, all sharing its parameters.

    The model is scale · (R smeared) + background. `resolution` is a FWHM in % of q. These three
    default to 1, 1e-6 and 2, or to those of a refnx ReflectModel. An Objective brings its data.
    """

    is_link_scope = True
    sample = _SampleTrait()
    measurements = Many(Measurement)
    data = _DataTrait(Dataset)
    instrument = _InstrumentTrait()
    scale = Quantity(kinds.SCALE)
    background = Quantity(kinds.BACKGROUND)
    resolution = Quantity(kinds.RESOLUTION)
    _work = Work()

    def __init__(
        self,
        sample: Any,
        measurements: Iterable[Measurement] = (),
        *,
        instrument: Instrument | Monochromatic | str = "OFFSPEC",
        resolution: float | None = None,
        background: float | None = None,
        scale: float | None = None,
        data: Iterable[Dataset] | Dataset = (),
    ) -> None:
        super().__init__()
        self.sample, self.measurements, self.instrument = sample, measurements, instrument
        self.data = data
        theirs: dict[str, Parameter] = {}
        if isinstance(self.sample, RefnxSample):
            theirs = self.sample.instrument_parameters(0)
            self.data = [*self.sample.datasets(), *self.data]
        given = {"scale": scale, "background": background, "resolution": resolution}
        for label, value in given.items():
            if value is None and label in theirs:
                self._own[label] = theirs[label]
            else:
                self._create(label, _DEFAULTS[label] if value is None else value)
        self._finish()
        self.refresh()

    @property
    def work(self) -> Work:
        """The pinned plan and the results, which a project keeps but undo does not touch."""
        return self._work

    @work.setter
    def work(self, work: Work) -> None:
        self._work = work
        batch.waiting.update(dict.fromkeys(self._listeners))

    @property
    def results(self) -> Mapping[str, Record]:
        """Of a project, or from a view: the latest "fit", "prediction", "posterior" and "plan"."""
        return self._work.results

    @property
    def runs(self) -> Mapping[str, Run]:
        """The data sets and then the measurements, each under a label of its own."""
        runs: list[tuple[str, Run]] = []
        runs += [(run.name or f"data {n}", run) for n, run in enumerate(self.data, 1)]
        runs += [(run.name or f"plan {n}", run) for n, run in enumerate(self.measurements, 1)]
        return by_unique_name(runs)

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        named = [*self.sample.parameters.items(), *self._own.items()]
        for label, run in self.runs.items():
            named += [(f"{label}.{short}", parameter) for short, parameter in run.own.items()]
        return by_unique_name(named)

    @property
    def minutes(self) -> float:
        """The planned counting time in all."""
        return sum(measurement.minutes for measurement in self.measurements)

    def add(self, run: Measurement | Dataset | list[Dataset]) -> None:
        """Append a planned measurement or measured data."""
        if isinstance(run, Measurement):
            self.measurements = [*self.measurements, run]
        else:
            self.data = [*self.data, run]

    def remove(self, run: Run) -> None:
        with batch:
            trait = self._holding(run)
            setattr(self, trait, [other for other in getattr(self, trait) if other is not run])

    def move(self, run: Run, index: int) -> None:
        with batch:
            trait = self._holding(run)
            setattr(self, trait, moved(getattr(self, trait), run, index))

    def _holding(self, run: Run) -> str:
        if not any(run is other for other in self.runs.values()):
            raise InputError("That measurement is not part of this experiment.")
        return "measurements" if isinstance(run, Measurement) else "data"

    def setting(self, run: Run, label: str) -> Parameter | None:
        """The parameter in force for a run's scale, background, resolution, contrast or offset."""
        own = run.own.get(label)
        if own is not None and not (isinstance(own, Setting) and own.inherited):
            return own
        if isinstance(self.sample, Sample):
            return self.sample.solvent if label == "contrast" else self._own.get(label)
        if label == "contrast":
            return next(iter(self.sample.solvents(run.model)), None)
        if label in self._own and not self._own[label].foreign:
            return self._own[label]
        return self.sample.instrument_parameters(run.model).get(label)

    def children(self) -> Iterable[Node]:
        return (self.sample, *self._own.values(), *self.data, *self.measurements)

    def check(self) -> None:
        if (count := len(self.data) + len(self.measurements)) > limits.RUNS:
            raise InputError(
                f"There would be {count} data sets and measurements; the limit is {limits.RUNS}."
            )
        self._check_links_stay_inside()
        sample = self.sample
        for label, run in self.runs.items():
            models = len(sample.structures) if isinstance(sample, RefnxSample) else 1
            if run.model >= models:
                raise InputError(f"{label}.model is {run.model}, but the last one is {models - 1}.")
            if run.bare and isinstance(sample, RefnxSample):
                raise InputError(f"{label}.bare needs an ir.Sample, not a refnx model.")
        probe = self.instrument.probe
        if self.measurements and isinstance(sample, Sample) and sample.probe != probe:
            raise InputError(
                f"The sample is described for {sample.probe}s, but {self.instrument.name} "
                f"uses {probe}s."
            )

    def refresh(self) -> None:
        for dataset in self.data:
            for label, own in dataset.own.items():
                source = self.setting(dataset, label)
                if source is not None and source is not own and source.value != own.value:
                    own.assign({"value": source.value})

    def value_changed(self) -> None:
        self.refresh()

    def with_data(self, data: Iterable[Dataset], without: Collection[Dataset] = ()) -> "Experiment":
        """Another experiment on the very same sample and settings, with these data added."""
        other = Experiment.__new__(Experiment)
        Holder.__init__(other)
        other._own = self._own
        other._trait_values.update(self._trait_values)
        with batch:
            other.data = [*(dataset for dataset in self.data if dataset not in without), *data]
            other._finish()
            other.refresh()
        return other

    def fitted_by_default(self) -> list[Parameter]:
        """The data's scales and backgrounds that are not free, but that a fit frees anyway."""
        found = []
        for dataset in self.data:
            for label in ("scale", "background"):
                own, shared = dataset.own[label], self.setting(dataset, label)
                assert shared is not None
                if not (own.foreign or shared.foreign or shared.held or shared.status != "fixed"):
                    found.append(own)
        return found

    def notes(self) -> list[str]:
        """What a user should know before trusting numbers from this experiment."""
        notes = self.sample.notes()
        if self.measurements and self.instrument.note:
            notes.append(self.instrument.note)
        return notes

    def table(self) -> Table:
        rows = []
        for label, run in self.runs.items():
            if isinstance(run, Measurement):
                size = run.points if run.q is None else run.q.size
                angle, minutes = figures(run.angle), figures(run.minutes, 4)
            else:
                assert isinstance(run, Dataset)
                size, angle, minutes = len(run), "", "measured"
            solvent = self.setting(run, "contrast")
            contrast = getattr(run, "contrast", None) if isinstance(run, Measurement) else None
            if contrast is None and solvent is not None:
                contrast = solvent.value
            rows.append(
                (label, angle, minutes, str(size), "" if contrast is None else figures(contrast, 4))
            )
        summary = (
            f"{self.instrument.name}, resolution {figures(self.resolution.value)} % FWHM, "
            f"background {figures(self.background.value)}, {figures(self.minutes, 4)} min planned."
        )
        header = ("run", "angle (°)", "time (min)", "points", f"backing SLD ({kinds.SLD_UNIT})")
        return Table(header, rows, [summary, *self.notes()])
