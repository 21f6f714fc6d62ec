"""What the corpus settles about its names: their spelling, their kind, and which are one."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mining
from mining.analyses.entities.evidence import count_evidence, profiles_of
from mining.analyses.entities.mentions import find_mentions
from mining.analyses.entities.resolving import directory_of
from tests.tables import assert_same_results

SPAN = re.compile(r"\[(.+?)\|(\w+)\]")
DEEDS = ["wins the vote", "loses the vote", "defends the plan", "attacks the plan", "delays a trip", "makes a speech"]


def mentions_in(marked, aliases):
    """From texts such as "[Ann Lee|PERSON] wins", as if the model had tagged them. "~" starts one in lower case."""
    tagged, found = [SPAN.sub(r"\1", text.lstrip("~")) for text in marked], []
    for text in marked:
        starts = [(len(SPAN.sub(r"\1", text[: span.start()].lstrip("~"))), span) for span in SPAN.finditer(text)]
        found.append([{"start": i, "end": i + len(s[1]), "type": s[2], "name": s[1]} for i, s in starts])
    texts = pa.array([text.lower() if own[0] == "~" else text for text, own in zip(tagged, marked, strict=True)])
    span = pa.struct({"start": pa.int32(), "end": pa.int32(), "type": pa.string(), "name": pa.string()})
    return find_mentions(texts, texts, pa.array(found, pa.list_(span)), aliases)


def evidence_in(mentions):
    return count_evidence(mentions, *[np.ones(len(mentions), bool)] * 2)


def entities(counts, aliases=None):
    mentions = mentions_in([text for text, count in counts.items() for _ in range(count)], aliases or {})
    rows = directory_of(profiles_of([evidence_in(mentions)])).entities.to_pylist()
    return {row["entity"]: (row["kind"], row["count"]) for row in rows}


def test_a_surname_is_its_only_likely_bearer_whatever_the_model_took_it_for():
    texts = {"[Trump|ORG] wins": 30, "[Donald Trump|PERSON] wins": 20, "[Ivanka Trump|PERSON] wins": 1}
    assert entities(texts) == {"Donald Trump": ("person", 50), "Ivanka Trump": ("person", 1)}


@pytest.mark.parametrize(
    "texts",
    [
        {"[Clinton|PERSON] wins": 10, "[Bill Clinton|PERSON] wins": 4, "[Hillary Clinton|PERSON] wins": 8},
        {"[Obama|PERSON] wins": 200, "[Michelle Obama|PERSON] wins": 4},
        {"Rain in [Washington|GPE]": 30, "[George Washington|PERSON] wins": 3},
        {"[Cuban|NORP] firms": 10, "[Mark Cuban|PERSON] wins": 5},
    ],
)
def test_a_surname_stays_apart_where_no_bearer_is_by_far_the_likeliest(texts):
    assert sorted(count for _, count in entities(texts).values()) == sorted(texts.values())


def test_an_article_means_by_a_surname_whom_it_has_named():
    filler = "and so on " * 40
    texts = {f"[{given} Clinton|PERSON] spoke {filler} [Clinton|ORG] left": 1 for given in ("Bill", "Hillary")}
    assert entities(texts) == {"Bill Clinton": ("person", 2), "Hillary Clinton": ("person", 2)}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ({"[Darwin|PERSON] grows": 9}, ("Darwin", "place")),
        ({"[Darwin|GPE] wrote": 9, "[Charles Darwin|PERSON] wrote": 6}, ("Charles Darwin", "person")),
        ({"[Yarrabin|PERSON] grows": 9, "Rain in [Yarrabin|PERSON]": 3}, ("Yarrabin", "place")),
        ({"[Zorba|ORG] speaks": 9, "Senator [Zorba|ORG] speaks": 2}, ("Zorba", "person")),
        ({"[Zorba|PERSON] sells": 4, "[Zorba Inc|ORG] sells": 2}, ("Zorba", "organisation")),
        ({"[NFU|ORG] meets": 9, "[National Farmers Union|ORG] meets": 2}, ("National Farmers Union", "organisation")),
        ({"[Farmers|ORG] meet": 9}, ("Farmers", "other")),
        ({"New [CEO|ORG] starts": 9}, ("CEO", "other")),
        ({"~[Zorbia|GPE] grows": 9, "~[Zorbias|ORG] leader falls": 1}, ("Zorbia", "place")),
    ],
)
def test_one_entity_has_one_row_and_one_kind(texts, expected):
    assert entities(texts) == {expected[0]: (expected[1], sum(texts.values()))}


@pytest.mark.parametrize(
    ("texts", "spelling"),
    [
        ({"~[Dezorb|PERSON] wins": 50, "[DeZorb|PERSON] Wins": 1}, "DeZorb"),
        ({"[Izorb|ORG] Wins": 5, "Firm buys [iZorb|ORG] today": 2}, "iZorb"),
        ({"[Mexico|GPE] Wins": 50, "Rain falls on [México|GPE]": 1}, "Mexico"),
        ({"[N.F.L.|ORG] Wins": 5, "[NFL|ORG] Wins": 1}, "N.F.L."),
        ({"~[Rspca|ORG] wins": 5}, "RSPCA"),
    ],
)
def test_a_name_is_spelt_as_the_corpus_spells_it(texts, spelling):
    assert list(entities(texts)) == [spelling]


def test_aliases_overrule():
    texts = {"[Trump|ORG] grows": 9, "[Donald Trump|PERSON] wins": 9, "[Darwin|GPE] wins": 2, "[Zorb Co|GPE] wins": 1}
    aliases = {"donald trump": "person:Mr T", "trump": "organisation:ZORB", "darwin": "person:Darwin"}
    assert entities(texts, aliases) == {"Mr T": ("person", 9), "ZORB": ("organisation", 10), "Darwin": ("person", 2)}


@given(
    st.lists(
        st.builds(
            "{}[{}|{}] wins".format,
            st.sampled_from(["", "~", "Rain in ", "Mr "]),
            st.sampled_from(["Lee", "Ann Lee", "Tom Lee", "Lees", "US", "U.S.", "America", "AL", "-", "Ann"]),
            st.sampled_from(["PERSON", "GPE", "ORG", "NORP", "DATE"]),
        ),
        min_size=1,
    ),
    st.integers(0, 20),
)
def test_every_mention_counts_once_however_the_evidence_is_cut(texts, cut):
    mentions = mentions_in(texts, {})
    whole = directory_of(profiles_of([evidence_in(mentions)]))
    assert directory_of(profiles_of([evidence_in(mentions[cut:]), evidence_in(mentions[:cut])])) == whole
    assert sum(whole.entities["count"].to_pylist()) == len(mentions) - mentions["name"].null_count
    assert len(whole.entities["entity"].unique()) == len(whole.entities)


def test_an_update_that_changes_who_is_meant_equals_a_full_run(nlp, tmp_path):
    nights = [["Clinton", "Hillary Clinton"], ["Bill Clinton"]]
    settings, meant = {"only": "entities,sentiment", "report": False, "partition_size": 5}, []
    for night, names in enumerate(nights):
        rows = pd.DataFrame({"date": f"2020-0{night + 1}-01", "text": [f"{n} {d}" for n in names for d in DEEDS]})
        rows.to_csv(tmp_path / f"{night}.csv", index=False)
        updated = mining.update(tmp_path / "*.csv", tmp_path / "nightly", **settings)
        meant.append(set(updated.table("entity_mentions").query("text == 'Clinton'")["entity"]))
    assert meant == [{"Hillary Clinton"}, {"Clinton"}]
    assert_same_results(updated, mining.run(tmp_path / "*.csv", tmp_path / "whole", **settings))


def test_a_cluster_keeps_its_top_names_of_each_kind(nlp, tmp_path):
    places = "France Japan Kenya Brazil India China Peru Chile Spain Italy Egypt Iran Iraq Cuba Canada Mexico"
    places = f"{places} Germany Russia Poland Norway Sweden Greece".split()
    texts = [f"Heavy {what} falls in {place}" for place in places for what in ("rain", "snow")]
    rows = pd.DataFrame({"text": [*texts, "Angela Merkel says heavy rain falls"]})
    table = mining.run(rows, tmp_path, only="entities,clusters", clusters=1, report=False).table("cluster_entities")
    assert table["kind"].value_counts().to_dict() == {"place": 20, "person": 1}


def test_an_english_model_reads_no_other_language(nlp, model_reads, tmp_path):
    rows = pd.DataFrame({"text": ["Floods hit France", "Hochwasser trifft Frankreich"], "language": ["en", "de"]})
    results = mining.run(rows, tmp_path, only="entities", report=False)
    assert model_reads == ["Floods hit France"]
    assert results.table("entities")["entity"].tolist() == ["France"]
