"""Opening a series: a matrix, a long table, a file of many data sets, or many files."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import limits
from ..arrays import Floats
from ..errors import InputError
from ..model.dataset import Dataset
from ..model.series import Series
from .columns import scan_of, starts_table
from .files import PathLike, as_text, naming, read_bytes
from .headers import PER_NM, find_headings, heading, normalised
from .load import is_plain_table, load_content
from .scan import Options, Scan, q_factor, to_dataset
from .table import Block, read_blocks
from .watch import files_at, natural_order

_TIME_WORDS = {"t", "time", "ms", "s", "sec", "min", "h"}


def load_series(
    source: PathLike | Iterable[PathLike],
    *,
    t: ArrayLike | None = None,
    layout: str | None = None,
    **options: Any,
) -> Series:
    """A series from one file, a folder, a pattern such as "run_*.dat", or a list of files.

    Frames without times are numbered from 0, unless `t` gives one for each file or frame. `layout`
    says what a matrix does not: "q first column" or "q first row". Other keywords are `ir.load`'s.
    """
    reading = Options(**options)
    if not isinstance(source, str | os.PathLike):
        return _of_files(list(map(Path, source)), t, reading)
    if Path(source).expanduser().is_file():
        with naming(source):
            content = read_bytes(source)
        return series_of_content(content, Path(source).name, t, layout, reading)
    files = files_at(source)
    if not files:
        raise InputError(f"There are no files at {source}.")
    return _of_files(files, t, reading)


def series_of_content(
    content: bytes, name: str, t: ArrayLike | None, layout: str | None, options: Options
) -> Series:
    if is_plain_table(content):
        with naming(name), np.errstate(all="ignore"):
            blocks = read_blocks(as_text(content), starts_table, corner=True)
            if len(blocks) == 1:
                return _retimed(_of_table(blocks[0], layout, options), t)
    datasets = load_content(content, name, options)
    return _retimed(series_of_frames(datasets, range(len(datasets))), t)


def _retimed(series: Series, t: ArrayLike | None) -> Series:
    if t is not None and np.shape(t) != series.t.shape:
        raise InputError(f"t has {np.size(t)} times for {len(series)} frames.")
    return series if t is None else series.replaced(t=t)


def series_of_contents(contents: Mapping[str, bytes], options: Options) -> Series:
    """From files that are in memory, by name: one that holds a series, or one for each frame."""
    if len(contents) == 1:
        ((name, content),) = contents.items()
        return series_of_content(content, name, None, None, options)
    files = natural_order(list(map(Path, contents)))
    return _of_files(files, None, options, lambda file: contents[str(file)])


def _of_files(
    files: Sequence[Path],
    t: ArrayLike | None,
    options: Options,
    read: Callable[[Path], bytes] = read_bytes,
) -> Series:
    if len(files) > limits.FRAME_FILES:
        raise InputError(f"There are {len(files)} files; the limit is {limits.FRAME_FILES}.")
    if t is not None and np.shape(t) != (len(files),):
        raise InputError(f"t has {np.size(t)} times for {len(files)} files.")
    frames, times, notes, widest = list[Dataset](), [], [], 0
    for file, time in zip(files, frame_numbers(files) if t is None else np.asarray(t), strict=True):
        if len(frames) * widest > limits.SERIES_POINTS:
            raise InputError(
                f"The files hold more than the limit of {limits.SERIES_POINTS} points."
            )
        try:
            with naming(file.name):
                content = read(file)
            frames.append(single_frame(content, file.name, options))
            times.append(time)
            widest = max(widest, len(frames[-1]))
        except InputError as error:
            notes.append(f"Left out {error}")
    if not frames:
        raise InputError(f"No file could be read. {' '.join(notes[:3])}")
    return series_of_frames(frames, times, tuple(notes))


def frame_numbers(files: Sequence[Path]) -> list[float]:
    """Each file's place in time. Where the names are numbered, a missing number leaves a gap."""
    found = [re.fullmatch(r"(.*?)(\d+)(\D*)", file.name) for file in files]
    patterns = [(match[1], match[3]) if match else None for match in found]
    usual = max(filter(None, patterns), key=patterns.count, default=None)
    numbers = [
        int(m[2]) if m and pattern == usual else None
        for m, pattern in zip(found, patterns, strict=True)
    ]
    known = [number for number in numbers if number is not None]
    if len(known) < max(2, 0.8 * len(files)) or min(np.diff(known)) <= 0:
        return list(range(len(files)))
    step = float(np.median(np.diff(known)))
    return [np.nan if number is None else (number - known[0]) / step for number in numbers]


