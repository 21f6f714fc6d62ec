"""Entities against plain spaCy: speed and agreement on one corpus, and what restoring case recovers on a cased one.

usage: python -m tests.benchmarks.entities [--speed CORPUS.csv [--rows N]] [--case CASED.csv]

Our time is that of the whole process. spaCy's is that of `nlp.pipe` with only its recogniser, on all cores, given
the texts in natural case.
"""

import argparse
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pandas as pd
import pyarrow as pa
from dask.system import CPU_COUNT

import mining
from mining.features.tagging.casing import restore_case
from mining.text.cleaning import clean, clean_one
from mining.text.sentences import joined
from mining.text.tokens import Tokens
from tests.benchmarks.timing import HEADLINES, measure, print_header, print_row

NAMED = {"PERSON", "GPE", "LOC", "ORG"}
CASED_ROWS = 10_000


def read_texts(path):
    texts = pd.read_csv(path, keep_default_na=False)["headline_text"].map(clean_one)
    return texts[texts != ""].drop_duplicates()


def spacy_finds(rows):
    """The mentions in numbered texts, and the seconds that they took once the model was loaded."""
    import spacy

    nlp = spacy.load("en_core_web_sm", enable=["ner"])
    started = time.perf_counter()
    docs = nlp.pipe(((text, row) for row, text in rows), as_tuples=True)
    found = {(row, span.start_char, span.end_char, span.label_) for doc, row in docs for span in doc.ents}
    return found, time.perf_counter() - started


def spacy_on_all_cores(texts):
    """A process for each share of the texts, which is faster than `n_process`: that sends every `Doc` back."""
    rows = list(enumerate(texts, 1))
    with ProcessPoolExecutor(CPU_COUNT, get_context("spawn")) as pool:
        found, seconds = zip(*pool.map(spacy_finds, [rows[i::CPU_COUNT] for i in range(CPU_COUNT)]), strict=True)
    return set().union(*found), max(seconds)


def we_find(texts, *flags):
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame({"text": texts}).to_csv(f"{folder}/in.csv", index=False)
        job = ["run", f"{folder}/in.csv", "--out", f"{folder}/out", "--only", "entities", "--no-report", *flags]
        timing = measure([*HEADLINES, *job])
        mentions = mining.open(f"{folder}/out").table("entity_mentions", ["row", "start", "end", "type"])
    return set(mentions.itertuples(index=False, name=None)), timing


def f1(ours, theirs):
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def compare_speed(texts):
    we_find(texts[:100])  # compiles, the first time
    ours, timing = we_find(texts)
    natural = joined(restore_case(Tokens.split(clean(pa.array(texts.tolist(), pa.string())))))
    theirs, seconds = spacy_on_all_cores(natural.to_pylist())
    print_header("Texts", "Ours, s", "Peak, GB", "nlp.pipe, s", "Ratio", "Agreement, F1")
    figures = (timing.seconds, timing.peak_gb, seconds, seconds / timing.seconds)
    print_row(f"{len(texts):,}", *(f"{figure:.1f}" for figure in figures), f"{f1(ours, theirs):.5f}")


def compare_case(texts):
    def is_sentence_case(text):
        return text != text.lower() and 2 * sum(word[0].islower() for word in text.split()) >= len(text.split())

    def named(mentions):
        return {mention for mention in mentions if mention[-1] in NAMED}

    texts = texts[texts.map(is_sentence_case)].sample(frac=1, random_state=0)[:CASED_ROWS]
    theirs = named(spacy_on_all_cores(texts)[0])
    print_header("Case", "As it is, F1", "Restored, F1")
    for name, change in {"lower": str.lower, "Title": str.title}.items():
        found = (we_find(texts.map(change), flag)[0] for flag in ("--no-restore-case", "--restore-case"))
        print_row(name, *(f"{f1(named(ours), theirs):.3f}" for ours in found))


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--speed")
    parser.add_argument("--rows", type=int, help="a random sample of this many")
    parser.add_argument("--case")
    arguments = parser.parse_args()
    if arguments.speed:
        texts = read_texts(arguments.speed)
        compare_speed(texts.sample(arguments.rows, random_state=0) if arguments.rows else texts)
    if arguments.case:
        compare_case(read_texts(arguments.case))


if __name__ == "__main__":
    main()
