import json

import numpy as np
import pandas as pd
import pytest

import mining
from mining.errors import InputError
from mining.features.meaning.space import Space
from mining.settings import Settings


@pytest.fixture(scope="module")
def results(demo_rows, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("meaning")
    demo_rows.to_csv(folder / "day.csv", index=False)
    (folder / "night.csv").write_text("headline_text\nCarmaker lays off staff\nMuseum opens\nRare orchid blooms\n")
    mining.run(
        folder / "day.csv", folder / "out", only="clusters", clusters=5, model=model, embed_rows=200, report=False
    )
    return mining.update(folder / "night.csv", folder / "out", report=False)


def test_a_query_finds_a_headline_that_shares_no_word_with_it(results, headlines):
    answer = headlines("search", results.snapshot.out, "auto job cuts", "--measure", "meaning", "--json")
    assert json.loads(answer.out)["rows"][0]["text"] == "Carmaker lays off staff"
    assert "Carmaker" in headlines("search", results.snapshot.out, "auto job cuts", "--measure", "meaning").out


@pytest.mark.parametrize("query", ["thieves caught", "bad harvest", "Wall Street slump"])
def test_the_hits_are_those_of_scoring_every_row(results, query):
    space, texts = Space(results.snapshot.model("meaning")), results.table("documents")["text"].drop_duplicates()
    vectors = space.embed_texts([query, *texts], Settings.of())
    expected = np.sort(vectors[1:] @ vectors[0])[::-1][:20]
    assert results.similar(query, 20, measure="meaning")["score"].tolist() == pytest.approx(expected, abs=1e-5)


def test_results_without_meaning_say_how_to_get_it(tmp_path):
    results = mining.run(pd.DataFrame({"text": ["Oil falls", "Oil rises"]}), tmp_path, only="clusters", report=False)
    with pytest.raises(InputError, match="--refit"):
        results.search("petrol", measure="meaning")


def test_show_lists_the_best_the_worst_or_random_members(results, headlines):
    def shown(order):
        answer = headlines("show", results.snapshot.out, "--cluster", 1, "--order", order, "--limit", 10, "--json")
        return pd.DataFrame(json.loads(answer.out)["rows"])

    members = results.table("documents").query("cluster == 1 and not is_duplicate")
    assert shown("best")["cluster_fit"].tolist() == pytest.approx(members["cluster_fit"].nlargest(10).tolist())
    assert shown("worst")["cluster_fit"].tolist() == pytest.approx(members["cluster_fit"].nsmallest(10).tolist())
    drawn = shown("random")
    assert set(drawn["text"]) < set(members["text"])
    assert drawn["row"].max() > members["row"].median() > drawn["row"].min()
