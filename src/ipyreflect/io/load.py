"""Opening a reflectivity file of any known format."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..model.dataset import Dataset
from ..model.refnx_sample import dataset_from_refnx, is_refnx
from .columns import read_columns, scan_of
from .files import as_text, naming, read_bytes, refuse_if_large
from .orso import read_orso_nexus, read_orso_text
from .scan import Options, Scan, to_dataset
from .table import Block, Dialect
from .vendors import read_bruker, read_rigaku, read_xml


def load(
    source: Any,
    *,
    columns: Sequence[str | None] | Mapping[str, str | int] | None = None,
    wavelength: float | None = None,
    q_unit: str | None = None,
    dq: str | None = None,
    log: bool = False,
) -> list[Dataset]:
    """Every data set in a file, in arrays of (q, R, dR, dq), or in a refnx data set.

    The keywords are for what a file does not say, and an error names the one that is needed:
    `columns`, such as ["q", "dq", "r", "dr"] or {"two_theta": "tt", "r": 5}; the `wavelength` in Å
    for angles; `q_unit`, "1/A" or "1/nm"; `dq`, "sigma" or "FWHM"; and `log` for log10 R.
    """
    options = Options(columns, wavelength, q_unit, dq, log)
    if isinstance(source, str | os.PathLike):
        with naming(source):
            content = read_bytes(source)
        return load_content(content, Path(source).name, options)
    if is_refnx(source, "Data1D"):
        return [dataset_from_refnx(source)]
    with naming("The array"):
        scan = scan_of(Block([], _as_rows(source), Dialect(None, ".")), options)
        scan.dq_convention = "sigma"  # as in a Dataset
        return [to_dataset(scan, "", options)]


def load_content(content: bytes, file_name: str, options: Options) -> list[Dataset]:
    """As `load`, for a file that is already in memory."""
    with naming(file_name), np.errstate(all="ignore"):
        refuse_if_large(len(content))
        scans = _scans(content, options)
        if len({scan.name for scan in scans}) < len(scans):
            for count, scan in enumerate(scans, 1):
                scan.name = f"{scan.name} {count}".strip()
        return [to_dataset(scan, Path(file_name).stem, options) for scan in scans]


def _scans(content: bytes, options: Options) -> list[Scan]:
    reader = _reader(content)
    if reader is None or (reader is read_orso_text and options.columns is not None):
        return read_columns(as_text(content), options)
    return reader(content)


def is_plain_table(content: bytes) -> bool:
    return _reader(content) is None


def _reader(content: bytes) -> Callable[[bytes], list[Scan]] | None:
    """The reader of the format that the file's first bytes announce, if they announce one."""
    if content.startswith(b"\x89HDF"):
        return read_orso_nexus
    if content.startswith(b"PK\x03\x04"):
        return read_bruker
    start = as_text(content[:4000]).lstrip("\ufeff \t\r\n")
    if start.startswith(("<?xml", "<REFroot", "<xrdMeasurements")):
        return read_xml
    if start.startswith("*RAS_"):
        return read_rigaku
    return read_orso_text if "orso reflectivity data file" in start.lower() else None


def _as_rows(source: Any) -> Any:
    try:
        array = np.array(source, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("it must be a path, or columns of numbers of equal length.") from None
    if array.ndim != 2 or not array.size:
        raise InputError(f"it must have rows and columns, not the shape {array.shape}.")
    by_columns = isinstance(source, tuple) or array.shape[0] < array.shape[1] > 4
    return array.T if by_columns else array
