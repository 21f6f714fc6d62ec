"""The library leaves its caller's process as it found it."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.system

SCRIPT = """
import copy, gc, json, locale, logging, multiprocessing, os, random, signal, sys, threading, warnings
from concurrent.futures import ThreadPoolExecutor

# What other libraries do when they are imported is their own affair.
import dask.dataframe, dask_ml.cluster, distributed, nltk, numba, numpy, pandas, pyarrow, sklearn.cluster, textblob
import threadpoolctl

FILTERS = list(warnings.filters)

def settings():
    return {"collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()), "switch": sys.getswitchinterval()}

def state():
    loggers = {"": logging.root, **logging.root.manager.loggerDict}
    return settings() | {
        "environment": dict(os.environ),
        "logging": {
            name: (logger.level, logger.propagate, len(logger.handlers))
            for name, logger in loggers.items()
            if name.partition(".")[0] in ("", "mining", "dask", "distributed", "tornado", "asyncio")
            and isinstance(logger, logging.Logger) and (logger.level or logger.handlers)
        },
        "hidden modules": [name for name, module in sys.modules.items() if module is None],
        "path": (list(sys.path), os.getcwd(), sys.getrecursionlimit(), locale.setlocale(locale.LC_ALL)),
        "dask": copy.deepcopy(dask.config.config),
        "callbacks": set(dask.callbacks.Callback.active),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "warnings": [str(rule) for rule in warnings.filters if rule not in FILTERS],
        "pools": sorted((pool["filepath"], pool["num_threads"]) for pool in threadpoolctl.threadpool_info()),
        "arrow": (pyarrow.cpu_count(), pyarrow.io_thread_count(), pyarrow.default_memory_pool().backend_name),
        "numpy": (numpy.geterr(), numpy.random.get_state()[1].tolist()),
        "start method": multiprocessing.get_start_method(allow_none=True),
        "children": multiprocessing.active_children(),
        "our threads": [thread.name for thread in threading.enumerate() if thread.name.startswith(("stage", "heart"))],
    }

before, meanwhile = state(), []
import mining
import mining.sources.workbooks

source, out, options = json.loads(sys.argv[1])
with ThreadPoolExecutor(2) as pool:
    runs = [pool.submit(mining.run, source, f"{out}/{workers}", workers=workers, **options) for workers in (0, 1)]
    while not all(run.done() for run in runs):
        meanwhile.append(settings())
        threading.Event().wait(0.1)
runs[0].result().similar("rain")
runs[1].result()
after = state()
changed = {name: [before[name], after[name]] for name in before if before[name] != after[name]}
changed |= {name: "meanwhile" for seen in meanwhile for name in seen if seen[name] != before[name]}
print(json.dumps(changed, default=str))
"""


def test_overlapping_runs_change_nothing_in_the_process(job, tmp_path):
    arguments = json.dumps([str(job.second), str(tmp_path), job.settings])
    done = subprocess.run([sys.executable, "-c", SCRIPT, arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {}, done.stdout
