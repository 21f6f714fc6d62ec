"""Headlines stay text, in Markdown and in HTML."""

from html.parser import HTMLParser

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mining.brief.page import Brief, BriefPiece, BriefSection

MARKS = [*"\\`*_[]()<>|~!#&;-+=.:\"' \n\t\x1bé", "1.", "<script>", "&amp;", "![a](b)", "http://a.b", "word", "---"]
texts = st.lists(st.sampled_from(MARKS), max_size=8).map(lambda parts: "".join(parts) + "end")
links = st.tuples(st.sampled_from(["https://a.example/", "javascript:", "data:", "//", " HTTP://a/"]), texts).map(
    "".join
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [
            value for name, value in attributes if name not in ("style", "lang", "charset", "name", "content")
        ]

    def handle_data(self, text):
        self.text += text


@settings(max_examples=200)
@given(texts, texts, links)
@example("1. Ends with a bang!", "# Not a heading", "https://a.example/x_(y)?a=1&copy;")
def test_whatever_a_headline_or_link_holds_it_stays_text(first, second, link):
    entry = [[BriefPiece(first, "strong", link), BriefPiece(f" ({second})", "aside")], [BriefPiece(second, None, link)]]
    brief = Brief(
        "Title",
        [BriefPiece(first)],
        [BriefSection("Heading", [entry, [[BriefPiece(second)], [BriefPiece(first, "code")]]])],
        {},
    )
    expected = f"Title {first} Heading {first} ({second}) {second} {second} {first}".replace("\x1b", " ").split()
    from_markdown = Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(brief.markdown))
    from_html = Page(brief.html.partition("<body>")[2])
    for page in (from_markdown, from_html):
        assert page.text.split() == expected
        assert page.tags <= {"h1", "h2", "p", "ul", "li", "br", "strong", "code", "a", "div", "span"}
        assert len(page.links) == 2 * link.lower().startswith(("https://", " http://"))
    assert from_markdown.links == from_html.links
    assert brief.html.isascii()
