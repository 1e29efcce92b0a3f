"""A plan that is kept for comparison."""

import copy
from dataclasses import replace

from ..analysis.fisher import Information, information
from ..engine.freeze import Freezer
from ..model.experiment import Experiment
from ..tables import figures


class PinnedPlan:
    """Measurements and instrument settings as they were, judged on the sample as it is now."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self.measurements = copy.deepcopy(experiment.measurements)
        self._instrument = experiment.instrument
        self._settings = {parameter: parameter.value for parameter in experiment.own.values()}
        self._judged: tuple[object, Information] | None = None
        self.summary = f"{figures(experiment.minutes, 4)} min on {self._instrument.name}"

    def information(self) -> Information:
        experiment = self._experiment
        state = (
            [(id(node), node.revision) for node in (experiment.sample, *experiment.data)],
            [parameter.layout_revision for parameter in self._settings],
        )
        if self._judged is None or self._judged[0] != state:
            freezer = Freezer(experiment, instrument=self._instrument)
            runs = [*experiment.data, *self.measurements]
            problem = freezer.problem({str(index): run for index, run in enumerate(runs)})
            values = problem.values.copy()
            for parameter, value in self._settings.items():
                values[freezer.columns[parameter]] = value
            self._judged = (
                state,
                information(replace(problem, values=problem.linked(values[None])[0])),
            )
        return self._judged[1]
