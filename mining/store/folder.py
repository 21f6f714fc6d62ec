"""A folder on disk or a prefix in object storage, in which every file appears whole or not at all."""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from mining.errors import damaged
from mining.store import drafts
from mining.store.filesystems import connect, explaining, redact

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

Item = TypeVar("Item")
Result = TypeVar("Result")

_ROW_GROUP = 65_536
_HASHES = ("key", "check", "vector")  # which do not compress
_PLAIN = ("text", "row", "link", "id", "count", *_HASHES)  # which dictionary encoding would only slow down
_SIGNATURE = b"headline-mining"
_REQUESTS_AT_ONCE = 16
_HTML = {"ContentType": "text/html; charset=utf-8"}  # so that a browser shows it, straight from the store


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

    def __repr__(self) -> str:
        return f"Folder({str(self)!r})"

    @property
    def is_local(self) -> bool:
        return "://" not in self.url

    def each(self, function: Callable[[Item], Result], items: Iterable[Item], *, syncs: bool = False) -> list[Result]:
        """`function(item)` for each item: several at once where the time goes on waiting, for a store or a sync."""
        if self.is_local and not syncs:
            return list(map(function, items))
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            return list(pool.map(function, items))

    def names(self) -> list[str]:
        """Every file at any depth, relative to this folder."""
        with self._reach("") as (filesystem, path):
            if self.is_local:
                walk = os.walk(path, onerror=_raise_unless_absent)
                found = [f"{parent}/{name}".replace(os.sep, "/") for parent, _, names in walk for name in names]
            else:
                found = [name for name in filesystem.find(path) if name != path and not name.endswith("/")]
            return sorted(name[len(path) :].lstrip("/") for name in found)

    def paths_in(self, name: str) -> list[str]:
        """As `names`, of only the files within a folder of this one."""
        return [f"{name}/{inner}" for inner in (self / name).names()]

    def exists(self, name: str) -> bool:
        with self._reach(name) as (filesystem, path):
            try:
                filesystem.info(path)
            except (FileNotFoundError, NotADirectoryError):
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
                file = pa.memory_map(os.fsencode(path))
            elif whole:
                file = pa.BufferReader(filesystem.cat_file(path))
            else:
                file = filesystem.open(path, "rb", cache_type="none")
            with file:
                yield file

    @contextmanager
    def parquet(self, name: str, *, whole: bool = False) -> Iterator[pq.ParquetFile]:
        """A stored table, whose pages are checked as they are read."""
        try:
            with self.open(name, whole=whole) as file:
                yield pq.ParquetFile(file, pre_buffer=not self.is_local, page_checksum_verification=True)
        except FileNotFoundError:
            raise damaged(str(self), name, "it is missing") from None
        except (pa.ArrowInvalid, OSError, UnicodeDecodeError) as error:
            if getattr(error, "errno", None):  # a fault of the system; those of Arrow's decoder have no number
                raise
            raise damaged(str(self), name, "it cannot be read as it was written") from error

    def read_table(self, name: str, columns: list[str] | None = None) -> pa.Table:
        with self.parquet(name, whole=columns is None) as file:
            table = file.read(columns, use_threads=False)
        metadata = {key: value for key, value in (table.schema.metadata or {}).items() if key != _SIGNATURE}
        return table.replace_schema_metadata(metadata or None)

    @contextmanager
    def writing(self, name: str, *, durable: bool = False) -> Iterator[pa.NativeFile]:
        """A sink that becomes the file when the block ends without error."""
        with self._reach(name) as (filesystem, path):
            if self.is_local:
                with drafts.drafting(path, os.replace, durable) as sink:
                    yield sink
            else:
                buffer = pa.BufferOutputStream()
                yield buffer
                filesystem.pipe_file(path, buffer.getvalue().to_pybytes(), **(_HTML if name.endswith(".html") else {}))

    def write_bytes(self, name: str, data: bytes) -> None:
        with self.writing(name, durable=True) as sink:
            sink.write(data)

    def write_table(self, name: str, table: pa.Table) -> None:
        """It does not wait for the disk. Publishing does, and a restart checks the tables that it finds."""
        options = {
            "use_dictionary": [_leaf(field) for field in table.schema if field.name not in _PLAIN],
            "compression": {_leaf(field): "snappy" for field in table.schema if field.name not in _HASHES},
            "write_statistics": [field.name for field in table.schema if pa.types.is_primitive(field.type)],
            "write_page_checksum": True,
        }
        with self.writing(name) as sink, pq.ParquetWriter(sink, table.schema, **options) as writer:
            writer.write_table(table, _ROW_GROUP)
            writer.add_key_value_metadata({_SIGNATURE: PurePosixPath(name).name})
        if self.is_local:
            drafts.begin_sync(f"{self.url}/{name}")

    def wrote_table(self, name: str) -> bool:
        """Whether `write_table` wrote this file, under this name."""
        with suppress(pa.ArrowInvalid, OSError), self.open(name) as file:
            return bool((pq.read_metadata(file).metadata or {}).get(_SIGNATURE) == PurePosixPath(name).name.encode())
        return False

    def create(self, name: str, data: bytes) -> bytes:
        """Write a file unless it exists, and return what it then holds."""
        if not self.create_in_one_step(name, data) and not self.exists(name):
            self.write_bytes(name, data)
        return self.read_bytes(name)

    def create_in_one_step(self, name: str, data: bytes) -> bool:
        """As `create`, and safe in a race. False where there are no hard links or conditional writes."""
        with self._reach(name) as (filesystem, path):
            try:
                if self.is_local:
                    with drafts.drafting(path, drafts.link, durable=True) as sink:
                        sink.write(data)
                else:
                    filesystem.pipe_file(path, data, mode="create")
            except OSError as error:
                if error.errno == errno.ENOSYS:
                    return False
                # Stores report a lost race in different ways.
                if not self.exists(name):
                    raise
        return True

    def remove(self) -> None:
        """Remove this folder with all that is in it."""
        if not self.is_local:
            self.remove_files(self.names())
            return
        with self._reach("") as (_, path), suppress(FileNotFoundError):
            shutil.rmtree(path)

    def remove_files(self, names: Iterable[str]) -> None:
        """Remove just these, which fsspec's `rm` would take for patterns, and the folders that they leave empty."""

        def remove(name: str) -> None:
            with self._reach(name) as (filesystem, path), suppress(FileNotFoundError):
                filesystem.rm_file(path)
            self.remove_if_empty(str(PurePosixPath(name).parent))

        self.each(remove, names)

    def remove_if_empty(self, name: str) -> None:
        """Remove an empty folder within this one, and those that it leaves empty."""
        if self.is_local:
            with suppress(OSError):
                for folder in [PurePosixPath(name), *PurePosixPath(name).parents][:-1]:
                    with suppress(FileNotFoundError):
                        Path(self.url, folder).rmdir()

    @contextmanager
    def _reach(self, name: str) -> Iterator[tuple[AbstractFileSystem, str]]:
        with explaining(self.url):
            yield connect(f"{self.url}/{name}".rstrip("/"))


def _leaf(field: pa.Field) -> str:
    """Parquet's name for the column that holds a field's values."""
    return f"{field.name}.list.element" if pa.types.is_list(field.type) else str(field.name)


def _raise_unless_absent(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        raise error
