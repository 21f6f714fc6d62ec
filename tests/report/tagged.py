"""Tables of entities and parts of speech, as their docs describe them, for a run that had no language model."""

import pyarrow as pa

from mining.store.commits import Snapshot, write_tables


def with_tags(snapshot, name):
    """`name` is the top person."""
    tables = {
        "entity_types": {
            "type": ["PERSON", "GPE"],
            "kind": ["person", "place"],
            "count": [9, 3],
            "share": [0.75, 0.25],
        },
        "entities": {
            "entity": [name, "Oslo"],
            "kind": ["person", "place"],
            "count": [9, 3],
            "tone": [-0.5, None],
        },
        "cluster_entities": {"cluster": [0], "entity": [name], "kind": ["person"], "count": [4]},
        "entity_pairs": {"entity": [name], "other": ["Oslo"], "count": [2]},
        "entity_examples": {
            "text": [f"🎉 {name} visits Oslo"],
            "starts": [[2, len(name) + 10]],
            "ends": [[len(name) + 2, len(name) + 14]],
            "types": [["PERSON", "GPE"]],
        },
        "pos_tags": {"pos": ["NOUN", "VERB"], "count": [30, 10], "share": [0.75, 0.25]},
        "pos_words": {"pos": ["NOUN"], "lemma": [name], "count": [5]},
    }
    marked = {table: pa.table(columns) for table, columns in tables.items()}
    marked = {table: rows.append_column("sampled", pa.repeat(False, len(rows))) for table, rows in marked.items()}
    files = {table: [path] for table, path in write_tables(snapshot.out, "tagged", marked).items()}
    return Snapshot(snapshot.out, snapshot.manifest.model_copy(update={"tables": snapshot.manifest.tables | files}))
