"""One selection in every command, and counts against a plain loop."""

import json
import shutil
from collections import defaultdict
from dataclasses import replace
from datetime import date, timedelta
from statistics import mean

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mining
from mining.errors import InputError
from mining.selection import Selection
from tests.queries.oracles import bracketed_queries, made_up_rows
from tests.store.test_released import RELEASED

KEPT = ["desk", "source", "length"]
GROUPS = {
    "day": lambda row: row["date"] and row["date"].isoformat(),
    "week": lambda row: row["date"] and (row["date"] - timedelta(row["date"].weekday())).isoformat(),
    "month": lambda row: row["date"] and f"{row['date']:%Y-%m}",
    "year": lambda row: row["date"] and str(row["date"].year),
    "desk": lambda row: row["desk"] or None,
    "source": lambda row: row["source_"],
}


def tone(row):
    return row.get("tone", row["vader_compound"])


SELECTIONS = [
    ({}, lambda row: True),
    ({"where": "desk=world NEWS"}, lambda row: row["desk"] == "World news"),
    (
        {"where": ["desk=City", "desk=Sport", "source!=Herald"]},
        lambda row: row["desk"] in ("City", "Sport") and row["source_"] != "Herald",
    ),
    ({"where": {"desk": ["City", None]}}, lambda row: row["desk"] in ("City", "", None)),
    ({"where": ["desk~OR", "desk!~news"]}, lambda row: row["desk"] == "Sport"),
    ({"where": "length>=40"}, lambda row: row["length"] in ("40", "300")),
    ({"where": ["is_duplicate=true", "row<300"]}, lambda row: row["is_duplicate"] and row["row"] < 300),
    ({"where": "date>2019-12"}, lambda row: row["date"] and row["date"].year > 2019),
    (
        {"since": "2019-12-10", "until": "2020-01"},
        lambda row: row["date"] and date(2019, 12, 10) <= row["date"] <= date(2020, 1, 31),
    ),
    ({"cluster": [0, 2], "sentiment": "negative"}, lambda row: row["cluster"] in (0, 2) and tone(row) <= -0.05),
    ({"match": ["oil", "NOT war"]}, lambda row: "oil" in row["text"] and "war" not in row["text"]),
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    out, settings = tmp_path_factory.mktemp("selection"), {"clusters": 3, "partition_size": 200, "report": False}
    return mining.run(made_up_rows(700), out, only="clusters,sentiment", keep=KEPT, **settings)


@pytest.fixture(scope="module")
def rows(results):
    return results.snapshot.table("documents").to_pylist()


def flags(selection):
    listed = Selection.of(**selection).keywords().items()
    return [f"--{name}={each}" for name, value in listed for each in (value if isinstance(value, list) else [value])]


@pytest.mark.parametrize(("selection", "holds"), SELECTIONS)
def test_every_command_selects_the_same_rows(results, rows, headlines, tmp_path, selection, holds):
    expected, out, options = [row["row"] for row in rows if holds(row)], results.snapshot.out, flags(selection)
    assert expected
    assert results.table("documents", **selection).row.tolist() == expected
    shown = json.loads(headlines("show", out, "--limit", 0, "documents", "--json", *options).out)
    assert [row["row"] for row in shown["rows"]] == expected
    headlines("export", out, "documents", "--to", tmp_path / "rows.csv", *options)
    assert pd.read_csv(tmp_path / "rows.csv").row.tolist() == expected
    counted = json.loads(headlines("count", out, "--json", *options).out)["rows"]
    assert sum(row["rows"] for row in counted) == len(expected)
    assert json.loads(headlines("search", out, "*", "--json", *options).out)["matches"] == len(expected)
    loaders = Selection.of(**selection).within(results.snapshot).loaders(["row"])
    assert [row for load in loaders for row in load()["row"].to_pylist()] == expected


@given(
    st.lists(bracketed_queries(), min_size=1, max_size=2, unique_by=lambda query: query[0]),
    st.sampled_from([*([name] for name in GROUPS), ["month", "source"]]),
    st.sampled_from([SELECTIONS[0], SELECTIONS[5], SELECTIONS[9]]),
)
def test_counts_equal_a_loop(results, rows, queries, by, selection):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(GROUPS[name](row) for name in by)].append(row)
    counts = results.count([written for written, _ in queries], by=by, **selection[0])
    counts = counts.astype(object).where(counts.notna(), None).to_dict("records")
    assert sum(line["total"] for line in counts) == len(rows) * len(queries)
    for line in counts:
        group, holds = groups[tuple(line[name] for name in by)], dict(queries)[line["query"]]
        tones = [tone(row) for row in group if selection[1](row) and holds(row["text"].split())]
        assert (line["rows"], line["total"]) == (len(tones), len(group))
        assert line["share"] == (len(tones) / len(group) if group else None)
        assert line["tone"] == (pytest.approx(mean(tones), abs=1e-6) if tones else None)


