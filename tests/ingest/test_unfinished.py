"""Last lines that were half written."""

import json

import pytest

from tests.tables import assert_same_results

TEXT = "Bank of England will not raise rates"
FILES = {
    "text last": ("a.csv", f"date,headline\n2016-01-24,Oil rises\n2016-01-25,{TEXT}\n"),
    "date last": ("a.csv", f"headline,date\nOil rises,2016-01-24\n{TEXT},2016-01-25\n"),
    "only row": ("a.csv", f"date,headline\n2016-01-25,{TEXT}\n"),
    "link first": ("a.csv", f"link,headline\nn.org/1,Oil rises\nn.org/2,{TEXT}\n"),
    "link last": ("a.csv", f"headline,link\nOil rises,n.org/1\n{TEXT},n.org/12\n"),
    "quoted": ("a.csv", f'date,headline\n2016-01-24,Oil rises\n2016-01-25,"{TEXT}"\n'),
    "JSON Lines": ("a.jsonl", "".join(json.dumps({"title": text}) + "\n" for text in ("Oil rises", TEXT))),
}


@pytest.mark.parametrize(
    ("file", "short_by"), [*((file, 2) for file in FILES), ("date last", 5), ("date last", 20), ("text last", 1)]
)
def test_once_a_line_is_whole_only_the_whole_row_remains(file, short_by, inbox, tmp_path):
    name, content = FILES[file]
    for written in (content[:-short_by], content):
        (inbox.folder / name).write_text(written)
        results = inbox.update()
    whole = inbox.run(tmp_path / "whole")
    assert results.manifest["counts"] == whole.manifest["counts"]
    assert results.manifest["last_date"] == whole.manifest["last_date"]
    assert_same_results(results, whole)


def test_the_line_may_be_finished_under_another_name_and_in_another_place(inbox):
    inbox.write("a.csv", "Oil rises,2016-01-24", f"{TEXT},2016-01-2", header="headline,date", end="")
    inbox.update()
    (inbox.folder / "a.csv").unlink()
    inbox.write("b.csv", f"{TEXT},2016-01-25", "Oil rises,2016-01-24", header="headline,date")
    assert "was half written" in inbox.update().notices[0]
    assert [day.day for day in inbox.column("date")] == [24, 25]


def test_a_run_may_drop_a_half_written_line(inbox):
    inbox.write("a.csv", "2016-01-24,Oil rises", "2016-01-25,Bank of", end="")
    inbox.update()
    inbox.write("a.csv", "2016-01-24,Oil rises", f"2016-01-25,{TEXT}")
    inbox.run(inbox.out)
    assert inbox.column() == ["Oil rises", TEXT]


@pytest.mark.parametrize(
    "later",
    [
        ["2016-01-24,Gold falls sharply", "2016-01-24,Oil rises again"],
        ["2016-01-25,Oil rises", "2016-01-24,Rain due", "2016-01-25,Snow due"],
        ["2016-01-24,Oil rises again", "2016-01-24,Rain due", "2016-01-24,Oil rises"],
    ],
)
def test_a_finished_file_without_a_last_newline_loses_nothing(later, inbox):
    first = ["2016-01-24,Rain due", "2016-01-24,Oil rises"]
    for lines in (first, later):
        inbox.write("a.csv", *lines, end="")
        results = inbox.update()
    assert {f"{day},{text}" for day, text in zip(inbox.column("date"), inbox.column(), strict=True)} == {*first, *later}
    assert results.manifest["rewritten_at"] == 1
