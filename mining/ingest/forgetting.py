"""Which stored sources the user means."""

from __future__ import annotations

import difflib
import os
from collections.abc import Sequence
from fnmatch import fnmatchcase

from mining.errors import InputError
from mining.sources.downloads import is_web, name_of
from mining.store.commits import Snapshot
from mining.store.filesystems import real_paths, redact
from mining.store.manifest import Input


def sources_meant(stored: Snapshot, asked: Sequence[str]) -> frozenset[str]:
    """Each name is a source, a folder or a pattern. A file that was renamed brings the names that it had."""
    inputs, meant = list(stored.inputs.values()), dict[str, Input]()
    for name in asked:
        found = _named(inputs, name) or _renamed_to(inputs, name)
        if not found:
            close = difflib.get_close_matches(os.path.abspath(name), [known.source for known in inputs], 1, 0.8)
            raise InputError(
                f"{stored.out}: holds nothing from {redact(name)}. "
                + (f"Did you mean {close[0]}?" if close else "The `source` column of `documents` has its sources.")
            )
        meant |= {known.source: known for known in found}
    origins = {known.copy_of for known in meant.values()}
    return frozenset(meant) | {known.source for known in inputs if known.origin in origins and _was_renamed(known)}


def _named(inputs: list[Input], name: str) -> list[Input]:
    name = name_of(name) if is_web(name) and name not in {known.source for known in inputs} else name
    path = os.path.abspath(os.path.expanduser(name))
    forms = {name, name.removeprefix("file://").rstrip("/"), path, os.path.realpath(path)}
    forms |= {form.replace(os.sep, "/") for form in forms}

    real = real_paths(known.source for known in inputs)
    if exact := [k for k in inputs if k.source in forms] or [k for k in inputs if real.get(k.source) in forms]:
        return exact
    folders = tuple(f"{form}/" for form in forms if form)
    within = [k for k in inputs if k.source.startswith(folders) or any(fnmatchcase(k.source, form) for form in forms)]
    by_ending = [known for known in inputs if known.source.endswith(f"/{name}")]
    return (within if name else []) or (by_ending if len(by_ending) == 1 else [])


def _renamed_to(inputs: list[Input], name: str) -> list[Input]:
    """A renaming alone is not published, so the new name may not be on record."""
    if not os.path.isfile(name):
        return []
    now = (os.path.getsize(name), str(os.path.getmtime(name)))
    return [known for known in inputs if (known.size, known.version) == now and _was_renamed(known)]


def _was_renamed(known: Input) -> bool:
    """A log's name is used again for other rows, which must stay."""
    return os.path.isabs(known.source) and not os.path.exists(known.source) and not known.holds_lost_rows
