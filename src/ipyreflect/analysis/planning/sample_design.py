"""The best value for something that the experimenter chooses, such as an underlayer's thickness."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...engine.freeze import freeze
from ...errors import InputError
from ...model.experiment import Experiment
from ...model.history import all_or_nothing
from ...model.holder import Named
from ...tables import Table, Tabular, figures
from ..fisher import Information, information
from .goal import Goal


@dataclass(repr=False, eq=False)
class SampleDesign(Tabular):
    experiment: Experiment
    values: Named[float]
    info: Information
    current: Information
    #: The criterion's variance now, over that of this design.
    gain: float

    def apply(self) -> None:
        with all_or_nothing(self.experiment):
            for name, value in self.values.items():
                self.experiment.parameters[name].value = value

    def table(self) -> Table:
        parameters = self.experiment.parameters
        rows = [
            (n, figures(s), figures(self.current.sigma[n]), self.info.units[n])
            for n, s in self.info.sigma.items()
        ]
        return Table(
            ("choose", "value", "unit"),
            [(name, figures(value), parameters[name].unit) for name, value in self.values.items()],
            [f"Worth {figures(self.gain)} times the beam time."],
            Table(("parameter", "σ", "as it is now", "unit"), rows),
        )


def optimise_sample(
    experiment: Experiment,
    choose: Mapping[str, tuple[float, float]],
    *,
    criterion: str = "A",
    interest: Iterable[str] | str | None = None,
    seed: int = 0,
) -> SampleDesign:
    """The values, each within (low, high), at which the present plan tells most.

    By default, all free parameters but the chosen ones are of interest. This search is not convex,
    so there is no bound on its efficiency.
    """
    from scipy.optimize import minimize
    from scipy.stats import qmc

    problem, parameters = freeze(experiment), experiment.parameters
    if experiment.data or not experiment.minutes:
        raise InputError("Designing a sample needs a plan, and no data of the sample as it is.")
    if (
        not isinstance(choose, Mapping)
        or not choose
        or any(np.shape(ends) != (2,) for ends in choose.values())
    ):
        raise InputError('Give names and ranges, such as {"under.thickness": (20, 300)}.')
    low, high = np.array(
        [sorted(map(parameters[name].checked, ends)) for name, ends in choose.items()]
    ).T
    columns = [problem.names.index(name) for name in choose]
    goal = Goal.of(
        problem,
        criterion,
        interest or [n for n in problem.free.names if n not in choose],
        None,
        None,
    )

    def judged(chosen: Floats) -> tuple[float, Information]:
        values = problem.values.copy()
        values[columns] = chosen
        info = information(replace(problem, values=problem.linked(values[None])[0]))
        return goal.design(problem, info.matrix[None, None], 0 * info.matrix[None]).value(
            np.ones(1)
        ), info

    def cost(unit: Floats) -> float:
        return float(np.log(judged(low + unit * (high - low))[0]))

    starts = sorted(qmc.Halton(low.size, seed=seed).random(80 * low.size), key=cost)[:3]
    options = {"xatol": 2e-3, "fatol": 1e-3}
    ends = (
        minimize(cost, start, method="Nelder-Mead", bounds=[(0, 1)] * low.size, options=options)
        for start in starts
    )
    exact = low + min(ends, key=lambda end: end.fun).x * (high - low)
    best = np.clip([float(f"{value:.3g}") for value in exact], low, high)
    (value, info), (before, current) = judged(best), judged(problem.values[columns])
    return SampleDesign(
        experiment, Named(zip(choose, best.tolist(), strict=True)), info, current, before / value
    )
