"""The report's size, how long it takes to write and to open, and what it adds to a run.

usage: python -m tests.benchmarks.report CORPUS    (a file or folder of headlines; needs Chromium)
"""

import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import mining
from tests.benchmarks.timing import CORE_JOB, HEADLINES, measure, print_header, print_row
from tests.report.browsing import QUIET

OPENINGS = 3
STOPWATCH = b"""<script type="module">
if (document.querySelector(".chart .trace")) document.title = `drawn ${performance.now()}`;
</script>"""


def seconds_to_open(path):
    """From the start of navigation until the charts in view are drawn and the controls answer.

    In plain Chromium, as a reader has it: under Playwright, Plotly takes about twice as long to start.
    """
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "report.html"
        copy.write_bytes(path.read_bytes() + STOPWATCH)
        flags = ["--headless", "--no-sandbox", f"--user-data-dir={scratch}/profile", "--window-size=1280,900", *QUIET]
        page = subprocess.run(["chromium", *flags, "--dump-dom", copy.as_uri()], capture_output=True, check=True).stdout
    return float(re.search(rb"<title>drawn ([\d.]+)</title>", page)[1]) / 1000


def main(corpus):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "default"
        core = measure([*HEADLINES, "run", corpus, "--out", Path(scratch) / "core", *CORE_JOB]).seconds
        default = measure([*HEADLINES, "run", corpus, "--out", out]).seconds
        manifest, page = mining.open(out).snapshot.manifest, out / "report.html"
        opening = statistics.median(seconds_to_open(page) for _ in range(OPENINGS))
        print_header("Rows", "Size", "Writing", "Opening", "Core job", "Default run", "Ratio")
        print_row(
            f"{manifest.counts.documents:,}",
            f"{page.stat().st_size / 1e6:.1f} MB",
            *(f"{seconds:.2f} s" for seconds in (manifest.timings["report"], opening, core, default)),
            f"{default / core:.2f}",
        )


if __name__ == "__main__":
    main(sys.argv[1])
