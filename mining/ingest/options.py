"""Reading a file as it was read before. Other options would give other rows, which would all pass for new."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mining.errors import InputError
from mining.settings import Settings, flag
from mining.settings.reading import ReadingSettings
from mining.sources import Source, collecting, read
from mining.store.filesystems import real_paths
from mining.store.manifest import Input
from mining.text.cleaning import clean
from mining.text.hashing import hash_64

FOR_ONE_UPDATE = frozenset(ReadingSettings.model_fields) - {"keep"}
_REMEMBERED = FOR_ONE_UPDATE - {"max_rejected"}

Options = dict[str, Any]


def options_of(settings: ReadingSettings) -> Options:
    return settings.model_dump(mode="json", include=set(_REMEMBERED), exclude_defaults=True)


def under_stored_names(sources: list[Source], stored: Collection[str]) -> list[Source]:
    """A file is the same source through any symbolic link."""
    names = {source.name for source in sources}
    new = real_paths(source.url for source in sources if source.name == source.url and source.name not in stored)
    old = {path: name for name, path in real_paths(name for name in stored if new and name not in names).items()}
    known_as = {name: old[path] for name, path in new.items() if path in old}
    return [replace(source, name=known_as[source.name]) if source.name in known_as else source for source in sources]


def as_read_before(
    sources: list[Source], stored: Mapping[str, Input], unchanged: Collection[str], settings: Settings, given: Options
) -> list[Source]:
    """Each source with the options to read it by. `given` has the reading options that this command was given."""
    tonight = options_of(settings)
    unusual = [known for known in stored.values() if known.options != tonight and known.landmarks]
    missed, by_size = [known for known in unusual if known.source not in unchanged], defaultdict(list)
    for each in unusual:
        by_size[each.size].append(each)

    def choose(source: Source) -> Options:
        if known := stored.get(source.name):
            asked = {name: value for name, value in given.items() if name in _REMEMBERED}
            mixed = options_of(ReadingSettings.model_validate(known.options | asked | {"encoding": settings.encoding}))
            if mixed == known.options or _is_replaced(source, known, settings):
                return mixed
            return known.options | ({"date_order": settings.date_order} if "date_order" not in known.options else {})
        grown = [each for each in missed if each.size < source.size]
        return _of_a_twin(source, by_size[source.size] + grown, settings, tonight)

    outlets = {name: known.outlet for name, known in stored.items()}
    named = [replace(source, outlet=source.outlet or outlets.get(source.name)) for source in sources]
    return [_with_options(source, choose(source), tonight) for source in named]


def new_outlets(
    sources: list[Source], stored: Mapping[str, Input], unchanged: Collection[str], settings: Settings
) -> dict[str, str]:
    """The outlets that NAME=INPUT gives to rows which are stored with another, or with none."""
    return {
        source.name: source.outlet
        for source in sources
        if source.outlet
        and (known := stored.get(source.name))
        and known.outlet != source.outlet
        and (source.name in unchanged or not _is_replaced(source, known, settings))
    }


def _is_replaced(source: Source, known: Input, settings: Settings) -> bool:
    """A file with none of its old rows is likely to have the old columns, but its bytes may come from anywhere."""
    if not known.landmarks:
        return not known.documents + known.passed_over
    return not _landmarks_in(source, known.options, [known], settings)


def _of_a_twin(source: Source, candidates: list[Input], settings: Settings, otherwise: Options) -> Options:
    """The options of the stored file that this one is a copy or a continuation of."""
    for options in {json.dumps(known.options, sort_keys=True): known.options for known in candidates}.values():
        alike = [known for known in candidates if known.options == options]
        found = _landmarks_in(source, options, alike, settings)
        if any(found.issuperset(known.landmarks) for known in alike):
            return options
    return otherwise


def _landmarks_in(source: Source, options: Options, known: Sequence[Input], settings: Settings) -> set[str]:
    """Those of the stored files' landmarks that the source shows when it is read with these options."""
    wanted, found = np.array([int(mark, 16) for each in known for mark in each.landmarks], np.uint64), set()
    if source.frame is not None:
        return set()
    try:
        with collecting([]):
            for batch in read(source, settings.model_copy(update=_validated(options))):
                found.update(wanted[np.isin(wanted, hash_64(clean(batch.rows["text"].combine_chunks())))].tolist())
    except InputError:
        return set()
    return {f"{mark:016x}" for mark in found}


def _with_options(source: Source, options: Options, tonight: Options) -> Source:
    validated = _validated(options)
    differing = [name for name in sorted(_REMEMBERED) if options.get(name) != tonight.get(name)]
    if not differing:
        return source
    flags = ", ".join(
        f"with {flag(name)} {_typed(options[name])}" if options.get(name) else f"without {flag(name)}"
        for name in differing
    )
    notice = f"{source.name} is read as before, {flags}. To read it in another way, first use `headlines forget`."
    return replace(source, options=validated, notices=(*source.notices, notice))


def _typed(value: Any) -> str:
    return ",".join(value) if isinstance(value, list) else str(value)


def _validated(options: Options) -> Options:
    reading = ReadingSettings.model_validate(options)
    return {name: getattr(reading, name) for name in _REMEMBERED}
