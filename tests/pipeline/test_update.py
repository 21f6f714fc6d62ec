import gzip

import pandas as pd
import pytest

import mining
import mining.ingest.staging
from tests.tables import assert_same_results, assert_same_table

LIGHT = {"only": "ngrams,sentiment", "report": False}


class Feed:
    """A folder that files arrive in, and the results that are kept up to date from it."""

    def __init__(self, folder):
        self.folder, self.out = folder / "in", folder / "out"
        self.folder.mkdir()

    def write(self, name, *lines, header="date,headline"):
        (self.folder / name).write_text("\n".join([header, *lines]) + "\n")

    def update(self, **settings):
        return mining.update(self.folder, self.out, **LIGHT | settings)

    def texts(self):
        return mining.open(self.out).table("documents").text.tolist()


@pytest.fixture
def feed(tmp_path):
    feed = Feed(tmp_path)
    feed.write("latest.csv", "2024-01-02,oil rises", "2024-01-02,gold falls")
    feed.update()
    return feed


def test_nothing_new_publishes_nothing(feed):
    assert not feed.update().published
    (feed.folder / "latest.csv").touch()
    assert not feed.update().published
    assert [path.name for path in (feed.out / "commits").iterdir()] == ["000001.json"]
    assert len(list((feed.out / "runs").iterdir())) == 1


def test_an_input_whose_files_have_gone_is_nothing_new_but_a_misspelt_one_is_an_error(feed):
    (feed.folder / "latest.csv").unlink()
    for place in (feed.folder, feed.folder / "*.csv", feed.folder / "latest.csv"):
        assert not mining.update(place, feed.out).published
    with pytest.raises(mining.InputError, match="no such file"):
        mining.update(feed.folder / "lattest.csv", feed.out)


def test_a_grown_file_adds_only_its_new_rows_even_where_they_repeat_old_ones(feed):
    feed.write("latest.csv", "2024-01-02,oil rises", "2024-01-02,gold falls", "2024-01-02,oil rises", "2024-01-03,rain")
    results = feed.update()
    documents = results.table("documents")
    assert documents.row.tolist() == [1, 2, 3, 4]
    assert documents.is_duplicate.tolist() == [False, False, True, False]
    assert "2 of its 4 rows are new" in results.notices[0]


def test_an_overwritten_file_keeps_its_old_rows(feed):
    feed.write("latest.csv", "2024-01-03,rain due", "2024-01-02,gold falls", "2024-01-03,gold falls")
    feed.update()
    assert feed.texts() == ["oil rises", "gold falls", "rain due", "gold falls"]
    with pytest.raises(mining.InputError, match="--replace"):
        mining.run(feed.folder, feed.out)


def test_rows_that_differ_only_in_a_kept_column_are_both_stored(tmp_path):
    feed = Feed(tmp_path)
    for outlet in ("north", "south"):
        feed.write("latest.csv", f"2024-01-02,oil rises,{outlet}", header="date,headline,outlet")
        results = feed.update(keep="outlet")
    assert results.table("documents").outlet.tolist() == ["north", "south"]


def test_a_renamed_and_recompressed_copy_adds_nothing(feed):
    original = feed.folder / "latest.csv"
    (feed.folder / "monday.csv.gz").write_bytes(gzip.compress(original.read_bytes()))
    original.unlink()
    assert not feed.update().published
    feed.write("tuesday.csv", "2024-01-03,rain due")
    assert feed.update().manifest["counts"]["rows_read"] == 3
    assert feed.texts() == ["oil rises", "gold falls", "rain due"]


def test_a_file_that_grew_before_it_was_rotated_adds_only_its_new_rows(feed):
    feed.write("monday.csv", "2024-01-02,oil rises", "2024-01-02,gold falls", "2024-01-02,late news")
    feed.write("latest.csv", "2024-01-03,rain due")
    feed.update()
    assert sorted(feed.texts()) == ["gold falls", "late news", "oil rises", "rain due"]


def test_a_stored_row_stays_first_when_an_earlier_one_arrives_late(feed):
    feed.write("late.csv", "2023-12-31,oil rises")
    documents = feed.update().table("documents")
    assert documents.is_duplicate.tolist() == [False, False, True]
    assert str(documents.date.iloc[-1]) == "2023-12-31"


