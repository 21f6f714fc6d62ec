"""Time the default run beside a peer that encodes every headline, then a search by meaning and a night.

usage: python -m tests.benchmarks.meaning [CORPUS.csv...] [--rounds 3] [--no-peer]

Needs uv on PATH. The peer runs once, and takes about ten minutes for a million headlines on two cores.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from mining.features.meaning import DEFAULT_MODEL
from tests.benchmarks.timing import HEADLINES, made_up_corpus, measure, print_header, print_row

PEER = Path(__file__).with_name("peers") / "embedder.py"


def time_peer(corpus):
    with tempfile.TemporaryDirectory() as out:
        return measure(["uv", "run", "--compile-bytecode", "--script", PEER, corpus, out])


def time_ours(corpus, night, model):
    with tempfile.TemporaryDirectory() as out:
        measure_of_search = "cosine" if model == "none" else "meaning"
        return {
            "run": measure([*HEADLINES, "run", corpus, "--out", out, "--model", model]),
            "search": measure([*HEADLINES, "search", out, "auto job cuts", "--measure", measure_of_search]),
            "night": measure([*HEADLINES, "update", night, "--out", out]),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="*", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        # Installing, fetching the model and compiling happen once on a machine, and are not what is being compared.
        warm_up, night = made_up_corpus(folder, 2_000), made_up_corpus(folder, 3_000, seed=1)
        time_ours(warm_up, night, DEFAULT_MODEL)
        if not arguments.no_peer:
            time_peer(warm_up)
        print_header("Corpus", "Contender", "Run, seconds", "Peak GB", "Against the default", "Search", "Night")
        for corpus in arguments.corpora or [made_up_corpus(folder, 1_000_000)]:
            models = {"Default": DEFAULT_MODEL, "`--model none`": "none"}
            rounds = [
                {name: time_ours(corpus, night, model) for name, model in models.items()}
                for _ in range(arguments.rounds)
            ]
            default = median(times["Default"]["run"].seconds for times in rounds)
            for name in models:
                run, *others = (median(t[name][step].seconds for t in rounds) for step in ("run", "search", "night"))
                peak = max(times[name]["run"].peak_gb for times in rounds)
                print_row(corpus.name, name, *(f"{value:.2f}" for value in (run, peak, run / default, *others)))
            if not arguments.no_peer:
                seconds, peak = time_peer(corpus)
                print_row(corpus.name, "Embedder", f"{seconds:.0f}", f"{peak:.2f}", f"{seconds / default:.1f}", "", "")


if __name__ == "__main__":
    main()
