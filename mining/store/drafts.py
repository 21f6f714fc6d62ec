"""On a disk, a file is written under a hidden name and then put in place."""

import errno
import os
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa


@contextmanager
def drafting(path: str, put_in_place: Callable[[Path, str], None], durable: bool) -> Iterator[pa.NativeFile]:
    draft = _draft_beside(path)
    try:
        with _new_file(draft) as sink:
            yield sink
        if durable or os.path.exists(path):  # which may have been published
            sync(draft)
        put_in_place(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def _draft_beside(path: str) -> Path:
    return Path(path).with_name(f".{uuid.uuid4().hex}.draft")


def link(draft: Path, path: str) -> None:
    """Put a draft in place unless the name is taken. A disk without hard links answers ENOSYS, as a store does."""
    try:
        os.link(draft, spare := _draft_beside(path))  # under a name that is taken, the answer would only say so
    except OSError as error:
        raise OSError(errno.ENOSYS, "no hard links") from error
    spare.unlink()
    os.link(draft, path)
    if hasattr(os, "O_DIRECTORY"):  # Windows cannot open a folder
        sync(os.path.dirname(path), os.O_DIRECTORY)


def sync(path: str | Path, flags: int = os.O_WRONLY) -> None:
    """Wait until the disk has the file."""
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def begin_sync(path: str) -> None:
    """Have the system start to write the file out, so that a later `sync` has little to wait for."""
    if sys.platform == "linux":
        with suppress(OSError), open(path, "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _new_file(path: Path, tries: int = 3) -> pa.NativeFile:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return pa.OSFile(os.fsencode(path), "wb")
    except FileNotFoundError:  # another run has just removed the folder as empty
        if tries == 1:
            raise
        return _new_file(path, tries - 1)