def test_a_file_that_changes_while_it_is_read_waits(feed, monkeypatch):
    read = mining.ingest.staging.read

    def read_while_it_grows(source, settings):
        yield from read(source, settings)
        if source.name.endswith("busy.csv"):
            feed.write("busy.csv", "2024-01-03,first half", "2024-01-03,second half")

    feed.write("busy.csv", "2024-01-03,first half")
    feed.write("quiet.csv", "2024-01-03,rain due")
    with monkeypatch.context() as patch:
        patch.setattr(mining.ingest.staging, "read", read_while_it_grows)
        assert "waits for the next update" in feed.update().notices[0]
    assert feed.texts()[2:] == ["rain due"]
    feed.update()
    assert feed.texts()[2:] == ["rain due", "first half", "second half"]


def test_rejects_and_blanks_of_a_grown_file_count_once(feed):
    lines = ["2024-01-03,rain due", "2024-01-03,", ","]
    feed.write("day.csv", *lines)
    feed.update(max_rejected=0.6)
    feed.write("day.csv", *lines, "2024-01-04,", "2024-01-04,snow due")
    counts = feed.update().manifest["counts"]
    assert (counts["rows_read"], counts["documents"], counts["rejected"], counts["blank"]) == (7, 4, 2, 1)


def test_the_stored_date_order_settles_an_ambiguous_night(tmp_path):
    feed = Feed(tmp_path)
    feed.write("1.csv", "31/01/2024,oil rises")
    feed.update()
    feed.write("2.csv", "01/02/2024,gold falls")
    assert feed.update().manifest["last_date"] == "2024-02-01"


def test_a_setting_that_conflicts_with_the_models_needs_a_refit(feed):
    with pytest.raises(mining.InputError, match=r"--duplicates.*--refit"):
        feed.update(duplicates="count")
    with pytest.raises(mining.InputError, match="--keep"):
        feed.update(keep="date as day", refit=True)
    assert feed.update(duplicates="count", refit=True).manifest["settings"]["duplicates"] == "count"


def test_a_refit_needs_no_files_and_equals_a_run(demo_rows, tmp_path):
    feed = Feed(tmp_path)
    for night in range(3):
        demo_rows[night * 300 : (night + 1) * 300].to_csv(feed.folder / f"{night}.csv", index=False)
        feed.update(only="sentiment")
    full = mining.run(feed.folder, tmp_path / "full", **LIGHT)
    for path in feed.folder.iterdir():
        path.unlink()
    assert_same_results(mining.update(out=feed.out, refit=True, **LIGHT), full)


def test_many_nights_leave_few_files_and_every_earlier_row_as_it_was(demo_rows, tmp_path):
    feed = Feed(tmp_path)
    demo_rows[:500].to_csv(feed.folder / "00.csv", index=False)
    first = feed.update(only="clusters", clusters=5).table("documents")
    for night in range(1, 21):
        demo_rows[490 + night * 10 : 500 + night * 10].to_csv(feed.folder / f"{night:02d}.csv", index=False)
        results = feed.update(only="clusters")
    documents = results.table("documents")
    assert documents.text.tolist() == demo_rows.headline_text[:700].tolist()
    assert documents.is_duplicate.tolist() == documents.text.duplicated().tolist()
    assert_same_table(documents[:500], first)
    assert max(map(len, [*results.manifest["tables"].values(), *results.manifest["ledgers"].values()])) <= 8


def test_dataframes_add_only_their_new_rows(tmp_path):
    mining.update(pd.DataFrame({"text": ["oil rises", "gold falls"]}), tmp_path, **LIGHT)
    results = mining.update(pd.DataFrame({"text": ["oil rises", "gold falls", "rain due"]}), tmp_path, **LIGHT)
    assert results.table("documents").text.tolist() == ["oil rises", "gold falls", "rain due"]


def test_with_adds_to_the_stored_analyses_and_only_drops_them(demo_rows, tmp_path):
    mining.run(demo_rows[:200], tmp_path, only="sentiment", with_="stats", report=False)
    added = mining.update(out=tmp_path, refit=True, with_="ngrams", report=False)
    assert {"sentiment", "stats", "ngrams"} <= set(added.tables)
    assert mining.update(demo_rows[200:220], tmp_path, with_="stats", report=False).published
    listed = mining.update(out=tmp_path, refit=True, only="ngrams", report=False)
    assert {"sentiment", "stats", "ngrams"} & set(listed.tables) == {"ngrams"}
