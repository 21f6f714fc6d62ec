"""Mine a file from Python, and list its clusters from the most negative to the most positive.

usage: python jobs/gloomiest_clusters.py HEADLINES.csv OUT
"""

import sys

import mining


def main(source: str, out: str) -> None:
    results = mining.run(source, out=out, only="clusters,sentiment", report=False)
    mood = results.documents.groupby("cluster")["vader_compound"].mean().compute()
    clusters = results.table("clusters").join(mood, on="cluster")
    print(clusters.sort_values("vader_compound")[["label", "size", "vader_compound"]].to_string(index=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
