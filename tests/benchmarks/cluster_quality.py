"""How good the clusters are, through `mining.run`: against known labels, in balance, and across a refit.

Usage: python tests/benchmarks/cluster_quality.py [DATA_FOLDER]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import mining

LABELLED = ("google-news-titles", "stack-overflow-titles", "ag-news-titles")
SEEDS = (0, 1, 2)
ONLY_CLUSTERS = {"only": "clusters", "report": False}


def clusters_in(results):
    documents = results.table("documents").sort_values("row")
    return documents["cluster"].to_numpy(int)


def product(labelled, k, seed):
    with tempfile.TemporaryDirectory() as out:
        return clusters_in(
            mining.run(labelled[["text"]], out, clusters=k, duplicates="count", seed=seed, **ONLY_CLUSTERS)
        )


def plain_kmeans(labelled, k, seed):
    return KMeans(k, random_state=seed).fit_predict(TfidfVectorizer(stop_words="english").fit_transform(labelled.text))


def agreement(method, labelled):
    """NMI and ARI in percent, with the true k, as the mean over the seeds."""
    found = [method(labelled, labelled.label.nunique(), seed) for seed in SEEDS]
    measures = (normalized_mutual_info_score, adjusted_rand_score)
    return [100 * np.mean([measure(labelled.label, clusters) for clusters in found]) for measure in measures]


def print_agreement(data):
    sets = {name: pd.read_csv(data / "labelled" / f"{name}.csv", keep_default_na=False) for name in LABELLED}
    scores = {name: agreement(product, labelled) + agreement(plain_kmeans, labelled) for name, labelled in sets.items()}
    table = pd.DataFrame(scores, index=["NMI", "ARI", "plain k-means NMI", "plain k-means ARI"]).T
    table.loc["mean"] = table.mean()
    print(table.round(1).to_string())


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
    abc = pd.read_csv(data / "abc" / "distinct.csv.gz", dtype=str, keep_default_na=False)
    print_balance(abc)
    print_refit(abc)
