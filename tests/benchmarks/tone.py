"""Tone: its agreement with people's ratings, the time that it adds, and rows to judge by eye.

usage: python -m tests.benchmarks.tone [--rated RATED.csv ...] [--speed CORPUS.csv] [--sample CORPUS.csv]

A rated file has `text` and `valence`. A corpus has its text in the second column. The time is that of scoring tokens
that are already split, as in a run, on all cores, from reading the word lists on.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
from dask.system import CPU_COUNT
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from mining.text.cleaning import clean
from mining.text.sentiment_labels import METHODS
from mining.text.tokens import Tokens
from mining.text.tone import score_tone

PARTITION_ROWS = 125_000
SAMPLED = 100


def read_texts(path, column=1):
    return clean(pa.array(pd.read_csv(path, keep_default_na=False, dtype=str).iloc[:, column].tolist(), pa.string()))


def agreement(path):
    texts, ratings, vader = read_texts(path, 0), pd.read_csv(path)["valence"], SentimentIntensityAnalyzer()
    compounds = [vader.polarity_scores(text)["compound"] for text in texts.to_pylist()]
    ours, theirs = (np.corrcoef(scores, ratings)[0, 1] for scores in (score_tone(Tokens.split(texts)), compounds))
    print(f"{path}: Pearson r {ours:.3f} for tone, {theirs:.3f} for VADER")


def speed(path):
    texts = read_texts(path)
    partitions = [Tokens.split(texts[start : start + PARTITION_ROWS]) for start in range(0, len(texts), PARTITION_ROWS)]
    wall, cpu = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(CPU_COUNT) as pool:
        scores = np.concatenate(list(pool.map(score_tone, partitions)))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    neutral = np.mean(METHODS["tone"].signs(scores) == 0)
    print(f"{path}: {len(texts):,} rows in {wall:.2f} s ({cpu:.2f} CPU seconds), {neutral:.0%} neutral")


def sample(path):
    texts = read_texts(path)
    scores = score_tone(Tokens.split(texts))
    for row in np.random.default_rng(1).choice(np.flatnonzero(METHODS["tone"].signs(scores)), SAMPLED, replace=False):
        print(f"{scores[row]:+.2f} {texts[row]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for option in ("speed", "rated", "sample"):
        parser.add_argument(f"--{option}", nargs="+", default=[])
    arguments = parser.parse_args()
    for measure, paths in ((speed, arguments.speed), (agreement, arguments.rated), (sample, arguments.sample)):
        for path in paths:
            measure(path)
