"""A brief as sections of lines, and as Markdown and HTML. Whatever a line holds stays text in both."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote

_UNSEEN = re.compile("[\\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")  # with the marks that reorder a line
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|!$|#(?!\w)|^[-+=#]|:(?=//)|(?<=\w)@|(?<=www)\.", re.IGNORECASE)
_NUMBERED = re.compile(r"^(\d+)([.)])")
_WEB_LINK = re.compile(r"https?://[^/\\\s]", re.IGNORECASE)

# Mail programs drop style sheets.
_BODY = "max-width:40em;margin:0 auto;padding:16px;font:16px/1.45 Helvetica,Arial,sans-serif;color:#1c1c1c"
_HEADING = "font-size:18px;margin:28px 0 10px;padding-bottom:4px;border-bottom:1px solid #d0d0d0"
_STYLES = {"strong": "font-weight:bold", "aside": "color:#595959;font-size:14px", "code": "font-family:monospace"}


class BriefPiece(NamedTuple):
    text: str
    style: str | None = None  # strong, aside or code
    link: str | None = None


Line = list[BriefPiece]
Entry = list[Line]


class BriefSection(NamedTuple):
    heading: str
    entries: list[Entry]


@dataclass(frozen=True, repr=False)
class Brief:
    """`markdown` and `html` are the page. `data` holds what it says, as `--json` prints it."""

    title: str
    opening: Line
    sections: list[BriefSection]
    data: dict[str, Any]

    @property
    def markdown(self) -> str:
        parts = [f"# {_escaped(self.title)}", _markdown(self.opening)]
        for heading, entries in self.sections:
            parts.append(f"## {_escaped(heading)}")
            parts += ["- " + "  \n  ".join(map(_markdown, entry)) for entry in entries]
        return "\n\n".join(parts) + "\n"

    @property
    def html(self) -> str:
        """One page with no scripts, images or style sheets, in ASCII so that no mail program can garble it."""
        title = html.escape(self.title)
        parts = [
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            f'<meta name="viewport" content="width=device-width, initial-scale=1">\n<title>{title}</title>\n</head>',
            f'<body>\n<div style="{_BODY}">\n<h1 style="font-size:24px;margin:0 0 6px">{title}</h1>',
            f"<p>{_html(self.opening)}</p>",
        ]
        for heading, entries in self.sections:
            parts.append(f'<h2 style="{_HEADING}">{html.escape(heading)}</h2>')
            parts += ['<p style="margin:0 0 16px">' + "<br>\n".join(map(_html, entry)) + "</p>" for entry in entries]
        return "\n".join([*parts, "</div>\n</body>\n</html>\n"]).encode("ascii", "xmlcharrefreplace").decode()

    def __str__(self) -> str:
        return self.markdown

    __repr__ = _repr_markdown_ = __str__


def web_link(link: str | None) -> str | None:
    """The link with nothing in it that could end it early. None unless it is http or https."""
    return quote(link.strip(), safe="%/:?#@!$&+,;=") if link and _WEB_LINK.match(link.strip()) else None


def _plain(text: str) -> str:
    return _UNSEEN.sub(" ", text)


def _escaped(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)


def _markdown(line: Line) -> str:
    written = []
    for text, style, link in line:
        text = _plain(text).strip() if style in ("strong", "code") or link else _plain(text)
        if style == "code":
            fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
            written.append(f"{fence} {text} {fence}" if "`" in text else f"`{text}`")
            continue
        text = _escaped(text if written else text.lstrip())
        text = f"[{text}]({re.sub(r'&(?=#?[0-9A-Za-z]+;)', '&amp;', url)})" if (url := web_link(link)) else text
        written.append(f"**{text}**" if style == "strong" else text)
    return _NUMBERED.sub(r"\1\\\2", "".join(written))


def _html(line: Line) -> str:
    written = []
    for text, style, link in line:
        text = html.escape(_plain(text))
        if url := web_link(link):
            text = f'<a href="{html.escape(url)}" style="color:#0b4f9e;text-decoration:none">{text}</a>'
        written.append(f'<span style="{_STYLES[style]}">{text}</span>' if style else text)
    return "".join(written)
