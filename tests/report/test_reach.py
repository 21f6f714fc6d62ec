"""Everything can be reached by touch, by keyboard and by address."""

import pytest

from tests.report.browsing import Reader, report_of


@pytest.fixture(scope="module")
def phone(browser, results):
    reader = Reader(browser, report_of(results), width=320, touch=True).settle()
    yield reader
    assert reader.problems == []
    reader.page.close()


def focused(reader):
    return reader.page.evaluate("document.activeElement.closest('.card')?.dataset.cluster")


def test_one_tap_picks_what_was_tapped(phone):
    phone.tap_on("themes", 1)
    assert phone.chosen() == str(phone.trace("themes")["customdata"][1])
    phone.tap_on("themes", 1)
    assert phone.chosen() == ""

    clusters = phone.trace("cluster_map")["customdata"]
    for cluster in sorted(set(clusters))[:3]:
        phone.tap_on("cluster_map", clusters.index(cluster))
        assert phone.chosen() == str(cluster)
    phone.choose("cluster", "")

    phone.tap_on("volume", 3)
    assert phone.chosen("period") == phone.trace("volume")["x"][3]


def test_the_keyboard_keeps_its_place_among_the_cards(phone):
    cards = phone.page.locator(".card").evaluate_all("all => all.map((card) => card.dataset.cluster)")
    phone.page.press(".more", "Enter")
    assert focused(phone) == cards[3]
    phone.page.keyboard.press("Enter")
    assert phone.chosen() == cards[3]
    phone.page.press(".back", "Enter")
    assert (phone.chosen(), focused(phone)) == ("", cards[3])


def test_choosing_in_the_menu_shows_the_card_and_tabbing_there_moves_nothing(phone):
    page = phone.page
    page.locator(".card:visible").last.scroll_into_view_if_needed()
    phone.choose("cluster", 1)
    assert 0 < page.locator(".card:visible").bounding_box()["y"] < 200

    page.locator("nav a").first.evaluate("link => link.focus({preventScroll: true})")
    before = page.evaluate("scrollY")
    for _ in range(page.locator("nav a").count() + 1):
        page.keyboard.press("Tab")
    assert page.evaluate("[document.activeElement.textContent, scrollY]") == ["Clear", before]
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.dataset.control") == "cluster"


def test_the_address_keeps_the_view(phone):
    page = phone.page
    phone.choose("cluster", 2)
    page.check("[data-control=stop_words]")
    page.click("nav a[href='#trends']")
    page.wait_for_function("location.hash.startsWith('#trends&cluster=2')")
    page.reload()
    assert phone.chosen() == "2" and page.is_checked("[data-control=stop_words]")
    assert page.locator(".card:visible").count() == 1
    assert 0 < page.locator("#trends").bounding_box()["y"] < 200

    page.evaluate("location.hash = 'cluster=1&topic=999'")
    page.wait_for_function("location.hash === '#cluster=1'")
    assert phone.chosen() == "1"


def test_any_period_shows_what_happened_and_is_found_by_its_name(reader, results):
    bursts = results.table("bursts")
    for period, own in bursts.groupby("period"):
        reader.choose("period", period)
        assert reader.page.locator("#overview .panel:visible b").all_text_contents() == own["phrase"].tolist()[:9]
    search = reader.page.locator("#table-bursts input")
    name = reader.page.locator("[data-control=period] :checked").text_content()
    search.evaluate("(box, name) => { box.value = name; box.dispatchEvent(new Event('input')); }", name)
    assert [row[0] for row in reader.rows("bursts")] == own["phrase"].tolist()[:10]
    search.evaluate("box => { box.value = ''; box.dispatchEvent(new Event('input')); }")


def test_a_filter_says_when_it_cannot_search_everything(reader):
    reader.page.fill("#table-ngrams input", "zzz")
    assert "the stored table “ngrams” has more" in reader.read("#table-ngrams [role=status]")
    reader.page.fill("#table-ngrams input", "")


def test_the_choice_of_k_is_a_finding_and_its_row_is_marked(reader, results):
    chosen = next(results.table("cluster_sweep").query("chosen").itertuples())
    assert f"{chosen.k} were chosen, with a silhouette of {chosen.silhouette:.5f}" in reader.read("#clusters .findings")
    cells = reader.page.locator("#table-sweep [aria-current] td").all_text_contents()
    assert (cells[0], cells[2]) == (str(chosen.k), f"{chosen.silhouette:.5f}")
    assert ["ngrams", "1..3"] in reader.page.locator("#table-settings tbody tr").evaluate_all(
        "rows => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
    )
