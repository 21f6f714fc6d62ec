import json
from datetime import date

import pyarrow as pa
import pytest

import mining
from mining.algorithms.developments import developments
from mining.settings import Settings
from tests.analyses.stories.news import day, placed, run, story_of


@pytest.fixture(scope="module")
def rows(results):
    return placed(results)


def test_the_list_goes_by_the_selected_rows(results, rows):
    assert results.stories(limit=2).story.tolist() == [story_of(rows, "blast"), story_of(rows, "zelda")]
    chosen = rows[(rows.outlet == "Post") & (rows.date >= day(46)) & (rows.story >= 0)]
    listed = results.stories(where="outlet=Post", since=day(46), limit=0)
    assert dict(zip(listed.story, listed.selected_rows, strict=True)) == chosen.story.value_counts().to_dict()
    assert listed.selected_rows.is_monotonic_decreasing
    assert results.stories(match="yorick").story[0] == story_of(rows, "yorick")
    assert results.stories(until=day(-1)).empty


def test_a_timeline_has_the_storys_own_rows_in_order(results, rows):
    story = story_of(rows, "blast")
    told = results.stories(story, limit=3).merge(rows, on=["row", "date", "text", "outlet", "link"])
    assert told.story.tolist() == [story] * 3
    assert told.date.is_monotonic_increasing
    assert told.date[0] == day(60)
    assert set(results.stories(story, where="outlet=Post").outlet) == {"Post"}


def test_each_headline_of_a_timeline_adds_something():
    steps = [
        "blast wrecks Dunmore harbour ferry",
        "police arrest Dunmore suspect Okafor",
        "jury convicts Okafor of murder",
    ]
    texts = [f"{lead}{step}" for step in steps for lead in ("", "UPDATE 1-", "Latest: ", "RPT-")]
    rows = pa.table({"text": texts, "date": [date(2021, 1, 1 + number // 4) for number in range(12)]})
    assert developments(rows, Settings(), 10)["text"].to_pylist() == steps


def test_the_command(results, rows, headlines):
    out, story = results.snapshot.out.url, story_of(rows, "blast")
    assert results.stories().title[0] in headlines("stories", out).out
    assert json.loads(headlines("stories", out, "--json", "--limit", 1).out)["rows"][0]["story"] == story
    first = results.stories(story).iloc[0]
    assert (
        f"{first.date}  {first.text} ({first.outlet})\n{' ' * 12}{first.link}\n" in headlines("stories", out, story).out
    )
    assert "None of its rows" in headlines("stories", out, story, "--until", "2020").out
    assert "no story 999" in headlines("stories", out, 999).err


def test_results_without_stories_say_how_to_get_them(news, tmp_path):
    with pytest.raises(mining.InputError, match="--refit --with stories"):
        run(news[:50], tmp_path, only="stats").stories()


def test_the_report_has_a_lane_for_each_story(results):
    stories = results.table("stories")[:20]
    lanes = {trace.customdata[0]: trace.x for trace in results.figures()["stories"].data}
    assert {story: days[0] for story, days in lanes.items()} == dict(
        zip(stories.story, stories.first_date.astype(str), strict=True)
    )
    assert stories.title[0] in results.snapshot.out.read_bytes("report.html").decode()


def test_a_story_selects_the_same_rows_in_either_table(results, rows):
    story = story_of(rows, "zelda")
    for table in ("documents", "story_members"):
        assert sorted(results.table(table, story=story).row) == sorted(rows.row[rows.story == story])
