"""Write mining/text/tone/lists/similar.toml: values for the English words that the other tone lists lack.

A sentence encoder places every word, and a kernel ridge regression carries the listed values over to their neighbours.
Such a guess is too faint to make a headline good or bad alone. It counts for more if VADER agrees. No corpus is used.

    python jobs/widen_tone_words.py mining/text/tone/lists/similar.toml
"""

import math
import re
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

import numpy as np
from simplemma.strategies import DefaultDictionaryFactory
from sklearn.kernel_ridge import KernelRidge
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from mining.features.meaning import DEFAULT_MODEL
from mining.features.meaning.encoder import load_encoder
from mining.text.stopwords import ENGLISH
from mining.text.textblob_lists import read_list as read_textblob_list
from mining.text.tone.lexicon import LISTS, Role, inflections, read_list

FAINT, AGREED = 0.15, 0.25  # what a guess is worth alone, and with VADER behind it
CLEAR_GUESS, LEANING = 0.2, 0.1  # how far from 0 a guess must be in those two cases
CLEAR_IN_VADER = 1.3  # of 4
# An encoder has prejudices, so it gets no say on words for kinds of people, or on slurs.
ABOUT_PEOPLE = r"(?:ist|ism|ian|ish|ese|m[ae]n)$|sex|gender|rac[ei]|ethni|migra|relig"
SLUR = r"^(?:nig+[ae]r|negr|fag|whor|slut|dyke)"
PRESUMED_NEUTRAL = 3_000  # most unlisted words have no tone, and the regression must learn that too


def main(path):
    entries = [
        (word, role, numbers) for name in LISTS[1:] for role, numbers, words in read_list(name) for word in words
    ]
    taken = {form for word, _, _ in entries for form in (word, *inflections(word))} | ENGLISH
    listed = {w: numbers["value"] for w, role, numbers in entries if role in (Role.MOOD, Role.THING) and w.isalpha()}
    vader = SentimentIntensityAnalyzer().lexicon
    words = sorted(ordinary_words() - taken)

    encode = load_encoder(DEFAULT_MODEL).encode
    vectors, known = encode(words), encode([*listed])
    plain = np.random.default_rng(0).choice([i for i, w in enumerate(words) if w not in vader], PRESUMED_NEUTRAL, False)
    model = KernelRidge(kernel="rbf", gamma=1.0, alpha=0.7)
    model.fit(np.vstack([known, vectors[plain]]), np.concatenate([[*listed.values()], np.zeros(len(plain))]))

    groups = defaultdict(list)
    for word, guess in zip(words, np.concatenate([model.predict(v) for v in np.array_split(vectors, 10)]), strict=True):
        if value := settle(guess, vader.get(word, 0.0)):
            groups[value].append(word)
    Path(path).write_text(as_toml(groups), "utf-8")


def ordinary_words():
    """Lower-case dictionary forms that Brill's lexicon has too. Names must carry no tone."""
    lemmas = DefaultDictionaryFactory().get_dictionary("en")
    tagged = (entry[:2] for entry in read_textblob_list("lexicon") if entry[1:])
    common = {word for word, tag in tagged if tag in ("NN", "JJ", "VB", "RB", "VBN", "VBG") and word.islower()}
    words = {word for word in common if word.isalpha() and len(word) > 3 and lemmas.get(word, "").islower()}
    return {word for word in words if not re.search(f"{ABOUT_PEOPLE}|{SLUR}", word)}


def settle(guess, in_vader):
    if guess * in_vader > 0 and abs(in_vader) >= CLEAR_IN_VADER and abs(guess) >= LEANING:
        return math.copysign(AGREED, guess)
    return math.copysign(FAINT, guess) if guess * in_vader >= 0 and abs(guess) >= CLEAR_GUESS else 0.0


def as_toml(groups):
    parts = ["# Written by jobs/widen_tone_words.py. To change a word, list it in another file here, which overrules."]
    for value, words in sorted(groups.items()):
        parts.append(f"[[mood]]\nvalue = {value}\nwords = '''\n{textwrap.fill(' '.join(words), 120)}\n'''")
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    main(sys.argv[1])
