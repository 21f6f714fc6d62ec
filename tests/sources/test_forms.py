"""One clean sample, saved in every form, reads the same."""

import bz2
import csv
import gzip
import json
import lzma
import zipfile
from email.utils import format_datetime
from xml.sax.saxutils import escape

import pandas as pd
import pyarrow as pa
import pytest

from mining.errors import InputError

TEXTS = [
    "Café owner wins €5m, says “thanks”",
    '"Free" trade deal signed; talks | over',
    "NA",
    "null",
    "007",
    "=1+1 is two, AT&T finds",
    *(f"Council backs plan number {number}" for number in range(14)),
]
DAYS = pd.date_range("2021-03-05", periods=len(TEXTS))
SAMPLE = pd.DataFrame({"date": DAYS.strftime("%Y-%m-%d"), "headline": TEXTS})
TYPED = SAMPLE.assign(date=DAYS)
CSV = SAMPLE.to_csv(index=False)
RECORDS = SAMPLE.to_dict("records")
LINES = SAMPLE.to_json(orient="records", lines=True)
REPLY = {
    "status": "ok",
    "articles": [
        {"source": {"name": "A"}, "title": r["headline"], "publishedAt": r["date"] + "T23:30:00Z"} for r in RECORDS
    ],
}
RSS = "<rss version='2.0'><channel><title>Feed</title>{}</channel></rss>".format(
    "".join(
        f"<item><title>{escape(text)}</title><pubDate>{format_datetime(day)[:17]}23:00:00 -0800</pubDate></item>"
        for day, text in zip(DAYS, TEXTS, strict=True)
    )
)
ATOM = "<feed xmlns='http://www.w3.org/2005/Atom'>{}</feed>".format(
    "".join(
        f"<entry><title>{escape(r['headline'])}</title><updated>{r['date']}T00:10:00+11:00</updated></entry>"
        for r in RECORDS
    )
)
PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}
FORMS = {
    "plain.csv": CSV,
    "no-ending": CSV,
    "no-last-newline.csv": CSV.rstrip(),
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf-16.csv": CSV.encode("utf-16"),
    "utf-16-be.csv": CSV.encode("utf-16-be"),
    "cp1252.csv": CSV.encode("cp1252"),
    "semicolons.csv": SAMPLE.to_csv(index=False, sep=";"),
    "pipes.csv": SAMPLE.to_csv(index=False, sep="|"),
    "tabs.tsv": SAMPLE.to_csv(index=False, sep="\t"),
    "unquoted.tsv": "date\theadline\n" + "".join(f"{r['date']}\t{r['headline']}\n" for r in RECORDS),
    "excel-unicode.txt": SAMPLE.to_csv(index=False, sep="\t").encode("utf-16"),
    "sep-line.csv": "sep=;\r\n" + SAMPLE.to_csv(index=False, sep=";"),
    "titles.csv": "Headlines\nExported:,2024-01-31\n\n" + CSV,
    "many-blank-lines-first.csv": "\n" * 300 + CSV,
    "all-quoted.csv": SAMPLE.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "backslashes.csv": SAMPLE.to_csv(index=False, doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "index.csv": SAMPLE.to_csv(),
    "r-row-names.csv": SAMPLE.set_axis(range(1, 21)).to_csv().removeprefix(","),
    "trailing-commas.csv": CSV.replace("\n", ",\n").replace(",\n", "\n", 1),
    "other-names.csv": CSV.replace("date,headline", " Publish Date ,HEADLINE-TEXT"),
    "day-first.csv": TYPED.to_csv(index=False, date_format="%d/%m/%Y"),
    "month-first.csv": TYPED.to_csv(index=False, date_format="%m/%d/%y %H:%M"),
    "lines.jsonl": LINES,
    "lines.json": LINES,
    "epoch.jsonl": "".join(
        json.dumps({"title": t, "time": d.value // 10**6}) + "\n" for d, t in zip(DAYS, TEXTS, strict=True)
    ),
    "array.json": json.dumps(RECORDS),
    "array-on-lines.jsonl": json.dumps(RECORDS, indent=1),
    "columns.json": SAMPLE.to_json(),
    "split.json": SAMPLE.to_json(orient="split"),
    "index.json": SAMPLE.to_json(orient="index"),
    "reply.json": json.dumps(REPLY),
    "pages.jsonl": "".join(json.dumps({"articles": REPLY["articles"][at : at + 10]}) + "\n" for at in (0, 10)),
    "feed.rss": RSS,
    "feed.xml": ATOM,
    "plain.parquet": SAMPLE.to_parquet(),
    "typed.parquet": TYPED.astype({"headline": "category"}).to_parquet(),
    "numbers.parquet": SAMPLE.assign(date=DAYS.strftime("%Y%m%d").astype(float)).to_parquet(),
    "zoned.parquet": SAMPLE.assign(date=DAYS.tz_localize("Australia/Sydney")).to_parquet(),
    "packed.parquet.gz": gzip.compress(SAMPLE.to_parquet()),
    "lines.jsonl.gz": gzip.compress(LINES.encode()),
    **{f"packed.csv.{ending}": pack(CSV.encode()) for ending, pack in PACKERS.items()},
    **{f"joined.csv.{end}": pack(CSV[:70].encode()) + pack(CSV[70:].encode()) for end, pack in PACKERS.items()},
}


def assert_is_sample(loaded):
    assert (loaded.texts, loaded.dates) == (TEXTS, list(SAMPLE["date"]))
    assert (loaded.rejects, loaded.blank) == ([], 0)


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_sample(name, load, save):
    loaded = load(save(FORMS[name], name))
    assert_is_sample(loaded)
    assert [row["row"] for row in loaded.rows] == list(range(1, 21))


def test_a_workbook_with_date_cells_titles_and_several_sheets(load, tmp_path, caplog):
    path = tmp_path / "news.xlsx"
    with pd.ExcelWriter(path, engine="xlsxwriter", engine_kwargs={"options": {"strings_to_formulas": False}}) as book:
        pd.DataFrame({"About": ["Made by the desk"]}).to_excel(book, sheet_name="Notes")
        TYPED[:8].to_excel(book, sheet_name="One", startrow=2, startcol=1)
        book.sheets["One"].write(0, 0, "Headlines")
        TYPED[8:].to_excel(book, sheet_name="Two", index=False)
    assert_is_sample(load(path))
    assert 'sheet "Notes"' in caplog.text


def test_a_zip_file_of_several_formats(load, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "archive.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", SAMPLE[:5].to_csv())
        archive.writestr("b/c.parquet", SAMPLE[5:].to_parquet())
        archive.writestr("README.md", "About")
        archive.writestr("__MACOSX/._a.csv", b"\0\5")
    assert_is_sample(load(path))


def test_a_parquet_folder_partitioned_by_date(load, tmp_path):
    SAMPLE.to_parquet(tmp_path / "news", partition_cols=["date"])
    (tmp_path / "news" / "_SUCCESS").touch()
    assert_is_sample(load(tmp_path / "news"))


@pytest.mark.parametrize(
    "frame",
    [
        SAMPLE,
        SAMPLE.astype(object),
        TYPED.set_index("date"),
        SAMPLE[["headline"]].set_index(DAYS),
        SAMPLE.assign(date=DAYS.date),
        SAMPLE.assign(date=DAYS.to_period("D")),
        SAMPLE.assign(date=[day.tz_localize(["Asia/Tokyo", "America/Lima"][1 - day.day % 2]) for day in DAYS]),
    ],
)
def test_dataframes(frame, load):
    assert_is_sample(load(frame))


@pytest.mark.parametrize(
    "name", [name for name in FORMS if name.startswith(("packed", "feed", "array.", "reply", "typed"))]
)
@pytest.mark.parametrize("share", [0.5, 0.99])
def test_a_truncated_file_is_an_error(name, share, load, save):
    with pytest.raises(InputError, match="truncated"):
        load(save(FORMS[name][: int(len(FORMS[name]) * share)], name))


@pytest.mark.parametrize("name", ["cut.zip", "cut.xlsx"])
def test_a_truncated_zip_is_an_error(name, load, save, tmp_path):
    SAMPLE.to_excel(tmp_path / "whole.xlsx")
    with pytest.raises(InputError, match="truncated"):
        load(save((tmp_path / "whole.xlsx").read_bytes()[:-100], name))


@pytest.mark.parametrize("form", ["csv", "jsonl", "json", "parquet", "xlsx", "frame"])
def test_blank_and_textless_records_are_told_apart(form, load, tmp_path):
    frame = pd.DataFrame({"title": ["One", None, None, "\xad ", "Five"], "outlet": ["a", None, "c", "d", None]})
    path = tmp_path / f"news.{form}"
    writers = {
        "csv": frame.to_csv,
        "jsonl": lambda path: frame.to_json(path, orient="records", lines=True),
        "json": lambda path: frame.to_json(path, orient="records"),
        "parquet": frame.to_parquet,
        "xlsx": frame.to_excel,
    }
    if form in writers:
        writers[form](path)
    loaded = load(path if form in writers else frame, keep="Outlet")
    assert [(row["row"], row["text"], row["Outlet"]) for row in loaded.rows] == [(1, "One", "a"), (5, "Five", None)]
    assert (loaded.reasons, loaded.blank) == ({3: "no text", 4: "no text"}, 1)
    assert "c" in loaded.rejects[0]["raw"]
