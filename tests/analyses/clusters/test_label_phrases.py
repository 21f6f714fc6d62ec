import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from mining.analyses.clusters.naming import _by_phrases, _told_apart
from mining.analyses.clusters.phrases import leading_phrases


def phrases_of(texts, terms):
    weights = csr_array([[float(term in text.lower().replace(".", "").split()) for term in terms] for text in texts])
    return leading_phrases(pa.array(texts), weights, np.arange(len(terms)), terms)


def test_a_phrase_takes_the_place_of_a_word_that_it_holds():
    texts = ["On Chemical Weapons"] * 4 + ["A Chemical Leak", "The Chemical Trade", "No Chemical Ban", "Its Chemical"]
    (phrase,) = phrases_of(texts, ["chemical", "weapons"])
    assert (phrase.text, phrase.rows.sum()) == ("Chemical Weapons", 8)


def test_a_word_is_not_narrowed_to_a_phrase_that_few_of_its_texts_have():
    texts = ["On Tax Evasion"] * 3 + ["A Tax", "The Tax", "No Tax", "Its Tax", "Of Tax"]
    assert [phrase.text for phrase in phrases_of(texts, ["tax", "evasion"])] == ["Tax"]


def test_initials_keep_their_last_dot_and_empty_words_make_no_label():
    texts = ["How the U.S. Gets a Million", "Why the U.S. Gets It"]
    assert [phrase.text for phrase in phrases_of(texts, ["gets", "million", "us"])] == ["U.S."]


def test_one_word_is_followed_by_examples_and_a_longer_phrase_is_not():
    texts = ["In Egypt to Morsi", "Of Egypt and Cairo", "For Egypt", "On Visual Studio"] * 3
    options = [_by_phrases(phrases_of(texts, terms))[0] for terms in (["egypt", "morsi", "cairo"], ["visual", "cairo"])]
    assert _told_apart(options) == ["Egypt: Morsi, Cairo", "Visual Studio"]
