"""Time every command and analysis, in every way that it can be run, with peak memory.

usage: python -m tests.benchmarks.features [CORPUS...] [--match REGEX] [--ways REGEX] [--repeats 1]

A corpus is a CSV file, or a folder of CSV or text files. Object storage is timed if `minio` is on PATH, and tagging if
spaCy's English model is installed.
"""

import argparse
import importlib.util
import os
import re
import shutil
import sys
import tempfile
import uuid
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import s3fs
from propcache.api import cached_property

from mining.settings import flag
from tests import services
from tests.benchmarks.timing import (
    CORE_JOB,
    HEADLINES,
    count_rows,
    made_up_corpus,
    made_up_documents,
    measure,
    print_header,
    print_row,
)

CORE = {"only": CORE_JOB[1], "report": False, "model": "none"}
TAGGING = ["entities", "pos"] if importlib.util.find_spec("en_core_web_sm") else []
RUNS = {
    "core job": CORE,
    "with clusters 2..12": CORE | {"clusters": "2..12"},
    **{f"with {name}": CORE | {"with_": name} for name in ["stats", "trends", "topics", "near-duplicates", *TAGGING]},
    "default run, with report": {},
    "default run, with stories": {"with_": "stories"},
    "default run, with categories": {"categories": str(Path(__file__).with_name("categories.csv"))},
}
QUERIES = {"search": "oil price rise", "similar": "Police search for a missing man", "count": "police"}
READING = {  # the command's arguments after OUT, and the method of `Results`, if there is one
    "show": ([], "table('clusters')"),
    **{name: ([text], f"{name}({text!r})") for name, text in QUERIES.items()},
    "contrast": (["--by", "cluster"], "contrast('cluster')"),
    "stories": ([], "stories()"),
    "brief": ([], "brief()"),
    "report": ([], None),
}
CASES = [*RUNS, "compare", *READING, "export", "focus", "update", "forget", "prune", "help"]
NIGHT_ROWS = 3_000


class Way(NamedTuple):
    from_python: bool = False
    workers: int = 0
    in_minio: bool = False


WAYS = {
    "Command": Way(),
    "Python": Way(from_python=True),
    "Two workers": Way(workers=2),
    "MinIO": Way(in_minio=True),
    "MinIO, two workers": Way(workers=2, in_minio=True),
}


class Site:
    """A corpus and its results, on disk or in MinIO."""

    def __init__(self, corpus, folder, in_minio):
        self.original, self.folder, self.in_minio = corpus, folder, in_minio
        self.root = f"s3://bench/{folder.name}" if in_minio else f"{folder}/site"
        self.out, self.nights = f"{self.root}/timed", []

    @cached_property
    def corpus(self):
        if not self.in_minio:
            return str(self.original)
        copy = f"{self.root}/{self.original.name}"
        s3fs.S3FileSystem().put(str(self.original), copy, recursive=self.original.is_dir())
        return copy

    @cached_property
    def results(self):
        measure([*HEADLINES, "run", self.corpus, "--out", f"{self.root}/results", "--with", "stories"])
        return f"{self.root}/results"

    def new_night(self):
        self.nights.append(str(made_up_corpus(self.folder, NIGHT_ROWS, seed=uuid.uuid4().int % 2**31)))
        return self.nights[-1]

    def stored_night(self):
        if not self.nights:
            measure([*HEADLINES, "update", self.new_night(), "--out", self.results])
        return self.nights.pop()

    def clear(self):
        shutil.rmtree(self.folder / "site" / "timed", ignore_errors=True)
        (self.folder / "export.csv").unlink(missing_ok=True)
        if self.in_minio and s3fs.S3FileSystem(use_listings_cache=False).exists(self.out):
            s3fs.S3FileSystem(use_listings_cache=False).rm(self.out, recursive=True)


