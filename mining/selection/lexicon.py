"""Every term of a corpus, with its spellings. Counting needs no SciPy, so what does need it imports it late."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from propcache.api import cached_property

from mining.settings import Settings
from mining.store.commits import Snapshot
from mining.text.compiled import interpreted
from mining.text.hashing import Hashes
from mining.text.language_codes import ENGLISH, languages_of
from mining.text.tokens import Tokens
from mining.text.words import Words

_ROWS_AT_ONCE = 250_000


@dataclass(frozen=True)
class Lexicon:
    """Terms, however rare, are numbered in the order of their hashes."""

    snapshot: Snapshot
    keys: Hashes
    frequency: NDArray[np.int64]
    spellings: pa.StringArray
    term_of_spelling: NDArray[np.int32]

    @classmethod
    def of(cls, tables: Iterable[pa.Table], snapshot: Snapshot) -> Lexicon:
        """From entries of `key`, `word` and `documents`, whose `documents` add up to each term's frequency."""
        entries = _add_up(tables)
        keys, terms = np.unique(entries["key"].to_numpy(), return_inverse=True)
        frequency = np.bincount(terms, entries["documents"].to_numpy(), len(keys)).astype(np.int64)
        return cls(snapshot, keys, frequency, entries["word"].combine_chunks(), terms.astype(np.int32))

    @cached_property
    def idf(self) -> NDArray[np.float32]:
        from mining.text.vocabulary import inverse_document_frequency

        manifest = self.snapshot.manifest
        counted = manifest.counts.documents - manifest.counts.duplicates * (manifest.settings["duplicates"] == "skip")
        return inverse_document_frequency(self.frequency, counted).astype(np.float32)

    def terms_of_words(self, words: pa.StringArray) -> NDArray[np.int32]:
        """-1 for stop words, numbers and words that the corpus lacks."""
        places = pc.index_in(words, self.spellings).fill_null(-1).to_numpy()
        terms: NDArray[np.int32] = np.append(self.term_of_spelling, np.int32(-1))[places]
        return terms

    def keys_of_unknown(self, words: pa.StringArray) -> Hashes:
        """The keys of words that the corpus lacks. Only these need the stemmer, which is slow to load."""
        from mining.text.terms import Terms

        settings = Settings.for_reading(self.snapshot.manifest.settings | {"word_pairs": False})
        commonest = next(iter(self.snapshot.manifest.findings.get("languages", ())), ENGLISH)
        with interpreted():
            terms = Terms.of(Words.of(Tokens.split(words), pa.repeat(commonest, len(words)), settings), settings)
        return terms.hashes[terms.spellings.ids]

    def terms_of_keys(self, keys: Hashes) -> NDArray[np.intp]:
        """Those that the corpus lacks are left out."""
        return self.keys.searchsorted(keys[self.keys.searchsorted(keys, "right") > self.keys.searchsorted(keys)])

    def forms(self, word: str) -> list[str]:
        """The corpus's spellings of the word's term: "floods" and "flooded" for "flood"."""
        terms = self.term_of_spelling[np.asarray(pc.equal(self.spellings, word))]
        known = terms if len(terms) else self.terms_of_keys(self.keys_of_unknown(pa.array([word])))
        return sorted(set(self.spellings.filter(np.isin(self.term_of_spelling, known)).to_pylist()))


def entries_of(words: Tokens, rows: pa.Table, settings: Settings) -> pa.Table:
    """What some documents add to the lexicon, for results that store none."""
    from mining.text.terms import Terms

    counted = ~np.asarray(rows["is_duplicate"]) | (settings.duplicates == "count")
    terms = Terms.of(Words.of(words, languages_of(rows), settings), settings.model_copy(update={"word_pairs": False}))
    entries = {"key": terms.hashes, "word": terms.spellings.vocabulary, "documents": terms.usage(counted).documents}
    return pa.table(entries).take(np.unique(terms.spellings.ids))


def _add_up(tables: Iterable[pa.Table]) -> pa.Table:
    """The entries in one table. Those of the same word are merged when there are enough to be worth it."""
    entries = pa.schema({"key": pa.uint64(), "word": pa.string(), "documents": pa.int64()}).empty_table()
    merged_rows = 0
    for table in tables:
        entries = pa.concat_tables([entries, table])
        if len(entries) > 2 * merged_rows + _ROWS_AT_ONCE:
            sums = entries.group_by(["key", "word"]).aggregate([("documents", "sum")])
            entries = sums.rename_columns({"documents_sum": "documents"}).select(entries.column_names)
            merged_rows = len(entries)
    return entries
