import pyarrow as pa
import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st
from iso639 import Lang
from nltk.stem import SnowballStemmer

from mining.settings import Settings
from mining.text.habits import Habits
from mining.text.language import ALL_ENGLISH, judge_languages, learn_mix
from mining.text.language_codes import language_code
from mining.text.stems import stem_words
from mining.text.terms import Terms
from mining.text.words import Words, split_words, stop_list
from tests.text.test_words import listed

FOREIGN = {
    "Die Regierung will die Steuern senken": "de",
    "Bundesregierung plant umfassende Steuerreform": "de",
    "Le gouvernement annonce une baisse des impôts": "fr",
    "El Gobierno anuncia una bajada de impuestos": "es",
    "Il governo annuncia un taglio delle tasse": "it",
    "Kabinet wil de belasting voor gezinnen verlagen": "nl",
    "Правительство снизит налоги": "ru",
    "政府が減税を発表": "ja",
    "政府宣布减税计划": "zh",
    "รัฐบาลประกาศลดภาษี": "th",
}
ENGLISH = [
    "Corrections",
    "Die Hard star dies",
    "wagga wagga floods",
    "De Niro in Los Angeles",
    "Café owner wins",
    "United sack manager Van Gaal",
    "Zelenskyy meets Erdoğan",
    "OIL UP",
    "Q3 EBITDA",
    "2024",
]


def judged(texts, mix):
    texts = pa.array(texts, pa.string())
    return judge_languages(texts, split_words(texts), mix).to_pylist()


def terms_of(texts, languages, **settings):
    settings = Settings.of(settings)
    return Terms.of(Words.of(split_words(pa.array(texts)), pa.array(languages), settings), settings)


def test_clear_headlines_are_known_among_english_ones():
    assert judged([*FOREIGN, *ENGLISH], ALL_ENGLISH) == [*FOREIGN.values()] + ["en"] * len(ENGLISH)


def test_short_english_headlines_stay_english_in_a_mixed_corpus():
    texts = [*FOREIGN, *ENGLISH]
    assert judged(texts, learn_mix(pa.array(texts))) == [*FOREIGN.values()] + ["en"] * len(ENGLISH)


def test_the_corpus_settles_what_a_few_words_leave_open():
    assert judged(["Bayern siegt", "Die Band hat Mut", "2024"], {"de": 1.0}) == ["de"] * 3
    assert judged(["首相辞任表明"], {"ja": 1.0}) == ["ja"]


def test_a_night_adds_to_the_mix():
    night = Habits(mix=learn_mix(pa.array(["Die Regierung will die Steuern senken"])))
    assert Habits(mix=ALL_ENGLISH).then(night).mix == {"de": 0.5, "en": 0.5}


@given(st.lists(st.sampled_from([*FOREIGN, *ENGLISH, ""]), max_size=6))
def test_a_texts_language_and_terms_do_not_depend_on_its_neighbours(texts):
    def keys(some):
        terms = terms_of(pa.array(some, pa.string()), pa.array(judged(some, ALL_ENGLISH), pa.string()))
        return terms.hashes[terms.spellings.ids].tolist()

    assert keys(texts) == [key for text in texts for key in keys([text])]


@pytest.mark.parametrize(
    ("written", "code"),
    [
        *[(name, "en") for name in ("en", "en-US", "EN_gb", "eng", "ENGLISH")],
        *[(name, "de") for name in ("ger", "deu", "German")],
        ("zh-Hant", "zh"),
        ("nb", "no"),
        *[(name, None) for name in ("", "und", "unknown", "7", "n/a")],
    ],
)
def test_codes(written, code):
    assert language_code(written) == code


@pytest.mark.parametrize("name", sorted({*Stemmer.algorithms()} - {"porter", "dutch_porter"}))
def test_each_snowball_language_has_its_stemmer_and_a_stop_list(name):
    code = language_code(name) or Lang("Southern Sotho").pt1
    assert len(stop_list(Settings.of({}), code)) >= 25
    words = ["nationalen", "continuaciones", "государствами", "الحكومات"]
    if code != "en":
        assert stem_words(pa.array(words), "snowball", code).to_pylist() == Stemmer.Stemmer(name).stemWords(words)


def test_each_row_has_its_own_stop_words_and_stems():
    texts = [
        "They die in the war",
        "Die Regierungen war für die Regierung",
        "L'économie et l'un des pays",
        "Война и мы",
    ]
    terms = terms_of(texts, ["en", "de", "fr", "ru"])
    assert listed(terms.spellings) == [["die", "war"], ["regierungen", "regierung"], ["l'économie", "pays"], ["война"]]
    assert len({SnowballStemmer("german").stem(word) for word in ("regierungen", "regierung")}) == 1
    assert terms.count()[[1]].data.tolist() == [2]
    assert terms_of(["l'économie économies"], ["fr"]).count().data.tolist() == [2]


def test_a_users_stop_words_hold_in_every_language():
    assert listed(terms_of(["Die Stadt wächst"], ["de"], add_stop_words="Stadt").spellings) == [["wächst"]]
    assert listed(terms_of(["Die Stadt"], ["de"], stop_words="none", stemmer="lemma").spellings) == [["die", "stadt"]]
