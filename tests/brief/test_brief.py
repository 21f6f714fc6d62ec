"""The brief, on made-up news with planted events and on a real month."""

import json
import shutil
from datetime import timedelta
from pathlib import Path

import pandas as pd
import pytest

import mining
from mining.collector import status
from mining.store.commits import read_commit
from tests.analyses.stories.news import day, made_up_news, placed
from tests.collect.newsstand import KEY, NewsApi, item, rss, serving

BLAST = 60


@pytest.fixture(scope="module")
def news():
    return made_up_news()


@pytest.fixture(scope="module")
def nights(news, tmp_path_factory):
    """The results before the blast, on its day, and on the next, when a small new story starts too."""
    out = tmp_path_factory.mktemp("brief")
    strike = [f"Ferry strike at Port Quill {more}" for more in ("begins", "strands tourists", "halts mail", "spreads")]
    late = pd.DataFrame({"headline": strike, "date": day(BLAST + 1), "outlet": "Post", "event": "strike"})
    parts = [news[news.date < day(BLAST)], news[news.date == day(BLAST)]]
    parts.append(pd.concat([news[news.date == day(BLAST + 1)], late], ignore_index=True))
    options = {"only": "stories,trends,clusters", "clusters": 4, "track": "dunmore marathon,unicorn", "keep": "event"}
    return [mining.update(part, out, report=False, **options) for part in parts]


def events(results, items):
    event_of = results.table("documents").set_index("text").event
    return [{event_of[headline["text"]] for headline in each["headlines"]} for each in items]


def test_a_new_story_leads_with_its_headlines_outlets_links_and_true_counts(nights):
    brief, rows = nights[1].brief(), placed(nights[1])
    first, today = brief.data["new"][0], rows[rows.date == day(BLAST)]
    assert (brief.data["lead"], events(nights[1], [first])) == ([], [{"blast"}])
    own = today[today.story == first["story"]]
    assert (brief.data["rows"], first["rows"], set(first["outlets"])) == (len(today), len(own), set(own.outlet))
    for headline in first["headlines"]:
        (row,) = own[own.text == headline["text"]].itertuples()
        assert f"[{row.text}]({row.link})" in brief.markdown
        assert f'href="{row.link}"' in brief.html


def test_a_running_story_that_outweighs_the_new_ones_still_leads(nights):
    data, rows = nights[2].brief().data, placed(nights[2])
    assert events(nights[2], data["lead"] + data["new"]) == [{"blast"}, {"strike"}]
    assert data["lead"][0]["earlier_rows"] == sum((rows.story == data["lead"][0]["story"]) & (rows.date <= day(BLAST)))


def test_tracked_phrases_are_counted(nights, news):
    holders = news[news.headline.str.contains("Dunmore marathon") & (news.date == day(BLAST))]
    tracked = {each["name"]: each["rows"] for each in nights[1].brief().data["tracked"]}
    assert tracked == {"dunmore marathon": len(holders), "unicorn": 0}


def test_dates_choose_what_is_covered(nights, news):
    zelda = nights[2].brief(since=day(43), until=day(44)).data
    assert zelda["rows"] == news.date.between(day(43), day(44)).sum()
    assert events(nights[2], zelda["new"][:1]) == [{"zelda"}]
    assert nights[0].brief().data["rows"] == sum(news.date == day(BLAST - 1))
    assert "No headlines have those dates" in nights[2].brief(since="2030").markdown


def test_a_quiet_day_has_no_stories_and_no_columns(nights):
    brief = nights[2].brief(until=day(35))
    assert [brief.data[name] for name in ("lead", "new", "growing", "attention")] == [[]] * 4
    assert brief.data["themes"] and "Corrections" not in brief.markdown
    assert len(brief.markdown.split()) < 150


def test_without_the_stories_analysis_it_groups_headlines_and_says_how_to_get_it(nights):
    snapshot = read_commit(nights[1].snapshot.out, 2)
    del snapshot.manifest.tables["stories"]
    brief = mining.Results(snapshot).brief()
    assert events(nights[1], brief.data["alike"][:1]) == [{"blast"}]
    assert f"`headlines update --out {snapshot.out} --refit --with stories`" in brief.markdown