def command_for(case, way, site):
    """None if the case cannot be run that way."""
    cluster = {"workers": way.workers} if way.workers else {}
    if case in RUNS:
        return mining_job("run", site.corpus, site.out, RUNS[case] | cluster, way)
    if case == "update":
        return mining_job("update", site.new_night(), site.results, cluster, way)
    if case == "forget" and way.from_python:
        return python(f"forget({site.results!r}, {site.stored_night()!r})")
    if case == "forget":
        return [*HEADLINES, case, site.results, site.stored_night(), *flags(cluster)]
    if case == "focus" and way.from_python:
        return python(f"open({site.results!r}).focus({site.out!r}, cluster=0)")
    if case == "focus":
        return [*HEADLINES, case, site.results, "--out", site.out, "--cluster", "0", *flags(cluster)]
    if way.workers:
        return None
    if case == "compare" and way.from_python:
        return python(f"compare({site.corpus!r}, [{{'stemmer': 'snowball'}}, {{'stemmer': 'none'}}])")
    if case == "compare":
        variants = ["--variant", "stemmer=snowball", "--variant", "stemmer=none"]
        return [*HEADLINES, "compare", site.corpus, *variants]
    if case == "help":
        return [*HEADLINES, "run", "--help"] if way == Way() else None
    to = str(site.folder / "export.csv")
    others = {"export": (["documents", "--to", to], f"export('documents', {to!r})"), "prune": (["--keep", "1"], None)}
    arguments, method = (READING | others)[case]
    if way.from_python:
        return python(f"open({site.results!r}).{method}") if method else None
    return [*HEADLINES, case, site.results, *arguments]


def mining_job(name, inputs, out, settings, way):
    if way.from_python:
        return python(f"{name}({inputs!r}, {out!r}, **{settings!r})")
    return [*HEADLINES, name, inputs, "--out", out, *flags(settings)]


def python(call):
    return [sys.executable, "-c", f"import mining; mining.{call}"]


def flags(settings):
    return [f"--no-{name}" if value is False else f"{flag(name)}={value}" for name, value in settings.items()]


def time_case(case, way, site):
    if command := command_for(case, way, site):
        timing = measure(command)
        site.clear()
        return timing
    return None


def time_corpus(corpus, folder, cases, ways, repeats):
    sites = {in_minio: Site(corpus, folder, in_minio) for in_minio in (False, True)}
    print(f"\n{corpus.name}: {count_rows(corpus):,} rows. Seconds, and peak GB.\n")
    print_header("Case", *ways)
    for case in cases:
        turns = [[time_case(case, way, sites[way.in_minio]) for way in ways.values()] for _ in range(repeats)]
        bests = [timings[0] and min(timings) for timings in zip(*turns, strict=True)]
        print_row(case, *(f"{best.seconds:.2f} ({best.peak_gb:.1f})" if best else "" for best in bests))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="*", type=Path)
    parser.add_argument("--match", default="", help=f"time only the cases that match, of: {'; '.join(CASES)}")
    parser.add_argument("--ways", default="", help=f"and only the ways that match, of: {'; '.join(WAYS)}")
    parser.add_argument("--repeats", type=int, default=1, help="the ways take turns, and each one's best is shown")
    arguments = parser.parse_args()
    cases = [case for case in CASES if re.search(arguments.match, case)]
    ways = {
        name: way
        for name, way in WAYS.items()
        if re.search(arguments.ways, name) and (shutil.which("minio") or not way.in_minio)
    }

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if any(way.in_minio for way in ways.values()):
            os.environ.update(stack.enter_context(services.minio(folder)))
            s3fs.S3FileSystem().mkdir("bench")
        # Compiling happens once on a machine, and is not what is being timed.
        warm_up = Site(made_up_corpus(folder, 2_000), folder, in_minio=False)
        for case in RUNS.keys() & cases:
            time_case(case, Way(), warm_up)
        corpora = arguments.corpora or [
            *(made_up_corpus(folder, rows) for rows in (10_000, 1_000_000, 4_500_000)),
            made_up_documents(folder, 250),
        ]
        for corpus in corpora:
            with tempfile.TemporaryDirectory(dir=folder) as own:
                time_corpus(corpus, Path(own), cases, ways, arguments.repeats)


if __name__ == "__main__":
    main()
