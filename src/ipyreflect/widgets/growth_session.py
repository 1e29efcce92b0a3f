"""The session behind the GrowthView."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ..analysis.fisher import Information
from ..analysis.kinetics.fit import KineticFit, KineticTask
from ..analysis.kinetics.frames import FrameFits, frame_columns
from ..analysis.kinetics.noise import series_information
from ..analysis.network.prediction import Prediction, predicted
from ..analysis.network.weights import Network, as_network
from ..arrays import Floats
from ..engine.freeze_series import freeze_series
from ..engine.portable import borrows
from ..engine.problem import Curve
from ..engine.series_forward import forward_of
from ..engine.series_problem import SeriesProblem
from ..errors import InputError, wrong_kind
from ..exporting.figure import Figure
from ..io.series import series_of_contents
from ..model.kinetics import Kinetics
from ..model.laws import Spline
from ..model.series import Series
from .edits import reading_options
from .estimates import uncertainty_part
from .exports import PROJECT, SCRIPT
from .fields import Fields
from .figures import maps_figure
from .law_table import Degradation, law_table
from .model_jobs import ModelJobs
from .network_guess import NetworkGuess
from .protocol import Editing, Request, Toolbar
from .series_charts import cut_charts, film_charts, trajectory_charts
from .series_maps import Raster
from .session import Session

# Frames × points of the maps, at rest and while the pointer moves.
_FINE, _COARSE = (300, 400), (100, 140)
_KNOTS = 7


class _Picture:
    """What is drawn of one problem. Each thing is computed when it is first asked for."""

    def __init__(self, problem: SeriesProblem, thin: SeriesProblem, raster: Raster) -> None:
        self.problem, self.raster = problem, raster
        self._thin = problem.on_points_of(thin)

    @cached_property
    def maps(self) -> tuple[Floats, Floats]:
        return self.raster.evaluate(self.problem)

    @cached_property
    def info(self) -> Information:
        share = self._thin.frame.size / self.problem.frame.size
        return series_information(self._thin, forward_of(self._thin).curve(), share)


def _middle(series: Series) -> tuple[float, float]:
    return float(series.t[len(series) // 2]), float(np.median(series.q_grid[series.present]))


class GrowthSession(Session[Kinetics]):
    panels = ("laws", "maps", "cuts", "film", "trajectory", "uncertainty", "ellipses", "toolbar")
    plots = ("trajectory", "maps", "cuts", "film", "uncertainty", "ellipses")

    def __init__(self, model: Kinetics) -> None:
        if not isinstance(model, Kinetics):
            raise wrong_kind("Kinetics", model)
        super().__init__(model)
        self.jobs = ModelJobs(model, self.history, self.redraw_soon)
        self.degradation = Degradation()
        self.cursor = _middle(model.series)
        self._degraded = lru_cache(maxsize=1)(Degradation.of)
        self._layouts: dict[tuple[Curve, tuple[int, int]], tuple[SeriesProblem, Raster]] = {}
        self._frozen: tuple[object, SeriesProblem] | None = None
        self._picture: tuple[object, _Picture] | None = None
        self._frames: tuple[Series, FrameFits] | None = None
        self.network: Network | None = None
        self._guess: tuple[object, NetworkGuess] | None = None

    @property
    def series(self) -> Series:
        return self._degraded(self.degradation, self.model.series)

    @property
    def _problem(self) -> SeriesProblem:
        state = (self.model.revision, self.series)
        if self._frozen is None or self._frozen[0] != state:
            self._frozen = (state, freeze_series(self.model, self.series))
        return self._frozen[1]

    @property
    def picture(self) -> _Picture:
        """Of the model or, while there is one to look at, of a fit."""
        problem, preview = self._problem, self.jobs.preview
        size = _COARSE if self.dragging else _FINE
        layout = (problem.curves[0], size)
        if layout not in self._layouts:
            self._layouts = {
                key: kept for key, kept in self._layouts.items() if key[0] is layout[0]
            }
            self._layouts[layout] = (
                problem.thinned(*((40, 60) if self.dragging else (100, 120))),
                Raster(self.series, problem, size),
            )
        shown = preview if isinstance(preview, SeriesProblem) else problem
        key = (problem, size, shown.values.tobytes())
        if self._picture is None or self._picture[0] != key:
            self._picture = (key, _Picture(shown, *self._layouts[layout]))
        return self._picture[1]

    @property
    def guess(self) -> NetworkGuess:
        """It depends on the data and on what is fixed, so a drag of a law leaves it alone."""
        problem = self._problem
        fixed = np.delete(problem.values, [*problem.free.columns, *problem.driven])
        key = (self.series, self.network, self.model.layout_revision, fixed.tobytes())
        if self._guess is None or self._guess[0] != key:
            self._guess = (
                key,
                NetworkGuess(self.model, self.series, self.degradation, self.network),
            )
        return self._guess[1]

    def evaluate(self) -> None:
        _ = self.picture.maps

    def borrows_users_objects(self) -> bool:
        return self._frozen is not None and borrows(self._frozen[1])

    def release(self) -> None:
        self.jobs.cancel()

    def commands(self) -> dict[str, Callable[[], None]]:
        def fit(method: str) -> Callable[[], None]:
            return lambda: self.jobs.fit(KineticTask(self.model, self.series), method)

        own = {"fit": fit("global"), "quick fit": fit("local"), "use a spline": self._use_spline}
        own["predict"] = self._predict
        return super().commands() | self.jobs.commands() | own

    def _predict(self) -> None:
        task, network = KineticTask(self.model, self.series), as_network(self.network)
        self.jobs.estimate(task, lambda _: predicted(task, network))

    def _use_spline(self) -> None:
        """All that single frames vary gets a spline, through the course that is on show."""
        self.history.checkpoint()
        problem, parameters = self.picture.problem, self.model.parameters
        times = np.linspace(problem.times[0], problem.times[-1], _KNOTS)
        values, columns = problem.values[None], frame_columns(problem)
        courses = problem.in_time(values, times)[0][:, columns].T
        clock = problem.clock(values, times)[0]
        knots = np.linspace(clock[0], clock[-1], _KNOTS).tolist()
        self.model.laws = [
            Spline(parameters[problem.names[column]], knots, course.tolist())
            for column, course in zip(columns, courses, strict=True)
        ]
        self.jobs.cancel()
        self.history.checkpoint()

    def edit(self, request: Request, buffers: Sequence[memoryview]) -> None:
        if request["kind"] == "cursor":
            t, q = self.model.series.t, self.picture.raster.q
            self.cursor = (
                float(np.clip(request["t"], t[0], t[-1])),
                float(np.clip(request["q"], q[0], q[-1])),
            )
        elif request["kind"] == "open":
            files = dict(zip(request["names"], map(bytes, buffers), strict=True))
            self.model.take_series(series_of_contents(files, reading_options(request)))
            self.degradation, self.cursor = Degradation(), _middle(self.model.series)
            self.jobs.cancel()
        elif request["kind"] == "set" and request["id"] in ("points", "counts"):
            self.degradation = self.degradation.changed(
                request["id"], request["value"], self.model.series
            )
            self.jobs.cancel()
        else:
            super().edit(request, buffers)

    def part(self, name: str) -> Any:
        if name == "laws":
            return law_table(self.model, self._fields(), self.degradation)
        if name == "toolbar":
            return self._toolbar()
        picture, fitted = self.picture, self.jobs.fitted
        if isinstance(fitted, KineticFit) and not isinstance(fitted, Prediction):
            self._frames = (self.series, fitted.frames)
        if name == "maps":
            return picture.raster.part(*picture.maps, self.cursor)
        if name == "cuts":
            return cut_charts(picture.raster, picture.maps[0], self.cursor)
        if name == "film":
            return film_charts(picture.problem, self.cursor[0])
        info = fitted.info if fitted else picture.info
        if name == "trajectory":
            frames = self._frames[1] if self._frames and self._frames[0] is self.series else None
            # A drag of the points or counts shows one prediction, and its end the spread.
            repeats = vars(self.guess).get("repeats", []) if self.dragging else self.guess.repeats
            return trajectory_charts(info, frames, self.cursor[0], self.guess.prediction, repeats)
        if name == "uncertainty":
            return uncertainty_part(
                info,
                None,
                fitted.verdict.reasons if fitted else {},
                self.model.parameters,
                self.editor,
            )
        return None

    def figure(self, name: str, options: Collection[str] = ()) -> Figure:
        if name != "maps":
            return super().figure(name, options)
        raster = self.picture.raster
        return maps_figure(raster.t, raster.q, raster.data, *self.picture.maps)

    def _fields(self) -> Fields:
        try:
            info = self.picture.info
        except InputError:
            info = None
        fields = Fields(self.editor, self.model.parameters, info)
        fields.proposed = self.jobs.proposed
        return fields

    def _toolbar(self) -> Toolbar:
        fitted, measured = self.jobs.fitted, self.model.series.r is not None
        has_law = not all(isinstance(law, Spline) for law in self.model.laws)
        prediction, job = self.guess.prediction, self.jobs.describe()
        actions = ["Fit", "Quick fit"] * measured + ["Predict"] * bool(prediction)
        actions += ["Use a spline"] * bool(fitted and not fitted.trusted and has_law)
        notes = [*self.model.notes(), *self.model.series.notes[:3]]
        notes += ["No data yet: open a series, or one file for each frame."] * (not measured)
        if prediction and not prediction.trusted and not job:
            notes.append(f"No prediction is drawn: {prediction.complaints[0]}.")
        inspected = self._fields().inspected(self.selected, {})
        editing = Editing(
            can_undo=self.history.can_undo, can_redo=self.history.can_redo, inspected=inspected
        )
        return Toolbar(
            editing=editing,
            actions=[*actions, *self.jobs.actions()],
            exports=[SCRIPT, PROJECT],
            job=job,
            notes=notes,
        )
