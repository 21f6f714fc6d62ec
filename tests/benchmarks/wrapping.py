"""What the rules for outlets and languages do to an English corpus that has no outlets' suffixes.

    python -m tests.benchmarks.wrapping CORPUS [--suffixes]

`--suffixes` also signs each headline with one of 30 made-up outlets, and compares that run with the plain one.
"""

import argparse
import itertools
import tempfile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import mining
from mining.text.cleaning import clean
from tests.tables import assert_same_table

SETTINGS = {"only": "ngrams,sentiment", "report": False}
OUTLETS = [
    "".join(parts)
    for parts in itertools.product(
        ["Best", "Grim", "Lowtown", "Free Hope", "Star", "Zorb"], ["", "ly", " Times", " 24", ".com"]
    )
]
FORMS = [" - {}", " | {}", " – {}", " ({})"]
SHOWN = 25


def show(title, rows, total, columns):
    print(f"\n{title}: {len(rows):,} of {total:,} rows, {len(rows) / total:.3%}")
    for row in rows.sample(min(SHOWN, len(rows)), random_state=0)[columns].itertuples(index=False):
        print("   ", *row, sep="  ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--suffixes", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        plain = mining.run(arguments.corpus, f"{out}/plain", **SETTINGS)
        rows = plain.table("documents")
        texts, address = pa.array(rows.text, pa.string()), r"(?i)https?://|www\.|\.(?:com|org|net)/"
        has_lost = pc.and_not(*(pc.match_substring_regex(each, address) for each in (texts, clean(texts))))
        show("Another language", rows[rows.language != "en"], len(rows), ["language", "text"])
        show("A part cut", rows[rows.bare_text.notna()], len(rows), ["text"])
        show("An address cut", rows[np.asarray(has_lost)], len(rows), ["text"])
        if arguments.suffixes:
            suffixes = np.array([form.format(name) for form, name in zip(itertools.cycle(FORMS), OUTLETS)])
            signed = rows[["date"]].assign(text=rows.text + np.random.default_rng(0).choice(suffixes, len(rows)))
            results = mining.run(signed, f"{out}/signed", **SETTINGS)
            compared = ["is_duplicate", "language", "tone", "vader_compound", "polarity"]
            assert_same_table(results.table("documents", compared), rows[compared])
            for table in ("ngrams", "sentiment"):
                assert_same_table(results.table(table), plain.table(table))
            print("\nWith suffixes, the n-grams, repeats and sentiment are those of the plain run.")


if __name__ == "__main__":
    main()
