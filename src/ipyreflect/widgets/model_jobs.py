"""A view's background work: fitting, sampling and planning."""

import copy
from collections.abc import Callable
from functools import partial
from typing import cast

from ..analysis.fit import FitResult, FitTask, apply_values
from ..analysis.planning.plan import Plan
from ..analysis.planning.planner import PlanTask
from ..analysis.posterior import Posterior, PosteriorTask
from ..analysis.progress import Report
from ..engine.problem import Problem
from ..errors import InputError
from ..model.experiment import Experiment
from ..model.history import History
from ..model.node import MODEL_LOCK
from ..model.work import Record
from .jobs import BackgroundJob
from .protocol import Job

_APPLICABLE = ("fit", "prediction", "plan")


class ModelJobs:
    """One job at a time, on a snapshot. Its outcome is shown only while the model is unchanged."""

    def __init__(
        self, experiment: Experiment, history: History, changed: Callable[[], None]
    ) -> None:
        self._experiment, self._history, self._tell = experiment, history, changed
        self._inherited, self._recorded = list(experiment.results.values()), cast(object, None)
        self._job: BackgroundJob | None = None
        self._fitting: FitTask | None = None
        self._earlier_plan: Plan | None = None
        self._revision = 0

    def commands(self) -> dict[str, Callable[[], None]]:
        again = {f"apply last {kind}": partial(self._apply_last, kind) for kind in _APPLICABLE}
        return {"cancel": self.cancel, "apply": self.apply} | again

    def actions(self) -> list[str]:
        """A result from before the project was closed can still be applied."""
        return [
            f"Apply last {kind}"
            for kind, record in self._experiment.results.items()
            if kind in _APPLICABLE
            and not self._job
            and record in self._inherited
            and self._would_change(record)
        ]

    def _would_change(self, record: Record) -> bool:
        parameters = self._experiment.parameters
        if record.measurements:
            return repr(record.measurements) != repr(self._experiment.measurements)
        return record.values.keys() <= parameters.keys() and any(
            parameters[name].value != value for name, value in record.values.items()
        )

    def _apply_last(self, kind: str) -> None:
        record = self._experiment.results[kind]
        self._history.checkpoint()
        if record.measurements:
            self._experiment.measurements = copy.deepcopy(record.measurements)
        else:
            apply_values(self._experiment, self._experiment.parameters, record.values)
        self._history.checkpoint()

    def _progressed(self) -> None:
        with MODEL_LOCK:
            if self._job and self._job.result is not None and self._job is not self._recorded:
                self._recorded = self._job
                self._experiment.work = self._experiment.work.with_result(self._job.result)
            self._tell()

    def fit(self, task: FitTask, method: str) -> None:
        self.estimate(task, lambda report: task.run(method, report=report))

    def estimate(self, task: FitTask, work: Callable[[Report], FitResult]) -> None:
        self._start(BackgroundJob("Fitting", work, self._progressed), task)

    def sample(self) -> None:
        task = PosteriorTask(self._experiment)
        self._start(
            BackgroundJob(
                "Sampling", lambda report: task.run(report=report), self._progressed, 0.4
            ),
            None,
        )

    def optimise(self, task: PlanTask) -> None:
        earlier = self.plan
        self._start(BackgroundJob("Planning", task.run, self._progressed), None)
        self._earlier_plan = earlier

    @property
    def plan(self) -> Plan | None:
        """The plan on offer. It stays while the next is found, so that a drag does not flicker."""
        if not (self._job and self._current):
            return None
        shown = self._earlier_plan if self._job.running else self._job.result
        return shown if isinstance(shown, Plan) else None

    @property
    def running(self) -> bool:
        return self._job is not None and self._job.running

    @property
    def is_planning(self) -> bool:
        return self._job is not None and self._job.title == "Planning"

    def _start(self, job: BackgroundJob, fitting: FitTask | None) -> None:
        self.cancel()
        self._job, self._fitting, self._revision = job, fitting, self._experiment.revision
        job.start()

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = self._fitting = self._earlier_plan = None

    def apply(self) -> None:
        if not (self._job and hasattr(self._job.result, "apply")):
            raise InputError("There is no result to apply.")
        self._history.checkpoint()
        self._job.result.apply()
        self._history.checkpoint()
        self.cancel()

    @property
    def _current(self) -> bool:
        return self._revision == self._experiment.revision

    def describe(self) -> Job | None:
        if self._job is None:
            return None
        described = self._job.describe()
        if not self._current:
            described["text"] += " (For the model as it was before your last change.)"
        return described

    @property
    def fitted(self) -> FitResult | None:
        return self._job.result if self._job and self._fitting and self._current else None

    @property
    def preview(self) -> Problem | None:
        """The problem at the fit's best values so far."""
        if self.fitted:
            return self.fitted.problem
        if self._job and self._fitting and self._current and self._job.partial is not None:
            return self._fitting.problem.at(self._job.partial)
        return None

    @property
    def proposed(self) -> dict[str, float]:
        preview = self.preview
        return dict(zip(preview.free.names, preview.x.tolist(), strict=True)) if preview else {}

    @property
    def posterior(self) -> Posterior | None:
        if (
            self._job
            and self._current
            and isinstance(shown := self._job.result or self._job.partial, Posterior)
        ):
            return shown
        return None
