"""Topic fitting against tomotopy and gensim on the same tokens, and held-out perplexity against scikit-learn.

usage: python -m tests.benchmarks.topics CORPUS.csv [--peers tomotopy,gensim,scikit-learn]

Each fit is timed from its own ready form of the tokens, on all cores. Ours includes its start and its imports.
"""

import argparse
import tempfile
import time

import numpy as np
import pyarrow as pa
from dask.system import CPU_COUNT

import mining
from mining.algorithms.coherence import count_together, npmi
from mining.settings import Settings
from mining.text.cleaning import clean
from mining.text.vocabulary import Vocabulary
from tests.analyses.topics.perplexity import perplexity
from tests.benchmarks.timing import HEADLINES, made_up_corpus, measure, print_header, print_row

TOPICS, SWEEPS = 20, 200
FITTED_ROWS, HELD_OUT_ROWS = 50_000, 5_000  # scikit-learn is too slow for more


def fit_ours(corpus, out):
    """The results, the vocabulary, and the topics as rows."""
    results = mining.run(corpus, out, only="topics", topics=TOPICS, report=False)
    vocabulary = Vocabulary(results.snapshot.model("terms")["vocabulary"], Settings())
    return results, vocabulary, np.stack(results.table("term_topics")["probabilities"]).T


def count(vocabulary, texts):
    return vocabulary.count(clean(pa.array(texts["text"].tolist(), pa.string())))


def bags(counts):
    for start, stop in zip(counts.indptr, counts.indptr[1:], strict=False):
        if stop > start:
            yield list(zip(counts.indices[start:stop].tolist(), map(int, counts.data[start:stop]), strict=True))


def fit_tomotopy(counts):
    import tomotopy

    model = tomotopy.LDAModel(k=TOPICS, seed=0)
    for bag in bags(counts):
        model.add_doc([str(term) for term, uses in bag for _ in range(uses)])
    started = time.perf_counter()
    model.train(SWEEPS, workers=CPU_COUNT)
    return time.perf_counter() - started, [[int(term) for term, _ in model.get_topic_words(k)] for k in range(TOPICS)]


def fit_gensim(counts):
    from gensim.models import LdaMulticore

    corpus, names = list(bags(counts)), {term: str(term) for term in range(counts.shape[1])}
    started = time.perf_counter()
    model = LdaMulticore(corpus, TOPICS, names, workers=max(CPU_COUNT - 1, 1), eval_every=None, random_state=0)
    return time.perf_counter() - started, np.argsort(-model.get_topics())[:, :10]


def compare_perplexity(texts, out):
    from sklearn.decomposition import LatentDirichletAllocation

    texts = texts.sample(min(len(texts), FITTED_ROWS + HELD_OUT_ROWS), random_state=0)
    cut = min(HELD_OUT_ROWS, len(texts) // 5)
    _, vocabulary, ours = fit_ours(texts[cut:], out)
    theirs = LatentDirichletAllocation(TOPICS, random_state=0).fit(count(vocabulary, texts[cut:])).components_
    held_out = count(vocabulary, texts[:cut])
    ours, theirs = (perplexity(topics / topics.sum(axis=1, keepdims=True), held_out) for topics in (ours, theirs))
    print(f"\nHeld-out perplexity: {ours:,.0f}, and scikit-learn's {theirs:,.0f}; ratio {ours / theirs:.2f}")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--peers", type=lambda names: names.split(","), default="tomotopy,gensim,scikit-learn")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # Compiles, the first time.
        measure([*HEADLINES, "run", made_up_corpus(folder, 500), "--out", f"{folder}/warm", "--only", "topics"])
        results, vocabulary, topics = fit_ours(arguments.corpus, f"{folder}/all")
        texts = results.table("documents", ["text", "is_duplicate"]).query("not is_duplicate")[["text"]]
        counts, ours = count(vocabulary, texts), results.manifest["timings"]["fit topics"]

        def show(name, seconds, tops):
            coherence = npmi(count_together(counts, np.array(tops)), counts.shape[0]).mean()
            print_row(name, f"{seconds:.1f}", f"{seconds / ours:.1f}", f"{coherence:.3f}")

        print_header("Fit", "Seconds", "Times ours", "NPMI")
        show("headline-mining", ours, np.argsort(-topics)[:, :10])
        if "tomotopy" in arguments.peers:
            show(f"tomotopy, {SWEEPS} sweeps", *fit_tomotopy(counts))
        if "gensim" in arguments.peers:
            show("gensim LdaMulticore, one pass", *fit_gensim(counts))
        if "scikit-learn" in arguments.peers:
            compare_perplexity(texts, f"{folder}/part")


if __name__ == "__main__":
    main()
