"""The command loads only what a job uses, and the rest of each library still works when it is asked for."""

import json
import subprocess
import sys

import pytest

SCRIPT = """
import json, sys
from mining.lean_imports import import_leanly
import_leanly()
import mining

unused = ["distributed.client", "scipy.stats._stats_py", "sklearn.linear_model", "dask_ml.model_selection"]
results = mining.run(sys.argv[1], sys.argv[2], only="clusters", clusters=5, report=False)
loaded = [name for name in unused if name in sys.modules]

import distributed.core
import scipy.stats.contingency
from dask_ml.cluster import SpectralClustering
from scipy.stats import *
from sklearn.metrics import adjusted_rand_score
import sklearn.cluster

facts = [rankdata([5, 1]).tolist(), adjusted_rand_score([0, 1], [1, 0]), hasattr(sklearn.cluster, "absent")]
print(json.dumps([loaded, facts, results.table("documents")["cluster"].tolist()]))
"""


def test_a_job_gives_the_same_with_less_loaded(demo_csv, tmp_path):
    import mining

    output = subprocess.check_output([sys.executable, "-c", SCRIPT, demo_csv, tmp_path / "lean"])
    loaded, facts, clusters = json.loads(output)
    whole = mining.run(demo_csv, tmp_path / "whole", only="clusters", clusters=5, report=False)
    assert loaded == []
    assert facts == [[2, 1], 1, False]
    assert clusters == whole.table("documents")["cluster"].tolist()


NLTK_LAST = """
from mining.lean_imports import import_leanly
import_leanly()
import dask_ml.cluster.k_means, nltk, sklearn.metrics, sys
print("sklearn.svm" in sys.modules, sklearn.metrics.pairwise_distances_argmin_min([[4]], [[0], [5]])[0])
print(sklearn.metrics.adjusted_rand_score([0, 1], [1, 0]))
from distributed import Client
"""


def test_a_library_that_loads_after_its_optional_one_leaves_that_whole():
    assert subprocess.check_output([sys.executable, "-c", NLTK_LAST], text=True).split() == ["False", "[1]", "1.0"]


IN_ANY_ORDER = """
import importlib, importlib.util, os, pkgutil
from mining.lean_imports import _WAITING, import_leanly
import_leanly()
import dask.dataframe, distributed, sklearn

packages = [name for name in _WAITING if not name.startswith("numpy")] + ["sklearn"]
homes = {name: importlib.util.find_spec(name).submodule_search_locations for name in packages}
names = [module.name for name, home in homes.items() for module in pkgutil.iter_modules(home, f"{name}.")]
for name in (name for name in names if "._" not in name and "test" not in name):
    if not os.fork():
        try:
            importlib.import_module(name)
        except ModuleNotFoundError:  # an optional library
            pass
        except Exception as error:
            print(name, error, flush=True)
        os._exit(0)
    os.wait()
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_any_public_module_of_a_waiting_package_can_come_first():
    assert subprocess.check_output([sys.executable, "-c", IN_ANY_ORDER], text=True) == ""
