"""Co-refinement: all frames of a series at once, through their laws."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...arrays import Floats
from ...engine.freeze_series import freeze_series
from ...engine.jacobian import steps_at
from ...engine.likelihood import Likelihood
from ...engine.portable import detached
from ...engine.series_forward import forward_of
from ...engine.series_problem import SeriesProblem
from ...errors import InputError, wrong_kind
from ...model.holder import Named
from ...model.kinetics import Kinetics
from ...model.layer_by_layer import LayerByLayer
from ...model.node import batch
from ...model.series import Series
from ...model.traits import checked_choice
from ...tables import Table, figures
from ..fisher import Information
from ..fit import FitResult, FitTask, Seed
from ..inversion import covariance_within
from ..network.estimate import try_estimate
from ..objective import polish
from ..progress import Progress, Report, silent
from ..verdict import Verdict
from .frames import FrameFits, fit_frames, frame_columns, trajectory_table
from .noise import (
    FIRST_LEVEL,
    likelihood_at,
    misfit_complaints,
    series_information,
    systematic_level,
)
from .search import growth_drives, resolution_complaints, search_laws, with_rates_tied

# A law is not believed if its misfit is this many times that of single frames.
_WORST_RATIO = 2.3
_SLIGHT_LEVEL = 0.03


class KineticTask(FitTask):
    problem: SeriesProblem

    def __init__(self, kinetics: Kinetics, series: Series | None = None) -> None:
        if not isinstance(kinetics, Kinetics):
            raise wrong_kind("Kinetics", kinetics)
        with batch:
            self.experiment, self.parameters = kinetics, kinetics.parameters
            grows = any(isinstance(law, LayerByLayer) for law in kinetics.laws)
            may_move = grows and kinetics.start.status == "fixed" and not kinetics.start.held
            self.problem = detached(freeze_series(kinetics, series, free_start=may_move))
        #: The same problem with the start free, where that is worth a second try.
        self.with_start = self.problem if may_move else None
        if may_move:
            self.problem = replace(self.problem, free=self.problem.free.without(self.problem.start))

    def run(
        self,
        method: str = "global",
        statistic: str = "auto",
        seed: Seed = 0,
        report: Report = silent,
    ) -> "KineticFit":
        checked_choice("For a series, statistic", statistic, ["auto"])
        result = solve_series(self.problem, method, seed, report)
        if method == "global" and not result.trusted and self.with_start:
            # The commonest cause is a film that was already there in the first frame.
            second = solve_series(
                self.with_start, method, seed, lambda step: report(Progress(step.text))
            )
            result = second if second.trusted else result
        result.task = self
        return result


def solve_series(
    problem: SeriesProblem, method: str = "global", seed: Seed = 0, report: Report = silent
) -> "KineticFit":
    random, minima = np.random.default_rng(seed), problem.x[None]
    if not problem.x.size:
        raise InputError("No parameter is free, so there is nothing to fit.")
    if (measured := problem.curves[0].r) is not None and not (measured > 0).any():
        raise InputError("No point of the series is above zero, so there is nothing to fit.")
    if checked_choice("For a series, method", method, ("global", "local")) == "global":
        guesses = (
            [problem.x]
            if growth_drives(problem)
            else [problem.x, _through_the_frames(problem, random)]
        )
        if growth_drives(problem) and (guess := try_estimate(problem)):
            guesses.append(guess.x(problem))
        minima = search_laws(problem, guesses, random, report)
    x = minima[0]
    # The level depends on the fit and the fit on the level. A long series settles that thinned.
    small = problem.thinned(100, 120)
    for stage, steps in [(small, 15), (small, 25), *([] if small is problem else [(problem, 2)])]:
        stage = with_rates_tied(stage.at(x))
        level = systematic_level(stage, forward_of(stage).curve())
        x, _ = polish(
            likelihood_at(stage, level),
            x,
            lambda best: report(Progress("Refining", partial=best.copy)),
            steps=steps,
            tolerance=0.02,
        )
    return KineticFit(with_rates_tied(problem.at(x)), minima, random)


def _through_the_frames(problem: SeriesProblem, random: np.random.Generator) -> Floats:
    """The laws' parameters that best follow the fits of single frames."""
    from scipy.optimize import least_squares

    small = problem.thinned(27, 80)
    found = np.array(
        list(fit_frames(small, FIRST_LEVEL, random, from_law=False).trajectory.values())
    ).T
    known, columns = np.isfinite(found), frame_columns(small)
    if known.sum() < problem.x.size:
        return problem.x
    sizes = np.maximum(np.nanmedian(np.abs(found), axis=0), 1) / 50

    def misfit(x: Floats) -> Floats:
        course = small.in_time(small.expand(x[None]))[0][:, columns]
        return np.append(
            np.nan_to_num((course - found) / sizes)[known], 1e-3 * (x - problem.x) / free.span
        )

    free = problem.free
    x = np.clip(problem.x, free.low + 1e-3 * free.span, free.high - 1e-3 * free.span)
    for loss in ("soft_l1", "cauchy"):  # the second ignores stray frames, once it is near the rest
        x = least_squares(
            misfit, x, bounds=(free.low, free.high), x_scale=free.span, loss=loss, max_nfev=40
        ).x
    return x


def course_slopes(
    problem: SeriesProblem, columns: list[int], times: Floats | None = None
) -> tuple[Floats, Floats]:
    """Those columns at each time, and how they change over each free parameter's span."""
    steps = steps_at(forward_of(problem), problem.x)
    moved = problem.expand(problem.x + np.eye(steps.size + 1, steps.size, -1) * steps)
    courses = problem.in_time(moved, times)[..., columns].T
    return courses[..., 0], (courses[..., 1:] - courses[..., :1]) / steps * problem.free.span


