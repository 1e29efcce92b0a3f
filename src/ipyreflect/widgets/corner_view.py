"""A corner plot that fills in as the samples arrive."""

from collections.abc import Callable
from typing import Any

from ..analysis.posterior import SAMPLERS, Posterior, PosteriorTask
from ..model.experiment import Experiment
from ..model.traits import checked_choice
from .corner import corner_part
from .jobs import BackgroundJob
from .protocol import Toolbar
from .session import Session
from .view import LiveView


class _CornerSession(Session[Experiment]):
    plots = ("corner",)

    def __init__(self, model: Experiment, samples: int, seed: int) -> None:
        super().__init__(model)
        self._samples, self._seed = samples, seed
        self.job: BackgroundJob | None = None
        self.finished: Posterior | None = None

    @property
    def posterior(self) -> Posterior | None:
        return self.job.result if self.job else self.finished

    def sample(self, method: str) -> None:
        self.release()
        task = PosteriorTask(self.model, self._seed)
        self.job = BackgroundJob(
            "Sampling",
            lambda report: task.run(method, self._samples, report=report),
            self.redraw_soon,
            0.4,
        )
        self.job.start()

    def commands(self) -> dict[str, Callable[[], None]]:
        sampling = {
            "run mcmc": lambda: self.sample("mcmc"),
            "run nested sampling": lambda: self.sample("nested"),
        }
        return super().commands() | sampling | {"cancel": self.release}

    def release(self) -> None:
        if self.job:
            self.job.cancel()

    def part(self, name: str) -> Any:
        if name == "corner":
            shown = self.posterior or (self.job.partial if self.job else None)
            return corner_part(shown) if shown else None
        notes = [self.finished.summary] if self.finished and not self.job else []
        job = self.job.describe() if self.job else None
        return Toolbar(
            editing=None,
            actions=["Run MCMC", "Run nested sampling"],
            exports=[],
            job=job,
            notes=notes,
        )


class CornerView(LiveView):
    """Sampled contours under the Fisher ellipses, at the same levels.

    Given an experiment, it samples in the background. It also takes what `ir.posterior` returns.
    """

    PANELS = ("corner", "toolbar")
    _session: _CornerSession

    def __init__(
        self,
        source: Experiment | Posterior,
        method: str = "mcmc",
        *,
        samples: int = 2000,
        seed: int = 0,
        **widget: Any,
    ) -> None:
        if isinstance(source, Posterior):
            session = _CornerSession(source.experiment, samples, seed)
            session.finished = source
        else:
            session = _CornerSession(source, samples, seed)
            session.sample(checked_choice("method", method, SAMPLERS))
        super().__init__(session, None, **widget)

    @property
    def posterior(self) -> Posterior | None:
        """None until the sampler has finished."""
        return self._session.posterior
