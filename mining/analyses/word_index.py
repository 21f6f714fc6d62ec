"""What the terms analysis stores for search, so that a query need not tokenise or stem the corpus.

The table has the words of each row of `documents`. The ledger has each spelling of every term, however rare: the term's
`key`, the `word`, and `documents`, which add up over a key's entries to the term's document frequency.
"""

import pyarrow as pa
import pyarrow.compute as pc

from mining.engine.corpus import Corpus
from mining.engine.exchange import KeyRange
from mining.engine.workspace import Workspace
from mining.store.commits import Tables
from mining.store.ledger import Parts
from mining.text.tokens import Tokens

_LEXICON = "ledgers/lexicon"


def index_words(words: Tokens) -> Tables:
    spelt = pa.DictionaryArray.from_arrays(words.ids, words.vocabulary, safe=False)
    return {"word_index": pa.table({"words": pa.ListArray.from_arrays(words.offsets, spelt)})}


def extend_lexicon(corpus: Corpus) -> None:
    """Add the spellings that the partitions have sent."""
    for added in corpus.map_ranges(_write_lexicon, label="index words"):
        corpus.ledgers[_LEXICON] = corpus.ledger(_LEXICON).parts | added


def _write_lexicon(keys: KeyRange, workspace: Workspace) -> Parts:
    sent = pa.concat_tables(keys.receive("terms"))
    if workspace.settings.word_pairs:
        sent = sent.filter(pc.invert(pc.match_substring(sent["term"], " ")))
    sums = sent.group_by(["key", "term"], use_threads=False).aggregate([("documents", "sum")])
    entries = pa.table({"key": sums["key"], "word": sums["term"], "documents": sums["documents_sum"]})
    return workspace.write_part(_LEXICON, keys.index, entries.sort_by("key")) if len(entries) else {}
