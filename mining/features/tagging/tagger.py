"""From texts in natural case to their entities and parts of speech."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.features.tagging import direct
from mining.features.tagging.model import borrowed, components, load
from mining.text.sentences import ends_sentence, joined
from mining.text.strings import substrings
from mining.text.tokens import Tokens

FOUND = {
    "entities": pa.schema({"start": pa.int32(), "end": pa.int32(), "type": pa.string(), "name": pa.string()}),
    "pos": pa.schema({"pos": pa.string(), "lemma": pa.string()}),
}
"""What each analysis gets for a text: a list of these."""

PASSAGE_WORDS = 1_000

_TEXTS_A_ZONE = 2_000
_USED_BY = {"entities": {"ner"}, "pos": {"tagger", "morphologizer", "attribute_ruler", "lemmatizer"}}
_NEVER_USED = {"parser", "senter"}


def tag(model: str, texts: Tokens, wanted: Collection[str], *, plainly: bool = False) -> dict[str, pa.ListArray]:
    """Spans count code points, with one space between words. `plainly` leaves all the work to spaCy."""
    passages = Tokens(texts.vocabulary, texts.ids, _passage_offsets(texts))
    strings = joined(passages)
    runner = None if plainly else _runner(model)
    found = runner.tag(passages, wanted) if runner and len(passages) else _pipe(load(model), strings, wanted)

    firsts = passages.offsets.searchsorted(texts.offsets)  # each text's first passage
    if "entities" in wanted:
        found["entities"] = _place(found["entities"], strings, firsts)
    return {name: _as_lists(found[name], FOUND[name], firsts) for name in wanted}


@cache
def _runner(model: str) -> direct.Runner | None:
    return direct.Runner(load(model)) if direct.suits(load(model)) else None


def _passage_offsets(texts: Tokens) -> NDArray[np.int32]:
    """Long texts are cut, at the end of a sentence if one is near, so that memory does not follow their length."""
    cuts, long = [], np.flatnonzero(texts.lengths > PASSAGE_WORDS)
    ends = ends_sentence(texts.vocabulary)[texts.ids] if len(long) else np.zeros(0, np.bool_)
    for start, stop in zip(texts.offsets[long], texts.offsets[long + 1], strict=True):
        while stop - start > PASSAGE_WORDS:
            start += PASSAGE_WORDS - ends[start : start + PASSAGE_WORDS][::-1].argmax()
            cuts.append(start)
    return np.union1d(texts.offsets, np.array(cuts, np.int32))


def _pipe(nlp: Any, passages: pa.StringArray, wanted: Collection[str]) -> dict[str, pa.Table]:
    """What `direct.Runner.tag` gives, from any pipeline."""
    idle = _NEVER_USED.union(*(used for name, used in _USED_BY.items() if name not in wanted))
    disabled = [name for name, factory in components(nlp).items() if factory in idle]
    schemas = {name: FOUND[name].insert(0, pa.field("passage", pa.int32())) for name in wanted}
    found = {name: [schema.empty_table()] for name, schema in schemas.items()}
    for start, stop in pairwise([*range(0, len(passages), _TEXTS_A_ZONE), len(passages)]):
        with borrowed(nlp):
            docs = list(enumerate(nlp.pipe(passages[start:stop].to_pylist(), disable=disabled), start))
            for name, schema in schemas.items():
                found[name].append(pa.Table.from_pylist(list(_describe(docs, name)), schema))
    return {name: pa.concat_tables(tables) for name, tables in found.items()}


def _describe(docs: list[tuple[int, Any]], name: str) -> Iterator[dict[str, Any]]:
    for passage, doc in docs:
        if name == "entities":
            for span in doc.ents:
                yield {"passage": passage, "start": span.start_char, "end": span.end_char, "type": span.label_}
        else:
            yield from ({"passage": passage, "pos": token.pos_, "lemma": token.lemma_ or token.text} for token in doc)


def _place(spans: pa.Table, passages: pa.StringArray, firsts: NDArray[np.intp]) -> pa.Table:
    """Spell each span out, and count its ends from the start of its text."""
    owners, starts, ends = (np.asarray(spans[name]) for name in ("passage", "start", "end"))
    before = np.concatenate([[0], np.cumsum(np.asarray(pc.utf8_length(passages)) + 1)])
    shifts = (before[:-1] - np.repeat(before[firsts[:-1]], np.diff(firsts)))[owners]
    placed = {"start": starts + shifts, "end": ends + shifts, "name": substrings(passages, owners, starts, ends)}
    return pa.table({"passage": owners, "type": spans["type"], **placed})


def _as_lists(found: pa.Table, schema: pa.Schema, firsts: NDArray[np.intp]) -> pa.ListArray:
    columns = [found[field.name].cast(field.type).combine_chunks() for field in schema]
    offsets = np.asarray(found["passage"]).searchsorted(firsts).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(columns, fields=list(schema)))
