"""Time search, similar and near-duplicate grouping, and check the groups against brute force.

usage: python -m tests.benchmarks.search [CORPUS.csv] [--only queries|grouping|recall]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import mining
from mining.settings import Settings
from tests.analyses.near_duplicates.brute_force import similar_pairs
from tests.benchmarks.timing import CORE_JOB, HEADLINES, made_up_corpus, measure, print_header, print_row

SLICE_ROWS = 20_000


def queries(corpus, folder):
    measure([*HEADLINES, "run", corpus, "--out", folder, *CORE_JOB])
    results = mining.open(folder)
    headline = results.snapshot.table("documents", ["text"])["text"][0].as_py()
    commonest = " ".join(results.table("terms").term[:5])
    results.search(headline)
    print_header("Query", "Command, s", "Further query in Python, s", "Peak GB")
    for name, command, text, options in [
        ("search, three words", "search", "fish meow orange", {}),
        ("search, the five commonest terms", "search", commonest, {}),
        ("the same, with filters", "search", commonest, {"since": "2005", "sentiment": "negative"}),
        ("similar, cosine", "similar", headline, {}),
        ("similar, Jaccard", "similar", headline, {"measure": "jaccard"}),
        ("similar, Jaccard on pairs", "similar", headline, {"measure": "jaccard", "ngram": 2}),
    ]:
        whole = measure([*HEADLINES, command, folder, text, *(f"--{key}={value}" for key, value in options.items())])
        started = time.perf_counter()
        results.similar(text, **options)
        print_row(name, f"{whole.seconds:.2f}", f"{time.perf_counter() - started:.3f}", f"{whole.peak_gb:.2f}")


def grouping(corpus, folder):
    def run(name, *flags):
        return measure([*HEADLINES, "run", corpus, "--out", folder / name, *flags])

    core = run("core", *CORE_JOB)
    print_header("Job", "Seconds", "Times the core job", "Peak GB")
    for name, timing in [
        ("core", core),
        ("near-duplicates alone", run("alone", "--only", "near-duplicates", "--no-report")),
        ("core with near-duplicates", run("both", *CORE_JOB, "--with", "near-duplicates")),
    ]:
        print_row(name, f"{timing.seconds:.1f}", f"{timing.seconds / core.seconds:.2f}", f"{timing.peak_gb:.2f}")


def recall(corpus, folder):
    """On a slice from the middle of the corpus."""
    texts = pd.read_csv(corpus, usecols=["headline_text"]).headline_text
    rows = texts[max(len(texts) - SLICE_ROWS, 0) // 2 :][:SLICE_ROWS].to_frame()
    documents = mining.run(rows, folder, only="near-duplicates", report=False).table("documents")
    left, right, are_copies = np.transpose(list(similar_pairs(documents.text, Settings().near_duplicate_threshold)))
    groups, is_first = documents.near_duplicate_group.to_numpy(), ~documents.is_duplicate.to_numpy()
    are_distinct = is_first[left] & is_first[right]
    print_header("Pairs that brute force finds", "Pairs", "In one group")
    for name, chosen in [
        ("all at the threshold", np.ones(len(left), bool)),
        ("copies", are_copies == 1),
        ("copies, among distinct texts", (are_copies == 1) & are_distinct),
        ("at the threshold, with another name or first word", are_copies == 0),
    ]:
        print_row(name, f"{chosen.sum():,}", f"{np.mean((groups[left] == groups[right])[chosen]):.2%}")


def main():
    parts = {part.__name__: part for part in (queries, grouping, recall)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="?", type=Path, help="default: a million made-up headlines")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = arguments.corpus or made_up_corpus(folder, 1_000_000)
        for name in [arguments.only] if arguments.only else parts:
            parts[name](corpus, Path(folder) / name)
            print()


if __name__ == "__main__":
    main()
