"""Each figure means what it seems to: computed again from `documents`, in a corpus with awkward rows."""

import re

import numpy as np
import pandas as pd
import pytest

import mining
from mining.demo import generate
from mining.report import figures
from mining.report.sections import build_sections
from mining.report.stored import Stored
from tests.report.browsing import Reader, report_of

WIDE = "WWWWW MMMMM WWWWW MMMMM WWWWW MMMMM"
SILENT = pd.period_range("2020-05", "2020-07", freq="M")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """With repeats, texts that no cluster takes, three outlets, and three months of silence."""
    random = np.random.default_rng(0)
    texts = generate(2400, themes=3).to_pandas()["headline_text"].tolist()
    texts += [" ".join(random.choice(["the", "of", "and", "to", "it"], 6)) for _ in range(150)]
    days = pd.date_range("2020-01-01", "2020-12-31")
    dates = random.choice(days[~days.to_period("M").isin(SILENT)], len(texts))
    rows = pd.DataFrame({"text": texts, "date": dates, "outlet": random.choice(["Post", "Star", "Sun"], len(texts))})
    floods = pd.DataFrame({"text": [f"levee gives way near town{i}" for i in range(40)], "date": days[280]})
    settings = {"clusters": 3, "cluster_names": {0: WIDE}, "language": "en"}
    settings["with_"] = "topics,stories,near-duplicates"
    categories = {"crime": ["police", "court"], "sport": ["coach", "win"]}
    rows = pd.concat([rows, floods], ignore_index=True)
    return mining.run(rows, tmp_path_factory.mktemp("awkward"), categories=categories, **settings)


@pytest.fixture(scope="module")
def reader(browser, results):
    reader = Reader(browser, report_of(results), width=340).settle()
    yield reader
    assert reader.problems == []
    reader.page.close()


def numbers_in(text):
    """Outside quotation marks, and with dates left out."""
    text = re.sub(r"“.*?”|[A-Z][a-z]+ 2020", "", text).replace("−", "-")
    return [float(each.replace(",", "")) for each in re.findall(r"-?\d[\d,]*(?:\.\d+)?", text)]


def percent(share):
    return round(100 * share, 1)


def leaning(rows):
    return [len(rows), percent((rows["tone"] <= -0.4).mean()), percent((rows["tone"] >= 0.4).mean())]


def for_all(documents, results):
    distinct, size = documents[~documents["is_duplicate"]], len(documents)
    clustered = documents["cluster"][documents["cluster"] >= 0]
    means = distinct[distinct["cluster"] >= 0].groupby("cluster")["tone"].mean()
    outlets = documents.drop_duplicates(["outlet", "text"]).groupby("outlet")["tone"].mean()
    categories = documents["category"].value_counts()
    weights = np.stack(distinct["topic_mixture"][distinct["topic"] >= 0]).mean(axis=0)
    members = results.table("story_members")
    biggest = documents.iloc[members["position"][members["story"] == members["story"].mode()[0]]]
    days = sorted({biggest["date"].min(), biggest["date"].max()})
    stories = [members["story"].nunique()]
    burst = results.table("bursts").nlargest(1, "score").iloc[0]
    months = pd.to_datetime(distinct["date"]).dt.month
    in_burst = distinct["text"][months == burst["period"].month].str.contains(burst["phrase"]).sum()
    return {
        "clusters": [3, *map(percent, clustered.value_counts() / size), size - len(clustered)],
        "sentiment": [*leaning(distinct), round(means.min(), 2), round(means.max(), 2)],
        "outlets": [
            *(3, percent(documents["outlet"].value_counts().max() / size)),
            *(round(outlets.min(), 2), round(outlets.max(), 2), documents["outlet"].isna().sum()),
        ],
        "categories": [*map(percent, categories / size), percent(1 - categories.sum() / size)],
        "stories": [
            len(biggest),
            *(day.day for day in days),
            percent(len(members) / size),
            *(stories * (stories != [1])),
        ],
        "repeats": [documents["near_duplicate_group"][documents["near_duplicate_group"] >= 0].value_counts().max()],
        "trends": [in_burst],
        "topics": [len(weights), percent(float(weights.max()))],
        "method": [size, percent(documents["is_duplicate"].mean()), 1],
    }


