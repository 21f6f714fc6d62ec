import subprocess
import sys

import pandas as pd
import pytest


@pytest.fixture(scope="session", params=["made-up", pytest.param("abc", marks=pytest.mark.slow)])
def plain_rows(request):
    """Lower-case texts without punctuation, which `str.split` tokenises as well as the product does."""
    if request.param == "abc":
        rows = pd.read_csv(request.getfixturevalue("shared_data") / "abc" / "first-10000.csv", dtype=str)
    else:
        rows = request.getfixturevalue("demo_rows")
    texts = rows.headline_text.str.lower().str.replace(r"[^a-z0-9]+", " ", regex=True).str.strip()
    return pd.DataFrame({"date": pd.to_datetime(rows.publish_date).dt.date, "text": texts})


@pytest.fixture(scope="session")
def output_and_modules():
    """Runs a command in a process of its own, and gives the words that it prints and the modules that it loads."""
    script = "import sys; from mining import cli\n"
    script += "cli.run_and_exit(lambda: cli.main() or print(*sys.modules, flush=True) or 0)"

    def call(*arguments):
        command = [sys.executable, "-c", script, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    return call
