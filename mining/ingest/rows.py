"""The columns of rows that are taken in. Meanwhile their `source` is an index into a list of names."""

from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from mining.settings import Settings

DETAILS = ("outlet", "link", "id", "language")


def row_schema(settings: Settings) -> pa.Schema:
    """The columns of `documents` that no analysis adds."""
    own = {"source": pa.string(), "row": pa.int64(), "date": pa.date32(), "text": pa.string()}
    return pa.schema(
        own | {"is_duplicate": pa.bool_()} | dict.fromkeys((*DETAILS, "bare_text", *settings.keep), pa.string())
    )


def stored_names(kept: Iterable[str]) -> tuple[str, ...]:
    """A kept `Outlet` is the column `outlet`, since Spark and DuckDB do not tell names apart by their case."""
    return tuple(dict.fromkeys(name.lower() if name.lower() in DETAILS else name for name in kept))


def as_stored(wanted: Iterable[str], stored: Sequence[str]) -> list[str]:
    """The wanted columns that are stored. Format 1 lacks some, and kept `Outlet` and `tone` under those names."""
    spellings = {f"{name}_": name for name in stored} | {stored_names([name])[0]: name for name in stored}
    return [name if name in stored else spellings[name] for name in wanted if name in spellings]


def with_all_columns(rows: pa.Table, settings: Settings) -> pa.Table:
    """For rows that were read `as_stored`."""
    moved = {name.removesuffix("_"): name for name in settings.keep if name not in rows.column_names}
    rows = rows.rename_columns(stored_names(moved.get(name, name) for name in rows.column_names))
    for absent in (field for field in row_schema(settings) if field.name not in rows.column_names):
        rows = rows.append_column(absent, pa.nulls(len(rows), absent.type))
    return rows


def with_sources_named(rows: pa.Table, names: pa.Array) -> pa.Table:
    return rows.set_column(0, "source", names.take(rows["source"]))


def with_sources_numbered(rows: pa.Table, names: Sequence[str]) -> pa.Table:
    """Null for a source that is not among the names."""
    numbers = pc.index_in(rows["source"], pa.array(names, pa.string()))
    return rows.drop_columns("source").add_column(0, "source", numbers)


def has_identifiers(rows: pa.Table) -> bool:
    return any(rows[name].null_count < len(rows) for name in ("link", "id"))
