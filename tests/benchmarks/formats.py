"""Time the core job on the same rows as plain CSV, gzipped CSV, Parquet and JSON Lines.

    python tests/benchmarks/formats.py headlines.csv [--repeats 3]

Each time is a whole process, the best of its repeats; the formats take turns, so that drift hits them alike.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

CORE_JOB = ["--only", "clusters,ngrams,sentiment", "--no-report"]
TARGET = 1.3


def save_in_each_format(corpus, folder):
    rows = pd.read_csv(corpus, keep_default_na=False)
    names = {"CSV": "rows.csv", "gzipped CSV": "rows.csv.gz", "Parquet": "rows.parquet", "JSON Lines": "rows.jsonl"}
    files = {form: folder / name for form, name in names.items()}
    rows.to_csv(files["CSV"], index=False)
    rows.to_csv(files["gzipped CSV"], index=False, compression={"method": "gzip", "compresslevel": 6})
    rows.to_parquet(files["Parquet"], index=False)
    rows.to_json(files["JSON Lines"], orient="records", lines=True)
    return files


def time_job(file):
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        job = subprocess.run(
            [sys.executable, "-m", "mining", "run", file, "--out", out, *CORE_JOB], capture_output=True
        )
        if job.returncode:
            sys.exit(job.stderr.decode())
        return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", help="a CSV file, plain or compressed")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files = save_in_each_format(arguments.corpus, Path(folder))
        time_job(files["CSV"])  # compiles what a first run must
        rounds = [{form: time_job(file) for form, file in files.items()} for _ in range(arguments.repeats)]
    best = {form: min(times[form] for times in rounds) for form in files}
    print(f"| Format | Seconds | Against CSV (at most {TARGET}) |\n|---|---|---|")
    for form, seconds in best.items():
        print(f"| {form} | {seconds:.2f} | {seconds / best['CSV']:.2f} |")
    return int(max(best.values()) > TARGET * best["CSV"])


if __name__ == "__main__":
    sys.exit(main())
