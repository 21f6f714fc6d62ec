"""What makes two words the same term."""

from collections.abc import Callable
from functools import cache, lru_cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from mining.interpreter import in_turn
from mining.settings.text import Stemmer
from mining.text.language_codes import ENGLISH
from mining.text.stopwords import ACRONYMS

_REMEMBERED_WORDS = 500_000

# How every suffix of the two stemmers ends; some go only after two syllables. Many names end otherwise.
_SUFFIX = (
    r"(?:[sey]|ed|ing|[lct]i|ogi|[lu]l|ical|ional|izer|ator|ation|alism"
    r"|(?:[aeiouy].*[^aeiou].*){2}(?:al|er|ic|[ae]nt|ion|ism|ou))$"
)

# Stemmers and lemmatisers would merge these with unrelated words, or with stop words.
_UNCHANGED = frozenset(["us", "wales", "news", "aids", "isis", "paris", "texas", "united", "gas", *ACRONYMS])


def stem_words(words: pa.StringArray, stemmer: Stemmer, language: str = ENGLISH) -> pa.StringArray:
    if stemmer == "none":
        return words
    if language != ENGLISH:
        with in_turn:
            return pa.array(_stem_foreign(words.to_pylist(), stemmer, language), words.type)
    may_change = pc.match_substring_regex(words, "" if stemmer == "lemma" else _SUFFIX)
    changing = words.filter(may_change).to_numpy(zero_copy_only=False)
    if not len(changing):
        return words
    with in_turn:
        stems = list(map(_remembering(stemmer), changing))
    return pc.replace_with_mask(words, may_change, pa.array(stems, pa.string()))


def _stem_foreign(words: list[str], stemmer: Stemmer, language: str) -> list[str]:
    """By PyStemmer, which has twice as many of Snowball's languages as NLTK. Other languages' words stay whole."""
    if stemmer == "lemma":
        from simplemma import lemmatize
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        if language in SUPPORTED_LANGUAGES:
            return [lemmatize(word, language).lower() for word in words]
    import Stemmer as snowball

    try:
        return list(snowball.Stemmer(language, 0).stemWords(words))
    except KeyError:
        return words


@cache
def _remembering(stemmer: Stemmer) -> Callable[[str], str]:
    """Partitions share most of their words, so a process stems each word once."""
    stem = _load(stemmer)
    return lru_cache(_REMEMBERED_WORDS)(lambda word: word if word in _UNCHANGED else stem(word))


def _load(stemmer: Stemmer) -> Callable[[str], str]:
    if stemmer == "lemma":
        from simplemma import lemmatize

        lemma = partial(lemmatize, lang="en")
        return lambda word: lemma(word).lower()
    from nltk.stem import PorterStemmer, SnowballStemmer

    stem: Callable[[str], str] = PorterStemmer().stem if stemmer == "porter" else SnowballStemmer("english").stem
    return stem
