"""Getting bytes from and to the disk."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import webencodings

from .. import limits
from ..errors import InputError

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike, most: int = limits.FILE_BYTES) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(most + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"it cannot be opened ({getattr(error, 'strerror', error)}).") from None
    refuse_if_large(len(content), most)
    return content


def refuse_if_large(size: int, most: int = limits.FILE_BYTES) -> None:
    if size > most:
        raise InputError(f"it holds more than the limit of {most / 1e6:g} MB.")


def as_text(content: bytes) -> str:
    return webencodings.decode(content, "utf-8")[0]


@contextmanager
def naming(file: object) -> Iterator[None]:
    """Put the file's name in front of any refusal."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """If writing fails, any earlier file of this name is left whole."""
    target = Path(path).expanduser().resolve()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".ipyreflect-") as folder:
        draft = Path(folder) / target.name
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
