"""Exports of archives and data lakes, and feeds that break XML's rules."""

import json

import pandas as pd
import pytest

from mining.errors import InputError

ARTICLES = [("Ferry strike halts island crossings for a week", "Coast Post", 3), ("EU: 'No' to fees", "The Herald", 4)]
BODY = "Talks on 2 May 2022 failed.\nThey resume next week."


def nexis(number, title, outlet, day):
    return (
        f"\n\n{number:20} of 2 DOCUMENTS\n\n\n{outlet:^60}\n\n{f'May {day}, 2022 Tuesday 6:05 AM GMT':^60}\n"
        f"{'Late Edition':^60}\n\n{title.replace(' for ', chr(10) + 'for ')}\n\nBYLINE: The desk\n\n"
        f"LENGTH: 9 words\n\n{BODY}\n\nLOAD-DATE: June 1, 2022\n\nLANGUAGE: ENGLISH\n\n{'Copyright 2022':^60}\n"
    )


def nexis_uni(number, title, outlet, day):
    return (
        f"{title}\n{outlet}\nMay {day}, 2022 Tuesday\nEdition 1\n\nCopyright 2022 {outlet}\n\nLength: 9 words\n"
        f"Byline: The desk\nBody\n\n{BODY}\n\nLoad-Date: June 1, 2022\n\nEnd of Document\n"
    )


def factiva(number, title, outlet, day):
    return (
        f"SE News\nHD {title}\nWC 9 words\nPD {day} May 2022\nSN {outlet}\nLA English\nLP\n{BODY}\n\n"
        f"AN Document CPOST00020220503ei530000{number}\n\n"
    )


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("cover", "form"), [("Download Request: 1-2\nTerms: ferry\n", nexis), ("", nexis_uni), ("", factiva)]
)
def test_an_archives_text_export(cover, form, ending, load, save):
    content = cover + "".join(form(number, *article) for number, article in enumerate(ARTICLES, 1))
    loaded = load(save("\ufeff" + content.replace("\n", ending), "export.TXT"))
    assert [(row["text"], row["outlet"], row["date"].day) for row in loaded.rows] == ARTICLES
    assert (loaded.dates[0], loaded.rejects, loaded.notices) == ("2022-05-03", [], [])


def test_a_nexis_article_without_a_headline_is_rejected_and_bodies_can_be_read(load, save):
    path = save(nexis(1, *ARTICLES[0]) + nexis(2, "", "Wire", 5), "export.txt")
    assert load(path).reasons == {2: "no text"}
    assert load(path, text_column="body").texts == [BODY.replace("\n", " ")] * 2


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("AT&T cuts R&D & Q&A; M&S too", "AT&T cuts R&D & Q&A; M&S too"),
        ("Caf&eacute; &amp; bar&#8217;s &#146;fee&#146;", "Café & bar’s ’fee’"),
        ("Rates < 2% and <5 years", "Rates < 2% and <5 years"),
        ("Joy &#55357;&#56832; at\x0blast", "Joy 😀 at last"),
        ("<![CDATA[R&D & more]]>", "R&D & more"),
    ],
)
def test_characters_that_break_a_feed(written, meant, load, save):
    link = "https://a.org/?a=1&b=2&copy=3"
    item = f"<item><title>{written}</title><link>{link}</link><pubDate>Ter, 3 Mai 2022 09:00:00 -0300</pubDate></item>"
    loaded = load(save(f"<rss version='2.0'><channel>{item}</channel></rss>", "feed.rss"))
    assert (loaded.texts, loaded.rows[0]["link"], loaded.dates) == ([meant], link, ["2022-05-03"])


@pytest.fixture
def table(save):
    def commit(number, *actions):
        return save("\n".join(map(json.dumps, actions)), f"lake/_delta_log/{number:020}.json").parent.parent

    for name in ("deleted", "kept", "later", "uncommitted"):
        save(pd.DataFrame({"title": [name]}).to_parquet(), f"lake/desk=a b/{name}.parquet")
    return commit


def action(kind, name, **more):
    return {kind: {"path": f"desk=a%20b/{name}.parquet", **more}}


def test_a_delta_table_gives_its_live_rows(table, load):
    table(0, {"metaData": {"configuration": {}}}, action("add", "deleted"), action("add", "kept"))
    folder = table(1, action("add", "later"), action("remove", "deleted"))
    for given in (folder, folder.parent, folder / "*", folder / "**" / "*.parquet", folder / "desk=a b"):
        assert load(given).texts == ["kept", "later"], given


def test_a_delta_table_whose_early_commits_are_in_a_checkpoint(table, load, save):
    checkpoint = pd.DataFrame([action("add", "deleted"), action("add", "kept"), action("remove", "later")])
    save(checkpoint.to_parquet(), f"lake/_delta_log/{10:020}.checkpoint.parquet")
    assert load(table(11, action("remove", "deleted"))).texts == ["kept"]


@pytest.mark.parametrize(
    ("number", "actions", "cause"),
    [
        (0, [action("add", "kept", deletionVector={"cardinality": 1})], "marks deleted rows"),
        (0, [{"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}}], "other names"),
        (0, [action("add", "gone")], "not there"),
        (0, [[1]], "damaged log"),
        (3, [action("add", "kept")], "lacks commit 0"),
    ],
)
def test_a_delta_table_whose_live_rows_cannot_be_told(number, actions, cause, table, load):
    with pytest.raises(InputError, match=cause):
        load(table(number, *actions))


@pytest.mark.parametrize("mark", ["metadata/v1.metadata.json", ".hoodie/hoodie.properties"])
def test_other_lake_tables_are_refused(mark, table, load, save):
    with pytest.raises(InputError, match="may hold deleted rows"):
        load(save("{}", f"lake/{mark}").parent.parent)
