"""The session behind the Designer."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from ..analysis.fisher import Information, information
from ..engine.freeze import Freezer, freeze
from ..engine.likelihood import Likelihood
from ..engine.problem import Problem
from ..engine.refnx_stacks import RefnxStack
from ..errors import InputError
from ..io.load import load_content
from ..io.scan import Options
from ..model.experiment import Experiment
from ..model.layers import Layer
from ..model.measurement import Measurement, Run
from ..model.refnx_sample import RefnxSample
from ..model.sample import Sample
from ..tables import figures
from .edits import typed_number
from .estimates import uncertainty_part
from .fields import Fields
from .pin import PinnedPlan
from .profile_handles import ProfileHandles
from .protocol import Arrange, OpenFile, Request, Toolbar
from .run_table import run_table
from .sample_table import sample_table
from .session import Session
from .traces import reflectivity_part


class Snapshot:
    """What is known about one state of the experiment. Each thing is computed when first asked for."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self.parameters = experiment.parameters

    @cached_property
    def problem(self) -> Problem:
        if self._experiment.runs:
            return freeze(self._experiment)
        # With nothing planned or measured there is still a curve to look at.
        q = np.geomspace(0.005, 0.3, 50)
        return Freezer(self._experiment).problem({"sample": Measurement(1, 0, q=q)})

    @cached_property
    def info(self) -> Information:
        return information(self.problem)

    @cached_property
    def misfits(self) -> dict[str, str]:
        likelihood = Likelihood(self.problem)
        return {
            label: f"χ²/N {figures(float(np.mean(residuals**2)))}"
            for label, residuals in likelihood.residuals_by_curve(self.info.sensitivity.r).items()
            if likelihood.statistics[label] != "relative"
        }


class DesignSession(Session[Experiment]):
    def __init__(self, model: Experiment) -> None:
        super().__init__(model)
        self.pinned: PinnedPlan | None = None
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
        return any(
            isinstance(stack, RefnxStack) and stack.workspace.borrowed for stack in problem.stacks
        )

    def after_cell(self, _: object = None) -> None:
        if isinstance(self.model.sample, RefnxSample):
            self.command("refresh")

    def commands(self) -> dict[str, Callable[[], None]]:
        return super().commands() | {
            "refresh": self._refresh,
            "pin plan": self._pin,
            "unpin": self._unpin,
        }

    def _refresh(self) -> None:
        if isinstance(self.model.sample, RefnxSample):
            self.model.sample.refresh()
            self._snapshot = None

    def _pin(self) -> None:
        self.pinned = PinnedPlan(self.model)

    def _unpin(self) -> None:
        self.pinned = None

    def part(self, name: str) -> Any:
        snapshot = self.snapshot
        if name == "reflectivity":
            selected = self._fields().names.get(self.editor.lookup(self.selected))
            return reflectivity_part(
                snapshot.problem, snapshot.info.sensitivity.r, snapshot.info, selected
            )
        if name == "profile":
            return self._profile_handles().part(snapshot.problem)
        if name == "uncertainty":
            pinned = self.pinned.information() if self.pinned else None
            return uncertainty_part(snapshot.info, pinned, {}, snapshot.parameters, self.editor)
        if name == "sample":
            return sample_table(self.model.sample, self._fields())
        if name == "measurements":
            return run_table(
                self.model, self._fields(), snapshot.misfits if self._computable() else {}
            )
        return Toolbar(
            can_undo=self.history.can_undo,
            can_redo=self.history.can_redo,
            pinned=self.pinned.summary if self.pinned else None,
            actions=["Pin plan", *(["Unpin"] if self.pinned else [])],
            job=None,
            inspected=self._fields().inspected(self.selected, {}),
            notes=list(snapshot.problem.notes) if self._computable() else [],
        )

    def _fields(self) -> Fields:
        info = self.snapshot.info if self._computable() else None
        return Fields(self.editor, self.snapshot.parameters, info)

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
        elif request["kind"] == "open":
            self.model.add(load_content(bytes(buffers[0]), request["name"], _options(request)))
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


def _options(request: OpenFile) -> Options:
    given: dict[str, Any] = {key: text for key, text in request["options"].items() if text.strip()}
    if unknown := given.keys() - Options.__annotations__.keys():
        raise InputError(f"{min(unknown)} is not an option for opening a file.")
    if "wavelength" in given:
        given["wavelength"] = typed_number("wavelength", given["wavelength"])
    return Options(**given | {"log": "log" in given})
