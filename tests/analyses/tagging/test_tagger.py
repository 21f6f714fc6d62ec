import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mining.features.tagging import direct, tagger
from mining.features.tagging.casing import restore_case
from mining.features.tagging.model import load
from mining.text.cleaning import clean, clean_one
from mining.text.tokens import Tokens

MODEL = "en_core_web_sm"
WORDS = "Obama visits New York , U.S. won't pay $5.2bn (Reuters) AT&T's Zürich 😀 on Monday. anti-war the 3rd ... I"


def tag(texts, wanted=("entities", "pos"), model=MODEL, **options):
    found = tagger.tag(model, Tokens.split(pa.array(texts, pa.string())), wanted, **options)
    return {name: lists.to_pylist() for name, lists in found.items()}


def entities_of(doc):
    return [{"start": e.start_char, "end": e.end_char, "type": e.label_, "name": e.text} for e in doc.ents]


def restored(*texts):
    return tagger.joined(restore_case(Tokens.split(pa.array(texts, pa.string())))).to_pylist()


@pytest.mark.parametrize("plainly", [False, True])
@given(st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join), max_size=4))
def test_tags_are_spacys(nlp, plainly, texts):
    docs = list(nlp.pipe(texts))
    assert direct.suits(load(MODEL))
    assert tag(texts, plainly=plainly) == {
        "entities": [entities_of(doc) for doc in docs],
        "pos": [[{"pos": token.pos_, "lemma": token.lemma_} for token in doc] for doc in docs],
    }


def test_real_headlines_get_spacys_entities(nlp, shared_data):
    rows = pd.read_csv(shared_data / "reuters" / "2010.csv.xz", nrows=1_000)
    texts = clean(pa.array(rows["headline_text"].tolist())).to_pylist()
    with nlp.select_pipes(enable="ner"):
        assert tag(texts, ["entities"])["entities"] == [entities_of(doc) for doc in nlp.pipe(texts)]


@pytest.mark.parametrize("plainly", [False, True])
def test_a_long_text_is_cut_between_sentences_and_keeps_its_places(nlp, plainly):
    text = " ".join(["The café in New York was closed for repairs."] * 300)
    first, found, last = tag(["Rain in Spain", text, "Rain in Spain"], ["entities"], plainly=plainly)["entities"]
    assert [text[span["start"] : span["end"]] for span in found] == ["New York"] * 300
    assert first == last == entities_of(nlp("Rain in Spain"))


@pytest.mark.parametrize("plainly", [False, True])
def test_the_pipeline_keeps_no_word_that_it_met(nlp, plainly):
    def size():
        ours = load(MODEL)
        return len(list(ours.vocab)), len(ours.vocab.strings), len(ours.get_pipe("lemmatizer").cache)

    tag(["Zorbs 0 blorked"], plainly=plainly)
    before = size()
    tag([f"Zorb{i}s {i} blork{i}ed" for i in range(200)], plainly=plainly)
    assert size() == before


def test_another_pipeline_goes_through_spacy(nlp, tmp_path):
    import spacy

    ruled = spacy.blank("en")
    ruled.add_pipe("entity_ruler").add_patterns([{"label": "FRUIT", "pattern": "figs"}])
    ruled.to_disk(tmp_path)
    found = tag(["Paris likes figs"], ["entities"], str(tmp_path))
    assert found == {"entities": [[{"start": 12, "end": 16, "type": "FRUIT", "name": "figs"}]]}


@pytest.mark.parametrize("change", [str, str.lower, str.title, str.upper])
@pytest.mark.parametrize(
    "text",
    [
        "Obama's envoy won't visit South Korea",
        "Police in New York arrest Australian man",
        "U.S. and China sign 3rd trade deal at the White House",
        "UPDATE 2-Toyota Motor cuts Q3 output by 5 pct",
        "BRIEF-Danske Bank sells stake in Target Corp to ACCC",
        "NSW floods worsen. Sydney is next",
        "Ted Cruz and Mike Pence visit Los Angeles",
        "Police meet Bill Clinton and Steve Jobs",
    ],
)
def test_natural_case_is_restored(text, change):
    assert restored(change(text)) == [text]


def test_capitals_that_mean_something_are_kept():
    assert restored("Bill Gates backs china makers", "WHO Warns eBay of Fake Drugs") == [
        "Bill Gates backs china makers",
        "WHO warns eBay of fake drugs",
    ]


@given(st.lists(st.lists(st.text() | st.sampled_from(["new", "york", "İß", "ǆ", "1-a"])).map(" ".join), max_size=4))
def test_restoring_moves_no_character_and_takes_each_text_alone(texts):
    texts = [clean_one(text) for text in texts]
    assert [len(text) for text in restored(*texts)] == [len(text) for text in texts]
    assert restored(*texts) == [restored(text)[0] for text in texts]
