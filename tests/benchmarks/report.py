"""The report's size, how long it takes to write and to open, and what it adds to a run.

usage: python -m tests.benchmarks.report CORPUS    (a file or folder of headlines; needs Chromium)
"""

import statistics
import sys
import tempfile
from pathlib import Path

import mining
from tests.benchmarks.timing import CORE_JOB, HEADLINES, measure, print_header, print_row
from tests.report.browsing import Reader, chromium

OPENINGS = 3


def seconds_to_open(browser, path):
    """From the start of navigation until the charts in view are drawn and the controls answer."""
    reader = Reader(browser, path)
    ready = reader.page.evaluate("performance.getEntriesByType('navigation')[0].loadEventEnd")
    assert reader.page.locator("#chart-volume .trace").count() and not reader.problems
    reader.page.close()
    return ready / 1000


def main(corpus):
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        out = Path(scratch) / "default"
        core = measure([*HEADLINES, "run", corpus, "--out", Path(scratch) / "core", *CORE_JOB]).seconds
        default = measure([*HEADLINES, "run", corpus, "--out", out]).seconds
        manifest, page = mining.open(out).snapshot.manifest, out / "report.html"
        opening = statistics.median(seconds_to_open(browser, page) for _ in range(OPENINGS))
        print_header("Rows", "Size", "Writing", "Opening", "Core job", "Default run", "Ratio")
        print_row(
            f"{manifest.counts.documents:,}",
            f"{page.stat().st_size / 1e6:.1f} MB",
            *(f"{seconds:.2f} s" for seconds in (manifest.timings["report"], opening, core, default)),
            f"{default / core:.2f}",
        )


if __name__ == "__main__":
    main(sys.argv[1])
