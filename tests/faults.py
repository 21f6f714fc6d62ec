"""Drivers and workers that die on cue."""

import itertools
import json
import multiprocessing
import os
import signal
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from mining.cli import main
from mining.store.folder import Folder

# Forked from one process that has loaded the libraries, a driver starts in a fraction of the time.
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    ["mining.pipeline", "mining.report", "dask.dataframe", "dask_ml.cluster", "nltk", "textblob", "s3fs"]
)


def start_driver(arguments, *, at=None, send=signal.SIGKILL, steps_file=None):
    """Run a command in a process that signals itself at a step: its number, or the start of its description.

    Every write, creation and removal is a step before it and after it, and a write has a third half way.
    """
    driver = _CONTEXT.Process(target=_drive, args=(list(map(str, arguments)), dict(os.environ), at, send, steps_file))
    driver.start()
    return driver


def run_driver(arguments, **options):
    """As `start_driver`; returns the exit status."""
    driver = start_driver(arguments, **options)
    try:
        driver.join(300)
        return driver.exitcode
    finally:
        driver.kill()


def die_once(marker, function, *arguments):
    """A task that does its work, and the first time kills its worker before the result can leave."""
    result = function(*arguments)
    with suppress(FileExistsError):
        Path(marker).touch(exist_ok=False)
        os.kill(os.getpid(), signal.SIGKILL)
    return result


def _drive(arguments, environment, at, send, steps_file):
    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    numbers, steps, cues = itertools.count(), [], [at]
    writing, create, remove_files = Folder.writing, Folder.create, Folder.remove_files

    def step(description):
        steps.append(description)
        if cues and (next(numbers) == at or (isinstance(at, str) and description.startswith(at))):
            cues.clear()
            os.kill(os.getpid(), send)

    @contextmanager
    def stepped_writing(folder, name, **options):
        step(f"before {name}")
        with writing(folder, name, **options) as sink:
            yield sink
            step(f"during {name}")
        step(f"after {name}")

    def stepped(method):
        def call(folder, name, *rest):
            step(f"before {name}")
            result = method(folder, name, *rest)
            step(f"after {name}")
            return result

        return call

    Folder.writing, Folder.create, Folder.remove_files = stepped_writing, stepped(create), stepped(remove_files)
    status = main(arguments)
    if steps_file:
        Path(steps_file).write_text(json.dumps(steps))
    sys.exit(status)
