"""Imported by the process from which local workers are forked, so that each starts with the libraries loaded."""

import atexit
import gc
import os
import pickle
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from mining.engine.backends import WARM_UP_FILE
from mining.lean_imports import import_leanly

if WARM_UP_FILE in os.environ:
    gc.disable()
    import_leanly()
    import_module("distributed")
    with suppress(Exception):  # the task that needs what failed will report it
        pickle.loads(Path(os.environ[WARM_UP_FILE]).read_bytes())()
    gc.freeze()  # or each worker's collector would copy every page that it shares with this process
    gc.set_threshold(200_000)  # tasks make long lists of strings, and little cyclic garbage
    gc.enable()
    atexit.register(os._exit, 0)  # without freeing every object in turn