def test_a_due_refit_needs_attention(nights):
    snapshot = read_commit(nights[1].snapshot.out, 2)
    snapshot.manifest.findings["drift"] |= {"refit_due": True, "reason": "They fit poorly."}
    assert "They fit poorly. A refit is due" in mining.Results(snapshot).brief().data["attention"][0]


def test_the_command_prints_and_writes(nights, headlines, tmp_path):
    out, brief = nights[2].snapshot.out, nights[2].brief()
    assert headlines("brief", out).out == brief.markdown
    assert json.loads(headlines("brief", out, "--json").out)["rows"] == brief.data["rows"]
    for name, page in (("a.md", brief.markdown), ("a.html", brief.html)):
        headlines("brief", out, "--to", tmp_path / name)
        assert (tmp_path / name).read_text("utf-8") == page
    mistakes = [[out, "--to", tmp_path / "a.pdf"], [out, "--to", f"{out}/report.html"], [out, "--since", "May"], []]
    assert [headlines("brief", *arguments).status for arguments in mistakes] == [2] * 4


def test_undated_rows_without_outlets_or_words(tmp_path):
    rows = pd.DataFrame({"headline": ["Volcano erupts near Grindavik", "Grindavik volcano erupts again", "The", "42"]})
    data = mining.run(rows, tmp_path, only="stats", report=False).brief().data
    assert (data["rows"], [each["rows"] for each in data["alike"]]) == (4, [2])


def test_results_of_the_first_release(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "store/released/format-1.zip", tmp_path)
    results = mining.open(tmp_path)
    added, data = results.manifest["added"]["documents"], results.brief().data
    quoted = {headline["text"] for each in data["alike"] + data["themes"] for headline in each["headlines"]}
    assert data["rows"] == added
    assert quoted and quoted <= set(results.table("documents").text.tail(added))


def test_the_sources_are_found_with_and_without_the_job_file(tmp_path, headlines, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEWSAPI_KEY", KEY)
    api, start = NewsApi(cap=100), status.now()
    for number in range(101):
        api.add(f"Wire story {number}", f"https://wire.example/{number}", "2013-04-15T00:00:00Z")

    def attention(*arguments):
        return "\n".join(json.loads(headlines("brief", *arguments, "--json").out)["attention"])

    with serving() as site:
        site.pages |= {"/a": rss([item(1)]), "/everything": api}
        sources = f'feeds = ["{site.url}/a", "{site.url}/dead"]\nnewsapi = [{{q = "a"}}]\nnewsapi_url = "{site.url}"'
        (tmp_path / "job.toml").write_text(f'out = "out"\nonly = "stats"\n[collect]\nto = "inbox"\n{sources}')
        mining.collect("job.toml")
        mining.update(job="job.toml", report=False)
        assert attention("out") == attention("--job", "job.toml")
        assert f"{site.url}/dead failed" in attention("out") and "were not fetched" in attention("out")

        monkeypatch.setattr(status, "now", lambda: start + timedelta(days=2))
        assert "has not run for 2 days" in attention("out")
        mining.collect("job.toml")
        assert "found nothing new" in attention("out") and "has failed for 2 days" in attention("out")
        site.pages |= {"/a": rss([item(2)]), "/dead": rss([])}
        mining.collect("job.toml")
        assert "no update has read" in attention("out") and "/dead" not in attention("out")

    mining.update(job="job.toml", report=False)
    (tmp_path / "out/commits/000001.json").write_text("{")
    assert "were not fetched" in attention("out")


@pytest.mark.slow
def test_the_day_after_the_boston_bombing_leads_with_it(shared_data, tmp_path):
    rows = pd.read_csv(shared_data / "nyt/2013.csv.xz")
    for date, night in rows[rows.date.between("2013-04-01", "2013-04-16")].groupby("date"):
        results = mining.update(night, tmp_path, only="stories", report=False)
        if date == "2013-04-07":
            assert "Quotation of the Day" not in results.brief().markdown
    first_headline = next(line for line in results.brief().markdown.splitlines() if line.startswith("- "))
    assert "Boston" in first_headline
