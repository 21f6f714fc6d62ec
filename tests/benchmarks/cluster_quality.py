"""How good clusters, categories and search by meaning are against known labels, and how clusters bear a refit.

Usage: python tests/benchmarks/cluster_quality.py [DATA_FOLDER]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import mining

LABELLED = ("google-news-titles.csv", "stack-overflow-titles.csv", "ag-news-titles.csv", "nyt-subjects.csv.xz")
SEEDS = (0, 1, 2)
ONLY_CLUSTERS = {"only": "clusters", "report": False}


def clusters_in(results):
    documents = results.table("documents").sort_values("row")
    return documents["cluster"].to_numpy(int)


def mine(labelled, out, **settings):
    """The results, and their documents in the order of `labelled`, where a rejected row is all nulls."""
    results = mining.run(labelled[["text"]], out, duplicates="count", report=False, **settings)
    return results, results.table("documents").set_index("row").reindex(range(1, len(labelled) + 1))


def product(labelled, k, seed, **settings):
    with tempfile.TemporaryDirectory() as out:
        _, documents = mine(labelled, out, only="clusters", clusters=k, seed=seed, **settings)
        return documents["cluster"].fillna(-1).to_numpy(int)


def plain_kmeans(labelled, k, seed):
    return KMeans(k, random_state=seed).fit_predict(TfidfVectorizer(stop_words="english").fit_transform(labelled.text))


METHODS = {
    "Default": product,
    "`--embed-rows all`": partial(product, embed_rows="all"),
    "`--model none`": partial(product, model="none"),
    "Plain k-means": plain_kmeans,
}


def agreement(method, labelled):
    """NMI and ARI in percent, with the true k, as the mean over the seeds."""
    found = [method(labelled, labelled.label.nunique(), seed) for seed in SEEDS]
    measures = (normalized_mutual_info_score, adjusted_rand_score)
    return " / ".join(f"{100 * np.mean([measure(labelled.label, each) for each in found]):.1f}" for measure in measures)


def read_labelled(data, name):
    return pd.read_csv(data / "labelled" / name, keep_default_na=False)


def print_agreement(data):
    for name in LABELLED:
        labelled = read_labelled(data, name)
        print(name, {label: agreement(method, labelled) for label, method in METHODS.items()}, flush=True)


def print_categories_and_search(labelled):
    """Rows that served as examples are not scored."""
    examples = labelled.sample(frac=1, random_state=0).groupby("label").head(10)
    names, is_scored = sorted(set(labelled.label)), ~labelled.index.isin(examples.index)
    for kind, given in {"names": names, "examples": examples.groupby("label").text.agg(list).to_dict()}.items():
        with tempfile.TemporaryDirectory() as out:
            results, documents = mine(labelled, out, only="categories", categories=given, min_category_fit=0)
            print(
                f"Categories from {kind}: {(documents['category'].to_numpy() == labelled.label)[is_scored].mean():.1%}"
            )
            for measure in ("meaning", "cosine") if kind == "names" else ():
                hits = {name: results.similar(name, 500, measure=measure)["row"] - 1 for name in names}
                right = np.mean([(labelled.label[rows] == name).sum() / 500 for name, rows in hits.items()])
                print(f"Search by {measure}: {right:.1%} of the top 500 are right")


def print_balance(headlines):
    with tempfile.TemporaryDirectory() as out:
        clusters = clusters_in(mining.run(headlines, out, clusters=20, **ONLY_CLUSTERS))
    largest = np.bincount(clusters[clusters >= 0]).max() / len(clusters)
    print(f"ABC, k = 20: the largest cluster holds {largest:.1%}, and {np.mean(clusters < 0):.2%} are unassigned")


def print_refit(headlines):
    headlines = headlines.sort_values("publish_date", kind="stable")
    earlier = round(len(headlines) / 1.1)
    with tempfile.TemporaryDirectory() as folder:
        first, second, out = (Path(folder, name) for name in ("first.parquet", "second.parquet", "out"))
        headlines[:earlier].to_parquet(first, index=False)
        headlines[earlier:].to_parquet(second, index=False)
        before = clusters_in(mining.run(first, out, **ONLY_CLUSTERS))
        after = mining.update(second, out, refit=True, report=False).table("documents")
    kept = after[after["source"].str.endswith("first.parquet")].sort_values("row")["cluster"].to_numpy(int) == before
    print(f"ABC, refit with the next 10% by date: {kept.mean():.1%} of earlier rows keep their cluster")


if __name__ == "__main__":
    data = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[3] / "shared" / "data"
    print_agreement(data)
    print_categories_and_search(read_labelled(data, LABELLED[-1]))
    abc = pd.read_csv(data / "abc" / "distinct.csv.gz", dtype=str, keep_default_na=False)
    print_balance(abc)
    print_refit(abc)
