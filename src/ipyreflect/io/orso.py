"""ORSO files, as text (.ort) and as NeXus (.orb)."""

import io
import re
from typing import Any

import numpy as np

from .. import limits
from ..arrays import Floats
from ..errors import InputError
from .annotations import header_entry, stored_settings
from .files import as_text
from .headers import heading
from .scan import Scan, spin_state
from .table import read_blocks

_POLARISATION = re.compile(r"\bpolarization:\s*([^\s,}]+)")


def read_orso_text(content: bytes) -> list[Scan]:
    scans: list[Scan] = []
    columns, spin = None, None
    blocks = read_blocks(as_text(content), lambda line, *_: bool(re.match(r"#\s*data_set:", line)))
    for block in blocks:
        # A later data set's header holds only what differs from the first one's.
        stated = _POLARISATION.findall("\n".join(block.preamble))
        own_spin = spin_state(stated[0]) if stated else spin
        own_columns = header_entry(block.preamble, "columns") or columns
        if not scans:
            columns, spin = own_columns, own_spin
        if not isinstance(own_columns, list) or len(own_columns) != block.numbers.shape[1]:
            raise InputError("its header does not list the columns that it has.")
        scan = _scan(own_columns, list(block.numbers.T))
        label = header_entry(block.preamble, "data_set")
        scan.name = str(label) if len(blocks) > 1 and isinstance(label, str | int) else ""
        inherited = stored_settings(blocks[0].preamble)
        scan.spin, scan.settings = own_spin, inherited | stored_settings(block.preamble)
        scan.settings.pop("spin", None)
        scans.append(scan)
    return scans


def read_orso_nexus(content: bytes) -> list[Scan]:
    import h5py

    def members(group: Any) -> dict[str, Any]:
        # Never follow a link out of the file.
        inside = (key for key in group if isinstance(group.get(key, getlink=True), h5py.HardLink))
        found = {key: group[key] for key in inside}
        return dict(sorted(found.items(), key=lambda item: item[1].attrs.get("sequence_index", 0)))

    def value(item: Any) -> Any:
        if (
            item.size > limits.POINTS
            or item.nbytes > limits.FILE_BYTES
            or item.external
            or item.is_virtual
        ):
            raise InputError(f"a column is stored elsewhere, or has over {limits.POINTS} points.")
        read = item[()]
        return read.decode(errors="replace") if isinstance(read, bytes) else read

    def at(group: Any, path: str) -> Any:
        for step in path.split("/"):
            group = None if group is None else members(group).get(step)
        return group

    scans = []
    try:
        with h5py.File(io.BytesIO(content)) as file:
            for name, entry in members(file).items():
                if entry.attrs.get("ORSO_class") != "OrsoDataset":
                    continue
                described = [
                    {
                        key: value(item)
                        for key, item in members(column).items()
                        if hasattr(item, "size")
                    }
                    for column in members(at(entry, "info/columns")).values()
                ]
                data = [
                    np.asarray(value(item), float) for item in members(at(entry, "data")).values()
                ]
                scan = _scan(described, data)
                state = at(entry, "info/data_source/measurement/instrument_settings/polarization")
                scan.name, scan.spin = name, None if state is None else spin_state(value(state))
                scans.append(scan)
    except InputError:
        raise
    except (OSError, KeyError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        raise InputError(f"it is a damaged NeXus file ({error}).") from None
    if not scans:
        raise InputError("it is an HDF5 file, but holds no ORSO data set.")
    if len(scans) == 1:
        scans[0].name = ""
    return scans


def _scan(described: list[Any], data: list[Floats]) -> Scan:
    if len(data) < 2 or not all(isinstance(column, dict) for column in described):
        raise InputError("its header does not describe columns of Qz and R.")
    if any(column.ndim != 1 or column.shape != data[0].shape for column in data):
        raise InputError("its columns differ in length.")
    fields = [{k: v for k, v in column.items() if isinstance(v, str)} for column in described]
    names = [column.get("name", "") for column in fields]
    if heading(names[0]).role != "q":
        raise InputError(f"its first column is {names[0]!r}, where ORSO has Qz.")
    scan = Scan({}, dq_convention="sigma")
    for index, (column, values) in enumerate(zip(fields, data, strict=True)):
        if "error_of" in column:
            role = {names[0]: "dq", names[1]: "dr", "Qz": "dq", "R": "dr"}.get(column["error_of"])
        else:
            role = ("q", "r")[index] if index < 2 else heading(names[index]).role
        if role in ("q", "r", "dr", "dq", "incident") and role not in scan.columns:
            scan.columns[role] = values
            scan.texts[role] = f"{column.get('unit', '')} {column.get('value_is', '')}"
    return scan
