"""The page as a reader uses it."""

import numpy as np
import pytest

from tests.report.browsing import Reader, report_of


def test_every_chart_and_cloud_is_drawn_whole_without_errors_or_requests(reader):
    assert reader.page.locator(".chart:visible").count() >= 25
    assert reader.undrawn() == []
    assert reader.cut_off() == []
    assert reader.page.locator("canvas.gl-canvas").count() == 0


def test_cards_and_themes_equal_the_clusters_table(reader, results):
    clusters = results.table("clusters").sort_values("size", ascending=False, kind="stable")
    clusters = clusters.assign(share=clusters["size"] / 6000, is_mixture=clusters["is_mixture"].eq(True))
    assert reader.trace("themes")["x"] == pytest.approx(clusters.query("~is_mixture")["share"].tolist(), abs=1e-6)
    clusters = clusters.sort_values("is_mixture", kind="stable")
    for card, row in zip(reader.page.locator(".card").all(), clusters.itertuples(), strict=True):
        assert card.locator("h3").text_content() == f"{row.cluster} · {row.label}"
        assert card.locator(".size").text_content() == f"{row.share:.1%} of all · {row.size:,} headlines"
        assert card.locator("li").all_text_contents() == list(row.examples)
        assert card.locator(".cloud text").first.text_content() == row.terms[0]


def test_series_equal_the_tables_and_the_documents(reader, results):
    volume, trends, documents = results.table("volume"), results.table("trends"), results.table("documents")
    assert reader.trace("volume")["y"] == volume["rows"].tolist()
    assert reader.trace("volume")["x"] == [str(period) for period in volume["period"]]
    assert reader.trace("sentiment_over_time", 1)["y"] == pytest.approx(volume["vader_compound"].tolist(), abs=1e-4)
    assert reader.trace("tracked")["y"] == pytest.approx(results.table("tracked")["share"].tolist(), abs=1e-4)
    largest = reader.trace("themes")["customdata"][0]
    shares = trends[trends["cluster"] == largest]["share"].tolist()
    assert reader.trace("cluster_shares")["y"] == pytest.approx(shares, abs=1e-4)

    distinct = documents[~documents["is_duplicate"]]
    negative = [
        (distinct["tone"] <= -0.4).mean(),
        (distinct["vader_compound"] <= -0.05).mean(),
        (distinct["polarity"] < 0).mean(),
    ]
    assert reader.trace("sentiment_balance")["x"] == pytest.approx(negative, abs=1e-6)
    bars = reader.trace("tone_by_cluster")
    means = distinct.groupby("cluster")["tone"].mean()[bars["customdata"]]
    assert bars["x"] == pytest.approx(means.tolist(), abs=1e-6)
    assert sum(reader.trace("histogram_words")["y"]) == len(distinct)


def test_a_cluster_has_one_colour_throughout(reader):
    themes = reader.trace("themes")
    colours = dict(zip(themes["customdata"], themes["marker"]["color"], strict=True))
    for trace in (reader.trace("cluster_map"), reader.trace("tone_by_cluster"), reader.trace("cluster_tree", 1)):
        assert trace["marker"]["color"] == [colours[cluster] for cluster in trace["customdata"]]
    for place, (cluster, colour) in enumerate(colours.items()):
        assert reader.trace("cluster_shares", place)["marker"]["color"] == colour
        assert colour in reader.page.get_attribute(f".card[data-cluster='{cluster}']", "style")


def test_choosing_a_card_by_keyboard_filters_the_other_views(reader, results):
    reader.page.focus(".card[data-cluster='2'] h3 button")
    reader.page.keyboard.press("Enter")
    reader.settle()
    trends, phrases = results.table("trends").query("cluster == 2"), results.table("cluster_phrases")
    assert reader.page.locator(".card:visible").count() == 1
    assert [row[0][0] for row in reader.rows("clusters")] == ["2"]
    assert reader.trace("volume")["y"] == trends["rows"].tolist()
    assert reader.trace("sentiment_over_time")["y"] == pytest.approx(trends["tone"].tolist(), abs=1e-3)
    assert reader.trace("cluster_shares", 1) is None
    assert reader.ticks("cluster_phrases") == phrases.query("cluster == 2")["phrase"].tolist()[:15]
    dots = reader.trace("cluster_map")
    assert dots["selectedpoints"] == [point for point, cluster in enumerate(dots["customdata"]) if cluster == 2]
    assert reader.undrawn() == reader.cut_off() == []

    reader.page.click(".back")
    assert reader.settle().trace("volume")["y"] == results.table("volume")["rows"].tolist()