def test_periods_have_no_gaps_and_say_when_they_are_partial(results):
    months = results.count("oil", by="month", since="2019-12-05")
    assert months.month.tolist() == ["2019-12", "2020-01", "2020-02", "2020-03", "2020-04"]
    assert months.is_complete.tolist() == [False, True, True, True, False]
    assert months.total[2] == 0
    assert "week" in results.count("oil")


def test_dates_and_the_grouped_column_narrow_the_total(results, rows):
    [line] = results.count("oil", by="source", where="source=Herald", until=2019).to_dict("records")
    assert line["total"] == sum(row["source_"] == "Herald" and GROUPS["year"](row) == "2019" for row in rows)
    clusters = results.count(by="cluster").query("cluster >= 0").set_index("cluster")
    assert clusters.label.to_dict() == results.table("clusters").set_index("cluster").label.to_dict()


def test_only_files_with_the_wanted_dates_are_loaded(tmp_path):
    frame = made_up_rows(300).dropna().sort_values("date")
    snapshot = mining.run(frame, tmp_path, only="ngrams", partition_size=50, report=False).snapshot
    ends = frame.date.min(), frame.date.max()
    loaders = Selection(days=tuple((day, day) for day in ends)).within(snapshot).loaders(["date"])
    assert [set(load()["date"].to_pylist()) for load in loaders] == [{day} for day in ends]


def test_the_words_of_several_languages_are_stored_with_one_dictionary(tmp_path):
    texts = ["Berlin police arrest man", "Polizei in Berlin nimmt Mann fest", "Berlin votes today"]
    frame = pd.DataFrame({"text": texts, "language": ["en", "de", "en"]})
    results = mining.run(frame, tmp_path, only="clusters", clusters=2, report=False)
    with results.snapshot.out.parquet(results.snapshot.files("word_index")[0]) as file:
        assert "RLE_DICTIONARY" in file.metadata.row_group(0).column(0).encodings
    assert results.count("berlin").rows.tolist() == [3]


def test_a_story_selects_its_members(results, rows):
    out, manifest, members = results.snapshot.out, results.snapshot.manifest, rows[5::90]
    columns = {name: [row[name] for row in members] for name in ("source", "row")}
    out.write_table("members.parquet", pa.table(columns | {"story": [7, 8] * 4, "position": range(5, len(rows), 90)}))
    out.write_table("stories.parquet", pa.table({"story": [7, 8]}))
    tables = manifest.tables | {"stories": ["stories.parquet"], "story_members": ["members.parquet"]}
    told = mining.Results(replace(results.snapshot, manifest=manifest.model_copy(update={"tables": tables})))
    assert told.table("documents", story=7).row.tolist() == columns["row"][::2]
    assert told.table("stories", story=8).story.tolist() == [8]


