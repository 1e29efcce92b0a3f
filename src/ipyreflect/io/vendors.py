"""ANSTO's XML, and the scans of PANalytical, Bruker and Rigaku diffractometers."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml.ElementTree import fromstring

from ..arrays import Floats
from ..errors import InputError
from .files import as_text, refuse_if_large
from .scan import Scan, spin_state


@contextmanager
def _damage_named(kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        ParseError, ValueError, LookupError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error
    ) as error:  # fmt: skip
        raise InputError(f"it is a damaged or incomplete {kind} file ({error}).") from None


def _one(parent: Element, path: str) -> Element:
    found = parent.find(path)
    if found is None:
        raise ValueError(f"there is no {re.sub(r'[{*}./]', '', path)}")
    return found


def _numbers(element: Element) -> Floats:
    return np.array((element.text or "").split(), dtype=np.float64)


def read_xml(content: bytes) -> list[Scan]:
    with _damage_named("XML"):
        root = fromstring(content)
        scans = [_ansto(data) for data in root.iterfind(".//REFdata")]
        for measurement in root.iterfind(".//{*}xrdMeasurement"):
            scans += [_panalytical(measurement, scan) for scan in measurement.iterfind("{*}scan")]
        if any(len({column.size for column in scan.columns.values()}) > 1 for scan in scans):
            raise ValueError("its columns differ in length")
    if not scans:
        raise InputError("it is XML, but neither ANSTO's nor PANalytical's.")
    return scans


def _ansto(data: Element) -> Scan:
    scan = Scan({}, spin=spin_state(data.get("spin")), dq_convention="FWHM")
    for role, tag in (("q", "Qz"), ("r", "R"), ("dr", "dR"), ("dq", "dQz")):
        element = _one(data, tag) if role in ("q", "r") else data.find(tag)
        if element is not None:
            scan.columns[role] = _numbers(element)
            scan.texts[role] = f"{element.get('units', '')} {element.get('type', '')}"
    return scan


def _counted(two_theta: Floats, counts: Floats, attenuation: Floats, wavelength: float) -> Scan:
    """Counts behind an attenuator, as if there were none."""
    if two_theta.size > 1 and not np.ptp(two_theta):
        raise InputError("2θ does not move in its scan, so it is not a reflectivity curve.")
    columns = {"two_theta": two_theta, "r": counts * attenuation}
    if (counts == counts.round()).all() and (attenuation > 0).all():
        columns["incident"] = 1 / attenuation
    return Scan(columns, wavelength=wavelength)


def _panalytical(measurement: Element, scan: Element) -> Scan:
    points = _one(scan, "{*}dataPoints")
    raw = points.find("{*}counts")
    # In the older <intensities>, the attenuation is already made up for.
    counts = _numbers(_one(points, "{*}intensities") if raw is None else raw)
    factors = None if raw is None else points.find("{*}beamAttenuationFactors")
    attenuation = np.ones(counts.size) if factors is None else _numbers(factors)
    if (times := points.find("{*}countingTimes")) is not None:
        attenuation = attenuation * _numbers(times).max() / np.maximum(_numbers(times), 1e-9)
    positions = np.concatenate([[], *map(_numbers, _one(points, "{*}positions[@axis='2Theta']"))])
    if positions.size != counts.size:
        positions = np.linspace(positions[0], positions[-1], counts.size)
    line = (
        "kBeta"
        if "Beta" in _one(measurement, "{*}usedWavelength").get("intended", "")
        else "kAlpha1"
    )
    result = _counted(
        positions, counts, attenuation, _numbers(_one(measurement, f".//{{*}}{line}"))[0]
    )
    if raw is None:
        result.columns.pop("incident", None)
    return result


def read_bruker(content: bytes) -> list[Scan]:
    with _damage_named("Bruker"), zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [m for m in archive.infolist() if re.search(r"RawData\d+\.xml$", m.filename)]
        if not members:
            raise InputError("it is a zip archive or a spreadsheet. Unpack it, or save it as CSV.")
        refuse_if_large(sum(member.file_size for member in members))
        return [_bruker(fromstring(archive.read(member))) for member in members]


def _bruker(root: Element) -> Scan:
    route = _one(root, ".//DataRoute")
    table = np.array([(row.text or "").split(",") for row in route.iterfind("Datum")], dtype=float)
    columns: dict[str, Floats] = {}
    for view in route.iterfind("DataViews/RawDataView"):
        start = int(view.attrib["Start"])
        if view.find("Recording[@Category='Count']") is not None:
            columns.setdefault("r", table[:, start])
        for offset, axis in enumerate(view.iterfind("Varying/FieldDefinitions")):
            if axis.get("AxisId") == "TwoTheta":
                columns.setdefault("two_theta", table[:, start + offset])
    wavelength = float(_one(root, ".//WaveLengthAlpha1").attrib["Value"])
    scan = _counted(columns["two_theta"], columns["r"], np.ones(len(table)), wavelength)
    scan.columns.pop("incident", None)  # the counts are already corrected for the absorber
    return scan


def read_rigaku(content: bytes) -> list[Scan]:
    scans = []
    with _damage_named("Rigaku"):
        for part in as_text(content).split("*RAS_HEADER_START")[1:]:
            header = dict(re.findall(r'^\*(\S+) "(.*)"', part, re.MULTILINE))
            rows, ended, _ = part.partition("*RAS_INT_START")[2].partition("*RAS_INT_END")
            if not ended:
                raise ValueError("its scan has no end")
            angle, counts, attenuation = np.array(rows.split(), dtype=float).reshape(-1, 3).T
            axis = header.get("MEAS_SCAN_AXIS_X_INTERNAL", "TwoTheta")
            if not axis.startswith("TwoTheta"):
                if "TwoTheta" not in axis:
                    raise InputError(f"it scans {axis}, so it is not a reflectivity curve.")
                angle = 2 * angle
            wavelength = float(header["HW_XG_WAVE_LENGTH_ALPHA1"])
            scans.append(_counted(angle, counts, attenuation, wavelength))
    if not scans:
        raise InputError("it holds no scan.")
    return scans
