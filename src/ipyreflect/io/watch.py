"""Following files that another program keeps rewriting."""

import glob
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from .files import PathLike, naming, read_bytes

_UNFINISHED = re.compile(
    r"^[.~]|(~|\.(tmp|temp|part|partial|swp|bak|lock|log|png|pdf|py|ipynb))$", re.IGNORECASE
)
_VERSION = re.compile(
    r"([\s_.-]+(v\d+|rev\d+|copy(\s*\d+)?|new|old|final|re-?(reduced|binned))|\s*\(\d+\))+$",
    re.IGNORECASE,
)
# A file that is deleted and written again is gone for less than this many seconds.
_GRACE = 2.0
_NOT_TEXT = (b"\x89HDF", b"PK\x03\x04", b"\xff\xfe", b"\xfe\xff")


def files_at(path: PathLike) -> list[Path]:
    """A file, the files of a folder, or those that match a pattern, with run_2 before run_10."""
    place = Path(path).expanduser()
    try:
        if place.is_dir():
            found = [file for file in place.iterdir() if not _UNFINISHED.search(file.name)]
        else:
            found = [place] if place.exists() else list(map(Path, glob.glob(os.fspath(place))))  # noqa: PTH207
        found = [file for file in found if file.is_file()]
    except OSError:
        return []
    return natural_order(found)


def natural_order(files: list[Path]) -> list[Path]:
    def key(file: Path) -> list[int | str]:
        return [int(p) if p.isdecimal() else p for p in re.split(r"(\d+)", str(file).lower())]

    return sorted(files, key=key)


def run_name(file: Path) -> str:
    """The same for all versions of a run: run7.dat, run7_v2.ort, run7 (1).dat."""
    return _VERSION.sub("", file.stem) or file.stem


@dataclass(frozen=True)
class Version:
    """A file as it was when it had stopped changing."""

    file: Path
    content: bytes
    written: float


class FileWatch:
    """Reports each file once it has stood still from one look to the next."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser().absolute()
        self._seen: dict[Path, tuple[int, int]] = {}
        self._reported: dict[Path, tuple[int, int]] = {}
        self._missed_since: dict[Path, float] = {}

    @property
    def unsettled(self) -> bool:
        """Whether some file is being written, or has just gone."""
        return self._seen != self._reported

    def look(self) -> tuple[list[Version | tuple[Path, str]], list[Path]]:
        """New versions (or a file and why it cannot be read), oldest first; and the files gone."""
        before, self._seen = (
            self._seen,
            {file: stamp for file in files_at(self.path) if (stamp := _stamp(file))},
        )
        news: list[Version | tuple[Path, str]] = []
        for file, stamp in sorted(self._seen.items(), key=lambda item: item[1]):
            if stamp == before.get(file) and stamp != self._reported.get(file):
                try:
                    with naming(file.name):
                        content = read_bytes(file)
                except InputError as error:
                    news.append((file, str(error)))
                else:
                    if _stamp(file) != stamp:
                        continue
                    news.append(Version(file, _whole_lines(content), stamp[0] / 1e9))
                self._reported[file] = stamp
        now = time.monotonic()
        self._missed_since = {
            f: self._missed_since.get(f, now) for f in self._reported if f not in self._seen
        }
        gone = [file for file, since in self._missed_since.items() if now - since > _GRACE]
        for file in gone:
            del self._reported[file]
        return news, gone


def _stamp(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _whole_lines(content: bytes) -> bytes:
    """A last line with no end may have been cut in the middle of a number."""
    if content.startswith(_NOT_TEXT) or content.rstrip().endswith((b">", b"_END")):
        return content
    return content[: max(content.rfind(b"\n"), content.rfind(b"\r")) + 1]