def test_every_figure_in_the_findings_is_that_of_the_documents(reader, results):
    documents = results.table("documents")
    distinct, size = documents[~documents["is_duplicate"]], len(documents)
    assert (~(documents["cluster"] >= 0)).sum() > 100

    def shown(section):
        return numbers_in(reader.read(f"#{section} .findings"))

    def totals():
        return numbers_in(reader.read(".is-totals dd"))

    expected = for_all(documents, results)
    words = reader.read("#words .findings")
    uses = [distinct["text"].str.lower().str.count(rf"\b{each}\b").sum() for each in re.findall("“(.*?)”", words)]
    expected["words"] = [*uses, round(distinct["words"].mean(), 1), round(distinct["reading_ease"].mean())]
    trends = reader.read("#trends .findings")
    is_late = pd.to_datetime(distinct["date"]) >= pd.to_datetime(re.search(r"before (\w+ 2020)", trends)[1])
    ids = dict(results.table("clusters")[["label", "cluster"]].to_numpy())
    for label in re.findall("“([^“]*?)” (?:rose|fell)", trends):
        expected["trends"] += map(percent, distinct["cluster"].eq(ids[label]).fillna(False).groupby(is_late).mean())
    sections = reader.page.locator("section:has(.findings)").evaluate_all("all => all.map((each) => each.id)")
    assert {section: shown(section) for section in sections} == expected
    assert totals() == [size, len(distinct), 3, *leaning(distinct)[1:]]

    for place, (cluster, rows) in enumerate(documents["cluster"][documents["cluster"] >= 0].value_counts().items(), 1):
        reader.choose("cluster", cluster)
        own = distinct[distinct["cluster"] == cluster]
        following = {
            "clusters": [rows, size, percent(rows / size), place, 3],
            "sentiment": [*leaning(own), round(own["tone"].mean(), 2), round(distinct["tone"].mean(), 2)],
        }
        assert {section: shown(section) for section in sections} == expected | following
        assert totals() == [rows, percent(rows / size), *leaning(own)[1:]]
        for section in sections:
            assert reader.read(f"#{section} .findings").startswith("All clusters") == (section not in following)
        for highlight in reader.page.locator(".is-highlights p:visible").all_inner_texts():
            assert highlight.startswith("All clusters") or numbers_in(highlight) in (
                following["clusters"],
                leaning(own),
            )
    reader.choose("cluster", "")


def test_a_printed_page_says_what_is_filtered(reader):
    reader.choose("cluster", 1)
    reader.page.emulate_media(media="print")
    reader.page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert reader.read("header .filter").startswith("Showing cluster 1 · ")
    assert reader.read("#words .findings .scope") == "All clusters"
    assert reader.page.locator("#table-settings").is_visible() and reader.undrawn() == []
    reader.page.evaluate("dispatchEvent(new Event('afterprint'))")
    reader.page.emulate_media(media="screen")
    reader.choose("cluster", "")


def test_no_line_crosses_months_without_rows(reader):
    for chart in ("sentiment_over_time", "topic_share", "category_shares", "cluster_shares"):
        trace = reader.trace(chart)
        assert [x[:7] for x, y in zip(trace["x"], trace["y"], strict=True) if y is None] == list(map(str, SILENT))
    assert reader.page.locator("#chart-topic_share .js-line").count() == 2
    assert reader.page.locator(".trend path:not(.under)").first.get_attribute("d").count("M") == 2


def test_shares_over_time_are_of_all_rows(reader, results):
    distinct = results.table("documents").query("~is_duplicate")
    months = pd.to_datetime(distinct["date"]).dt.month
    lines = {"category_shares": "category", "cluster_shares": "cluster"}
    for chart, column in lines.items():
        is_largest = distinct[column].eq(results.table("documents")[column].mode()[0]).fillna(False)
        shares = [y for y in reader.trace(chart)["y"] if y is not None]
        assert shares == pytest.approx(is_largest.groupby(months).mean().tolist(), abs=1e-4)


def test_a_topics_bar_is_its_part_of_the_terms_uses(reader, results):
    counts = np.stack(results.snapshot.model("topics")["counts"]["counts"].to_numpy())
    places = {term: place for place, term in enumerate(results.table("term_topics")["term"])}
    for topic in (0, 1, 2):
        reader.choose("topic", topic)
        own = reader.trace("topic_terms", 1)
        expected = 10_000 * counts[[places[term] for term in own["y"]], topic] / counts.sum()
        assert own["x"] == pytest.approx(expected.tolist(), rel=0.02, abs=0.05)


def test_a_wide_label_loses_its_end_and_not_its_start(reader):
    assert reader.unfold().cut_off() == []
    assert any(re.fullmatch("0 · WWWWW.*…", tick) for tick in reader.ticks("themes"))


def test_a_burst_in_new_rows_names_its_period(results, tmp_path):
    rows = results.table("documents")[["text", "date"]][:1500]
    mining.run(rows, tmp_path, only="trends", report=False)
    dates = [f"2021-0{1 + (i < 10)}-15" for i in range(45)]
    night = pd.DataFrame({"text": [f"volcano erupts over isle{i}" for i in range(45)], "date": dates})
    updated = mining.update(pd.concat([night, night[:3].assign(date="2021-02-16")]), tmp_path)
    news = build_sections(Stored(updated.snapshot))[0]
    assert news.blocks[0].quotes[0].note == "35 new distinct headlines in January 2021"
    assert numbers_in(" ".join(news.findings)) == [48, 15, 2021, 16, 2021, 3]


def test_languages_are_shown_where_there_are_several(tmp_path):
    rows = pd.DataFrame({"text": [f"storm number{i}" for i in range(40)], "language": ["de", "en", "en", "en"] * 10})
    bars = figures(mining.run(rows, tmp_path, only="ngrams", report=False).snapshot)["languages"].data[0]
    assert (bars.y, bars.x) == (("English", "German"), (0.75, 0.25))
