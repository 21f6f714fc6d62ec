"""Time count, contrast and focus on stored results.

usage: python -m tests.benchmarks.questions [OUT...]

With no OUT, a million made-up headlines are mined first. Each time is the best of three.
"""

import argparse
import tempfile
from itertools import accumulate
from pathlib import Path

import mining
from tests.benchmarks.timing import HEADLINES, made_up_corpus, measure, print_header, print_row

FOCUSED_ROWS = 50_000


def cases(out, folder):
    results = mining.open(out)
    word, other = results.table("terms").term[[20, 200]]
    phrase = results.table("ngrams").query("n == 2 and not has_stop_word").ngram.iloc[20]
    days = results.count(by="day").dropna(subset="day")
    first, last = days.day.iloc[0], days.day.iloc[-1]

    def day_after(rows):
        return days.day.iloc[sum(total < rows for total in accumulate(days.rows))]

    middle = days.rows.sum() / 2
    before = days.day[days.day < day_after(middle)].iloc[-1]
    slice_ = ["--since", day_after(middle), "--until", day_after(middle + FOCUSED_ROWS)]
    return {
        "`count`, one word": ["count", out, word, "--by", "month"],
        "`count`, a phrase and two words": ["count", out, f'"{phrase}" OR {word} -{other}', "--by", "month"],
        "`count` by cluster": ["count", out, word, "--by", "cluster"],
        "`contrast` of two halves": [
            "contrast",
            out,
            "--by",
            "date",
            f"{first}..{before}",
            f"{day_after(middle)}..{last}",
        ],
        "`contrast` of twelve clusters": ["contrast", out, "--by", "cluster"],
        f"`focus` on {FOCUSED_ROWS:,} rows": ["focus", out, "--out", folder / "focus", "--replace", *slice_],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("outs", nargs="*", metavar="OUT", help="results of a default run")
    outs = parser.parse_args().outs
    with tempfile.TemporaryDirectory() as scratch:
        if not outs:
            outs = [Path(scratch, "results")]
            measure([*HEADLINES, "run", made_up_corpus(scratch, 1_000_000), "--out", outs[0]])
        print_header("Command", "Rows", "Seconds", "Peak GB")
        for number, out in enumerate(outs):
            rows = mining.open(out).manifest["counts"]["documents"]
            for name, command in cases(out, Path(scratch, str(number))).items():
                best = min(measure([*HEADLINES, *command]) for _ in range(3))
                print_row(name, f"{rows:,}", f"{best.seconds:.2f}", f"{best.peak_gb:.2f}")


if __name__ == "__main__":
    main()
