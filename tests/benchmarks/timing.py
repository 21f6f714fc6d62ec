"""Timing whole processes, and the corpora to time them on."""

import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import pyarrow as pa
import pyarrow.csv

from mining.demo import generate

HEADLINES = [sys.executable, "-m", "mining"]
CORE_JOB = ["--only", "clusters,ngrams,sentiment", "--no-report", "--model", "none"]


class Timing(NamedTuple):
    seconds: float
    peak_gb: float  # of the process and its children together


def measure(command, **options):
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        samples, ended = [], threading.Event()
        watcher = threading.Thread(target=_watch_memory, args=(process.pid, samples, ended))
        watcher.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = status
        ended.set()
        watcher.join()
        if status:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read().decode()[-2000:]}")
    # A child starts with its parent's peak, so the system's exact figure means something only above that.
    exact = usage.ru_maxrss if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss else 0
    return Timing(seconds, max([exact * (1 if sys.platform == "darwin" else 1024), *samples]) / 1e9)


def _watch_memory(pid, samples, ended):
    while not ended.wait(0.2):
        with suppress(psutil.Error):
            parent = psutil.Process(pid)
            samples.append(sum(process.memory_info().rss for process in [parent, *parent.children(recursive=True)]))


def made_up_corpus(folder, rows, seed=0):
    path = Path(folder) / f"made-up-{rows}-{seed}.csv"
    pyarrow.csv.write_csv(generate(rows, themes=15, seed=seed).select(["publish_date", "headline_text"]), path)
    return path


def made_up_documents(folder, count, sentences=1_000):
    path, lines = Path(folder) / "made-up-documents.csv", generate(count * sentences)["headline_text"].to_pylist()
    texts = [". ".join(lines[start : start + sentences]) + "." for start in range(0, len(lines), sentences)]
    pyarrow.csv.write_csv(pa.table({"text": texts}), path)
    return path


def count_rows(corpus):
    if documents := list(corpus.glob("*.txt")):
        return len(documents)
    files = sorted(corpus.glob("*.csv")) if corpus.is_dir() else [corpus]
    options = pa.csv.ParseOptions(newlines_in_values=True)
    return sum(len(batch) for file in files for batch in pa.csv.open_csv(file, parse_options=options))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names):
    print_row(*names)
    print("|---" * len(names) + "|")
