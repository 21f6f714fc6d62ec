import json
import re
from xml.etree import ElementTree

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mining
from mining.analyses.entities.aliases import find_aliases
from mining.analyses.entities.mentions import find_mentions
from mining.analyses.entities.spans import in_original
from mining.errors import InputError
from mining.settings import Settings
from mining.text.cleaning import clean_one

ALIASES = {
    "nsw": "place:New South Wales",
    "ACT": "place",
    "nsw police": "organisation",
    "#metoo": "EVENT",
    "u.s.": "place",
}
PIECES = ["a", "Bc", " ", "  ", "\n", "\t", "&amp;", "&nbsp;", "&#10;", "\u200b", "e\u0301", "ﬁ", "’", "😀", "\xa0"]
PIECES += ['<a href="x y">', "</a>", "<br>", " #39;"]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_every_cleaned_character_has_a_place_in_the_original(text):
    cleaned = clean_one(text)
    places = in_original(text, cleaned, [(i, i + 1) for i in range(len(cleaned))])
    assert places == sorted(places)
    assert all(0 <= start <= end <= len(text) for start, end in places)


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.lists(st.sampled_from(PIECES)).map("".join))
def test_a_name_is_found_whatever_surrounds_it(before, after):
    text = f"{before} New \u200b York {after}"
    (span,) = in_original(text, clean_one(text), [re.search("New York", clean_one(text)).span()])
    assert span == (len(before) + 1, len(text) - len(after) - 1)


@pytest.mark.parametrize(
    "text",
    [
        '<span class="x">Angela Merkel</span> visits Paris - BBC News',
        "LIMA (AP) — Angela Merkel visits Paris",
        "Angela Merkel (http://example.com/a) visits <b>Paris</b>",
    ],
)
def test_names_are_placed_in_a_text_from_which_markup_or_an_outlet_was_cut(text):
    places = in_original(text, "Angela Merkel visits Paris", [(0, 13), (21, 26)])
    assert [text[start:end] for start, end in places] == ["Angela Merkel", "Paris"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("nsw's answer to anti-nsw claims", ["nsw", "nsw"]),
        ("NSW Police praise (Nsw) locals", ["NSW Police", "Nsw"]),
        ("nsw policeman", ["nsw"]),
        ("Doctors act on ACT report", ["ACT"]),
        ("act budget actually grows", ["act"]),
        ("metoo and #MeToo in u.s.", ["#MeToo", "u.s."]),
    ],
)
def test_aliases_match_whole_words(text, expected):
    assert [text[row["start"] : row["end"]] for row in find_aliases(pa.array([text]), ALIASES).to_pylist()] == expected


@pytest.mark.parametrize("alias", ["nsw", "nsw=New South Wales", "=place", {"nsw": "town"}, "x=<b>:y"])
def test_a_bad_alias_is_refused_with_an_example(alias):
    with pytest.raises(InputError, match="nsw=place:New South Wales"):
        Settings.of({"alias": alias})


def test_mentions_are_named_in_natural_case_and_placed_in_the_original(nlp, tmp_path):
    texts = ["  😀 caf&eacute; owner flies to new\xa0 york", "Floods Hit NSW And France", "Floods  Hit NSW And France"]
    results = mining.run(pd.DataFrame({"text": texts}), tmp_path, only="entities", alias=ALIASES, report=False)
    mentions = results.table("entity_mentions")
    assert [texts[m.row - 1][m.start : m.end] for m in mentions.itertuples()] == mentions["text"].tolist()
    places = mentions[mentions["kind"] == "place"]
    assert places["text"].tolist() == ["new\xa0 york", *["NSW", "France"] * 2]
    assert places["entity"].tolist() == ["New York", *["New South Wales", "France"] * 2]
    shown = results.table("entity_examples").explode(["starts", "ends"])
    assert {row.text[row.starts : row.ends] for row in shown.itertuples()} == set(mentions["text"])


def test_spellings_of_one_name_are_counted_together(nlp, tmp_path):
    texts = ["U.S. troops leave Iraq", "Storms hit the US", "the united states's allies meet", "Talks in United States"]
    entities = mining.run(pd.DataFrame({"text": texts}), tmp_path, only="entities", report=False).table("entities")
    assert dict(zip(entities["entity"], entities["count"], strict=True)) == {"United States": 4, "Iraq": 1}


@pytest.mark.parametrize("span", ["BBC", "the BBC's", '"BBC",', "BRIEF-BBC", "UPDATE 2-B.B.C"])
def test_a_name_sheds_what_the_model_takes_in_around_it(span):
    texts, found = pa.array([span]), pa.array([[{"start": 0, "end": len(span), "type": "ORG", "name": span}]])
    assert find_mentions(texts, texts, found, {}).select(["text", "name"]).to_pylist() == [
        {"text": span, "name": "bbc"}
    ]


def test_parse_shows_tokens_and_entities(nlp, headlines):
    parsed = json.loads(headlines("parse", " angela merkel visits nsw", "--alias", "nsw=place", "--json").out)
    assert parsed["tagged_as"] == "Angela Merkel visits NSW"
    assert [(e["start"], e["text"], e["kind"]) for e in parsed["entities"]] == [
        (1, "angela merkel", "person"),
        (22, "nsw", "place"),
    ]
    assert [parsed["tokens"][1][key] for key in ("text", "lemma", "pos")] == ["merkel", "Merkel", "PROPN"]
    assert [parsed["tokens"][0][key] for key in ("dependency", "head")] == ["compound", 1]
    assert "compound" in headlines("parse", "angela merkel visits nsw").out


@pytest.mark.parametrize("drawing", ["--entities", "--dependencies"])
def test_drawings_keep_text_as_text(nlp, headlines, drawing, tmp_path):
    for name in ("a.svg", "a.html"):
        assert headlines("parse", "France bans <script> & \x07co", drawing, tmp_path / name).status == 0
        assert "<script" not in (tmp_path / name).read_text()
    svg = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert svg.tag.endswith("}svg")
    assert re.search(r"France\s*(GPE|PROPN)", "".join(svg.itertext()))


@pytest.mark.parametrize(
    "arguments", [[" "], ["a " * 1_001], ["Hi", "--entities", "a.png"], ["Hi", "--entities", "no/such/a.svg"]]
)
def test_parse_refuses_bad_input(nlp, headlines, arguments):
    assert headlines("parse", *arguments).status == 2
