"""The Monitor of a series: it forecasts when a thickness, or the like, will be reached."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..analysis.assessment import Assessment, Status
from ..analysis.kinetics.fit import KineticFit, KineticTask
from ..analysis.kinetics.forecast import arrival
from ..analysis.network.prediction import Prediction, try_predicted
from ..analysis.progress import Progress
from ..errors import InputError
from ..io.series import frame_numbers, series_of_content, series_of_frames, single_frame
from ..io.watch import Version, natural_order
from ..model.dataset import Dataset
from ..model.experiment import Experiment
from ..model.kinetics import Kinetics
from ..model.series import Series
from .monitor_session import MonitorSession
from .series_charts import trajectory_charts

_FEWEST_FRAMES = 5


def _contradicts(prediction: Prediction, fit: KineticFit) -> bool:
    """A fit that went on from the last one may be a fringe off, and a new search would tell."""
    name, course = next(iter(fit.trajectory.items()))
    low, high = (end[-1] for end in prediction.interval(name))
    return prediction.trusted and not 2 * low - high <= course[-1] <= 2 * high - low


class SeriesMonitorSession(MonitorSession):
    """A watched file holds the whole series. In a folder or a pattern, each file is a frame."""

    model: Kinetics
    panels = ("targets", "trajectory", "uncertainty", "toolbar")
    plots = ("trajectory", "uncertainty")
    target_label = "target"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._whole: Series | None = None
        self.prediction: Prediction | None = None
        self._frames: dict[Any, Dataset] = {}

    def target_names(self) -> list[str]:
        return [name for name, p in self.model.parameters.items() if p in self.model.driven]

    def suggested_target(self, name: str) -> float:
        fit = self.assessment.fit
        return (
            float(f"{2 * abs(fit.trajectory[name][-1]):.2g}") or 1
            if isinstance(fit, KineticFit)
            else 100
        )

    def push_series(self, data: Series | list[Dataset], t: float | None) -> None:
        if not isinstance(data, Series) and (t is None or len(data) != 1):
            raise InputError("Push the whole Series so far, or one frame with its time as t=.")
        self.pushed.put(lambda: self._store(data if isinstance(data, Series) else data[0], t))

    def _store(self, data: Series | Dataset, key: Any) -> None:
        if isinstance(data, Series):
            self._whole = data
        else:
            self._frames[key] = data

    def take_file(self, version: Version) -> None:
        file, content = version.file, version.content
        if self.watch and file == self.watch.path:
            self._store(series_of_content(content, file.name, None, None, self.options), None)
        else:
            self._store(single_frame(content, file.name, self.options), file)

    def forget_file(self, file: Path) -> None:
        self._frames.pop(file, None)
        if self.watch and file == self.watch.path:
            self._whole = None

    def _series(self) -> Series | None:
        if self._whole or not self._frames:
            return self._whole
        files = natural_order([key for key in self._frames if isinstance(key, Path)])
        times: dict[Any, float] = dict(zip(files, frame_numbers(files), strict=True))
        return series_of_frames(
            list(self._frames.values()), [times.get(key, key) for key in self._frames]
        )

    def assess(self, targets: Mapping[str, float], tick: Callable[[Progress], None]) -> None:
        series = self._series()
        if series is None or len(series) < _FEWEST_FRAMES:
            self.publish(Assessment({name: Status(name, value) for name, value in targets.items()}))
            return
        task, last = KineticTask(self.model, series), self.assessment.fit
        self.prediction = try_predicted(task)
        self.redraw_soon()  # it is drawn while the fit runs
        fit = None
        if (
            isinstance(last, KineticFit)
            and last.trusted
            and last.names == list(task.problem.free.names)
        ):
            warm = KineticTask(self.model, series)
            warm.problem = task.problem.at(
                np.clip(last.problem.x, task.problem.free.low, task.problem.free.high)
            )
            fit = warm.run("local", report=tick)
            # The last solution may have been a false one, which the new frames now tell.
            fit = fit if fit.trusted and fit.level < 1.3 * last.level + 0.01 else None
        if fit and self.prediction and _contradicts(self.prediction, fit):
            fit = None
        fit = fit or task.run(report=tick)
        statuses = {name: arrival(fit, name, value) for name, value in targets.items()}
        self.publish(Assessment(statuses, fit, notes=[f"{len(series)} frames.", fit.summary]))

    def part(self, name: str) -> Any:
        fit = self.assessment.fit
        if name == "trajectory" and isinstance(fit, KineticFit):
            return trajectory_charts(fit.info, fit.frames, None, self.prediction)
        if name == "trajectory":
            guess = self.prediction
            return (
                trajectory_charts(guess.info, None, None, guess)
                if guess and guess.trusted
                else None
            )
        part = super().part(name)
        for target in part["targets"] if name == "targets" else ():
            if isinstance(fit, KineticFit) and target["name"] in fit.trajectory:
                first, now = fit.trajectory[target["name"]][[0, -1]]
                target["progress"] = float(
                    np.clip((now - first) / (target["field"]["value"] - first or 1), 0, 1)
                )
        return part


def monitor_kind(model: Experiment) -> type[MonitorSession]:
    return SeriesMonitorSession if isinstance(model, Kinetics) else MonitorSession
