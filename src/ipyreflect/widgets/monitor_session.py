"""The thread and the state behind a Monitor."""

import copy
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from ..analysis.arrivals import Arrivals
from ..analysis.assessment import Assessment, Status, assess
from ..analysis.matching import match_to_plan
from ..analysis.progress import Progress
from ..analysis.stopping import checked_targets
from ..engine.kernel import load_kernel
from ..errors import wrong_kind
from ..io.files import PathLike
from ..io.load import load_content
from ..io.scan import Options
from ..io.watch import FileWatch, Version, run_name
from ..model.dataset import Dataset
from ..model.experiment import Experiment
from ..model.node import MODEL_LOCK
from ..model.traits import checked_number
from .edits import typed_number
from .estimates import uncertainty_part
from .jobs import CancelledError
from .protocol import Request, Toolbar
from .session import Session, message_of
from .target_table import target_table
from .traces import reflectivity_part

_INTERVAL = 0.08  # seconds between looks at the files


class MonitorSession(Session[Experiment]):
    panels: tuple[str, ...] = ("targets", "reflectivity", "uncertainty", "toolbar")
    plots: tuple[str, ...] = ("reflectivity", "uncertainty")
    target_label = "target σ"

    def __init__(
        self,
        model: Experiment,
        path: PathLike | None,
        options: Options,
        callback: Callable[[Status], object] | None,
        prepare: Callable[[Dataset], object] | None,
    ) -> None:
        if not isinstance(model, Experiment):
            raise wrong_kind("Experiment", model)
        super().__init__(model)
        self.watch = None if path is None else FileWatch(path)
        self.watched, self._seen = "" if path is None else str(path), set[Path]()
        self.options, self._callback, self._prepare = options, callback, prepare
        self.targets: dict[str, float] = {}
        self.assessment = Assessment({})
        self.problems: dict[object, str] = {}
        self.caught_up, self.idle_since = threading.Condition(), 0.0
        self._arrivals, self._files = Arrivals(), dict[str, Path]()
        self.pushed: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._announced: set[tuple[str, float]] = set()
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        load_kernel()  # or the first file would wait seconds for refnx's import

    def watch_path(self, path: str) -> None:
        """Follow other files from now on, and forget those so far."""

        def change() -> None:
            for file in self._seen:
                self.problems.pop(file, None)
                self.forget_file(file)
            self._seen, self.watch = set(), FileWatch(path) if path else None

        self.watched = path
        self.pushed.put(change)

    def target_names(self) -> list[str]:
        return [name for name, parameter in self.model.parameters.items() if parameter.free]

    def suggested_target(self, name: str) -> float:
        fit = self.assessment.fit
        return float(f"{min(fit.sigma.get(name, 1.0) / 2, 100):.1g}") if fit else 0.5

    def set_targets(self, targets: Mapping[str, float]) -> None:
        self.targets = checked_targets(targets, self.target_names()) if targets else {}
        if not self.assessment.fit:
            self.assessment = Assessment(
                {name: Status(name, sigma) for name, sigma in self.targets.items()}
            )

    def push(self, datasets: list[Dataset], name: str | None, minutes: float | None) -> None:
        datasets = copy.deepcopy(datasets)
        for dataset in datasets if minutes is not None else ():
            dataset.minutes = checked_number("minutes", minutes, 0) / len(datasets)
        for group in [datasets] if name else [[dataset] for dataset in datasets]:
            self.pushed.put(
                partial(self._receive, name or group[0].name or "data", group, time.time())
            )

    def start(self) -> None:
        self.release()
        self._stopping = threading.Event()
        arguments = (self._stopping, self._thread)
        self._thread = threading.Thread(
            target=self._follow, args=arguments, name="ipyreflect: monitor", daemon=True
        )
        self._thread.start()

    def release(self) -> None:
        self._stopping.set()
        self.redraw_soon()

    # On the monitor's thread.

    def _follow(self, stopping: threading.Event, previous: threading.Thread | None) -> None:
        if previous:
            previous.join()

        def tick(_: Progress) -> None:
            if stopping.is_set():
                raise CancelledError

        assessed: object = None
        while not stopping.wait(_INTERVAL if assessed else 0):
            began = time.monotonic()
            state = (
                self.model.revision,
                dict(self.targets),
                bool(self.watch and self.watch.unsettled),
            )
            try:
                if self._collect() or state != assessed:
                    assessed = state
                    self.problems.pop("fit", None)
                    self.assess(state[1], tick)
                elif not (self.watch and self.watch.unsettled):
                    with self.caught_up:
                        self.idle_since = began
                        self.caught_up.notify_all()
            except CancelledError:
                return
            except Exception as error:  # whatever it was, the next file may be good
                assessed, self.problems["fit"] = state, message_of(error)
                self.publish(self.assessment.withheld("the latest data could not be fitted"))

    def _collect(self) -> bool:
        """Take in what is new. True if there was anything."""
        changed = not self.pushed.empty()
        while not self.pushed.empty():
            self.pushed.get()()
        news, gone = self.watch.look() if self.watch else ([], [])
        for item in news:
            self._seen.add(item.file if isinstance(item, Version) else item[0])
            if isinstance(item, Version):
                self._read(item)
            else:
                self.problems[item[0]] = item[1]
        for file in gone:
            self.problems.pop(file, None)
            self.forget_file(file)
        return changed or bool(news or gone)

    def _read(self, version: Version) -> None:
        try:
            self.take_file(version)
        except Exception as error:  # `prepare` is the user's
            self.problems[version.file] = message_of(error)
        else:
            self.problems.pop(version.file, None)

    def take_file(self, version: Version) -> None:
        file = version.file
        self._receive(
            run_name(file), load_content(version.content, file.name, self.options), version.written
        )
        self._files[run_name(file)] = file

    def forget_file(self, file: Path) -> None:
        if self._files.get(run_name(file)) == file:
            del self._files[run_name(file)], self._arrivals[run_name(file)]

    def _receive(self, name: str, datasets: list[Dataset], written: float) -> None:
        for dataset in datasets if self._prepare else ():
            self._prepare(dataset)  # type: ignore[misc]
        matches = [(d.name or name, match_to_plan(self.model, d)) for d in datasets]
        self._arrivals.receive(name, datasets, written)
        self._arrivals[name].notes = [f"{label} {match}." for label, match in matches if match]

    def assess(self, targets: Mapping[str, float], tick: Callable[[Progress], None]) -> None:
        """A quick fit from the last one; then a global one if it fails or would stop a run."""
        last = self.assessment.fit
        quick = assess(
            self.model,
            self._arrivals,
            targets,
            "local",
            last.values if last and last.trusted else {},
            tick,
        )
        newly = any(
            s.reached and (name, s.target) not in self._announced
            for name, s in quick.statuses.items()
        )
        if quick.fit and (newly or not quick.fit.trusted or (last and last.rivals)):
            self.publish(quick.withheld("checking for other solutions") if newly else quick)
            start = quick.fit.values if quick.fit.trusted else {}
            quick = assess(self.model, self._arrivals, targets, "global", start, tick)
        broken = [
            file.name
            for file in self.problems
            if isinstance(file, Path) and run_name(file) in self._files
        ]
        self.publish(quick.withheld(f"{broken[0]} cannot be read now") if broken else quick)

    def publish(self, assessment: Assessment) -> None:
        self.assessment = assessment
        self.redraw_soon()
        for name, status in assessment.statuses.items():
            if status.state in ("counting", "never"):
                self._announced.discard((name, status.target))
            elif status.reached and (name, status.target) not in self._announced:
                self._announced.add((name, status.target))
                try:
                    if self._callback:
                        self._callback(status)
                except Exception as error:
                    self.problems["callback"] = f"The callback failed: {error!r}"

    # For the views.

    def commands(self) -> dict[str, Callable[[], None]]:
        return super().commands() | {
            "pause": self.release,
            "resume": self.start,
            "apply values": self._apply,
        }

    def _apply(self) -> None:
        """Only the experiment's own parameters: the arriving data are not part of it."""
        with MODEL_LOCK:
            if (fit := self.assessment.fit) and fit.task:
                own = set(self.model.parameters.values())
                fit.task.apply(
                    {
                        name: value
                        for name, value in fit.values.items()
                        if fit.task.parameters[name] in own
                    }
                )

    def edit(self, request: Request, buffers: Sequence[memoryview]) -> None:
        if request["kind"] == "set" and request["id"] == "new target":
            name = str(request["value"])
            self.set_targets(self.targets | {name: self.suggested_target(name)})
        elif request["kind"] == "set" and request["id"] == "watched path":
            self.watch_path(str(request["value"]).strip())
        elif request["kind"] == "set":
            self.set_targets(
                self.targets | {request["id"]: typed_number("The target", request["value"])}
            )
        elif request["kind"] == "remove":
            self.set_targets(
                {name: sigma for name, sigma in self.targets.items() if name != request["id"]}
            )

    def part(self, name: str) -> Any:
        fit = self.assessment.fit
        if name == "targets":
            return target_table(
                self.model,
                self.targets,
                self.assessment,
                self.target_names(),
                self.target_label,
                self.watched,
            )
        if name == "toolbar":
            paused = self._stopping.is_set()
            source = (
                f"Watching {Path(self.watched).name}." if self.watched else "No files are watched."
            )
            actions = ["Resume" if paused else "Pause", *(["Apply values"] if fit else [])]
            notes = [
                "Paused." if paused else source,
                *self.assessment.notes,
                *list(self.problems.values())[:5],
            ]
            return Toolbar(editing=None, actions=actions, exports=[], job=None, notes=notes)
        if fit is None or fit.task is None:
            return None
        if name == "reflectivity":
            selected = self.editor.lookup(self.selected)
            chosen = next(
                (key for key, parameter in fit.task.parameters.items() if parameter is selected),
                None,
            )
            return reflectivity_part(fit.problem, fit.info.sensitivity.r, fit.info, chosen)
        doubts, parameters = fit.verdict.reasons, self.model.parameters
        return uncertainty_part(
            fit.info, None, doubts, parameters, self.editor, fit.widening, with_values=True
        )
