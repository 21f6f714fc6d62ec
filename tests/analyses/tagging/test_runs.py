import signal
import subprocess
import sys
from collections import Counter
from itertools import combinations, product

import pandas as pd
import pytest

import mining
from mining.analyses.entities import counting
from mining.errors import InputError
from mining.features.tagging import model
from tests.tables import assert_same_results

BOTH = {"only": "entities,pos", "report": False}
PEOPLE = ["Barack Obama", "Angela Merkel", "Tony Blair", "Vladimir Putin"]
PLACES = ["France", "Japan", "New York", "Brazil", "Kenya"]
DEEDS = ["praises the great farmers of", "condemns a terrible attack in", "meets Microsoft in"]
TEXTS = [" ".join(parts) for parts in product(PEOPLE, DEEDS, PLACES)][:-7]
DIE_HALFWAY = """
import os, signal, threading
from mining.features.tagging import passes
from mining.cli import main

tag_partition, in_turn, finished = passes._tag_partition, threading.Lock(), []

def tag_or_die(*arguments):
    with in_turn:
        if len(finished) == 6:
            os.kill(os.getpid(), signal.SIGKILL)
        finished.append(tag_partition(*arguments))
        return finished[-1]

passes._tag_partition = tag_or_die
main()
"""

pytestmark = pytest.mark.usefixtures("nlp")


@pytest.fixture(scope="module")
def rows():
    texts = TEXTS + TEXTS[::-3]
    return pd.DataFrame({"date": pd.date_range("2020-01-01", periods=len(texts), freq="9D"), "text": texts})


def counts_in(table, *labels):
    return dict(zip(table[list(labels)].itertuples(index=False, name=None), table["count"], strict=True))


@pytest.mark.parametrize("duplicates", ["skip", "count"])
def test_tables_match_a_plain_loop_over_spacy(nlp, rows, duplicates, tmp_path):
    settings = {"clusters": 3, "partition_size": 20, "duplicates": duplicates, "period": "year", "report": False}
    results = mining.run(rows, tmp_path, only="entities,pos,clusters,sentiment", **settings)
    documents, kinds = results.table("documents"), {"PERSON": "person", "GPE": "place", "ORG": "organisation"}
    documents["doc"] = pd.Series(list(nlp.pipe(documents["text"])), dtype=object)
    documents["names"] = [sorted((e.text, kinds[e.label_]) for e in doc.ents) for doc in documents["doc"]]
    counted = documents[~documents["is_duplicate"] | (duplicates == "count")]

    mentions = results.table("entity_mentions")[["row", "start", "end", "text", "type"]].to_numpy().tolist()
    every = [(row.row, e) for row in documents.itertuples() for e in row.doc.ents]
    assert mentions == [[row, e.start_char, e.end_char, e.text, e.label_] for row, e in every]
    types = Counter((e.label_,) for doc in counted["doc"] for e in doc.ents)
    assert counts_in(results.table("entity_types"), "type") == types

    uses, entities = counted.explode("names"), results.table("entities")
    assert counts_in(entities, "entity", "kind") == Counter(uses["names"])
    means = uses.groupby("names")["tone"].mean()
    assert entities["tone"].tolist() == pytest.approx([means[n] for n in counts_in(entities, "entity", "kind")])
    by_cluster = Counter((cluster, *name) for cluster, name in zip(uses["cluster"], uses["names"], strict=True))
    assert counts_in(results.table("cluster_entities"), "cluster", "entity", "kind") == by_cluster
    pairs = Counter(a + b for names in counted["names"] for a, b in combinations(names, 2))
    assert counts_in(results.table("entity_pairs"), "entity", "kind", "other", "other_kind") == pairs
    by_year = Counter((row.date.year, *name) for row in documents.itertuples() for name in row.names)
    assert {(t.period.year, t.entity, t.kind): t.rows for t in results.table("entity_trends").itertuples()} == by_year

    tokens = [token for doc in counted["doc"] for token in doc]
    assert counts_in(results.table("pos_tags"), "pos") == Counter((token.pos_,) for token in tokens)
    lemmas = Counter((token.pos_, token.lemma_) for token in tokens if token.pos_ in ("NOUN", "VERB", "ADJ"))
    assert counts_in(results.table("pos_words"), "pos", "lemma") == lemmas
    assert not entities["sampled"].any()


