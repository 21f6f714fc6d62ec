"""Does memory stay bounded and time linear? Runs the job on two workers of 1.5 GiB, on corpora of growing size.

    python -m tests.benchmarks.scale YEAR.csv ALL_YEARS/ 20000000

A corpus is a file, a folder, or a number of rows to generate. Each gets a new scheduler and workers, and its time for
a row is compared with the first one's. With --s3 the job goes from MinIO to MinIO, through a proxy that
counts requests and bytes. Needs Linux.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import s3fs
from distributed import Client

from mining.store.folder import Folder
from tests import services
from tests.proxy import proxy

ROWS_A_FILE, ROWS_A_DAY, COMMON_WORDS = 1_000_000, 3_000, 30_000
SYLLABLES = pa.array([consonant + vowel for consonant in "bdfghklmnprstvz" for vowel in "aeiou"])


def generate(rows, folder):
    """Made-up words by Zipf's law, with a tail that has no end, so that new words never stop coming."""
    folder.mkdir()
    random = np.random.default_rng(0)
    for start in range(0, rows, ROWS_A_FILE):
        numbers = np.arange(start, min(start + ROWS_A_FILE, rows))
        offsets = np.cumsum([0, *random.integers(5, 12, len(numbers))])
        draws, is_rare = 1 - random.random(offsets[-1]), random.random(offsets[-1]) < 0.05
        ranks = np.where(is_rare, np.minimum(COMMON_WORDS * draws ** (-1 / 0.6), 2**60), COMMON_WORDS**draws)
        distinct, uses = np.unique(ranks.astype(np.int64), return_inverse=True)
        texts = pc.binary_join(pa.ListArray.from_arrays(offsets, spell(distinct).take(uses)), " ")
        dates = np.datetime64("2000-01-01") + numbers // ROWS_A_DAY
        pyarrow.csv.write_csv(pa.table({"publish_date": dates, "headline_text": texts}), folder / f"{start:010d}.csv")
    return folder


def spell(ranks):
    syllables = []
    while ranks.any():
        syllables.append(pc.if_else(ranks > 0, SYLLABLES.take(ranks % len(SYLLABLES)), ""))
        ranks = ranks // len(SYLLABLES)
    return pc.binary_join_element_wise(*syllables, "n", "")


def size_of(paths):
    total = 0
    for path in paths:
        with suppress(FileNotFoundError):
            total += path.stat().st_size if path.is_file() else 0
    return total


class Meter:
    """A process's peak resident memory, mapped files included, and its CPU time from now on."""

    def __init__(self, pid):
        self.process = psutil.Process(pid)
        self.peak = self.cpu = 0
        self._cpu_before = sum(self.process.cpu_times()[:2])

    def read(self):
        with suppress(psutil.NoSuchProcess, OSError, TypeError):
            self.cpu = sum(self.process.cpu_times()[:2]) - self._cpu_before
            self.peak = (
                int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) * 1024
            )


def through_minio(corpus, folder, stack):
    os.environ.update(stack.enter_context(services.minio(folder)))
    s3fs.S3FileSystem(skip_instance_cache=True).mkdir("scale")
    for path in corpus.iterdir() if corpus.is_dir() else [corpus]:
        Folder.at("s3://scale/in").write_bytes(path.name, path.read_bytes())
    counting = stack.enter_context(proxy(os.environ["AWS_ENDPOINT_URL"]))
    os.environ["AWS_ENDPOINT_URL"] = counting.url
    return counting.counts


def measure(corpus, folder, flags, on_s3):
    (folder / "driver").mkdir()
    with ExitStack() as stack:
        traffic = through_minio(corpus, folder, stack) if on_s3 else {}
        source, out = ("s3://scale/in", "s3://scale/out") if on_s3 else (corpus, folder / "out")
        started = stack.enter_context(
            services.dask_cluster(
                folder,
                worker_options=["--memory-limit", "1.5GiB"],
                worker_prefix=services.hiding(folder / "driver") if on_s3 else (),
            )
        )
        client = stack.enter_context(Client(started.address))
        client.wait_for_workers(2)
        workers = sorted(client.run(os.getpid).values())
        meters = {"scheduler": Meter(started.processes[0].pid)}
        meters |= {f"worker {number}": Meter(pid) for number, pid in enumerate(workers, 1)}

        command = [services.BIN / "headlines", "run", source, "--out", out, "--scheduler", started.address, "--json"]
        began, scratch = time.perf_counter(), 0
        environment = os.environ | {"TMPDIR": str(folder / "driver")}
        with (folder / "answer").open("w") as answer:
            driver = subprocess.Popen([*command, *flags], stdout=answer, env=environment)
        stack.callback(driver.terminate)
        meters["driver"] = Meter(driver.pid)
        while driver.poll() is None:
            for meter in meters.values():
                meter.read()
            scratch = max(scratch, size_of(folder.glob("out/runs/*/scratch-*/**/*")))
            with suppress(subprocess.TimeoutExpired):
                driver.wait(min(2, (time.perf_counter() - began) / 100))
        seconds = time.perf_counter() - began
        if driver.returncode:
            raise SystemExit(f"{corpus}: the job failed")

        rows = json.loads((folder / "answer").read_text())["counts"]["rows_read"]
        sent = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
        totals = {
            "wall s": seconds,
            "CPU s": sum(meter.cpu for meter in meters.values()),
            **{f"{name} CPU s": meter.cpu for name, meter in meters.items()},
            "tasks": client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks),
            "input MB": size_of([corpus, *corpus.glob("*")]) / 1e6,
            "sent by workers MB": sum(sent.values()) / 1e6,
        }
        if on_s3:
            totals["S3 requests"] = traffic["requests"]
            totals |= {"S3 written MB": traffic["bytes up"] / 1e6, "S3 read MB": traffic["bytes down"] / 1e6}
        else:
            totals |= {"scratch MB": scratch / 1e6, "stored MB": size_of(folder.glob("out/**/*")) / 1e6}
        restarts = len(set(workers) - set(client.run(os.getpid).values()))
    return rows, totals, {name: meter.peak / 1e6 for name, meter in meters.items()}, restarts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--s3", action="store_true")
    parser.add_argument("--flags", type=shlex.split, default=[], help="more flags for `headlines run`, in one string")
    arguments = parser.parse_args()
    first = None
    for corpus in arguments.corpora:
        with tempfile.TemporaryDirectory(prefix="scale-") as name:
            folder = Path(name)
            path = generate(int(corpus), folder / "generated") if corpus.isdigit() else Path(corpus).resolve()
            rows, totals, peaks, restarts = measure(path, folder, arguments.flags, arguments.s3)
        each = {name: total / rows * 1e6 for name, total in totals.items()}
        first = first or each
        print(f"\n{corpus}: {rows:,} rows, {restarts} workers restarted")
        print("peak MB:", ", ".join(f"{name} {peak:,.0f}" for name, peak in peaks.items()))
        print(f"{'':20}{'in all':>10}{'a million':>12}{'to the first':>14}")
        for name, total in totals.items():
            print(f"{name:20}{total:10,.1f}{each[name]:12,.1f}{each[name] / first[name]:14.2f}", flush=True)


if __name__ == "__main__":
    main()