def test_clicking_a_bar_chooses_its_cluster(reader):
    reader.click_on("themes", 1)
    assert reader.page.input_value("[data-control=cluster]") == str(reader.trace("themes")["customdata"][1])


def test_the_switch_brings_in_stop_words(reader, results):
    words = results.table("ngrams").query("n == 1")
    free = words[~words["has_stop_word"]]
    assert free["ngram"].iloc[0] != words["ngram"].iloc[0]
    for is_on, expected in ((True, words), (False, free)):
        reader.page.set_checked("[data-control=stop_words]", is_on)
        assert reader.settle().ticks("top_words") == expected["ngram"].tolist()[:15]
        assert reader.trace("top_words")["x"] == expected["count"].tolist()[:15]
        assert reader.page.locator("#cloud-cloud text").first.text_content() == expected["ngram"].iloc[0]
        assert reader.rows("ngrams")[0][0] == expected["ngram"].iloc[0]


def test_the_slider_ranks_a_topics_terms_by_relevance(reader, results):
    terms = results.table("topic_terms").query("topic == 1")
    reader.choose("topic", 1)
    lift = terms["probability"] / terms["overall_probability"]
    for weight, scores in {"1": terms["probability"], "0": lift, "0.6": terms["relevance"]}.items():
        reader.page.fill("#relevance", weight)
        shown = scores.set_axis(terms["term"])[reader.settle().ticks("topic_terms")]
        assert shown.tolist() == pytest.approx(np.sort(scores)[::-1][:30].tolist(), rel=1e-4)
    shares = results.table("topic_trends").query("topic == 1")["share"].tolist()
    assert reader.trace("topic_share")["y"] == pytest.approx(shares, abs=1e-4)


def test_a_burst_leads_to_its_headlines(reader, results):
    second = results.table("bursts").sort_values("score", ascending=False).iloc[1]
    reader.click_on("bursts", 1)
    assert reader.page.locator("#trends .panel:visible li").all_text_contents() == list(second["examples"])


def test_tables_sort_filter_and_unfold(reader):
    table = reader.page.locator("#table-ngrams")
    table.get_by_role("button", name="Show all").click()
    every = reader.rows("ngrams")
    assert len(every) > 200
    for descending in (True, False):
        table.get_by_role("button", name="Uses").click()
        counts = [int(row[2].replace(",", "")) for row in reader.rows("ngrams")]
        assert counts == sorted(counts, reverse=descending)
    table.get_by_role("searchbox").fill("POLICE")
    assert sorted(reader.rows("ngrams")) == sorted(row for row in every if "police" in row[0]) != []
    table.get_by_role("searchbox").fill("")
    table.get_by_role("button", name="Uses").click()
    table.get_by_role("button", name="Show fewer").click()
    assert len(reader.rows("ngrams")) == 10


@pytest.mark.parametrize("name", ["chart-cluster_shares", "cloud-cloud"])
def test_a_figure_saves_as_an_image(reader, name):
    with reader.page.expect_download() as download:
        reader.page.locator(f".block:has(#{name}) .save").click()
    image = download.value.path().read_bytes()
    assert download.value.suggested_filename == f"{name}.png"
    assert image.startswith(b"\x89PNG") and len(image) > 20_000


def test_a_phone_gets_the_whole_page_and_printing_draws_what_was_never_in_view(browser, results):
    reader = Reader(browser, report_of(results), width=375)
    missed = reader.page.evaluate(
        """() => {
            dispatchEvent(new Event("beforeprint"));
            const charts = [...document.querySelectorAll(".chart")].filter((chart) => chart.clientWidth);
            const missed = charts.filter((chart) => chart.layout?.width !== chart.clientWidth);
            dispatchEvent(new Event("afterprint"));
            return missed.map((chart) => chart.id);
        }"""
    )
    assert reader.page.locator("details[open]").count() == 0
    assert missed == reader.unfold().undrawn() == reader.cut_off() == reader.problems == []
    reader.page.close()
