"""The Measurements panel."""

from collections.abc import Mapping

from ..model.dataset import Dataset
from ..model.experiment import Experiment
from ..model.instrument import INSTRUMENTS
from ..model.measurement import Measurement, Run
from ..model.sample import Sample
from ..tables import figures
from .edits import NO, NONE, YES
from .fields import Fields, group
from .protocol import Field, Group, Menu, TablePart

_USUAL_HIGHEST_ANGLE = 4.0


def run_table(experiment: Experiment, fields: Fields, misfits: Mapping[str, str]) -> TablePart:
    rows = []
    for colour, (label, run) in enumerate(experiment.runs.items()):
        if isinstance(run, Measurement):
            row = _planned(experiment, label, run, fields)
        else:
            assert isinstance(run, Dataset)
            row = _measured(experiment, label, run, fields)
            row["detail"] = misfits.get(label, "")
        row.update({"colour": colour, "renamable": True, "removable": True, "captioned": True})
        row["menus"] += _state_menus(experiment, label, run, fields)
        rows.append(row)
    shared: list[Field | None] = [
        fields.parameter(experiment.own[label]) for label in ("scale", "background", "resolution")
    ]
    return TablePart(
        columns=[],
        groups=[*rows, group("shared", "shared", shared, captioned=True)],
        addable=["measurement", "file"],
        menus=[fields.menu(experiment, "instrument", "", "", list(INSTRUMENTS))],
        summary=f"{figures(experiment.minutes, 4)} min planned" if experiment.measurements else "",
    )


def _planned(experiment: Experiment, label: str, run: Measurement, fields: Fields) -> Group:
    solvent = experiment.setting(run, "contrast")
    shown: list[Field | None] = [
        fields.setting(run, "angle", label, 2.5, fill=min(1, run.angle / _USUAL_HIGHEST_ANGLE)),
        fields.setting(run, "minutes", label, 25, fill=run.minutes / (experiment.minutes or 1)),
        fields.setting(run, "points", label, 250) if run.q is None else None,
        fields.setting(run, "contrast", label, 5, fallback=solvent.value) if solvent else None,
    ]
    detail = "" if run.q is None else f"{run.q.size} given q"
    return group(fields.editor.id_of(run), label, shown, siblings="measurements", detail=detail)


def _measured(experiment: Experiment, label: str, run: Dataset, fields: Fields) -> Group:
    shown: list[Field | None] = []
    more: list[Field] = []
    for name in ("scale", "background", "resolution", "contrast"):
        parameter = run.own[name]
        if parameter in experiment.own.values() or experiment.setting(run, name) is None:
            continue
        (more if name == "resolution" and run.uses_dq else shown).append(
            fields.parameter(parameter)
        )
    row = group(fields.editor.id_of(run), label, shown, siblings="data", more=more)
    row["notes"] = [run.resolution_note, *run.notes]
    if run.uses_dq and run.dq_convention:
        row["menus"].append(fields.menu(run, "dq_convention", label, "dq is", ["sigma", "FWHM"]))
    return row


def _state_menus(experiment: Experiment, label: str, run: Run, fields: Fields) -> list[Menu]:
    if not isinstance(experiment.sample, Sample):
        return []
    return [
        fields.menu(
            run,
            "spin",
            label,
            "spin",
            [NONE, "up", "down", *["up-down", "down-up"] * experiment.sample.flips_spins],
        ),
        fields.menu(run, "bare", label, "bare support", [NO, YES]),
    ]
