"""The posterior distribution of the free parameters."""

import math

import numpy as np

from ..errors import InputError
from ..model.experiment import Experiment
from ..model.holder import Named
from ..model.node import batch
from ..model.traits import checked_choice, checked_whole
from ..tables import Table, Tabular, figures
from .curves import simulate_plan
from .fit import FitResult, FitTask, Seed
from .mcmc import run_mcmc
from .progress import Progress, Report, silent
from .samplers import Density, Draws, run_nested

SAMPLERS = {"mcmc": run_mcmc, "nested": run_nested}


def posterior(
    experiment: Experiment,
    method: str = "mcmc",
    *,
    samples: int = 2000,
    most_steps: int = 10_000,
    seed: Seed = 0,
    progress: Report = silent,
) -> "Posterior":
    """Sample by "mcmc" (emcee) or "nested" (dynesty), for about `samples` effective samples.

    An experiment without data is simulated once. Priors are flat over each range, times any
    Gaussian prior. MCMC starts from the best fit, and may not find a second mode.
    """
    return PosteriorTask(experiment, seed).run(method, samples, most_steps, progress)


class PosteriorTask:
    """A frozen experiment, ready to be sampled on any thread."""

    def __init__(self, experiment: Experiment, seed: Seed = 0) -> None:
        self._random = np.random.default_rng(seed)
        self._experiment = experiment
        with batch:
            self._simulated = isinstance(experiment, Experiment) and not experiment.data
            if self._simulated:
                experiment = experiment.with_data(simulate_plan(experiment, self._random))
            self._task = FitTask(experiment, scale_and_background=not self._simulated)
        if not self._task.problem.x.size:
            raise InputError("No parameter is free, so there is nothing to sample.")

    def run(
        self,
        method: str = "mcmc",
        samples: int = 2000,
        most_steps: int = 10_000,
        report: Report = silent,
    ) -> "Posterior":
        method = checked_choice("method", method, SAMPLERS)
        wanted = (
            checked_whole("samples", samples, 10, 1e7),
            checked_whole("most_steps", most_steps, 1, 1e8),
        )
        best = self._task.run(
            "local" if self._simulated else "global",
            seed=self._random,
            report=lambda step: report(Progress(step.text)),
        )
        density = Density(best, self._random, whole_box=method == "nested")

        def result(draws: Draws) -> Posterior:
            return Posterior(method, draws, best, density, self._experiment, self._simulated)

        def relay(step: Progress) -> None:
            make = step.partial
            report(Progress(step.text, step.fraction, make and (lambda: result(make()))))

        return result(SAMPLERS[method](density, *wanted, self._random, relay))


class Posterior(Tabular):
    """Equally weighted `samples`, one column for each of `names`, and the `fit` beside them."""

    recorded_as = "posterior"

    def __init__(
        self,
        method: str,
        draws: Draws,
        fit: FitResult,
        density: Density,
        experiment: Experiment,
        simulated: bool,
    ) -> None:
        self.method, self.fit, self.simulated = method, fit, simulated
        self.experiment = experiment
        self.names, self.units, self.samples = fit.names, fit.units, draws.samples
        self.converged, self.effective_samples = draws.converged, draws.effective
        self.diagnostics = draws.diagnostics
        self.log_evidence, self.log_evidence_error = draws.log_evidence, draws.log_evidence_error
        #: The ranges of the priors, on which the evidence depends.
        self.ranges = Named(
            zip(
                self.names,
                zip(density.low.tolist(), density.high.tolist(), strict=True),
                strict=True,
            )
        )

    @property
    def values(self) -> Named[float]:
        """The medians."""
        return Named(zip(self.names, np.median(self.samples, axis=0).tolist(), strict=True))

    @property
    def sigma(self) -> Named[float]:
        return Named(zip(self.names, self.samples.std(axis=0).tolist(), strict=True))

    @property
    def trusted(self) -> bool:
        return self.converged and self.fit.trusted

    def interval(self, name: str, probability: float = 0.6827) -> tuple[float, float]:
        """The central interval that holds this much of a parameter's probability."""
        column = Named(zip(self.names, self.samples.T, strict=True))[name]
        low, high = np.quantile(column, [(1 - probability) / 2, (1 + probability) / 2]).tolist()
        return low, high

    @property
    def summary(self) -> str:
        state = "Converged" if self.converged else "Not converged"
        evidence = (
            f"ln Z = {self.log_evidence:.1f} ± {math.ceil(self.log_evidence_error * 10) / 10}"
        )
        source = " of one simulated data set" if self.simulated else ""
        warning = "" if self.fit.trusted and not self.fit.rivals else f" {self.fit.summary}"
        return (
            f"{state}: {self.effective_samples:.0f} effective samples{source}, {evidence}.{warning}"
        )

    def table(self) -> Table:
        values, sigma = self.values, self.sigma
        rows = [
            (
                name,
                figures(values[name], 6),
                figures(sigma[name]),
                figures(self.fit.info.sigma[name]),
                self.units[name],
                "{} to {}".format(*map(figures, self.ranges[name])),
            )
            for name in self.names
        ]
        diagnostics = ", ".join(
            f"{key} {figures(value, 4)}" for key, value in self.diagnostics.items()
        )
        header = ("parameter", "median", "σ", "Fisher σ", "unit", "prior range")
        return Table(header, rows, [self.summary, f"{self.method}: {diagnostics}."])
