"""A folder on disk or a prefix in object storage, in which every file appears whole or not at all."""

from __future__ import annotations

import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from mining.store.filesystems import connect, explaining, redact

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

_ROW_GROUP = 65_536
_SELDOM_REPEATING = ("text", "row", "key", "check", "origin")  # dictionary encoding would only slow these down


@dataclass(frozen=True)
class Folder:
    url: str

    @classmethod
    def at(cls, place: str | os.PathLike[str]) -> Folder:
        url = os.fspath(place).removeprefix("file://")
        return cls(url.rstrip("/") if "://" in url else os.path.abspath(os.path.expanduser(url)))

    def __truediv__(self, name: str) -> Folder:
        return Folder(f"{self.url}/{name}")

    def __str__(self) -> str:
        return redact(self.url)

    @property
    def is_local(self) -> bool:
        return "://" not in self.url

    def names(self) -> list[str]:
        """Every file at any depth, relative to this folder."""
        with self._reach("") as (filesystem, path):
            return sorted(found[len(path) :].lstrip("/") for found in filesystem.find(path))

    def exists(self, name: str) -> bool:
        with self._reach(name) as (filesystem, path):
            try:
                filesystem.info(path)
            except FileNotFoundError:
                return False
            return True

    def read_bytes(self, name: str) -> bytes:
        with self._reach(name) as (filesystem, path):
            return bytes(filesystem.cat_file(path))

    @contextmanager
    def open(self, name: str, *, whole: bool = False) -> Iterator[Any]:
        """For reading; say if all of it will be read. Arrow buffers read from it stay valid after it closes."""
        with self._reach(name) as (filesystem, path):
            if self.is_local:
                file = pa.memory_map(path)
            elif whole:
                file = pa.BufferReader(filesystem.cat_file(path))
            else:
                file = filesystem.open(path, cache_type="none")
            with file:
                yield file

    def read_table(self, name: str, columns: list[str] | None = None) -> pa.Table:
        with self.open(name, whole=columns is None) as file:
            return pq.ParquetFile(file, pre_buffer=not self.is_local).read(columns, use_threads=False)

    @contextmanager
    def writing(self, name: str, *, durable: bool = False) -> Iterator[pa.NativeFile]:
        """A sink that becomes the file when the block ends without error."""
        with self._reach(name) as (filesystem, path):
            if self.is_local:
                with _drafting(path, os.replace, durable) as sink:
                    yield sink
            else:
                buffer = pa.BufferOutputStream()
                yield buffer
                filesystem.pipe_file(path, buffer.getvalue().to_pybytes())

    def write_bytes(self, name: str, data: bytes) -> None:
        with self.writing(name, durable=True) as sink:
            sink.write(data)

    def write_table(self, name: str, table: pa.Table) -> None:
        repeating = [column for column in table.column_names if column not in _SELDOM_REPEATING]
        with self.writing(name, durable=True) as sink:
            pq.write_table(table, sink, row_group_size=_ROW_GROUP, use_dictionary=repeating)

    def create(self, name: str, data: bytes) -> bytes:
        """Write a file unless it exists, and return what it then holds."""
        with self._reach(name) as (filesystem, path):
            try:
                if self.is_local:
                    with _drafting(path, os.link, durable=True) as sink:
                        sink.write(data)
                else:
                    filesystem.pipe_file(path, data, mode="create")
            except OSError:
                # Stores report a lost race in different ways.
                if not self.exists(name):
                    raise
        return self.read_bytes(name)

    def remove(self, name: str = "") -> None:
        """Remove a file, or by default this folder with all that is in it."""
        with self._reach(name) as (filesystem, path), suppress(FileNotFoundError):
            filesystem.rm(path, recursive=True)

    @contextmanager
    def _reach(self, name: str) -> Iterator[tuple[AbstractFileSystem, str]]:
        with explaining(self.url):
            yield connect(f"{self.url}/{name}".rstrip("/"))


@contextmanager
def _drafting(path: str, put_in_place: Callable[[Path, str], None], durable: bool) -> Iterator[pa.NativeFile]:
    draft = Path(path).with_name(f".{uuid.uuid4().hex}.draft")
    draft.parent.mkdir(parents=True, exist_ok=True)
    try:
        with pa.OSFile(str(draft), "wb") as sink:
            yield sink
            if durable:
                os.fsync(sink.fileno())
        put_in_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)
