"""The session behind the Designer."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from ..analysis.fit import FitTask
from ..analysis.planning.plan import run_sheet_csv
from ..analysis.planning.planner import PlanTask, usual_contrasts
from ..engine.forward import Forward
from ..engine.freeze import static_experiment
from ..engine.portable import borrows
from ..exporting.drawing import drawn
from ..exporting.figure import Figure
from ..exporting.proposal import proposal
from ..io.load import load_content
from ..model.experiment import Experiment
from ..model.layers import Layer
from ..model.measurement import Measurement, Run
from ..model.refnx_sample import RefnxSample
from ..model.sample import Sample
from ..model.traits import checked_number
from .corner import corner_part
from .edits import reading_options, typed_number
from .estimates import uncertainty_part
from .exports import PROJECT, RUN_SHEET, SCRIPT, SUMMARY
from .fields import Fields
from .model_jobs import ModelJobs
from .pin import PinJudge, pinned_now, pinned_summary
from .planner_rows import with_planner
from .profile_handles import ProfileHandles
from .protocol import Arrange, Editing, Request, Toolbar
from .run_table import run_table
from .sample_table import sample_table
from .session import Session
from .snapshot import MISFIT, Snapshot
from .traces import reflectivity_part


class DesignSession(Session[Experiment]):
    panels = (
        "sample",
        "reflectivity",
        "profile",
        "measurements",
        "uncertainty",
        "ellipses",
        "toolbar",
    )
    plots = ("reflectivity", "profile", "uncertainty", "ellipses", "corner")

    def __init__(self, model: Experiment) -> None:
        static_experiment(model)
        super().__init__(model)
        self._pin_judge = PinJudge(model)
        self.budget: float | None = None
        self.jobs = ModelJobs(model, self.history, self.redraw_soon)
        self._verdict: tuple[float, dict[str, str]] = (0, {})
        self._snapshot: tuple[int, Snapshot] | None = None
        self._handles: tuple[Snapshot, ProfileHandles] | None = None

    @property
    def snapshot(self) -> Snapshot:
        if self._snapshot is None or self._snapshot[0] != self.model.revision:
            self.model.refresh()
            self._snapshot = (self.model.revision, Snapshot(self.model))
        return self._snapshot[1]

    def evaluate(self) -> None:
        if isinstance(self.model.sample, RefnxSample):
            self.model.sample.refresh()
        _ = self.snapshot.info

    def borrows_users_objects(self) -> bool:
        problem = vars(self._snapshot[1]).get("problem") if self._snapshot else None
        if problem is None:
            return isinstance(self.model.sample, RefnxSample)
        return borrows(problem)

    def after_cell(self, _: object = None) -> None:
        if isinstance(self.model.sample, RefnxSample):
            self.command("refresh")

    def commands(self) -> dict[str, Callable[[], None]]:
        own = {
            "refresh": self._refresh,
            "pin plan": self._pin,
            "unpin": self._unpin,
            "fit": lambda: self.jobs.fit(FitTask(self.model), "global"),
            "quick fit": lambda: self.jobs.fit(FitTask(self.model), "local"),
            "posterior": self.jobs.sample,
            "optimise": self._optimise,
        }
        return super().commands() | self.jobs.commands() | own

    def _refresh(self) -> None:
        if isinstance(self.model.sample, RefnxSample):
            self.model.sample.refresh()
            self._snapshot = None

    def _optimise(self) -> None:
        self.jobs.optimise(
            PlanTask(self.model, self._minutes, contrasts=usual_contrasts(self.model))
        )

    @property
    def _minutes(self) -> float:
        return self.budget or self.model.minutes or 60

    def _pin(self) -> None:
        self.model.work = replace(self.model.work, pinned=pinned_now(self.model))

    def _unpin(self) -> None:
        self.model.work = replace(self.model.work, pinned=None)

    def release(self) -> None:
        self.jobs.cancel()

    def part(self, name: str) -> Any:
        if name == "sample":
            return sample_table(self.model.sample, self._fields())
        if name == "measurements":
            table = run_table(
                self.model, self._fields(), self.snapshot.misfits if self._computable() else {}
            )
            return with_planner(table, self._minutes, self.budget is None, self.jobs.plan)
        if name == "corner":
            return corner_part(self.jobs.posterior) if self.jobs.posterior else None
        if name == "toolbar":
            return self._toolbar()
        return self._plot_of_fit(name) or self._plot(name)

    @property
    def _planned(self) -> Sequence[Measurement]:
        return self.jobs.plan.measurements if self.jobs.plan else self.model.measurements

    def figure(self, name: str, options: Collection[str] = ()) -> Figure:
        return super().figure(
            "corner" if name == "ellipses" and self.jobs.posterior else name, options
        )

    def document(self, what: str, kind: str) -> str | None:
        if kind == "html":
            info = self.jobs.plan.info if self.jobs.plan else self.snapshot.info
            plots = [self.figure("reflectivity"), self.figure("profile")]
            return proposal(self.model, self._planned, info, drawn(plots, "svg"))
        return run_sheet_csv(self._planned) if (what, kind) == ("run sheet", "csv") else None

    def _plot(self, name: str) -> Any:
        snapshot = self.snapshot
        if name == "reflectivity":
            return reflectivity_part(
                snapshot.problem, snapshot.info.sensitivity.r, snapshot.info, self._selected_name()
            )
        if name == "profile":
            return self._profile_handles().part(snapshot.problem)
        pinned = self._pin_judge.information()
        return uncertainty_part(
            snapshot.info, pinned, self._doubts(), snapshot.parameters, self.editor
        )

    def _plot_of_fit(self, name: str) -> Any:
        """While a fit runs, and until it is applied or discarded, the plots show it."""
        preview, fitted, plan = self.jobs.preview, self.jobs.fitted, self.jobs.plan
        if plan and name == "reflectivity":
            return reflectivity_part(
                plan.info.problem, plan.info.sensitivity.r, plan.info, self._selected_name()
            )
        if plan and name == "profile":
            return ProfileHandles(plan.info.problem, {}).part(plan.info.problem)
        if plan and name == "uncertainty":
            return uncertainty_part(
                plan.info, plan.current, {}, self.snapshot.parameters, self.editor
            )
        if preview and name == "reflectivity":
            return reflectivity_part(
                preview,
                Forward(preview).curve(),
                fitted.info if fitted else None,
                self._selected_name(),
            )
        if preview and name == "profile":
            return ProfileHandles(preview, {}).part(preview)
        if fitted:
            doubts, parameters = fitted.verdict.reasons, self.snapshot.parameters
            return uncertainty_part(
                fitted.info, None, doubts, parameters, self.editor, fitted.widening
            )
        return None

    def _selected_name(self) -> str | None:
        selected = self.editor.lookup(self.selected)
        return next((name for name, p in self.snapshot.parameters.items() if p is selected), None)

    def _doubts(self) -> dict[str, str]:
        """The verdict costs two Fisher matrices, so in a drag it gets a tenth of the time."""
        if not self.dragging or time.monotonic() >= self._verdict[0]:
            start, doubts = time.monotonic(), self.snapshot.doubts
            self._verdict = (start + max(0.1, 10 * (time.monotonic() - start)), doubts)
        return self._verdict[1]

    def _toolbar(self) -> Toolbar:
        computable = self._computable()
        pinned = self.model.work.pinned
        notes = [f"Pinned: {pinned_summary(pinned)}."] if pinned else []
        job = self.jobs.describe()
        if computable:
            notes += self.snapshot.problem.notes
            notes += [] if job or self.snapshot.describes_data else [MISFIT]
        inspected = self._fields().inspected(self.selected, self._doubts() if computable else {})
        return Toolbar(
            editing=Editing(
                can_undo=self.history.can_undo, can_redo=self.history.can_redo, inspected=inspected
            ),
            actions=[
                "Optimise",
                "Pin plan",
                *(["Unpin"] if pinned else []),
                *["Fit", "Quick fit"] * bool(self.model.data),
                *["Posterior"] * bool(self.model.runs),
                *self.jobs.actions(),
            ],
            exports=[*[RUN_SHEET, SUMMARY] * bool(self._planned), SCRIPT, PROJECT],
            job=job,
            notes=notes,
        )

    def _fields(self) -> Fields:
        info = self.snapshot.info if self._computable() else None
        fields = Fields(self.editor, self.snapshot.parameters, info, self.model.fitted_by_default())
        fields.proposed = self.jobs.proposed
        return fields

    def _profile_handles(self) -> ProfileHandles:
        snapshot = self.snapshot
        if self._handles is None or not (
            self._handles[0] is snapshot
            or (
                self.dragging
                and len(self._handles[0].problem.stacks) == len(snapshot.problem.stacks)
            )
        ):
            self._handles = (snapshot, ProfileHandles(snapshot.problem, snapshot.parameters))
        return self._handles[1]

    def edit(self, request: Request, buffers: Sequence[memoryview]) -> None:
        if request["kind"] == "profile":
            where = (request["row"], request["what"], request["value"])
            if moved := self._profile_handles().drag(self.snapshot.problem, *where):
                self.selected = self.editor.id_of(moved)
        elif request["kind"] == "set" and request["id"] == "budget":
            self.budget = (
                None
                if request["value"] == ""
                else checked_number("budget", typed_number("budget", request["value"]), 0.01)
            )
            if self.jobs.is_planning and not (request["live"] and self.jobs.running):
                self._optimise()
        elif request["kind"] == "open":
            for name, content in zip(request["names"], buffers, strict=True):
                self.model.add(load_content(bytes(content), name, reading_options(request)))
        elif request["kind"] == "add" or request["kind"] == "remove" or request["kind"] == "move":
            self._arrange(request)
        else:
            super().edit(request, buffers)

    def _arrange(self, request: Arrange) -> None:
        experiment, sample = self.model, self.model.sample
        if request["kind"] == "add":
            if request["id"] == "measurement":
                experiment.add(_next_measurement(experiment))
            elif isinstance(sample, Sample):
                name = next(
                    name
                    for n in count(len(sample.layers) + 1)
                    if (name := f"layer{n}") not in sample
                )
                sample.add(Layer(name, sld=3, thickness=50, roughness=3))
            return
        node = self.editor.node(request["id"])
        holder: Any = experiment if isinstance(node, Run) else sample
        if request["kind"] == "remove":
            holder.remove(node)
        else:
            holder.move(node, request["index"])


def _next_measurement(experiment: Experiment) -> Measurement:
    if not experiment.measurements:
        return Measurement(angle=0.7, minutes=15, points=70)
    last = experiment.measurements[-1]
    angle = round(2 * last.angle, 2) if last.angle <= 2 else 0.7
    state: dict[str, Any] = {"contrast": last.contrast, "spin": last.spin, "model": last.model}
    return Measurement(angle, last.minutes, last.points, **state)
