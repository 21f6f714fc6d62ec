"""A focus: results whose rows are a selection of other results, its parent."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.algorithms.totals import sum_by
from mining.errors import DamageError, InputError
from mining.selection import Segment, Selection
from mining.settings import Settings, field_name, flag
from mining.settings.reading import ReadingSettings
from mining.store.commits import Snapshot, commit_numbers, latest, read_commit
from mining.store.folder import Folder

VOLUME = "parent_volume"

# What suits a whole corpus would not suit a slice of it.
_NOT_INHERITED = frozenset(
    {"only", "with_", "period", "min_df", "max_df", "drop_frequent", "clusters", "cluster_names", "topics"}
    | ReadingSettings.model_fields.keys() - {"keep"}
)


@dataclass(frozen=True)
class Picked:
    """The selected rows of one of the parent's files."""

    segment: Segment
    bits: NDArray[np.uint8]
    count: int

    @property
    def rows(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.unpackbits(self.bits))


@dataclass(frozen=True)
class Focus:
    parent: Snapshot
    selection: Selection
    start: int  # the position in the parent from which rows are taken; above 0, they add to those of the focus
    picked: list[Picked]
    volume: pa.Table  # `date`, `rows` and `parent_rows`, from that position on
    is_current: bool = False  # whether the focus was made from this very state of the parent

    @classmethod
    def of(cls, parent: Snapshot, selection: Selection, start: int = 0) -> Focus:
        selected = selection.within(parent)
        scope = selected.on({"date"})

        def pick(segment: Segment) -> tuple[Picked, pa.Table] | None:
            if segment.start + segment.size <= start:
                return None
            is_new = np.arange(segment.size) >= start - segment.start
            is_picked, is_counted = selected.mask(segment) & is_new, scope.mask(segment) & is_new
            days = pa.table({"date": segment.column("date"), "rows": is_picked, "parent_rows": is_counted})
            picked = Picked(segment.unread(), np.packbits(is_picked), int(is_picked.sum()))
            return picked, sum_by([days.filter(is_counted)], ["date"])

        found = [each for each in selected.table.map(pick) if each]
        no_days = pa.schema({"date": pa.date32(), "rows": pa.int64(), "parent_rows": pa.int64()}).empty_table()
        volume = sum_by([no_days, *(days for _, days in found)], ["date"])
        focus = cls(parent, selection, start, [picked for picked, _ in found if picked.count], volume)
        if not start and not focus.rows:
            raise InputError(f"{parent.out}: it has no rows {selection}, so there is nothing to mine.")
        return focus

    @classmethod
    def following(cls, stored: Snapshot, inputs: Sequence[Any], *, from_scratch: bool) -> Focus:
        """What an update takes: the parent's new rows if it has only gained some, and otherwise all of them again."""
        record = stored.manifest.focus
        assert record
        parent, selection = _parent_of(stored, inputs), Selection.of(**record["selection"])
        is_current = parent.manifest.run_id == record["run_id"] and not from_scratch
        # A later night can put an earlier row in a story.
        has_only_grown = not (from_scratch or selection.stories) and _only_grew(parent, record)
        focus = cls.of(parent, selection, record["rows"] if is_current or has_only_grown else 0)
        return replace(focus, is_current=is_current)

    @property
    def rows(self) -> int:
        return sum(picked.count for picked in self.picked)

    @property
    def record(self) -> dict[str, Any]:
        """What the manifest of the focus says of it."""
        parent = self.parent.manifest
        return {
            "parent": str(self.parent.out),
            "selection": self.selection.keywords(),
            "description": str(self.selection) + self._labels,
            "commit": parent.commit,
            "run_id": parent.run_id,
            "rows": parent.counts.documents,
        }

    @property
    def _labels(self) -> str:
        """An id means nothing to someone who has only the report."""
        if not self.selection.clusters:
            return ""
        clusters = self.parent.table("clusters", ["cluster", "label"]).to_pylist()
        labels = [row["label"] for row in clusters if row["cluster"] in self.selection.clusters]
        return f" ({'; '.join(labels)})" if labels else ""


def inherited_settings(parent: Snapshot, given: Mapping[str, Any]) -> Settings:
    """A focus treats words as its parent does, unless it is told otherwise."""
    if reading := [name for name in map(field_name, given) if name in _NOT_INHERITED & {*ReadingSettings.model_fields}]:
        raise InputError(f"A focus reads no files, so {flag(reading[0])} does not apply. Leave it out.")
    stored = Settings.for_reading(parent.manifest.settings)
    names = (stored.model_fields_set & parent.manifest.settings.keys()) - _NOT_INHERITED
    settings = Settings.of({name: parent.manifest.settings[name] for name in names}, given)
    if absent := [name.rstrip("_") for name in settings.keep if name not in stored.keep]:
        raise InputError(f'{parent.out}: its rows were stored without "{absent[0]}", so a focus cannot keep it.')
    return settings


def _parent_of(stored: Snapshot, inputs: Sequence[Any]) -> Snapshot:
    """An input can only say where the parent is now."""
    assert stored.manifest.focus
    known, command = stored.manifest.focus["parent"], f"headlines update --out {shlex.quote(str(stored.out))}"
    is_place = len(inputs) == 1 and (isinstance(inputs[0], str) or hasattr(inputs[0], "__fspath__"))
    parent = latest(Folder.at(inputs[0] if inputs else known)) if is_place or not inputs else None
    if parent and parent.out != stored.out:
        return parent
    if inputs:
        raise InputError(f"{stored.out}: a focus takes its rows from {known}. Add files to that, then run `{command}`.")
    raise InputError(
        f"{stored.out}: a focus of {known}, which holds no results now. "
        f"If they have moved, run `headlines update NEW_PLACE --out {shlex.quote(str(stored.out))}`."
    )


def _only_grew(parent: Snapshot, record: dict[str, Any]) -> bool:
    """Format 1 does not say when its rows were last written anew, and nor does a manifest that has been pruned."""
    if 0 < parent.manifest.rewritten_at <= record["commit"] and record["commit"] in commit_numbers(parent.out):
        with suppress(DamageError):
            return bool(read_commit(parent.out, record["commit"]).manifest.run_id == record["run_id"])
    return False
