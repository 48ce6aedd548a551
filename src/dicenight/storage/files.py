"""Writing that happens in full or not at all, and never at the cost of somebody else's file."""

import errno
import hashlib
import io
import logging
import os
import re
import stat
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from dicenight.basics.errors import DicenightError, InputError, Problem

log = logging.getLogger("dicenight")

# Parquet readers pass over names that begin with a dot.
UNFINISHED = ".unfinished-"
DRAFTS = UNFINISHED + "[0-9a-f]" * 32

# Locking may empty or delete the file, so its name is one that no user gives.
_LOCK = ".dicenight.lock"

FIGURE_MAKER = "Drawn by dicenight"
FIGURE_MARK = f"<!-- {FIGURE_MAKER} -->"
# How our pages and figures begin. Those of release 1.0.0 have no mark, but their own look.
_OWN_BEGINNINGS = (
    rb'<!doctype html>.{,400}<meta name="generator" content="dicenight">',
    rb'<!doctype html>\n.*</head>\n<body>\n<main class="dicenight">\n',
    re.escape(FIGURE_MARK.encode()),
    rb"(\x89PNG|%PDF).*" + FIGURE_MAKER.encode(),
    rb'<svg xmlns:xlink=[^>]*>\n <defs>.*<g id="figure_1">.*fill: #1f2430',
)
# A PDF names its maker near its end.
_BYTES_EXAMINED = 1 << 21
_CHECKSUM_BYTES = 4


class ForeignFileError(InputError):
    """A file that dicenight did not write is in the way."""


def may_replace(file: Path) -> bool:
    """Whether nothing is lost with `file`: it is absent, empty, or a page or figure of ours."""
    try:
        if not stat.S_ISREG(file.lstat().st_mode):
            return False
        with file.open("rb") as stream:
            beginning = stream.read(_BYTES_EXAMINED)
    except OSError:
        return not os.path.lexists(file)
    return not beginning or any(re.match(own, beginning, re.DOTALL) for own in _OWN_BEGINNINGS)


def write_own(file: Path, content: str | bytes) -> None:
    """Writes a page or figure, unless a file of the user's has its name."""
    if not may_replace(file):
        cause = "was not written by dicenight, and is left as it is"
        raise ForeignFileError(Problem(cause, str(file)))
    write_whole(file, content.encode() if isinstance(content, str) else content)


def remove_own(file: Path) -> None:
    if may_replace(file):
        file.unlink(missing_ok=True)


def unfinished_beside(path: Path) -> Path:
    return path.with_name(UNFINISHED + uuid.uuid4().hex)


def write_whole(file: Path, data: bytes, *, durable: bool = False) -> None:
    """Writes atomically, under a name that only dicenight makes: a draft's, or a checksum.

    `durable` is for what a rerun could not tell from a damaged file after a power cut.
    """
    draft = unfinished_beside(file)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as stream:
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(file)
    except OSError as error:
        cause = f"{file} cannot be written: {error.strerror}. What was stored before is intact."
        raise DicenightError(cause) from error
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Waits for other runs in `folder`. The lock ends with its process, however that ends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / _LOCK)
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            log.info("Another run is writing to %s; waiting for it to finish.", folder)
            lock.acquire()
    except OSError as error:
        cause = f"cannot be used as a results folder: {error.strerror}"
        if error.errno == errno.ENOSPC:
            raise DicenightError(f"{folder} {cause}") from error
        raise InputError(Problem(cause, str(folder))) from error
    try:
        yield
    finally:
        lock.release()


class Memo:
    """An array that a search has worked out, filed under its inputs so that it can resume."""

    def __init__(self, results_folder: Path, determinants: Iterable[str]) -> None:
        self._name = hashlib.sha256("\n".join(determinants).encode()).hexdigest()[:24]
        self._file = results_folder / "notes" / f"{self._name}.npy"

    def recall(self) -> NDArray[np.float64] | None:
        """None if it is missing or damaged."""
        try:
            data = self._file.read_bytes()
        except OSError:
            return None
        if data[-_CHECKSUM_BYTES:] != self._checksum(data[:-_CHECKSUM_BYTES]):
            return None
        return np.asarray(np.load(io.BytesIO(data), allow_pickle=False))

    def write(self, values: NDArray[np.float64]) -> None:
        data = io.BytesIO()
        np.save(data, values, allow_pickle=False)
        write_whole(self._file, data.getvalue() + self._checksum(data.getvalue()))

    def _checksum(self, data: bytes) -> bytes:
        return zlib.crc32(data, zlib.crc32(self._name.encode())).to_bytes(_CHECKSUM_BYTES)
