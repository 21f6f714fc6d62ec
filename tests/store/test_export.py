import json
from datetime import date
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import mining
from mining.cli import main
from mining.store import writers

FORMULAS = ["=1+1", "+44 calls cost more", "-5 degrees in town", "@desk says hello", " =cmd|'/c calc'!A0"]
OTHERS = ["<r>a & b</r>", "007", "https://example.org/a has moved", 'Café "x",\nsecond line', "{=SUM(A1)}"]
THEMES = [
    f"{theme} {place}" for theme in ("police probe fire", "wheat prices rise") for place in ("north", "south") * 3
]
TEXTS = FORMULAS + OTHERS + [f"{theme} {number}" for number, theme in enumerate(THEMES)]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    days = ["1850-01-02", None, *(f"2020-01-{day:02}" for day in range(1, len(TEXTS) - 1))]
    pd.DataFrame({"date": days, "title": TEXTS}).to_csv(folder / "news.csv", index=False)
    return mining.run(
        [folder / "news.csv"], out=folder / "out", clusters=2, only="clusters,ngrams,sentiment", report=False
    )


@pytest.fixture
def exported(results, tmp_path):
    def run(table, name, *options, status=0):
        assert main(["export", str(results.snapshot.out), table, "--to", str(tmp_path / name), *options]) == status
        return tmp_path / name

    return run


@pytest.mark.parametrize(
    ("ending", "read"),
    [
        ("parquet", pd.read_parquet),
        ("csv", pd.read_csv),
        ("xlsx", pd.read_excel),
        ("jsonl", lambda path: pd.read_json(path, lines=True)),
    ],
)
def test_every_table_in_every_format(ending, read, results, exported):
    for name in results.tables:
        table, copy = results.table(name), read(exported(name, f"{name}.{ending}"))
        assert len(copy) == len(table)
        for column in table.select_dtypes("number") if len(table) else []:
            assert copy[column].astype(float).tolist() == pytest.approx(table[column].tolist(), abs=1e-6, nan_ok=True)


def test_text_stays_text_in_a_workbook(exported):
    header, *rows = openpyxl.load_workbook(exported("documents", "a.xlsx")).active.rows
    text, day = ([cell.value for cell in header].index(name) for name in ("text", "date"))
    assert [(row[text].value, row[text].data_type, row[text].hyperlink) for row in rows] == [
        (t, "s", None) for t in TEXTS
    ]
    assert (rows[0][day].value, rows[1][day].value, rows[2][day].value.date()) == ("1850-01-02", None, date(2020, 1, 1))


def test_csv_marks_formulas_and_json_lines_changes_nothing(exported):
    marked = pd.read_csv(exported("documents", "a.csv"))["text"].tolist()
    assert marked == ["'" + text if text in FORMULAS else text for text in TEXTS]
    assert [json.loads(line)["text"] for line in exported("documents", "a.jsonl").read_bytes().splitlines()] == TEXTS


def test_filters(results, exported):
    rows = results.table("documents").dropna(subset="date")
    cluster = rows["cluster"].iloc[-1]
    rows = rows[(rows["cluster"] == cluster) & rows["date"].between(date(2020, 1, 16), date(2020, 1, 19))]
    path = exported(
        "documents", "a.parquet", "--cluster", str(cluster), "--since", "2020-01-16", "--until", "2020-01-19"
    )
    assert pd.read_parquet(path)["text"].tolist() == rows["text"].tolist() != []
    assert pd.read_csv(exported("documents", "none.csv", "--since", "2030-01-01")).empty


@pytest.mark.parametrize(
    ("options", "texts"),
    [(["--until", "1850"], TEXTS[:1]), (["--since", "2020-01", "--until", "2020-01"], TEXTS[2:])],
)
def test_a_month_or_year_is_taken_whole_as_in_search(options, texts, exported):
    assert pd.read_parquet(exported("documents", "a.parquet", *options))["text"].tolist() == texts


@pytest.mark.parametrize(
    ("option", "message"), [("--since=2020", "have no dates"), ("--cluster=0", "--refit --with clusters")]
)
def test_a_filter_on_what_the_run_lacks_is_refused(option, message, tmp_path, capsys):
    mining.run(pd.DataFrame({"text": THEMES}), tmp_path / "out", only="sentiment", report=False)
    assert main(["export", str(tmp_path / "out"), "sentiment", "--to", str(tmp_path / "a.csv"), option]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "a.csv").exists()


@pytest.mark.parametrize("limit", ["EXCEL_ROWS", "EXCEL_CELL"])
def test_what_exceeds_excel_is_refused_and_leaves_nothing(limit, exported, monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(writers, limit, 10)
    exported("documents", "a.xlsx", status=2)
    assert "Excel's limit" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["documents", "a.xls"], "must end in"),
        (["nothing", "a.csv"], "no table"),
        (["documents", "a.csv", "--cluster", "9"], "no cluster 9"),
        (["ngrams", "a.csv", "--since", "2020-01-01"], "has no dates"),
        (["documents", "a.csv", "--since", "May"], "give a day, month or year"),
    ],
)
def test_bad_requests(arguments, message, exported, capsys):
    exported(*arguments, status=2)
    assert message in capsys.readouterr().err


def test_export_to_object_storage(results, bucket, headlines):
    assert headlines("export", results.snapshot.out, "documents", "--to", f"{bucket}/a.jsonl").status == 0
    assert pd.read_json(f"{bucket}/a.jsonl", lines=True)["text"].tolist() == TEXTS


def test_an_input_is_never_written_over(results, exported, capsys):
    exported("documents", results.manifest["inputs"][0]["source"], status=2)
    assert "write over" in capsys.readouterr().err


def test_nor_is_an_input_or_a_stored_file_reached_through_a_link(results, exported, tmp_path, capsys):
    stored = f"{results.snapshot.out}/{results.manifest['tables']['documents'][0]}"
    for number, path in enumerate(map(Path, (results.manifest["inputs"][0]["source"], stored))):
        (tmp_path / f"link-{number}").symlink_to(path.parent)
        exported("documents", f"link-{number}/{path.name}", status=2)
        assert "write over" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "cause"), [("folder.csv", "is a folder"), ("file/a.csv", "cannot be written")])
def test_a_place_that_cannot_be_written_is_refused(name, cause, exported, tmp_path, capsys):
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "file").touch()
    exported("documents", name, status=2)
    assert cause in capsys.readouterr().err