def test_count_draws_queries_side_by_side_and_writes_files(results, headlines, tmp_path):
    out, hostile = results.snapshot.out, '"oil </script> <b>"'
    printed = headlines("count", out, "--by", "source", "flood", "oil war", "--to", tmp_path / "a.csv").out
    assert all(part in printed for part in ("oil OR war", "flooded, floods", "█", "Gazette"))
    assert "source_" not in printed
    assert pd.read_csv(tmp_path / "a.csv").rows.tolist() == results.count("flood", "oil war", by="source").rows.tolist()
    for by in (["month"], ["desk"], ["year", "cluster"], []):
        results.count(hostile, "war", by=by, to=tmp_path / "chart.html")
        page = (tmp_path / "chart.html").read_text("utf-8")
        assert ('id="chart-share"' in page) == bool(by)
        assert "oil </script>" not in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["count", "oil AND"], "at character 8"),
        (["count", "--by", "colour"], 'no column "colour"'),
        (["count", "--by", "month", "--by", "year"], "one period at most"),
        (["count", "--by", "vader_compound"], "do not form groups"),
        (["count", "--to", "chart.png"], ".html"),
        (["count", "--where", "desk"], "COLUMN=VALUE"),
        (["count", "--where", "cluster=big"], "holds numbers"),
        (["count", "--category", "Sport"], "--categories FILE"),
        (["count", "--story", "1"], "--with stories"),
        (["count", "--limit", "-1"], "0 for all"),
        (["show", "clusters", "--match", "oil"], "selects documents"),
        (["show", "terms", "--cluster", "1"], 'no column "cluster"'),
    ],
)
def test_mistakes_are_explained(results, headlines, arguments, message):
    answer = headlines(arguments[0], results.snapshot.out, *arguments[1:])
    assert (answer.status, message in answer.err, "source_" in answer.err) == (2, True, False)


@pytest.mark.parametrize("arguments", [["show", "clusters"], ["show", "--cluster", "1"], ["count", "oil", "war"]])
def test_piped_output_is_narrow(results, headlines, arguments):
    lines = headlines(arguments[0], results.snapshot.out, *arguments[1:]).out.splitlines()
    assert max(map(len, lines)) <= 200
    assert [line for line in lines if line.endswith(" ")] == []


@pytest.mark.parametrize("selection", [{}, {"cluster": 1}])
def test_a_table_has_the_columns_asked_for_or_refuses(results, selection):
    assert list(results.table("documents", "text", **selection)) == ["text"]
    with pytest.raises(InputError, match='no column "txet"'):
        results.table("documents", ["text", "txet"], **selection)


def test_a_day_may_be_a_pandas_timestamp(results):
    day = results.table("documents")["date"].dropna().iloc[0]
    by_timestamp = results.table("documents", where={"date": pd.Timestamp(day)})
    assert len(by_timestamp) == len(results.table("documents", since=day, until=day)) > 0


def test_a_count_of_nothing_prints_no_empty_chart(results, headlines):
    assert headlines("count", results.snapshot.out, "--since", "2900").out == "Rows since 2900-01-01\n0 rows\n"


def test_count_loads_none_of_the_slow_libraries(results, output_and_modules):
    printed = output_and_modules("count", results.snapshot.out, 'flood AND "the bank" -pri*')
    assert "share" in printed
    assert not {"numba", "dask", "sklearn", "scipy", "nltk", "jinja2", "pandas"} & set(printed)


def test_results_of_format_1_are_counted_and_contrasted(tmp_path):
    shutil.unpack_archive(RELEASED / "format-1.zip", tmp_path)
    results = mining.open(tmp_path)
    documents = results.table("documents")
    by_cluster = results.count(by="cluster").set_index("cluster").sort_index()
    assert by_cluster.tone.tolist() == pytest.approx(documents.groupby("cluster").vader_compound.mean().tolist())
    assert len(results.contrast("cluster").words)


def test_object_storage_gives_the_same_answers(results, bucket):
    settings = {"only": "clusters,sentiment", "keep": KEPT, "clusters": 3, "partition_size": 200, "report": False}
    remote = mining.run(made_up_rows(700), f"{bucket}/out", **settings)
    asked = {"by": "desk", "since": "2019-12", "match": '"the bank" OR flood'}
    pd.testing.assert_frame_equal(remote.count(**asked, to=f"{bucket}/chart.html"), results.count(**asked))
    pd.testing.assert_frame_equal(remote.contrast(**asked).themes, results.contrast(**asked).themes)
