"""Queries against a plain loop."""

import re

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mining
from mining.selection.language import parse
from tests.queries.oracles import WORDS, bracketed_queries, made_up_rows


@pytest.fixture(scope="module", params=["clusters", "sentiment"], ids=["stored words", "no stored words"])
def corpus(request, tmp_path_factory):
    rows = made_up_rows(400)
    out = tmp_path_factory.mktemp("language")
    return rows.text, mining.run(rows, out, only=request.param, clusters=2, partition_size=150, report=False)


@given(bracketed_queries())
def test_a_query_selects_what_a_loop_does(corpus, query):
    (texts, results), (written, holds) = corpus, query
    expected = [text for text in texts if holds(text.split())]
    assert results.table("documents", ["text"], match=written).text.tolist() == expected


@settings(max_examples=20)
@given(bracketed_queries())
def test_search_lists_every_match_once_and_counts_them_all(corpus, query):
    (texts, results), (written, holds) = corpus, query
    expected = [text for text in texts if holds(text.split())]
    hits = results.search(f"({written})", 0)
    assert (sorted(hits.text), hits.attrs["matches"]) == (sorted(set(expected)), len(expected))
    assert hits.score.is_monotonic_decreasing


@given(bracketed_queries())
def test_a_query_written_out_reads_the_same(query):
    assert parse(str(parse(query[0]))) == parse(query[0])


@given(
    st.lists(st.sampled_from([*WORDS[:3], "AND", "OR", "NOT", "-", "+", "(", ")", '"', "*", " ", "é", "~", ":", "_"]))
)
def test_any_text_is_answered_or_explained(corpus, pieces):
    try:
        assert corpus[1].count("".join(pieces), by=[]).rows[0] <= 400
    except mining.InputError as error:
        assert re.match("In the query, at character|Nothing to look for", str(error))


@pytest.mark.parametrize(
    ("written", "reading"),
    [
        ("oil gas", "oil OR gas"),
        ("oil OR gas AND coal", "oil OR (gas AND coal)"),
        ("oil OR gas -coal", "(oil OR gas) AND NOT coal"),
        ("oil NOT coal gas", "(oil OR gas) AND NOT coal"),
        ("oil OR NOT coal", "oil OR NOT coal"),
        ("NOT coal OR oil", "NOT coal OR oil"),
        ("-oil -gas", "NOT oil AND NOT gas"),
        ("+oil +gas coal", "oil AND gas"),
        ("oil&&gas || “big coal”", 'oil&&gas OR "big coal"'),
        ("oil - gas, and ANDES", "oil OR gas, OR and OR ANDES"),
    ],
)
def test_operators_bind_as_in_lucene(written, reading):
    assert str(parse(written)) == reading


@pytest.mark.parametrize(
    ("written", "place", "cause"),
    [
        ('oil "climate change', 5, "never closed"),
        ("(oil OR (gas) coal", 1, "never closed"),
        ("oil) gas", 4, "closes nothing"),
        ("oil AND", 8, "missing"),
        ("oil AND OR gas", 9, "missing"),
        ("OR gas", 1, "missing"),
        ("oil ()", 6, "missing"),
        ("cl*mate", 3, "only close a word"),
        ("oil *mate", 5, "only close a word"),
        ('oil ""', 5, "no word"),
        ("oil outlet:BBC", 5, "--where"),
        ('"oil gas"~5', 10, "not supported"),
        pytest.param("(" * 2_000 + "oil" + ")" * 2_000, 52, "deep", id="deep"),
    ],
)
def test_a_mistake_is_pointed_at(written, place, cause):
    with pytest.raises(mining.InputError, match=f"at character {place}: .*{cause}") as raised:
        parse(written)
    _, excerpt, caret = str(raised.value).split("\n")
    assert f"{excerpt} "[caret.index("^")] == f"{written} "[place - 1]


HEADLINES = [
    "UPDATE 2-U.S. oil output rises",
    "Greece needs a Plan B, says WHO",
    "The plan that failed: who is to blame?",
    "Man bites a dog",
    "Man bites dog &amp; flees café",
    "Obama’s anti-war e-mail floods S&P",
    "Flood hits 747 homes",
    "Paris climate deal",
    "Climate change is real",
    "Change the climate",
]


@pytest.fixture(scope="module")
def written_up(tmp_path_factory):
    rows = pd.DataFrame({"text": HEADLINES})
    return mining.run(rows, tmp_path_factory.mktemp("real"), only="clusters", clusters=2, report=False)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ('"u.s. oil"', [0]),
        ('"US oil"', [0]),
        ('"plan b"', [1]),
        ("b", [1]),
        ("WHO", [1]),
        ("who", [1, 2]),
        ('"man bites dog"', [4]),
        ('"man bites a dog"', [3]),
        ('"dog flees CAFE\u0301"', [4]),
        ('"obama anti war"', [5]),
        ('"Obama\'s anti-war"', [5]),
        ("e-mail AND s&p", [5]),
        ("flooding", [5, 6]),
        ('"flood"', [6]),
        ("747", [6]),
        ("gr*", [1]),
        ("g*", [1]),
        ('"clim* chang*"', [8]),
        ('"climate change"', [8]),
        ("climate -paris", [8, 9]),
        ("*", list(range(10))),
    ],
)
def test_a_query_is_read_as_headlines_are(written_up, query, found):
    assert written_up.table("documents", ["text"], match=query).text.tolist() == [HEADLINES[each] for each in found]


def test_search_obeys_operators_and_similar_does_not(written_up, headlines):
    assert written_up.search("climate -paris").index.tolist() == [9, 8]
    assert written_up.similar("climate -paris").index[0] == 7
    assert written_up.search("deal OR change", match="climate -real").index.tolist() == [7, 9][::-1]
    assert "3 rows match." in headlines("search", written_up.snapshot.out, "climate", "--limit", 1).out
