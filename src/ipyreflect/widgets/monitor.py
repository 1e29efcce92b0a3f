"""Following a measurement while it is being counted."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from ..analysis.assessment import Assessment, Status
from ..analysis.fit import FitResult
from ..io.files import PathLike
from ..io.load import load
from ..io.scan import Options
from ..model.dataset import Dataset
from ..model.experiment import Experiment
from ..model.series import Series
from ..model.traits import checked_number
from .monitor_session import MonitorSession
from .series_monitor_session import SeriesMonitorSession, monitor_kind
from .view import LiveView


class Monitor(LiveView):
    """Refits as data arrive, and says for each target σ whether it is reached, or when it will be.

    `path` is a file, a folder or a pattern such as "reduced/*.ort". Without one, use `push`.
    `callback(status)` runs, on another thread, each time that a target becomes reached.
    `prepare(dataset)` can set each new data set's contrast or the like. `reading` holds keywords
    of `ir.load`. The experiment's own data count too, and the experiment is never changed.

    For a Kinetics, a target is a value that a law is to reach, such as a film's thickness.
    """

    PANELS = ("targets", "reflectivity", "trajectory", "uncertainty", "toolbar")
    _session: MonitorSession

    def __init__(
        self,
        experiment: Experiment,
        path: PathLike | None = None,
        targets: Mapping[str, float] | None = None,
        *,
        callback: Callable[[Status], object] | None = None,
        prepare: Callable[[Dataset], object] | None = None,
        reading: Mapping[str, Any] | None = None,
        **widget: Any,
    ) -> None:
        kind = monitor_kind(experiment)
        session = kind(experiment, path, Options(**reading or {}), callback, prepare)
        session.set_targets(targets or {})
        super().__init__(session, session.panels, **widget)
        session.start()

    def push(
        self,
        data: Any,
        name: str | None = None,
        *,
        minutes: float | None = None,
        t: float | None = None,
    ) -> None:
        """Hand over all of a run so far. It replaces what was pushed under the same `name`.

        `data` is a Dataset, a list of them, or anything that `ir.load` reads. `minutes` is its
        counting time in all. For a Kinetics, push the Series so far, or a frame and its `t`.
        """
        if isinstance(self._session, SeriesMonitorSession):
            time = None if t is None else checked_number("t", t)
            self._session.push_series(
                data if isinstance(data, Series) else _as_datasets(data), time
            )
        else:
            self._session.push(_as_datasets(data), name, minutes)

    @property
    def experiment(self) -> Experiment:
        return self._session.model

    @property
    def targets(self) -> Mapping[str, float]:
        return dict(self._session.targets)

    @targets.setter
    def targets(self, targets: Mapping[str, float]) -> None:
        self._session.set_targets(targets)

    @property
    def assessment(self) -> Assessment:
        return self._session.assessment

    @property
    def status(self) -> dict[str, Status]:
        return self.assessment.statuses

    @property
    def result(self) -> FitResult | None:
        """The latest fit."""
        return self.assessment.fit

    @property
    def prediction(self) -> FitResult | None:
        """Of a growing film: the network's, which is there some milliseconds after each frame."""
        return getattr(self._session, "prediction", None)

    @property
    def problems(self) -> list[str]:
        """What could not be read or fitted."""
        return list(self._session.problems.values())

    def wait(self, seconds: float = 60) -> Assessment:
        """Return once all that has been written or pushed so far has been assessed."""
        asked, caught_up = time.monotonic(), self._session.caught_up
        with caught_up:
            if not caught_up.wait_for(lambda: self._session.idle_since > asked, seconds):
                raise TimeoutError(f"The monitor is stopped, or still busy after {seconds:g} s.")
        return self.assessment

    def stop(self) -> None:
        self._session.release()

    def __repr__(self) -> str:
        return repr(self._session.assessment)


def _as_datasets(data: Any) -> list[Dataset]:
    if isinstance(data, list | tuple) and all(isinstance(item, Dataset) for item in data):
        return list(data)
    return [data] if isinstance(data, Dataset) else load(data)
