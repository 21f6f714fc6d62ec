"""Terms and similarities by plain loops, for lower-case texts without punctuation."""

from functools import cache
from itertools import pairwise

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
