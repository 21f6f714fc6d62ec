"""What is stored for search, so that a query need not tokenise or stem the corpus.

The table has the words of each row of `documents`. The ledger has each spelling of every term, however rare: the term's
`key`, the `word`, and `documents`, which add up over a key's entries to the term's document frequency.
"""

import pyarrow as pa
import pyarrow.compute as pc

from mining.corpus.columns import from_tokens
from mining.corpus.workspace import Workspace
from mining.engine.shuffling import KeyRange
from mining.store.commits import Tables
from mining.store.ledger import FileRows
from mining.text.tokens import Tokens

LEXICON = "ledgers/lexicon"


def index_words(words: Tokens) -> Tables:
    # Two languages can each have an entry for one spelling. Parquet would then drop the dictionary, and read slowly.
    spellings = words.vocabulary.dictionary_encode()
    if len(spellings.dictionary) < len(words.vocabulary):
        words = Tokens(spellings.dictionary, spellings.indices.to_numpy().take(words.ids), words.offsets)
    return {"word_index": pa.table({"words": from_tokens(words)})}


def write_lexicon(spellings: pa.Table, keys: KeyRange, workspace: Workspace) -> FileRows:
    """One file of the ledger, from a range's `key`, `term` and `documents_sum`. Search has no use for word pairs."""
    entries = pa.table({"key": spellings["key"], "word": spellings["term"], "documents": spellings["documents_sum"]})
    if workspace.settings.word_pairs:
        entries = entries.filter(pc.invert(pc.match_substring(entries["word"], " ")))
    return workspace.write_part(LEXICON, keys.index, entries.sort_by("key")) if len(entries) else {}
