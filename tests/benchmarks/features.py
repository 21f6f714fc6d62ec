"""Time every command and analysis, through each interface, with peak memory.

usage: python -m tests.benchmarks.features [CORPUS...] [--match REGEX] [--repeats 1]

A corpus is a CSV file or a folder of them. Object storage is timed if `minio` is on PATH, and tagging if spaCy's
English model is installed.
"""

import argparse
import importlib.util
import os
import re
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import s3fs

from tests import services
from tests.benchmarks.timing import CORE_JOB, HEADLINES, count_rows, made_up_corpus, measure, print_header, print_row

CORE = CORE_JOB[1]
FROM_PYTHON = f"import sys, mining; mining.run(sys.argv[1], sys.argv[2], only='{CORE}', report=False)"


def cases(corpus, folder, on_s3):
    """Commands by name. `{new}` stands for a name that no earlier command has used."""
    out, results = f"{folder}/timed/{{new}}", folder / "results"
    run = [*HEADLINES, "run", corpus, "--out", out]
    yield "core job", [*run, *CORE_JOB]
    yield "core job from Python", [sys.executable, "-c", FROM_PYTHON, corpus, out]
    yield "core job on two workers", [*run, *CORE_JOB, "--workers", "2"]
    if on_s3:
        in_minio = [*HEADLINES, "run", on_s3, "--out", "s3://bench/{new}", *CORE_JOB]
        yield "core job in MinIO", in_minio
        yield "core job in MinIO on two workers", [*in_minio, "--workers", "2"]
    yield "default run, with report", run
    yield "core job, clusters 2..12", [*run, *CORE_JOB, "--clusters", "2..12"]
    tagging = ["entities", "pos"] if importlib.util.find_spec("en_core_web_sm") else []
    for analysis in ["stats", "trends", "topics", "near-duplicates", *tagging]:
        yield f"core job with {analysis}", [*run, *CORE_JOB, "--with", analysis]
    yield "show", [*HEADLINES, "show", results]
    yield "search", [*HEADLINES, "search", results, "oil price rise"]
    yield "similar", [*HEADLINES, "similar", results, "Police search for a missing man"]
    yield "report", [*HEADLINES, "report", results]
    yield "export", [*HEADLINES, "export", results, "documents", "--to", f"{out}.csv"]
    yield "prune", [*HEADLINES, "prune", results, "--keep", "1"]
    yield "compare", [*HEADLINES, "compare", corpus, "--variant", "stemmer=snowball", "--variant", "stemmer=none"]
    yield "run --help", [*HEADLINES, "run", "--help"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="*", type=Path)
    parser.add_argument("--match", default="", help="time only the cases whose name matches")
    parser.add_argument("--repeats", type=int, default=1, help="the cases take turns, and each one's best is shown")
    arguments = parser.parse_args()

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if has_minio := shutil.which("minio"):
            os.environ.update(stack.enter_context(services.minio(folder)))
            s3fs.S3FileSystem().mkdir("bench")
        corpora = arguments.corpora or [made_up_corpus(folder, rows) for rows in (10_000, 1_000_000, 4_500_000)]
        print_header("Corpus", "Case", "Seconds", "Microseconds a row", "Peak GB")
        for number, corpus in enumerate(corpora):
            rows, on_s3 = count_rows(corpus), has_minio and f"s3://bench/input/{corpus.name}"
            if on_s3:
                s3fs.S3FileSystem().put(str(corpus), on_s3, recursive=corpus.is_dir())
            chosen = {name: words for name, words in cases(corpus, folder, on_s3) if re.search(arguments.match, name)}
            if any(folder / "results" in command for command in chosen.values()):
                measure([*HEADLINES, "run", corpus, "--out", folder / "results", "--replace"])
            turns = [
                {
                    name: time_case(command, f"{number}-{turn}-{place}", folder / "timed")
                    for place, (name, command) in enumerate(chosen.items())
                }
                for turn in range(arguments.repeats)
            ]
            for name in chosen:
                seconds, peak = min(times[name] for times in turns)
                print_row(corpus.name, name, f"{seconds:.2f}", f"{seconds / rows * 1e6:.1f}", f"{peak:.2f}")


def time_case(command, new, folder):
    folder.mkdir()
    timing = measure([str(word).replace("{new}", new) for word in command])
    shutil.rmtree(folder)
    return timing


if __name__ == "__main__":
    main()
