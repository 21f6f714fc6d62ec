"""How far the job could spread: its total work against its longest chain of tasks, the driver's work included.

    python -m tests.benchmarks.spread FILE [--workers 100] [NAME=VALUE ...]

The job is cut for that many workers, and then runs one task at a time. Each is timed in CPU seconds. Libraries are
loaded beforehand, as they are on a cluster while its workers start.
"""

import argparse
import gc
import tempfile
import time
from collections import defaultdict
from unittest import mock

import dask

import mining
import mining.pipeline.job
from mining.demo import generate
from mining.engine.tasks import Engine


class Clock:
    """Seconds along the longest chain: CPU time, less that of the tasks which could have run beside it."""

    def __init__(self):
        self.beside = 0.0
        self.chains = {}

    def now(self):
        return time.process_time() - self.beside

    def compute(self, wanted, label):
        started, ends, before, total = {}, {}, {}, 0.0

        def end(key, _result, _graph, state, _worker):
            nonlocal total
            seconds = self.now() - started[key]
            before[key] = max(state["dependencies"][key], key=lambda other: ends.get(other, 0), default=None)
            ends[key], total = ends.get(before[key], 0) + seconds, total + seconds

        watch = (None, None, lambda key, *_: started.update({key: self.now()}), end, None)
        results = dask.compute(*wanted, optimize_graph=False, scheduler="synchronous", callbacks=[watch])
        self.beside += total - max(ends.values(), default=0)
        key, chain = max(ends, key=ends.get, default=None), []
        while key in ends:
            chain.insert(0, (key, ends[key] - ends.get(before[key], 0)))
            key = before[key]
        self.chains.setdefault(label, []).append(chain)
        return list(results)


def measure(inputs, workers, settings):
    clock = Clock()
    with (
        tempfile.TemporaryDirectory() as out,
        mock.patch.object(Engine, "cores", workers),
        mock.patch.object(Engine, "compute", lambda _, wanted, __, label: clock.compute(wanted, label)),
        mock.patch.object(mining.pipeline.job, "run_stages", lambda last, _: clock.compute([last], "stages")[0]),
    ):
        work, chain = time.process_time(), clock.now()
        results = mining.run(inputs, out, workers=0, **settings)
        return time.process_time() - work, clock.now() - chain, len(results.manifest["tables"]["documents"]), clock


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("settings", nargs="*", metavar="NAME=VALUE")
    parser.add_argument("--workers", type=int, default=100)
    arguments = parser.parse_args()
    settings = dict(setting.split("=") for setting in arguments.settings)
    measure(generate(20_000).to_pandas(), 2, settings)
    gc.freeze()
    gc.set_threshold(1_000_000)  # as in the job's own processes, none of which holds every task's objects
    work, chain, partitions, clock = measure(arguments.file, arguments.workers, settings)
    print(f"{partitions} partitions: {work:.1f} s of work, a longest chain of {chain:.2f} s, ratio {work / chain:.1f}")
    [stages] = clock.chains.pop("stages")
    print("Stages on that chain:", ", ".join(f"{name} {seconds:.2f}" for name, seconds in stages))
    passes = defaultdict(float)
    for label, chains in clock.chains.items():
        passes[label] += sum(seconds for each in chains for _, seconds in each)
    print("Each pass's own chain:", ", ".join(f"{label} {seconds:.2f}" for label, seconds in passes.items()))


if __name__ == "__main__":
    main()
