"""Putting a table or a page in one file, whole or not at all, and never over what the results need."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import pyarrow as pa
import pyarrow.csv

from mining.errors import InputError
from mining.store.commits import Snapshot
from mining.store.filesystems import connect, explaining, real_paths, redact
from mining.store.folder import Folder
from mining.store.writers import WRITERS
from mining.store.writers import Rows as Rows


def export(rows: Rows, to: str, snapshot: Snapshot, other_endings: Sequence[str] = ()) -> None:
    """Write the rows in the format that the name's ending asks for."""
    write = WRITERS.get(PurePosixPath(to).suffix.lower())
    if write is None:
        raise InputError(f"{redact(to)}: the name must end in one of {', '.join([*WRITERS, *other_endings])}.")
    with _drafted(to, snapshot) as draft:
        write(rows, draft)


def export_answer(name: str, table: pa.Table, page: Callable[[], str], to: str, snapshot: Snapshot) -> None:
    """Write a query's answer as a table, or as a page if the name ends in .html."""
    if PurePosixPath(to).suffix.lower() != ".html":
        export(Rows(name, table.schema, len(table), [table]), to, snapshot, [".html"])
    else:
        export_page(page(), to, snapshot)


def export_page(page: str, to: str, snapshot: Snapshot) -> None:
    with _drafted(to, snapshot) as draft:
        draft.write_bytes(page.encode(errors="replace"))


def _check_target(target: Folder, snapshot: Snapshot) -> None:
    if target.url.lower().startswith(("http://", "https://")):
        raise InputError(f"{target}: a web address cannot be written to. Give --to a path or an s3:// URL.")
    places = [str(target), str(snapshot.out), *snapshot.inputs]
    real = real_paths(places)
    name, out, *inputs = (real.get(place, place).replace(os.sep, "/") for place in places)
    if name.startswith(f"{out}/runs/") or name in (f"{out}/report.html", *inputs):
        raise InputError(f"{target}: that would write over the run's input or its stored files. Choose another name.")


@contextmanager
def _drafted(to: str, snapshot: Snapshot) -> Iterator[Path]:
    _check_target(target := Folder.at(to), snapshot)
    with explaining(to):
        filesystem, path = connect(to)
        with _scratch_beside(Path(path)) if target.is_local else tempfile.TemporaryDirectory() as scratch:
            yield (draft := Path(scratch, f"draft{PurePosixPath(to).suffix}"))
            if target.is_local:
                os.replace(draft, path)
            else:
                filesystem.put_file(str(draft), path)


def _scratch_beside(target: Path) -> tempfile.TemporaryDirectory[str]:
    try:
        if target.is_dir():
            raise InputError(f"{target}: this is a folder. Give --to the name of a file.")
        if not target.parent.exists():
            target.parent.mkdir(parents=True)
        return tempfile.TemporaryDirectory(prefix=".export-", dir=target.parent)
    except OSError as error:
        raise InputError(f"{target}: it cannot be written ({error.strerror}). Give --to another place.") from None
