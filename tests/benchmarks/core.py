"""Time the core job beside the three peers, as whole processes that take turns.

usage: python -m tests.benchmarks.core [CORPUS.csv...] [--rounds 3] [--peers expert,spark,notebook]

Needs uv on PATH, which installs each peer's own libraries, and Java 17 for Spark.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from tests.benchmarks.timing import CORE_JOB, HEADLINES, made_up_corpus, measure, print_header, print_row

PEERS = Path(__file__).with_name("peers")
SLOW = ("notebook",)  # it takes several minutes, and runs in the first round only
OURS = {"threads": [], "two worker processes": ["--workers", "2"]}


def time_once(contender, corpus):
    with tempfile.TemporaryDirectory() as out:
        if contender in OURS:
            return measure([*HEADLINES, "run", corpus, "--out", out, *CORE_JOB, *OURS[contender]])
        return measure(["uv", "run", "--compile-bytecode", "--script", PEERS / f"{contender}.py", corpus, out])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="*", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", default="expert,spark,notebook")
    arguments = parser.parse_args()
    contenders = [*OURS, *filter(None, arguments.peers.split(","))]

    with tempfile.TemporaryDirectory() as folder:
        # Installing and compiling happen once on a machine, and are not what is being compared.
        warm_up = made_up_corpus(folder, 2_000)
        for contender in contenders:
            time_once(contender, warm_up)
        print_header("Corpus", "Contender", "Seconds", "Peak GB", *(f"Time against {ours}" for ours in OURS))
        for corpus in arguments.corpora or [made_up_corpus(folder, 1_000_000)]:
            turns = [contenders] + [[name for name in contenders if name not in SLOW]] * (arguments.rounds - 1)
            rounds = [{name: time_once(name, corpus) for name in names} for names in turns]
            for name in contenders:
                its = [times for times in rounds if name in times]
                ratios = [median(times[name].seconds / times[ours].seconds for times in its) for ours in OURS]
                seconds = median(times[name].seconds for times in its)
                peak = max(times[name].peak_gb for times in its)
                print_row(corpus.name, name, f"{seconds:.1f}", f"{peak:.2f}", *(f"{ratio:.1f}" for ratio in ratios))


if __name__ == "__main__":
    main()
