"""What a reader found in a file, and how that becomes a Dataset."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..arrays import FWHM_PER_SIGMA, Floats
from ..errors import InputError
from ..model.dataset import Dataset
from ..model.traits import checked_choice, checked_number
from .headers import PER_NM, normalised

_SPINS = {
    "up": ("+", "++", "po", "pp", "p", "up", "up_up", "uu", "d"),
    "down": ("-", "--", "mo", "mm", "m", "down", "down_down", "dd", "a"),
    "up-down": ("+-", "pm", "up_down", "ud", "c"),
    "down-up": ("-+", "mp", "down_up", "du", "b"),
}
_PER_ANGSTROM = {"1/Å": 1.0, "1/A": 1.0, "1/angstrom": 1.0, "1/nm": 0.1}


@dataclass(frozen=True)
class Options:
    """What the caller says that the file does not. See `ir.load`."""

    columns: Sequence[str | None] | Mapping[str, str | int] | None = None
    wavelength: float | None = None
    q_unit: str | None = None
    dq: str | None = None
    log: bool = False


@dataclass
class Scan:
    """Columns by role, as they stand in the file, with the text that describes each."""

    columns: dict[str, Floats]
    texts: dict[str, str] = field(default_factory=dict)
    name: str = ""
    spin: str | None = None
    wavelength: float | None = None
    #: "sigma" or "FWHM", where the format settles it and the column's own text does not.
    dq_convention: str | None = None
    notes: list[str] = field(default_factory=list)
    #: Further arguments of Dataset.
    settings: dict[str, Any] = field(default_factory=dict)


def spin_state(text: object) -> str | None:
    """The state that ORSO, NCNR or SNS write this way."""
    word = str(text).strip("\"' ,").lower()
    return next((state for state, words in _SPINS.items() if word in words), None)


def to_dataset(scan: Scan, name: str, options: Options) -> Dataset:
    notes = list(scan.notes)
    q, per_angstrom = _q(scan, options)
    r, dr = _reflectivity(scan, options, notes)
    dq, convention = _resolution(scan, q, per_angstrom, options, notes)
    kept = np.isfinite(q) & np.isfinite(r)
    if not kept.any():
        raise InputError("no row has both q and R.")
    if not kept.all():
        notes.append(f"{np.sum(~kept)} rows without q or R were left out.")
    if (q[kept] <= 0).all():
        q = np.abs(q)
        notes.append("q is negative in the file, and was taken as positive.")
    elif (below := kept & (q < 0)).any():
        kept &= ~below
        notes.append(f"{below.sum()} rows with a negative q were left out.")
    if dq is not None and not np.isfinite(dq[kept]).all():
        raise InputError("some rows have no dq. Mend them, or leave it out with columns=.")

    def column(values: Floats | None) -> Floats | None:
        if values is None or np.isnan(values).all():
            return None
        return np.where(np.isfinite(values), values, 0)[kept]

    settings = dict(scan.settings)
    if r[kept].max() > 1000 and settings.get("scale") is None:
        settings["scale"] = r[kept].max()
        notes.append("R is not normalised, so the scale starts at its highest value.")
    full_name = " ".join(filter(None, [name, scan.name])).replace("`", "'")[:200]
    settings.setdefault("name", full_name)
    dataset = Dataset(
        q[kept], r[kept], column(dr), column(dq), spin=scan.spin,
        incident=column(scan.columns.get("incident")), **settings,
    )  # fmt: skip
    dataset.notes, dataset.dq_convention = notes, convention
    return dataset


def _q(scan: Scan, options: Options) -> tuple[Floats, float]:
    """q in 1/Å, and the factor that took it there."""
    columns = scan.columns
    if "q" in columns:
        factor = q_factor(scan.texts.get("q", ""))
        if options.q_unit is not None:
            factor = _PER_ANGSTROM[checked_choice("q_unit", options.q_unit, _PER_ANGSTROM)]
        return columns["q"] * factor, factor
    role = "two_theta" if "two_theta" in columns else "theta"
    wavelength = scan.wavelength if options.wavelength is None else options.wavelength
    if wavelength is None:
        raise InputError("it gives angles but no wavelength. Pass wavelength= in Å.")
    text = scan.texts.get(role, "")
    radians = 1e-3 if "mrad" in text else 1 if re.search(r"\brad", text) else np.pi / 180
    theta = np.nan_to_num(columns[role], nan=np.nan, posinf=np.nan, neginf=np.nan) * radians
    sine = np.sin(theta / 2 if role == "two_theta" else theta)
    return 4 * np.pi * sine / checked_number("wavelength", wavelength, 1e-3), np.nan


def q_factor(text: str) -> float:
    text = normalised(text)
    if PER_NM.search(text):
        return 0.1
    return 1e-10 if re.search(r"1\s*/\s*m\b|(?<![^\W_])m[\s^*]*\(?-1", text) else 1.0


def _reflectivity(scan: Scan, options: Options, notes: list[str]) -> tuple[Floats, Floats | None]:
    columns = scan.columns
    if "r" in columns and not options.log:
        r, dr = columns["r"], columns.get("dr")
        if np.mean(r < 0) > 0.5 and np.nanmin(r) < -1:
            raise InputError("R is mostly negative. If it is log10 R, pass log=True.")
        if dr is not None and "%" in scan.texts.get("dr", ""):
            dr = dr / 100 * np.abs(r)
        elif dr is not None and "fwhm" in normalised(scan.texts.get("dr", "")):
            dr = dr / FWHM_PER_SIGMA
        return r, dr
    if "dr" in columns:
        notes.append("The errors of log R were left out: the file does not say what they mean.")
    with np.errstate(over="ignore"):
        return 10 ** columns.get("log_r", columns.get("r", np.empty(0))), None


def _resolution(
    scan: Scan, q: Floats, per_angstrom: float, options: Options, notes: list[str]
) -> tuple[Floats | None, str | None]:
    """One sigma in 1/Å, and what the file's column was taken to be."""
    if "dq" not in scan.columns or np.isnan(scan.columns["dq"]).all():
        return None, None
    dq, text = scan.columns["dq"], normalised(scan.texts.get("dq", ""))
    if not np.nan_to_num(dq).any():
        notes.append("The resolution column is all zero, so it was left out.")
        return None, None
    if "%" in text or re.search(r"q\w?\s*/\s*q", text):
        dq = dq * np.abs(q) * (0.01 if "%" in text else 1)
    elif np.isnan(per_angstrom):
        raise InputError("its resolution may be an angle. Leave it out with columns=.")
    elif options.q_unit is None and re.search(r"1\s*/|-1", text):
        dq = dq * q_factor(text)
    else:
        dq = dq * per_angstrom
    if np.nanmedian(dq) > 0.5 * np.nanmedian(np.abs(q)):
        raise InputError("its resolution column is as large as q. Name the columns with columns=.")
    stated = (
        "FWHM"
        if "fwhm" in text
        else "sigma"
        if re.search(r"sig|σ|^s_?q|\bsd\b|std", text)
        else None
    )
    convention = stated or scan.dq_convention
    if options.dq is not None:
        convention = checked_choice("dq", options.dq, ("sigma", "FWHM"))
    elif convention is None:
        convention = "FWHM"
        notes.append("The file does not say whether its resolution is a FWHM or one sigma.")
    return dq / (FWHM_PER_SIGMA if convention == "FWHM" else 1), convention
