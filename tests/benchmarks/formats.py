"""Time the core job on the same rows as plain CSV, gzipped CSV, Parquet and JSON Lines.

usage: python -m tests.benchmarks.formats CORPUS.csv [--repeats 3]

Each time is a whole process, the best of its repeats; the formats take turns, so that drift hits them alike.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from tests.benchmarks.timing import CORE_JOB, HEADLINES, measure, print_header, print_row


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
        return measure([*HEADLINES, "run", file, "--out", out, *CORE_JOB]).seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files = save_in_each_format(arguments.corpus, Path(folder))
        rounds = [{form: time_job(file) for form, file in files.items()} for _ in range(arguments.repeats)]
    best = {form: min(times[form] for times in rounds) for form in files}
    print_header("Format", "Seconds", "Against CSV")
    for form, seconds in best.items():
        print_row(form, f"{seconds:.2f}", f"{seconds / best['CSV']:.2f}")


if __name__ == "__main__":
    main()
