"""Column files: plain, CSV, and those of the ILL, NCNR, SNS, refl1d and GenX."""

import re
from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from .annotations import stored_settings
from .headers import PER_NM, ROLES, Heading, find_headings, headings_in, normalised
from .scan import Options, Scan, spin_state
from .table import Block, Dialect, read_blocks

_ABSCISSAE = {"q", "two_theta", "theta"}
_EXAMPLE = 'columns=["q", "r", "dr", "dq"], with None to skip one and "two_theta" for 2θ'
_SPIN = re.compile(r"(?:polari[sz]ation|extracted states)\"?\s*:?\s+(\S+)\s*$", re.IGNORECASE)
# Programs that write one sigma without saying so.
_WRITES_SIGMA = re.compile(r"quicknxs|\bfresnel\b|\"columns\"\s*:", re.IGNORECASE)


def read_columns(text: str, options: Options) -> list[Scan]:
    scans = [scan_of(block, options) for block in read_blocks(text, starts_table)]
    for scan in scans:
        if options.columns is None and _is_a_series(scan):
            raise InputError(
                "its q repeat, as in a series. Open it with ir.load_series or, if it is one curve, "
                f"pass {_EXAMPLE}."
            )
        if scan.spin and len(scans) > 1:
            scan.name = scan.spin
    return scans


def _is_a_series(scan: Scan) -> bool:
    """Overlapping runs repeat a few q, and a long table of frames repeats them all."""
    q = next(column for role, column in scan.columns.items() if role in _ABSCISSAE)
    timed = "t" in scan.columns and np.unique(scan.columns["t"]).size > 1
    return q.size >= max(10, (2 if timed else 5) * np.unique(q).size)


def starts_table(line: str, width: int, dialect: Dialect) -> bool:
    return bool(_SPIN.search(line) or headings_in(line, width, dialect))


def scan_of(block: Block, options: Options) -> Scan:
    numbers, above = block.numbers, "\n".join(block.preamble)
    named = find_headings(block.preamble, numbers.shape[1], block.dialect)
    if options.columns is not None:
        headings = _as_told(options, named or [Heading(None)] * numbers.shape[1])
    else:
        headings = _checked_names(named, numbers) if named else _by_position(numbers, options)
    scan = Scan({}, settings=stored_settings(block.preamble))
    for heading, column in zip(headings, numbers.T, strict=True):
        if heading.role and heading.role not in scan.columns:
            scan.columns[heading.role], scan.texts[heading.role] = column, heading.text
    if not (scan.columns.keys() & _ABSCISSAE and scan.columns.keys() & {"r", "log_r"}):
        names = ", ".join(heading.text or "?" for heading in headings)
        angles = ", and wavelength= in Å" if scan.columns.keys() & {"two_theta", "theta"} else ""
        raise InputError(
            f"q and R are not both among its columns ({names}). Pass {_EXAMPLE}{angles}."
        )
    unit_known = options.q_unit or re.search(r"1\s*/|-1|nm", scan.texts.get("q", "1/"))
    if not unit_known and PER_NM.search(normalised(above)):
        raise InputError('its header mentions 1/nm, but not for q. Pass q_unit="1/nm" or "1/A".')
    if not unit_known and (np.nan_to_num(scan.columns["q"], posinf=0) > 3).any():
        raise InputError(
            'its first column is too large for q in 1/Å. Pass q_unit="1/nm", or for angles '
            'columns=["two_theta", "r"] and wavelength=.'
        )
    spins = (spin_state(match[1]) for match in map(_SPIN.search, block.preamble) if match)
    scan.spin = scan.settings.pop("spin", None) or next(spins, None)
    if _WRITES_SIGMA.search(above):
        scan.dq_convention = "sigma"
    elif re.search(r"fwhm", above, re.IGNORECASE):
        scan.dq_convention = "FWHM"
    return scan


def _as_told(options: Options, found: list[Heading]) -> list[Heading]:
    told = options.columns
    roles: list[str | None] = [None] * len(found)
    if isinstance(told, Mapping):
        texts = [heading.text for heading in found]
        for role, column in told.items():
            index = texts.index(name) if (name := normalised(str(column))) in texts else column
            if not isinstance(index, int) or not 0 <= index < len(found):
                raise InputError(f"it has no column {column!r}. Count from 0, or use a heading.")
            roles[index] = role
    else:
        listed = re.split(r"[,\s]+", told.strip()) if isinstance(told, str) else list(told or ())
        if len(listed) > len(found):
            raise InputError(f"columns= names {len(listed)} columns, but it has {len(found)}.")
        roles[: len(listed)] = [None if role in (None, "_", "-") else role for role in listed]
    for each in filter(None, roles):
        if str(each).lower() not in ROLES:
            raise InputError(f"{each!r} in columns= is not one of {', '.join(ROLES)}.")
    return [Heading(role and role.lower(), h.text) for role, h in zip(roles, found, strict=True)]


def _checked_names(headings: list[Heading], numbers: Floats) -> list[Heading]:
    if headings[0].text == "" and not _is_filler(numbers[:, 0]):
        headings = [*headings[1:], headings[0]]  # the unnamed column is the last, not row numbers
    roles = [heading.role for heading in headings]
    for role in ("q", "r", "dr", "dq"):
        if roles.count(role) > 1:
            twins = " and ".join(repr(h.text) for h in headings if h.role == role)
            raise InputError(f"{twins} could each be {role}. Pass {_EXAMPLE}.")
    unread = [
        h
        for h, column in zip(headings, numbers.T, strict=True)
        if not (h.role or _is_filler(column))
    ]
    if "dr" not in roles and len(unread) == 1 and unread[0] in headings[2:3] and "r" in roles:
        raise InputError(f"its column {unread[0].text!r} may or may not be dR. Pass {_EXAMPLE}.")
    return headings


def _is_filler(column: Floats) -> bool:
    """Empty, text, or row numbers."""
    return bool(
        np.isnan(column).all()
        or (column[0] in (0, 1) and column.size > 1 and (np.diff(column) == 1).all())
    )


def _by_position(numbers: Floats, options: Options) -> list[Heading]:
    used = [index for index, column in enumerate(numbers.T) if not _is_filler(column)]
    if len(used) < 2:
        raise InputError("it has fewer than two columns of values.")
    if len(used) > 4:
        raise InputError(f"it has {len(used)} columns and no names for them. Pass {_EXAMPLE}.")
    if len(used) > 2 and len(numbers) > 5:
        q, second = numbers[np.argsort(numbers[:, used[0]])][:, used[:2]].T
        if (np.diff(second) >= 0).all() and (np.abs(second) < np.abs(q)).all() and second.any():
            raise InputError(f"its second column looks like dq, not R. Pass {_EXAMPLE}.")
    steps = np.diff(numbers[:, used], axis=0)
    descending = (steps[:, 0] < 0).all()
    if (
        len(numbers) > 8
        and (steps[:, 0] < 0).mean() > 0.3
        and not descending
        and (steps > 0).all(axis=0).any()
    ):
        raise InputError(f"its first column does not look like q. Pass {_EXAMPLE}.")
    if options.wavelength is not None:
        raise InputError(f"with wavelength=, say which column is the angle. Pass {_EXAMPLE}.")
    roles = dict(zip(used, ("q", "r", "dr", "dq"), strict=False))
    return [Heading(roles.get(index)) for index in range(numbers.shape[1])]