def test_no_text_is_tagged_twice_in_a_run_an_update_or_a_refit(rows, model_reads, tmp_path):
    mining.run(pd.concat([rows[:30], rows[:5]]), tmp_path / "out", partition_size=12, **BOTH)
    mining.update(rows[30:], tmp_path / "out", report=False)
    refitted = mining.update(out=tmp_path / "out", refit=True, alias="kenya=place:Nairobi", report=False)
    assert sorted(model_reads) == sorted(TEXTS)
    mentions = refitted.table("entity_mentions")
    assert len(mentions.drop_duplicates(["source", "row"])) == len(rows) + 5
    assert set(mentions["entity"][mentions["text"] == "Kenya"]) == {"Nairobi"}

    mining.update(out=tmp_path / "out", refit=True, restore_case=False, report=False)
    assert len(model_reads) == 2 * len(TEXTS)


def test_a_name_climbs_onto_a_full_list_in_an_update(monkeypatch, tmp_path):
    monkeypatch.setattr(counting, "RANKED", 1)
    first = ["Floods hit France", "Storms hit France", "Fires hit France", "Floods hit Japan", "Storms hit Japan"]
    results = mining.run(pd.DataFrame({"text": first}), tmp_path, only="entities", report=False)
    assert counts_in(results.table("entities"), "entity") == {("France",): 3}
    results = mining.update(pd.DataFrame({"text": ["Fires hit Japan", "Snow hits Japan"]}), tmp_path, report=False)
    assert counts_in(results.table("entities"), "entity") == {("Japan",): 4}


def test_a_killed_run_resumes_with_its_unfinished_partitions(rows, model_reads, headlines, tmp_path):
    rows.to_csv(tmp_path / "in.csv", index=False)
    command = ["run", tmp_path / "in.csv", "--only", "entities", "--no-report", "--partition-size", 6, "--out"]
    assert headlines(*command, tmp_path / "whole").status == 0
    killed = subprocess.run([sys.executable, "-c", DIE_HALFWAY, *map(str, command), tmp_path / "out"], check=False)
    assert killed.returncode == -signal.SIGKILL
    finished = sum(len(pd.read_parquet(path)) for path in (tmp_path / "out").glob("runs/*/tagged/part-*.parquet"))
    assert 0 < finished < len(TEXTS)

    model_reads.clear()
    assert headlines(*command, tmp_path / "out").status == 0
    assert len(model_reads) == len(TEXTS) - finished
    assert_same_results(mining.open(tmp_path / "out"), mining.open(tmp_path / "whole"))


def test_a_sample_is_marked_and_the_same_in_any_partitions(rows, model_reads, tmp_path):
    sampled = mining.run(rows, tmp_path / "a", tag_sample=0.5, alias="meets=EVENT", **BOTH)
    assert 0.3 * len(TEXTS) < len(model_reads) < 0.7 * len(TEXTS)
    documents = sampled.table("documents")
    assert set(sampled.table("entity_mentions")["row"]) == set(documents["row"][documents["text"].isin(model_reads)])
    assert all(sampled.table(name)["sampled"].all() for name in sampled.tables if name.startswith(("entit", "pos")))
    other = mining.run(rows, tmp_path / "b", tag_sample=0.5, alias="meets=EVENT", partition_size=25, **BOTH)
    assert_same_results(sampled, other)


@pytest.mark.slow
def test_worker_processes_and_object_storage_change_nothing(rows, bucket, tmp_path):
    remote = mining.run(rows, f"{bucket}/out", workers=2, partition_size=25, **BOTH)
    assert_same_results(mining.run(rows, tmp_path, **BOTH), remote)


def test_a_missing_model_stops_the_job_before_any_work(rows, tmp_path):
    with pytest.raises(InputError, match="python -m spacy download en_core_web_none"):
        mining.run(rows, tmp_path / "out", spacy_model="en_core_web_none", **BOTH)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_model_missing_on_a_worker_alone_stops_the_job(rows, monkeypatch, tmp_path):
    loaded = model.load("en_core_web_sm")
    monkeypatch.setattr(model, "_load", lambda _: loaded)
    with pytest.raises(InputError, match="python -m spacy download only_here"):
        mining.run(rows, tmp_path, spacy_model="only_here", workers=1, **BOTH)
    assert not list(tmp_path.glob("runs/*/ledgers"))


def test_a_pipeline_that_cannot_do_the_job_is_refused(rows, tmp_path):
    with pytest.raises(InputError, match="does not find entities"):
        mining.run(rows, tmp_path, spacy_model="blank:en", **BOTH)
