import csv
import gzip
import io
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mining.errors import InputError
from mining.sources import delimited, streams

ROWS = "".join(f"20200113,story number {number}\n" for number in range(8))
HEADER = "date,headline\n"
AWKWARD = st.text(st.sampled_from([*'"",;|\t\r\n\\ aé語\0']), max_size=12)


def in_blocks_of(size):
    def whole_lines(blocks, place):
        data = b"".join(blocks)
        return streams.whole_lines((data[at : at + size] for at in range(0, len(data), size)), place)

    return mock.patch.object(delimited, "whole_lines", whole_lines)


@settings(max_examples=200)
@given(
    records=st.lists(st.tuples(AWKWARD, AWKWARD) | st.none(), min_size=1, max_size=12),
    delimiter=st.sampled_from(",;|\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    size=st.integers(1, 80),
)
def test_quoting_survives_any_block_boundary(records, delimiter, quoting, size, load, tmp_path):
    content = io.StringIO()
    writer = csv.writer(content, delimiter=delimiter, quoting=quoting)
    writer.writerow(["headline", "date", "note"])
    writer.writerows([record[0] + "x" + record[1], "20200113", record[1]] if record else [] for record in records)
    (path := tmp_path / "news.csv").write_bytes(content.getvalue().encode())
    with in_blocks_of(size):
        loaded = load(path, keep="note")
    assert [(row["row"], row["text"], row["note"] or "") for row in loaded.rows] == [
        (number, "x".join(record), record[1]) for number, record in enumerate(records, 1) if record
    ]
    assert (loaded.rejects, loaded.blank) == ([], records.count(None))


def test_row_numbers_run_on_across_real_blocks(load, save):
    body = f'20200113,"{"word " * 200}\nmore"\n\n20200113,a,b\n' * 5000
    loaded = load(save(gzip.compress((HEADER + body).encode(), 1), "news.csv.gz"))
    assert [row["row"] for row in loaded.rows] == list(range(1, 15000, 3))
    assert (list(loaded.reasons), loaded.blank) == (list(range(3, 15001, 3)), 5000)


@pytest.mark.parametrize("text", ['"Free" trade deal', '"Free, fair" vote', 'A 12" pizza', '"No" means "no"'])
def test_quotation_marks_that_were_not_doubled_stay_in_the_text(text, load, save):
    assert load(save(f"{HEADER}20200113,{text}\n{ROWS}")).texts[:2] == [text, "story number 0"]


@pytest.mark.parametrize("later", ["", '20200113,"quoted, properly"\n', '20200113,a pizza of 12"\n'])
def test_an_unclosed_quote_is_an_error(later, load, save):
    with pytest.raises(InputError, match="row 9: an unclosed quote"):
        load(save(f'{HEADER}{ROWS}20200113,"Never closed\n{ROWS}{later}'))


def test_a_quoted_line_that_looks_like_a_row_stays_in_its_field(load, save):
    assert load(save(f'{HEADER}20200113,"one\n20200114,two"\n')).texts == ["one\n20200114,two"]


@pytest.mark.parametrize("last", ["plain", 'ends in 12"', 'has "one" inside'])
def test_a_lone_quote_in_a_tab_separated_file_is_text(last, load, save):
    texts = ['"Never closed', "second", last]
    assert load(save("date\theadline\n" + "".join(f"20200113\t{text}\n" for text in texts))).texts == texts


def test_ragged_rows(load, save):
    loaded = load(save("date,headline,link\n20200113,a, b,x\n20200113,no link\n20200113\n \n20200113,whole,x\n"))
    assert loaded.texts == ["no link", "whole"]
    assert (loaded.reasons, loaded.blank) == ({1: "4 fields, not 3", 3: "1 fields, not 3"}, 1)
    assert loaded.rejects[0]["raw"] == "20200113,a, b,x"


def test_positions_with_a_space_after_each_comma(load, save):
    loaded = load(save("Rain hits coast, 2020-01-13\n"), text_column="1", date_column="2")
    assert (loaded.texts, loaded.dates) == (["Rain hits coast"], ["2020-01-13"])


def test_a_column_named_like_one_of_the_results_is_kept_under_another_name(load, save):
    assert load(save("title,source\nA story,Wire\n"), keep="source").rows[0]["source_"] == "Wire"


def test_a_repeated_header_is_no_document(load, save):
    assert load(save(HEADER + ROWS + HEADER + ROWS)).reasons == {9: "a repeat of the header"}


@pytest.mark.parametrize("above", ["", "News headlines\n", "Headlines\n\n", "# Exported: today\n# By: desk\n"])
def test_one_column_keeps_its_commas(above, load, save):
    texts = ["Rain, then sun", "text, lies, video", "Title", "Up 1,000; down 5 | Wire"]
    assert load(save(above + "headline\n" + "\n".join(texts))).texts == texts


@pytest.mark.parametrize("content", [ROWS, "Headlines\n" + ROWS, ROWS + "20200113,Title\n" + ROWS])
def test_a_file_without_a_header_asks_for_positions(content, load, save):
    with pytest.raises(InputError, match="--text-column 2 --date-column 1"):
        load(save(content))


@pytest.mark.parametrize("header", ["", HEADER])
def test_positions_keep_the_first_row(header, load, save):
    loaded = load(save(header + ROWS), text_column="2", date_column="1")
    assert (loaded.texts[0], loaded.dates) == ("story number 0", ["2020-01-13"] * 8)


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        ("id,blurb", {}, 'no text column found among "id", "blurb"'),
        ("id,blurb", {"text_column": "story"}, 'no text column "story" found among "id", "blurb"'),
        ("id,title", {"date_column": "day"}, 'no date column "day"'),
        ("id,title", {"keep": "outlet"}, 'no column "outlet"'),
        pytest.param("title" + ",other" * 30_000, {}, "header runs past", id="wide"),
        ("title,title", {}, "several columns"),
    ],
)
def test_a_missing_column_is_named(header, options, message, load, save):
    with pytest.raises(InputError, match=message):
        load(save(f"{header}\n{ROWS}"), **options)


