"""What one night's flags mean for later nights."""

import pytest

import mining
from mining.demo import generate


@pytest.fixture(autouse=True)
def first_night(inbox):
    inbox.write("0.csv", "2024-01-01,oil rises")
    inbox.update()


def test_an_encoding_holds_for_one_update_and_for_its_own_files(inbox):
    inbox.write("1.csv", "2024-01-02,café opens", encoding="mac-roman")
    inbox.update(encoding="mac-roman")
    inbox.write("1.csv", "2024-01-02,café opens", "2024-01-03,café shuts", encoding="mac-roman")
    inbox.write("2.csv", "2024-01-03,Zürich votes")
    assert "1.csv is read as before, with --encoding mac-roman" in inbox.update().notices[0]
    inbox.touch("2.csv")
    assert not inbox.update(encoding="latin-1").published
    assert inbox.column()[1:] == ["café opens", "café shuts", "Zürich votes"]


def test_a_file_that_is_touched_or_renamed_is_read_as_it_was(inbox):
    inbox.write("1.csv", "2024-01-02,gold falls")
    inbox.touch("0.csv")
    inbox.update(date_column="none")
    inbox.touch("0.csv")
    inbox.touch("1.csv").rename(inbox.folder / "2.csv")
    assert not inbox.update().published
    assert [day and day.day for day in inbox.column("date")] == [1, None]


def test_a_file_with_none_of_its_old_rows_takes_the_options_given(inbox):
    inbox.write("0.csv", "2024-01-02,no news,gold falls", header="date,headline,blurb")
    inbox.update(text_column="blurb")
    assert inbox.column() == ["oil rises", "gold falls"]


def test_an_overwritten_file_keeps_its_columns_and_outlet_but_not_its_encoding(inbox):
    path = inbox.write("0.csv", "no news,café opens", header="headline,blurb", encoding="latin-1")
    mining.update(f"gazette={path}", inbox.out, text_column="blurb", encoding="latin-1", report=False)
    inbox.write("0.csv", "no news,Zürich votes", header="headline,blurb")
    inbox.update()
    assert (inbox.column()[1:], inbox.column("outlet")[1:]) == (["café opens", "Zürich votes"], ["gazette"] * 2)


def test_a_date_order_holds_for_one_update_and_for_its_own_files(inbox):
    inbox.write("1.csv", "01/02/2024,gold falls")
    inbox.update(date_order="day-first")
    inbox.touch("1.csv")
    inbox.write("2.csv", "03/04/2024,rain due")
    with pytest.raises(mining.InputError, match=r"2.csv.*--date-order"):
        inbox.update()
    inbox.update(date_order="month-first")
    assert list(map(str, inbox.column("date"))) == ["2024-01-01", "2024-02-01", "2024-03-04"]


def test_a_limit_on_rejects_holds_for_one_update(inbox):
    broken = ["2024-01-02,gold falls", *(f"2024-01-{day:02d}," for day in range(2, 30))]
    inbox.write("1.csv", *broken)
    inbox.update(max_rejected=1)
    inbox.write("1.csv", "2024-01-03,rain due", *broken)
    inbox.update()
    assert inbox.counts("documents", "rejected") == (3, 28)
    inbox.write("2.csv", *broken[:-1])
    with pytest.raises(mining.InputError, match="27 of 28 rows"):
        inbox.update()


def test_one_empty_headline_in_eleven_does_not_stop_a_night(inbox):
    inbox.write("1.csv", "2024-01-02,", *(f"2024-01-02,story {n}" for n in range(10)))
    with pytest.raises(mining.InputError, match="--max-rejected"):
        inbox.update(max_rejected=0)
    inbox.update()
    assert inbox.counts("documents", "rejected") == (11, 1)


def test_the_options_of_the_first_run_hold_for_every_night(other_inbox):
    for night, given in enumerate([{"text_column": "blurb"}, {}]):
        other_inbox.write(f"{night}.csv", f"no news,story {night}", header="headline,blurb")
        other_inbox.update(**given)
    assert other_inbox.column() == ["story 0", "story 1"]


def test_phrases_and_periods_can_change_without_new_rows(other_inbox, demo_rows):
    demo_rows[:300].to_csv(other_inbox.folder / "a.csv", index=False)
    word = demo_rows.headline_text[0].split()[-1]
    mining.update(other_inbox.folder, other_inbox.out, report=False)
    assert other_inbox.update(track=word).table("tracked")["rows"].sum() > 0
    yearly = mining.update(out=other_inbox.out, period="year")
    assert {(day.month, day.day) for day in yearly.table("volume").period} == {(1, 1)}
    assert not other_inbox.update(track=word, period="year").published


def test_an_outgrown_model_is_refitted(other_inbox, headlines):
    rows = generate(1_500, themes=5).to_pandas()
    rows[:30].to_csv(other_inbox.folder / "1.csv", index=False)
    other_inbox.update(only="clusters")
    rows[30:60].to_csv(other_inbox.folder / "2.csv", index=False)
    other_inbox.write("3.csv", "2024-01-02,of the")
    second = headlines("update", other_inbox.folder, "--out", other_inbox.out, "--no-report")
    assert f"Unassigned: {other_inbox.column('cluster').count(-1)} " in second.out
    assert mining.open(other_inbox.out).manifest["command"] == "update"
    rows[60:].to_csv(other_inbox.folder / "4.csv", index=False)
    third = other_inbox.update()
    assert third.manifest["command"] == "refit"
    assert "so they were refitted" in third.notices[0]
    assert other_inbox.column("cluster").count(-1) < 15


def test_naming_the_outlets_of_stored_files_applies_to_their_rows(inbox):
    first, second = inbox.folder / "0.csv", inbox.write("1.csv", "2024-01-01,oil rises", "2024-01-01,gold falls")
    inbox.update()
    inbox.touch("1.csv")
    named = [f"gazette={first}", f"herald={second}"]
    mining.update(named, inbox.out, report=False)
    assert (inbox.column("outlet"), inbox.counts("passed_over")) == (["gazette", "herald", "herald"], (0,))
    assert not mining.update(named, inbox.out).published


def test_a_kept_outlet_is_one_column_whatever_its_case(other_inbox):
    for night in "12":
        other_inbox.write(f"{night}.csv", f"story {night},wire", header="Headline,Outlet")
        results = other_inbox.update(keep="Outlet")
    assert results.table("documents").filter(regex="(?i)outlet").to_dict("list") == {"outlet": ["wire", "wire"]}
