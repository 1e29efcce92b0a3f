"""A plan that is kept for comparison."""

import copy
from dataclasses import replace

from ..analysis.fisher import Information, information
from ..engine.freeze import Freezer
from ..model.experiment import Experiment
from ..model.work import Pinned
from ..tables import figures


def pinned_now(experiment: Experiment) -> Pinned:
    settings = {
        label: experiment.own[label].value for label in ("scale", "background", "resolution")
    }
    return Pinned(copy.deepcopy(experiment.measurements), experiment.instrument, settings)


def pinned_summary(pinned: Pinned) -> str:
    minutes = sum(measurement.minutes for measurement in pinned.measurements)
    return f"{figures(minutes, 4)} min on {pinned.instrument.name}"


class PinJudge:
    """The information of an experiment's pinned plan, on the sample as it is now."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._judged: tuple[object, Information] | None = None

    def information(self) -> Information | None:
        experiment, pinned = self._experiment, self._experiment.work.pinned
        if pinned is None:
            return None
        state = (
            pinned,
            [(id(node), node.revision) for node in (experiment.sample, *experiment.data)],
            [parameter.layout_revision for parameter in experiment.own.values()],
        )
        if self._judged is None or self._judged[0] != state:
            freezer = Freezer(experiment, instrument=pinned.instrument)
            runs = [*experiment.data, *pinned.measurements]
            problem = freezer.problem({str(index): run for index, run in enumerate(runs)})
            values = problem.values.copy()
            for label, value in pinned.settings.items():
                values[freezer.columns[experiment.own[label]]] = value
            self._judged = (
                state,
                information(replace(problem, values=problem.linked(values[None])[0])),
            )
        return self._judged[1]
