"""Time nightly updates against a full run, and check that they add up to it.

usage: python -m tests.benchmarks.nightly HISTORY... [--nights 100]

Each HISTORY is a CSV file or a folder of them, with publish_date and headline_text columns. The last days of the
last one are held back and arrive a night at a time, one of them late. The first and last three are timed.
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from statistics import median

import pandas as pd

import mining
from tests.benchmarks.timing import HEADLINES, measure, print_header, print_row

BUSY_DAY = 1_000


def split_off_nights(history, nights, folder):
    """Write all but the last busy days to `folder`, and return those days."""
    files = sorted(history.glob("*.csv")) if history.is_dir() else [history]
    for file in files[:-1]:
        shutil.copy(file, folder)
    rows = pd.read_csv(files[-1], keep_default_na=False)
    sizes = rows.publish_date.value_counts().sort_index()
    is_held = rows.publish_date.isin(sizes.index[sizes >= BUSY_DAY][-nights:])
    rows[~is_held].to_csv(folder / files[-1].name, index=False)
    days = [day for _, day in rows[is_held].groupby("publish_date")]
    return [*days[:3], *days[4:7], days[3], *days[7:]]


def totals(out):
    results = mining.open(out)
    sentiment = results.table("sentiment").groupby(["method", "label"])["count"].sum()
    return results.manifest["counts"], results.table("ngrams").to_dict(), sentiment.to_dict()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("histories", nargs="+", type=Path)
    parser.add_argument("--nights", type=int, default=100)
    arguments = parser.parse_args()
    print_header("History", "Full run", "Nights", "Rows a night", "First 3", "Last 3", "Totals equal")
    for history in arguments.histories:
        with tempfile.TemporaryDirectory() as name:
            incoming, updated, full = (Path(name) / part for part in ("incoming", "updated", "full"))
            incoming.mkdir()
            days = split_off_nights(history, arguments.nights, incoming)
            measure([*HEADLINES, "run", incoming, "--out", updated])
            seconds = []
            for night, day in enumerate(days):
                day.to_csv(incoming / f"night-{night:03d}.csv", index=False)
                if 3 <= night < len(days) - 3:
                    mining.update(incoming, updated)
                else:
                    seconds.append(measure([*HEADLINES, "update", incoming, "--out", updated]).seconds)
            whole = measure([*HEADLINES, "run", incoming, "--out", full]).seconds
            first, last = (f"{median(times):.2f} s" for times in (seconds[:3], seconds[3:]))
            rows = round(median(map(len, days)))
            print_row(history.name, f"{whole:.1f} s", len(days), rows, first, last, totals(updated) == totals(full))


if __name__ == "__main__":
    main()