def single_frame(content: bytes, name: str, options: Options) -> Dataset:
    datasets = load_content(content, name, options)
    if len(datasets) > 1:
        raise InputError(f"{name}: it holds {len(datasets)} data sets, not one frame.")
    return datasets[0]


def series_of_frames(
    frames: Sequence[Dataset], times: Iterable[float], notes: tuple[str, ...] = ()
) -> Series:
    timed = list(zip(frames, times, strict=True))
    notes += tuple(
        f"Left out {frame.name}: its name is not numbered like the others."
        for frame, time in timed
        if np.isnan(time)
    )
    frames, times = zip(*(pair for pair in timed if not np.isnan(pair[1])), strict=True)
    width = max(map(len, frames))

    def grid(name: str) -> Floats | None:
        rows = [getattr(frame, name) for frame in frames]
        if any(row is None for row in rows):
            return None
        return np.array(
            [np.pad(row, (0, width - row.size), constant_values=np.nan) for row in rows]
        )

    q = grid("q")
    assert q is not None
    notes += tuple(dict.fromkeys(note for frame in frames for note in frame.notes))
    return Series(
        q[0] if (q == q[0]).all() else q,
        list(times),
        grid("r"),
        grid("incident"),
        dr=grid("dr"),
        dq=grid("dq"),
        notes=notes,
    )


def _of_table(block: Block, layout: str | None, options: Options) -> Series:
    numbers = block.numbers[:, block.filled]
    named = find_headings(block.preamble, block.numbers.shape[1], block.dialect) or []
    repeated_times = len(numbers) > 3 and np.unique(numbers[:, 0]).size <= len(numbers) / 2
    if options.columns is not None or {"t", "q"} <= {each.role for each in named}:
        return _of_long_table(scan_of(block, options), options)
    if repeated_times and 3 <= numbers.shape[1] <= 5 and not layout:
        roles = ("t", "q", "r", "dr", "dq")
        if (
            np.unique(numbers[:, 0]).size * 2 > len(numbers)
            or (np.diff(numbers[:, 0]) != 0).mean() > 0.5
        ):
            raise InputError(
                'its columns have no names. Pass columns=["t", "q", "r"], in their order.'
            )
        return _of_long_table(Scan(dict(zip(roles, numbers.T, strict=False))), options)
    return _of_matrix(block, numbers, layout, options)


def _of_long_table(scan: Scan, options: Options) -> Series:
    if "t" not in scan.columns:
        raise InputError('it has no column of times. Name one "t" in columns=.')
    column = scan.columns.pop("t")
    times = np.unique(column[np.isfinite(column)])
    order = np.argsort(column, kind="stable")
    frames = []
    for rows in np.split(order, np.searchsorted(column[order], times, "right"))[:-1]:
        part = Scan(
            {role: values[rows] for role, values in scan.columns.items()},
            scan.texts,
            dq_convention=scan.dq_convention,
        )
        frames.append(to_dataset(part, "", options))
    untimed = int((~np.isfinite(column)).sum())
    return series_of_frames(
        frames, times, (f"Left out {untimed} rows with no time.",) * (untimed > 0)
    )


