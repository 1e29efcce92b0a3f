"""Writing data sets as ORSO text or CSV."""

import io
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import yaml

from ..arrays import Floats
from ..errors import InputError
from ..model.dataset import Dataset
from .annotations import KEY, settings_of
from .files import PathLike, write_atomically

_ORSO_SPIN = {None: "unpolarized", "up": "po", "down": "mo", "up-down": "pm", "down-up": "mp"}
_CSV_NAMES = {"q": "q (1/A)", "r": "R", "dr": "dR", "dq": "dq (1/A sigma)", "incident": "incident"}


def save(data: Dataset | Iterable[Dataset], path: PathLike) -> None:
    """Write one or more data sets to an .ort or a .csv file, from which `load` gets them back."""
    datasets = [data] if isinstance(data, Dataset) else list(data)
    if not datasets or not all(
        isinstance(dataset, Dataset) and len(dataset) for dataset in datasets
    ):
        raise InputError("Give one or more Datasets, each with at least one point.")
    writer = {".ort": _orso, ".csv": _csv}.get(Path(path).suffix.lower())
    if writer is None:
        raise InputError(f"{path} must end in .ort or .csv.")
    present = [name for name in _CSV_NAMES if any(getattr(d, name) is not None for d in datasets)]
    if writer is _orso:  # ORSO fixes the order of the first four
        present = list(_CSV_NAMES)[: list(_CSV_NAMES).index(present[-1]) + 1]
    write_atomically(path, writer(datasets, present))


def _table(dataset: Dataset, names: list[str]) -> Floats:
    columns = (getattr(dataset, name) for name in names)
    return np.column_stack([np.full(len(dataset), np.nan) if c is None else c for c in columns])


def _csv(datasets: list[Dataset], names: list[str]) -> str:
    lines = []
    for dataset in datasets:
        settings = settings_of(dataset)
        # Escaped, so that no part of a name can start a cell and be taken for a formula.
        name = re.sub(r"[^\w .()-]", lambda match: f"\\U{ord(match[0]):08x}", settings.pop("name"))
        lines += [f"# {KEY}:", f'#   name: "{name}"']
        lines += [f"#   {line}" for line in yaml.safe_dump(settings).splitlines()]
        lines.append(",".join(_CSV_NAMES[name] for name in names))
        lines += [",".join(map(repr, row)) for row in _table(dataset, names).tolist()]
    return "\n".join(lines) + "\n"


def _orso(datasets: list[Dataset], names: list[str]) -> str:
    from orsopy import fileio

    columns = [
        fileio.Column("Qz", "1/angstrom"),
        fileio.Column("R"),
        fileio.ErrorColumn("R", "uncertainty", "sigma"),
        fileio.ErrorColumn("Qz", "resolution", "sigma"),
        fileio.Column("incident", physical_quantity="incident counts"),
    ][: len(names)]
    entries = []
    for count, dataset in enumerate(datasets):
        info = fileio.Orso.empty()
        info.data_source.measurement.instrument_settings.polarization = _ORSO_SPIN[dataset.spin]
        info.reduction.software = fileio.Software("ipyreflect")
        stored = {KEY: settings_of(dataset)}
        header = fileio.Orso(info.data_source, info.reduction, columns, count, **stored)
        entries.append(fileio.OrsoDataset(header, _table(dataset, names)))
    text = io.StringIO()
    fileio.save_orso(entries, text)
    return text.getvalue()
