"""Opening a report in Chromium, and reading what it shows."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]

_CUT_OFF = """() => [...document.querySelectorAll(".chart text, .cloud text")].filter((text) => {
    const box = text.getBoundingClientRect(), frame = text.closest(".chart, .cloud").getBoundingClientRect();
    return box.width > 0 && (box.left < frame.left - 1 || box.right > frame.right + 1 || box.bottom > frame.bottom + 2);
}).map((text) => text.textContent)"""


def report_of(results):
    return Path(results.snapshot.out.url) / "report.html"


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield browser
        browser.close()


class Reader:
    """A tab, with the errors and requests that its page has caused."""

    def __init__(self, browser, path, width=1280, touch=False):
        self.page = page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, has_touch=touch)
        page.set_default_timeout(60_000)
        self.problems = []
        page.on("console", lambda message: message.type in ("error", "warning") and self.problems.append(message.text))
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("dialog", lambda dialog: (self.problems.append(dialog.message), dialog.dismiss()))
        local = (path.as_uri(), "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(local) or self.problems.append(request.url))
        page.goto(path.as_uri())

    def settle(self):
        self.page.wait_for_selector("body[aria-busy=false]")
        return self

    def unfold(self):
        self.page.locator("details").evaluate_all("all => all.forEach((each) => (each.open = true))")
        self.page.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(done)))")
        return self.settle()

    def read(self, selector):
        return " ".join(" ".join(self.page.locator(f"{selector} >> visible=true").all_inner_texts()).split())

    def chosen(self, control="cluster"):
        return self.page.input_value(f"[data-control={control}]")

    def choose(self, control, value):
        self.page.select_option(f"[data-control={control}]", str(value))
        self.settle()

    def trace(self, chart, place=0):
        return self.page.evaluate("([id, place]) => document.getElementById(id).data[place]", [f"chart-{chart}", place])

    def ticks(self, chart):
        """From the top down."""
        return self.page.locator(f"#chart-{chart} .ytick text").evaluate_all(
            "all => all.sort((a, b) => a.getBoundingClientRect().y - b.getBoundingClientRect().y)"
            ".map((text) => text.textContent)"
        )

    def rows(self, table):
        rows = self.page.locator(f"#table-{table} tbody tr:visible")
        return rows.evaluate_all("rows => rows.map((row) => [...row.cells].map((cell) => cell.textContent))")

    def place_of(self, chart, point):
        marker = self.page.locator(f"#chart-{chart} .point").nth(point)
        marker.evaluate("marker => marker.scrollIntoView({block: 'center'})")
        box = marker.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def tap_on(self, chart, point):
        self.page.touchscreen.tap(*self.place_of(chart, point))
        self.settle()

    def point_at(self, chart, point):
        """Moves the mouse onto a chart's marker or bar."""
        place = self.place_of(chart, point)
        self.page.mouse.move(*place)
        self.page.wait_for_selector(f"#chart-{chart} .hovertext", state="attached")
        return place

    def click_on(self, chart, point):
        self.page.mouse.click(*self.point_at(chart, point))
        self.settle()

    def undrawn(self):
        return self.page.locator(".chart:visible, .cloud:visible").evaluate_all(
            "all => all.filter((each) => !each.querySelector('.trace, .hm, :scope > text')).map((each) => each.id)"
        )

    def cut_off(self):
        overflow = self.page.evaluate("document.documentElement.scrollWidth > innerWidth")
        return self.page.evaluate(_CUT_OFF) + ["the page scrolls sideways"] * overflow