@pytest.mark.parametrize("repeats", [1, 1000, 20_000])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16-le"])
def test_the_first_accent_may_come_anywhere(repeats, encoding, load, save):
    loaded = load(save((HEADER + ROWS * repeats + "20200113,Café\n").encode(encoding)))
    assert (len(loaded.texts), loaded.texts[-1]) == (8 * repeats + 1, "Café")


def test_bytes_that_do_not_fit_are_reported_however_deep(load, save):
    path = save((HEADER + ROWS * 20_000 + "20200113,Zürich\n" + ROWS * 1000).encode() + b"20200113,Caf\xe9\n")
    with pytest.raises(InputError, match=r"line 168,003: .*byte 0xe9.*--encoding"):
        load(path)
    assert load(path, encoding="cp1252").texts[-1] == "Café"
    assert load(path, encoding="utf-8").reasons == {168_002: "bytes that do not fit the encoding"}


@pytest.mark.parametrize("padding", [1, 3, 4096, 100_000])
def test_zeros_at_the_end_do_not_make_a_file_utf16(padding, load, save):
    loaded = load(save((HEADER + ROWS * 1000 + "20200113,Rain\n").encode() + bytes(padding)))
    assert (len(loaded.texts), loaded.texts[-1]) == (8001, "Rain")


def test_soft_hyphens_in_windows_1252(load, save):
    text = "Ga\xadza’s jour\xadnal\xadists: tar\xadgets or ca\xadsu\xadal\xadties"
    assert load(save(f"headline\n{text}\n".encode("cp1252"))).texts == [text]


@pytest.mark.parametrize(
    ("text", "encoding"), [("Правительство одобрило план", "cp1251"), ("政府批准新的发展计划", "gbk")]
)
def test_other_encodings_are_read(text, encoding, load, save):
    path = save(f"{HEADER}20200113,{text}\n".encode(encoding))
    assert load(path).texts == load(path, encoding=encoding).texts == [text]


def test_a_file_that_stops_within_a_character_loses_only_that_row(load, save):
    loaded = load(save(f"{HEADER}20200113,Café\n20200113,It’".encode()[:-1]))
    assert (loaded.texts, list(loaded.reasons)) == (["Café"], [2])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(3))
def test_a_sample_may_end_within_a_character(encoding, shift, load, save):
    texts = ["x" * (shift + 1), *["東京で大雨が続いている 😀"] * 4000]
    assert load(save(("headline\n" + "\n".join(texts)).encode(encoding))).texts == texts


def test_long_documents_are_read_up_to_the_limits(load, save):
    long = "word, " * 100_000
    loaded = load(save(f'{HEADER}20200113,"{long}"\n20200113,"{long * 4}"\n20200113,{"a" * 6000}\n'))
    assert loaded.texts == [long]
    assert loaded.reasons == {2: "longer than 2 MB", 3: "a word of over 5,000 characters"}


def test_an_endless_line_is_refused(load, save):
    with pytest.raises(InputError, match="limit of 16 MB"):
        load(save(gzip.compress(b"headline\n") + gzip.compress(b"a" * 2**20) * 2000, "news.csv.gz"))