def course_and_band(
    info: Information, columns: list[int], times: Floats | None = None
) -> tuple[Floats, Floats]:
    """Those columns at each time, and their σ. Both are columns × times."""
    assert isinstance(info.problem, SeriesProblem)
    (course, slopes), span = course_slopes(info.problem, columns, times), info.problem.free.span
    covariance = covariance_within(info.matrix, span) / span / span[:, None]
    return course, np.sqrt(np.maximum(((slopes @ covariance) * slopes).sum(axis=-1), 0))


class KineticFit(FitResult):
    """As a static fit, with a `trajectory` and its `band` (1σ) by name, for each of the times `t`.

    σ allows for the misfit's size, and for how alike it is from point to point.
    """

    problem: SeriesProblem
    #: The law's misfit over that of the single frames; NaN if they were not or could not be fitted.
    ratio = math.nan

    def __init__(self, problem: SeriesProblem, minima: Floats, random: np.random.Generator) -> None:
        self._begin(problem, minima, random)
        self.sigma = self.info.sigma
        columns = frame_columns(problem)
        names = [problem.names[column] for column in columns]
        self.trajectory, self.band = (
            Named(zip(names, each, strict=True)) for each in course_and_band(self.info, columns)
        )
        self.complaints = self._complaints()
        self.trusted = not self.complaints

    def _begin(self, problem: SeriesProblem, minima: Floats, random: np.random.Generator) -> None:
        self.problem, self._minima, self._random, self.t = problem, minima, random, problem.times
        self.names, self.widening, self.searched = list(problem.free.names), 1.0, Named()
        self.values = Named(zip(self.names, problem.x.tolist(), strict=True))
        self.units = Named(zip(self.names, problem.free.units, strict=True))

    @cached_property
    def _r(self) -> Floats:
        return forward_of(self.problem).curve()

    @cached_property
    def level(self) -> float:
        """The relative misfit that counts or error bars do not explain."""
        return systematic_level(self.problem, self._r)

    @cached_property
    def likelihood(self) -> Likelihood:  # type: ignore[override]
        return likelihood_at(self.problem, self.level)

    @cached_property
    def info(self) -> Information:  # type: ignore[override]
        return series_information(self.problem, self._r)

    @cached_property
    def reduced_chi2(self) -> float:  # type: ignore[override]
        return self.chi2 / self.likelihood.used.sum()

    @cached_property
    def frames(self) -> FrameFits:
        """Each frame fitted by itself; of a long series, evenly spread ones."""
        return fit_frames(self._checked, self.level, self._random)

    @cached_property
    def _checked(self) -> SeriesProblem:
        return self.problem.thinned(100, 120)

    @property
    def rms(self) -> float:
        """Of log10(data / model), over the points above zero."""
        data = self.problem.curves[0].r
        assert data is not None
        return float(
            np.sqrt(np.mean(np.log10(data[data > 0] / np.maximum(self._r[data > 0], 1e-30)) ** 2))
        )

    @property
    def left_open(self) -> list[str]:
        """The parameters of which the data say less than their priors or ranges do."""
        variance, weight = self.info.covariance.diagonal(), self.problem.free.prior_weight
        by_prior = np.where(weight > 0, variance, 0) * weight > 0.25
        return [
            name
            for name, weak in zip(self.names, by_prior, strict=True)
            if weak or not self.info.determined[name]
        ]

    @cached_property
    def verdict(self) -> Verdict:
        verdict = Verdict(self.info, probe=False)
        for name in self.names:
            if not self.trusted or name in self.left_open:
                verdict.doubt(
                    name,
                    "The data leave it open."
                    if self.trusted
                    else "The law does not describe the data.",
                )
        return verdict

    def _complaints(self) -> tuple[str, ...]:
        complaints = []
        if self.likelihood.used.sum() < 2 * self.problem.x.size:
            complaints.append("there are too few points for so many free parameters")
        complaints += misfit_complaints(self.level)
        for name, course in self.trajectory.items():
            if name.endswith("thickness") and np.median(self.band[name]) > 5 + 0.05 * course.max():
                complaints.append(f"the data do not determine {name}")
            else:
                complaints += resolution_complaints(self.problem, name, course)
        if self.frames.fitted.any():
            likelihood, chosen = likelihood_at(self._checked, self.level), self.frames.fitted
            of_law, of_frames = (
                np.square(likelihood.residuals(r)[chosen]).sum()
                for r in (forward_of(self._checked).curve(), self.frames.r)
            )
            spent = (
                len(self.trajectory) * np.unique(self._checked.frame[chosen]).size / chosen.sum()
            )
            self.ratio = math.sqrt(of_law * (1 - spent) / max(of_frames, 1e-300))
            if self.ratio > _WORST_RATIO and self.level > _SLIGHT_LEVEL:
                complaints.append(f"single frames fit {self.ratio:.2g} times better than the law")
        return tuple(complaints)

    @property
    def summary(self) -> str:
        if not self.trusted:
            return f"Not trusted: {'; '.join(self.complaints)}. {self._advice()}"
        left = f" The data leave open: {', '.join(self.left_open)}." if self.left_open else ""
        return f"The law describes the data: rms {figures(self.rms, 2)} in log R.{left}"

    def _advice(self) -> str:
        data = self.problem.curves[0].r
        if data is not None and np.quantile(data, 0.98) > 3 * self._r.max():
            return "The data are far above the model: normalise them, or set the scale."
        return "Try a spline in place of the law."

    def table(self) -> Table:
        course = trajectory_table(self.t, self.trajectory, self.band, [])
        return replace(super().table(), notes=[self.summary], below=course)
