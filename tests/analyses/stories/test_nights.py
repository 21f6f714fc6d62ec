from itertools import pairwise

import pandas as pd
import pytest

import mining
from mining.analyses.stories import gathering, windows
from mining.store.folder import Folder
from tests.analyses.stories.news import b_cubed, day, placed, run, story_of, update


def save(rows, folder, name):
    rows.to_csv(folder / f"{name}.csv", index=False)
    return folder / f"{name}.csv"


def by_link(results):
    return placed(results).set_index("link").sort_index()


def assert_ids_last(before, after):
    published = before[before.story >= 0]
    assert after.story[published.index].tolist() == published.story.tolist()


def test_nightly_updates_keep_ids_and_agree_with_one_run(news, results, tmp_path):
    rows = by_link(run(save(news[news.date < day(42)], tmp_path, "start"), tmp_path / "out"))
    cuts = [42, 44, 45, 49, 53, 54, 59, 61, 62, 70, 84]
    for first, stop in pairwise(cuts):
        updated = update(save(news[news.date.between(day(first), day(stop - 1))], tmp_path, first), tmp_path / "out")
        assert_ids_last(rows, rows := by_link(updated))
    full = by_link(results)
    is_told = (full.story >= 0) | (rows.story >= 0)
    assert b_cubed(full.story[is_told], rows.story[is_told]) > 0.9
    stories = updated.table("stories").set_index("story")
    assert stories.rows.to_dict() == rows.story[rows.story >= 0].value_counts().to_dict()
    assert stories.first_date[story_of(rows, "blast")] == day(60)
    assert all(story.title in rows.text[rows.story == story.Index].tolist() for story in stories.itertuples())


@pytest.mark.parametrize(("first", "last"), [(44, 44), (56, 62)], ids=["a day", "a whole week"])
def test_a_late_file_joins_the_stories_of_its_own_dates(news, first, last, tmp_path):
    is_late = news.date.between(day(first), day(last))
    before = by_link(run(save(news[~is_late], tmp_path, "early"), tmp_path / "out"))
    after = by_link(update(save(news[is_late], tmp_path, "late"), tmp_path / "out"))
    assert_ids_last(before, after)
    late, event = after.drop(before.index), "zelda" if first == 44 else "blast"
    assert story_of(late, event) == story_of(before, event) > 0


def test_undated_updates_go_on_with_their_stories(news, monkeypatch, tmp_path):
    for module in (windows, gathering):
        monkeypatch.setattr(module, "WINDOW_ROWS", 150)
    news = news[news.date.between(day(60), day(66))].drop(columns="date")
    before = by_link(run(save(news[:170], tmp_path, 0), tmp_path / "out"))
    after = by_link(update(save(news[170:], tmp_path, 1), tmp_path / "out"))
    assert_ids_last(before, after)
    assert story_of(after.drop(before.index), "blast") == story_of(before, "blast") > 0


def test_a_refit_keeps_ids_and_gives_new_stories_new_ones(news, tmp_path):
    before = by_link(run(save(news[news.event != "zelda"], tmp_path, 0), tmp_path / "out"))
    after = by_link(update(save(news[news.event == "zelda"], tmp_path, 1), tmp_path / "out", refit=True))
    for event in ("yorick", "blast", "fever"):
        assert story_of(after, event) == story_of(before, event) > 0
    assert story_of(after, "zelda") > before.story.max()


def test_a_refit_that_an_update_starts_itself_moves_no_published_row(news, tmp_path):
    out, options = tmp_path / "out", {"only": "stories,clusters", "clusters": 2}
    before = by_link(run(save(news[news.date.between(day(60), day(61))], tmp_path, 0), out, **options))
    updated = update(save(news[~news.link.isin(before.index)], tmp_path, 1), out, **options)
    assert any("refitted" in notice for notice in updated.notices)
    assert_ids_last(before, after := by_link(updated))
    assert story_of(after.drop(before.index), "blast") == story_of(before, "blast") > 0
    assert story_of(after, "zelda") > before.story.max()
    sizes = updated.table("stories").set_index("story").rows
    assert sizes.to_dict() == after.story[after.story >= 0].value_counts().to_dict()


def test_forgetting_keeps_the_other_ids_and_never_uses_one_again(news, tmp_path):
    out, is_blast = tmp_path / "out", news.event.isin(["blast", "previews"])
    files = [save(news[~is_blast], tmp_path, "rest"), save(news[is_blast], tmp_path, "blast")]
    before = by_link(run(files, out))
    mining.forget(out, files[1])
    after = by_link(mining.open(out))
    assert story_of(after, "yorick") == story_of(before, "yorick") > 0
    assert story_of(before, "blast") not in mining.open(out).table("stories").story.tolist()
    assert story_of(by_link(update(save(news[is_blast], tmp_path, "again"), out)), "blast") > before.story.max()


def test_a_focus_keeps_its_ids_when_its_parent_forgets(news, tmp_path):
    out, is_blast = tmp_path / "out", news.event.isin(["blast", "previews"])
    files = [save(news[~is_blast], tmp_path, "rest"), save(news[is_blast], tmp_path, "blast")]
    before = by_link(run(files, out).focus(tmp_path / "focus", since=day(0), only="stories", report=False))
    mining.forget(out, files[1])
    after = by_link(mining.update(out=tmp_path / "focus"))
    assert story_of(after, "yorick") == story_of(before, "yorick") > 0
    assert story_of(before, "blast") not in after.story.tolist()


def test_an_update_reads_only_the_stored_rows_of_its_own_week(news, monkeypatch, tmp_path):
    out = tmp_path / "out"
    stored = run(save(news[news.date < day(80)], tmp_path, 0), out, partition_size=500).snapshot.files("documents")
    opened, real = [], Folder.open
    monkeypatch.setattr(Folder, "open", lambda self, name, **how: opened.append(name) or real(self, name, **how))
    update(save(news[news.date == day(80)], tmp_path, 1), out, partition_size=500)
    assert stored[-1] in opened
    assert not set(stored[1:-2]) & set(opened)  # the first tells the columns


def test_stories_can_be_added_by_a_refit(news, results, tmp_path):
    path = save(news, tmp_path, 0)
    run(path, tmp_path / "out", only="stats")
    added = mining.update(path, tmp_path / "out", refit=True, with_="stories")
    pd.testing.assert_series_equal(by_link(added).story, by_link(results).story)
