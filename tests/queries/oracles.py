"""Terms, similarities and queries by plain loops, for lower-case texts without punctuation."""

from datetime import date, timedelta
from functools import cache
from itertools import pairwise
from random import Random

import pandas as pd
from hypothesis import strategies as st
from nltk.stem import PorterStemmer, SnowballStemmer
from simplemma import lemmatize

from mining.text.stems import _UNCHANGED
from mining.text.stopwords import ENGLISH

_STEMMERS = {
    "snowball": SnowballStemmer("english").stem,
    "porter": PorterStemmer().stem,
    "lemma": lambda word: lemmatize(word, lang="en").lower(),
    "none": str,
}


@cache
def stem(word, stemmer="snowball"):
    return word if word in _UNCHANGED else _STEMMERS[stemmer](word)


def words_of(text):
    return [word for word in text.split() if len(word) > 1]


def terms_of(text, stemmer="snowball", stop_words=ENGLISH, word_pairs=False):
    terms = [stem(word, stemmer) for word in words_of(text) if word not in stop_words and not word.isdigit()]
    return terms + [" ".join(pair) for pair in pairwise(terms) if word_pairs]


def jaccard(left, right, n=1):
    left, right = (
        {tuple(words[i : i + n]) for i in range(len(words) - n + 1)} for words in map(words_of, (left, right))
    )
    return len(left & right) / max(len(left | right), 1)


WORDS = ["oil", "flood", "floods", "flooded", "florida", "price", "prices", "bank", "of", "the", "a", "2008", "war"]


def made_up_rows(size, seed=0):
    """Short texts of few words, so that phrases and repeats are common."""
    random = Random(seed)
    days = [None, *(date(2019, 11, 20) + timedelta(day) for day in [*range(60), *range(130, 150)])]
    return pd.DataFrame(
        {
            "date": random.choices(days, k=size),
            "text": [" ".join(random.choices(WORDS, k=random.randint(2, 6))) for _ in range(size)],
            "desk": random.choices(["City", "World news", "Sport", ""], k=size),
            "source": random.choices(["Gazette", "Herald"], k=size),
            "length": random.choices(["5", "40", "300", "n/a"], k=size),
        }
    )


def bracketed_queries():
    """A query, and a function that says whether a list of words matches it."""

    def word(written):
        if len(written) == 1 or written in ENGLISH:
            return written, lambda words: written in words
        return written, lambda words: stem(written) in map(stem, words)

    def prefix(written):
        return f"{written}*", lambda words: any(word.startswith(written) for word in words_of(" ".join(words)))

    def phrase(run):
        return f'"{" ".join(run)}"', lambda words: any(words[at : at + len(run)] == run for at in range(len(words)))

    def combined(form, left, right):
        written, rule = form
        return written.format(left[0], right[0]), lambda words: rule(left[1](words), right[1](words))

    forms = [
        ("({} AND {})", lambda left, right: left and right),
        ("({} OR {})", lambda left, right: left or right),
        ("({} {})", lambda left, right: left or right),
        ("({} -{})", lambda left, right: left and not right),
        ("({} NOT {})", lambda left, right: left and not right),
        ("(NOT {} AND {})", lambda left, right: not left and right),
        ("({} OR NOT {})", lambda left, right: left or not right),
    ]
    terms = st.one_of(
        st.sampled_from([*WORDS, "flooding", "absent"]).map(word),
        st.sampled_from(["flo", "flood", "pr", "o", "20", "zz"]).map(prefix),
        st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(phrase),
    )
    return st.recursive(terms, lambda parts: st.builds(combined, st.sampled_from(forms), parts, parts), max_leaves=5)
