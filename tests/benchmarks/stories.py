"""How good are the stories, and what do they cost?

usage: python -m tests.benchmarks.stories labelled FILE       B-cubed F1 against the column `label`
       python -m tests.benchmarks.stories events FILE         F1 against the events in the column `keywords`
       python -m tests.benchmarks.stories nights FILE DAY     thirty updates from that day, against one run
       python -m tests.benchmarks.stories time FILE           the default run, without stories and with them
"""

import argparse
import sys
import tempfile
from pathlib import Path

import pandas as pd

import mining
from tests.analyses.stories.news import b_cubed, placed
from tests.benchmarks.timing import HEADLINES, count_rows, measure, print_header, print_row

ALONE = {"only": "stories", "report": False}


def labelled(arguments, folder):
    rows = placed(mining.run(arguments.file, folder / "out", keep="label", model=arguments.model, **ALONE))
    print(f"B-cubed F1: {100 * b_cubed(pd.factorize(rows.label)[0], rows.story):.1f}")


def events(arguments, folder):
    """An event is a keyword of at least 50 distinct headlines, whose middle 70% span at most 45 days."""
    rows = placed(mining.run(arguments.file, folder / "out", keep="keywords", model=arguments.model, **ALONE))
    rows = rows[~rows.is_duplicate].assign(date=lambda rows: pd.to_datetime(rows.date))
    sizes, scores = rows.story.value_counts(), {}
    for keyword, own in rows.assign(keyword=rows.keywords.str.split("; ")).explode("keyword").groupby("keyword"):
        if keyword and len(own) >= 50 and own.date.quantile(0.85) - own.date.quantile(0.15) <= pd.Timedelta(days=45):
            shared = own.story[own.story >= 0].value_counts()
            scores[keyword] = max(2 * shared / (sizes[shared.index] + len(own)), default=0)
    print(pd.Series(scores).round(2).to_string(), f"\nMean F1: {pd.Series(scores).mean():.3f}")


def nights(arguments, folder):
    rows = pd.read_csv(arguments.file, dtype=str, keep_default_na=False)
    night = (pd.to_datetime(rows.iloc[:, 0]) - pd.Timestamp(arguments.day)).dt.days.clip(lower=-1)
    states, options = [], ALONE | {"model": arguments.model}
    for number, part in rows[(night < 30)].groupby(night):
        part.to_csv(folder / f"{number + 1:02}.csv", index=False)
        members = mining.update(folder / "*.csv", folder / "nightly", **options).table("story_members")
        states.append(members.set_index("position").story)
    nightly = placed(mining.open(folder / "nightly"))
    full = placed(mining.run(folder / "*.csv", folder / "full", **options))
    is_new = pd.to_datetime(full.date) >= arguments.day
    for name, chosen in {"all": is_new, "in a story": is_new & ((full.story >= 0) | (nightly.story >= 0))}.items():
        print(f"B-cubed F1, the nights' rows, {name}: {100 * b_cubed(full.story[chosen], nightly.story[chosen]):.1f}")
    published = pd.concat(states).reset_index().drop_duplicates()
    moved = nightly.story[published.position].to_numpy() != published.story
    ids = set(published.story)
    print(f"{len(ids)} ids published, {len(ids - set(nightly.story))} withdrawn; {moved.sum()} rows left their story")


def time(arguments, folder):
    rows, command = count_rows(arguments.file), [*HEADLINES, "run", arguments.file, *arguments.flags]
    print_header("Run", "Seconds", "Microseconds a row", "Peak GB")
    for name, flags in {"Default": [], "With stories": ["--with", "stories"]}.items():
        seconds, peak = measure([*command, "--out", folder / str(len(flags)), *flags])
        print_row(name, f"{seconds:.1f}", f"{1e6 * seconds / rows:.1f}", f"{peak:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["labelled", "events", "nights", "time"])
    parser.add_argument("file", type=Path)
    parser.add_argument("day", nargs="?")
    parser.add_argument("--model")
    parser.add_argument("--flags", nargs=argparse.REMAINDER, default=[], help="for the timed runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        getattr(sys.modules[__name__], arguments.measure)(arguments, Path(folder))


if __name__ == "__main__":
    main()
