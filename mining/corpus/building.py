"""Making a corpus: from new rows, from stored ones, or from both."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import add

import pandas as pd
import pyarrow as pa

from mining.corpus.census import Census
from mining.corpus.columns import CLEANED, feature_column, from_cleaned, from_tokens, from_words, to_cleaned
from mining.corpus.corpus import Corpus, Layer
from mining.corpus.partition import Partition
from mining.corpus.workspace import Workspace
from mining.engine.frames import block_of, column_of, frame_of
from mining.engine.lazy import Lazy
from mining.engine.storage import Keep, Storage
from mining.text.cleaning import analysed
from mining.text.hashing import hash_64
from mining.text.language import ALL_ENGLISH, Mix, fill_languages
from mining.text.tokens import Tokens
from mining.text.words import Words, split_words_and_gaps

_IS_STORED = feature_column("is stored")


def build_corpus(
    storage: Storage,
    workspace: Workspace,
    schema: pa.Schema,
    *,
    stored: Sequence[Lazy] = (),
    new: Sequence[Lazy] = (),
    recalled: Sequence[pa.Field] = (),
    mix: Mix = ALL_ENGLISH,
) -> Corpus:
    """Split and hash every text, once for all analyses. Each table of rows becomes a partition, stored ones first.

    `recalled` are further columns of the stored tables, for `Partition.earlier`. Rows with no `language` are given one,
    with the help of the corpus's `mix`. The `new` tables come with their `CLEANED` column.
    """
    earlier = {field.name: feature_column(f"earlier {field.name}") for field in recalled}
    fields = [*schema, pa.field(_IS_STORED, pa.bool_()), pa.field(CLEANED, pa.string())]
    fields += [field.with_name(earlier[field.name]) for field in recalled]
    tables = [*(Lazy(_marked_as_stored, table, earlier) for table in stored), *new] or [Lazy(pa.table, {})]
    kept = storage.keep(_tokenise, frame_of(tables, pa.schema(fields)), workspace, mix, label="tokenise")
    layer = Layer(kept[0][0][0], [tables[0] for _, tables in kept])
    return Corpus(storage, workspace, (layer,), reduce(add, (census for (_, census), _ in kept)))


def _marked_as_stored(rows: pa.Table, earlier: dict[str, str]) -> pa.Table:
    if CLEANED not in rows.column_names:
        rows = rows.append_column(CLEANED, from_cleaned(analysed(rows), rows["text"].combine_chunks()))
    return rows.rename_columns(earlier).append_column(_IS_STORED, pa.repeat(True, len(rows)))


def _tokenise(item: tuple[int, pd.DataFrame], keep: Keep, workspace: Workspace, mix: Mix) -> tuple[pa.Schema, Census]:
    index, block = item
    columns = {name: column_of(block, name) for name in block.columns}
    cleaned = to_cleaned(columns[CLEANED], columns["text"])
    tokens = Tokens.split(cleaned)
    words, follows_gap = split_words_and_gaps(cleaned, tokens)
    columns["language"] = fill_languages(columns["language"], workspace.settings.language, cleaned, words, mix)
    features = {
        "key": hash_64(cleaned),
        "tokens": from_tokens(tokens),
        **from_words(Words.of(words, columns["language"], workspace.settings)),
        "gaps": pa.ListArray.from_arrays(words.offsets, follows_gap),
    }
    table = pa.table(columns | {feature_column(name): column for name, column in features.items()})
    keep(table)
    return table.schema, Census.of(Partition(index, block_of(table), workspace))