def _of_matrix(block: Block, numbers: Floats, layout: str | None, options: Options) -> Series:
    """The first column is q or time. So is the first row, if its first cell is a label or empty."""
    if len(numbers) < 2:
        raise InputError("it has a single row, so it is not a series.")
    if not layout and _is_one_curve(numbers):
        raise InputError(
            "it looks like one curve with its errors, for ir.load. If its columns are frames, pass "
            'layout="q first column".'
        )
    has_corner = bool(
        np.isnan(numbers[0, 0])
        or (numbers[0, 0] == 0 and _rises(numbers[0, 1:]) and numbers[1, 0] <= 0)
    )
    top_is_axis = has_corner or (
        numbers.shape[1] > 6 and _rises(numbers[0, 1:]) and not _rises(numbers[1, 1:])
    )
    if top_is_axis and not has_corner and _rises(numbers[0]) and not _rises(numbers[1:, 0]):
        top_is_axis, layout = False, layout or "q first row"  # and there is no column of times
    side, top = numbers[int(top_is_axis) :, 0], numbers[0, 1:] if top_is_axis else None
    r = numbers[int(top_is_axis) :, 1:]
    if layout not in (None, "q first column", "q first row"):
        raise InputError(f'layout must be "q first column" or "q first row", not {layout!r}.')
    label = " ".join(block.preamble[-1:])
    q_down = layout == "q first column" if layout else _q_runs_down(side, top, r, block.corner)
    if not q_down and top is None:  # q is the whole first row, and there are no times
        side, top, r = np.arange(len(numbers) - 1.0), numbers[0], numbers[1:]
    q, t = (side, top) if q_down else (top, side)
    assert q is not None
    if top is not None and np.isnan(top).any():
        raise InputError(f"cell {np.isnan(top).argmax() + 2} of its first row is not a number.")
    if t is None:
        t = _times_in_headings(block)
    if t is None or (q_down and t.size != r.shape[1]):
        t = np.arange(float(r.shape[1]))
    if (r < 0).mean() > 0.5 and not options.log:
        raise InputError("R is mostly negative. If it is log10 R, pass log=True.")
    stated = normalised(f"{label} {block.corner}")
    factor = q_factor(options.q_unit or ("1/nm" if PER_NM.search(stated) else ""))
    if np.nanmax(q) * factor > 3:
        raise InputError('its q is too large for 1/Å. Pass q_unit="1/nm", or layout=.')
    r = r.T if q_down else r
    return Series(q * factor, t, 10**r if options.log else r)


def _is_one_curve(numbers: Floats) -> bool:
    """Frames agree at the lowest q, and error bars do not. Fixed-q scans have an empty corner."""
    if not (3 <= numbers.shape[1] <= 7 and len(numbers) >= 20 and np.isfinite(numbers[0, 0])):
        return False
    if _rises(numbers[0, 1:]) and numbers[0, 1] > 0:  # a row of q or of times
        return False
    lowest = np.abs(numbers[1:6, 1:]).mean(axis=0)
    return bool(lowest.min() < 0.2 * lowest.max())


def _times_in_headings(block: Block) -> Floats | None:
    """From headings such as "t=12.5" or "30 s", if they differ only in their number."""
    cells = block.dialect.cells(block.preamble[-1].lstrip("# ")) if block.preamble else []
    found = [
        re.fullmatch(r"(\D*)(\d+(?:[.,]\d+)?)(\D*)", cell)
        for cell, filled in zip(cells[1:], block.filled[1:], strict=False)
        if filled
    ]
    words = {f"{match[1]} {match[3]}".lower() if match else "" for match in found}
    if len(words) != 1 or not {*re.findall("[a-z]+", words.pop())} & _TIME_WORDS:
        return None
    return np.array([float(match[2].replace(",", ".")) for match in found if match])


def _rises(values: Floats) -> bool:
    return bool((np.diff(values) > 0).all())


def _q_runs_down(side: Floats, top: Floats | None, r: Floats, corner: str) -> bool:
    """Reflectivity falls by decades along q, and changes far less with time."""

    def could_be_q(axis: Floats | None) -> bool:
        return axis is not None and bool(np.nanmin(axis) > 0 and np.nanmax(axis) < 30)

    if top is not None and could_be_q(side) != could_be_q(top):
        return could_be_q(side)
    if role := heading(re.split(r"[\\/]\s*(?=[a-z]\b|time)", normalised(corner))[0]).role:
        return role == "q"
    body = np.nan_to_num(r if top is not None else r[1:]).clip(0) if (r > 0).any() else 10**r
    down, across = (
        np.log(max(m[0], 1e-30) / max(m[-1], 1e-30)) for m in (_ends(body), _ends(body.T))
    )
    if max(down, across) < 1.5 or min(down, across) > max(down, across) / 2:
        raise InputError('either axis could be q. Pass layout="q first column" or "q first row".')
    return bool(down > across)


def _ends(values: Floats) -> list[float]:
    quarter = max(1, len(values) // 4)
    return [values[:quarter].mean(), values[-quarter:].mean()]
