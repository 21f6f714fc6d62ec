import mmh3
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mining.errors import InputError
from mining.settings import Settings
from mining.text.cleaning import clean
from mining.text.hashing import hash_128
from mining.text.tokens import Tokens
from mining.text.words import Words, split_words, stop_list


def listed(tokens):
    spelt = tokens.vocabulary.take(tokens.ids).to_pylist()
    return [spelt[start:stop] for start, stop in zip(tokens.offsets[:-1], tokens.offsets[1:], strict=True)]


def words_of(*texts):
    return listed(split_words(clean(pa.array(texts, pa.string()))))


def kept_words(text, **settings):
    words = Words(split_words(pa.array([text])), stop_list(Settings.of(settings)))
    return listed(words.tokens.where(~words.is_stop[words.tokens.ids]))[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("U.S. and US and U.S", "us and us and us"),
        ("U.S.-led talks on S.Korea's won", "us led talks on korea won"),
        ("S&P's chief: don't panic", "s&p chief don't panic"),
        ("Obama’s plan, farmers' fears", "obama plan farmers fears"),
        ("Café in Zürich: Москва, हिन्दी", "café in zürich москва हिन्दी"),
        ("A $1,000 fine, up 2.5pct", "1,000 fine up 2.5pct"),
        ("UPDATE 2-Oil falls", "oil falls"),
        ("RPT-UPDATE 1-WRAPUP 3-Oil falls", "oil falls"),
        ("CORRECTED - (OFFICIAL)-Oil falls", "oil falls"),
        ("update 1-oil falls", "oil falls"),
        ("Breaking: Oil falls", "oil falls"),
        ("US-China talks need an update", "us china talks need an update"),
        ("Text-message ban", "text message ban"),
        ("Z\ufffdrich votes \ufffd\ufffd again", "votes again"),
        ("台風が九州に上陸、ＮＨＫが速報", "台風 九州 上陸 nhk 速報"),
        ("中国经济持续增长", "中国 经济 持续 增长"),
        ("รัฐบาลประกาศมาตรการ", "รัฐบาล ประกาศ มาตรการ"),
        ("容疑者と投資家", "容疑者 投資家"),
        ("BRIEF-", ""),
        ("!!! ?", ""),
    ],
)
def test_words(text, words):
    assert words_of(text) == [words.split()]


@pytest.mark.parametrize("text", ["CO₂ rises", "(CO₂) rises", "CO₂, rises", "CO₂-rises"])
def test_a_word_is_the_same_beside_a_mark(text):
    assert words_of(text) == [["co₂", "rises"]]


def test_acronyms_are_stop_words_only_without_mixed_case():
    assert kept_words("WHO warns who runs IT, and it fails") == ["WHO", "warns", "runs", "IT", "fails"]
    assert kept_words("WHO RUNS IT") == ["runs"]
    assert kept_words("WHO's chief") == ["WHO", "chief"]


def test_news_words_are_not_stop_words():
    assert kept_words("the fire bill is of interest to us") == ["fire", "bill", "interest", "us"]


def test_users_extend_or_replace_the_stop_list():
    text = "The U.S. buys IT in bulk"
    assert kept_words(text, add_stop_words=["U.S.", "it"]) == ["buys", "bulk"]
    assert kept_words(text, stop_words="bulk") == ["the", "us", "buys", "IT", "in"]
    assert kept_words(text, stop_words="none") == ["the", "us", "buys", "IT", "in", "bulk"]


def test_a_stop_list_can_be_a_file(tmp_path):
    (tmp_path / "words.txt").write_text("Buys\r\nbulk, U.S.\n", "utf-8-sig")
    assert kept_words("The U.S. buys oil in bulk", add_stop_words=str(tmp_path / "words.txt")) == ["oil"]
    with pytest.raises(InputError, match=r"absent\.txt"):
        kept_words("Oil", stop_words="absent.txt")


@given(st.lists(st.text("aB.'&-1 é\n:UPDATE", max_size=30), max_size=8))
def test_a_texts_words_do_not_depend_on_its_neighbours(texts):
    assert words_of(*texts) == [words_of(text)[0] for text in texts]


@given(st.lists(st.text("ab é\n\t", max_size=12), max_size=8))
def test_tokens_are_those_of_str_split(texts):
    assert listed(Tokens.split(pa.array(texts, pa.string()))) == [text.split() for text in texts]


@given(st.lists(st.text(max_size=70), max_size=8), st.integers(0, 3))
def test_hashes_are_murmur3(texts, skipped):
    firsts, seconds = hash_128(pa.array(texts, pa.string())[skipped:])
    expected = [mmh3.hash64(text.encode(), signed=False) for text in texts[skipped:]]
    assert list(zip(firsts.tolist(), seconds.tolist(), strict=True)) == expected


@given(st.lists(st.text("aé \t\n\r", max_size=12), max_size=8), st.integers(0, 3))
def test_any_slice_of_texts_splits_as_python_does(texts, start):
    assert listed(Tokens.split(pa.array(texts, pa.string())[start:])) == [text.split() for text in texts[start:]]
