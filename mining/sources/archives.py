"""The text exports of news archives: many articles to a file, each with its headline, outlet and date."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, takewhile

from mining.settings.reading import ReadingSettings
from mining.sources.batches import Records
from mining.sources.dates import is_date
from mining.sources.named_values import Gatherer
from mining.sources.streams import peek, whole_lines

Article = dict[str, str | None]

_NEXIS_START = r"[ \t\f]*(?:\d+ of \d+ DOCUMENTS?|Do[ck]ument \d+ (?:of|von|de|sur|van) \d+)[ \t]*"
_NEXIS_UNI_END = r"[ \t\f]*End of Document[ \t]*"
_NEXIS_FIELD = re.compile(r"([A-ZÄÖÜÉ][A-ZÄÖÜÉ-]{3,}|Length|Section|Byline|Language|Load-Date):\s*(.*)", re.DOTALL)
_NEXIS_FIELDS = {
    "headline": "title",
    "byline": "author",
    "section": "section",
    "length": "length",
    "url": "link",
    "language": "language",
    "sprache": "language",
    "langue": "language",
    "load-date": "load_date",
    **{name: name for name in ("dateline", "highlight", "rubrik", "länge", "autor", "rubrique", "longueur")},
}
_FACTIVA_FIELD = re.compile(
    r"(?m)^[ \t]*(SE|HD|BY|CR|WC|PD|ET|SN|SC|ED|PG|VOL|LA|CY|LP|TD|ART|CT|RF|CO|IN|NS|RE|IPC|IPD|PUB|AN)(?:[ \t]+|$)"
)
_FACTIVA_END = r"[ \t]*(?:AN[ \t]+)?Document \w{20,}[ \t]*"
_OPENING_LINES = 8  # among which the date stands


def is_archive(head: bytes) -> bool:
    return _kind(head) is not None


def read_archive(blocks: Iterator[bytes], settings: ReadingSettings, place: str) -> Iterator[Records]:
    head, blocks = peek(blocks)
    mark, parse = _kind(head) or ("", _nexis)
    parts = _parts(blocks, re.compile(mark), place)
    if mark == _NEXIS_START:
        next(parts)  # the cover page
    return Gatherer(settings, place).gather(parse(part) for part in parts if part.strip())


def _kind(head: bytes) -> tuple[str, Callable[[str], Article]] | None:
    """The line that parts this file's articles, and how to read one."""
    text = "\n".join(head.decode(errors="ignore").splitlines())

    def has(line: str) -> bool:
        return re.search(f"(?m)^{line}$", text) is not None

    if "DOCUMENT" in text or "ument " in text:
        if has(_NEXIS_START) and has(r"[A-ZÄÖÜÉ-]{4,}: .*"):
            return _NEXIS_START, _nexis
        if has(_FACTIVA_END) and {"HD", "PD"} <= set(_FACTIVA_FIELD.findall(text)):
            return _FACTIVA_END, _factiva
    if "End of Document" in text and has(_NEXIS_UNI_END) and has(r"\s*(Body|Length:.*)\s*"):
        return _NEXIS_UNI_END, _nexis_uni
    return None


def _parts(blocks: Iterator[bytes], mark: re.Pattern[str], place: str) -> Iterator[str]:
    lines: list[str] = []
    for line in chain.from_iterable(block.decode().splitlines() for block in whole_lines(blocks, place)):
        if not mark.fullmatch(line):
            lines.append(line.rstrip())
            continue
        yield "\n".join([*lines, line] if mark.pattern == _FACTIVA_END else lines)  # which is the article's number
        lines = []
    yield "\n".join(lines)


def _nexis(text: str) -> Article:
    """The outlet and the date are centred. Any headline comes next, and then fields such as BYLINE."""
    paragraphs = [each for each in re.split(r"\n{2,}", text.strip("\n")) if each]
    dated = _first_date([each.strip().splitlines()[0] for each in paragraphs])
    above = [each for each in paragraphs[: dated or 1] if not each.lstrip().startswith(("Copyright", "All Rights"))]
    article: Article = {"title": None, "outlet": _joined(above[0].splitlines()[0]) if above else None}
    article["date"] = None if dated is None else paragraphs[dated].strip().splitlines()[0]
    body: list[str] = []
    has_fields = False
    for paragraph in paragraphs[(dated or 0) + 1 :]:
        if (field := _NEXIS_FIELD.match(paragraph)) and (name := _NEXIS_FIELDS.get(field[1].lower())):
            article[name], has_fields = _joined(field[2]), True
        elif paragraph.startswith("     "):  # an edition or a copyright line
            continue
        elif not (article["title"] or has_fields):
            article["title"] = _joined(paragraph)
        elif not (field and "load_date" in article):
            body.append(_joined(paragraph))
    return article | {"body": "\n\n".join(body)}


def _nexis_uni(text: str) -> Article:
    """The headline, the outlet and the date each have a line, in that order."""
    above, body = [*re.split(r"(?m)^\s*Body$", text, maxsplit=1), ""][:2]
    lines = [_joined(line) for line in above.splitlines() if line.strip()]
    opening = [*lines[:3], *takewhile(lambda line: not re.match(r"Copyright|[\w-]+:", line), lines[3:_OPENING_LINES])]
    dated = next((at for at in reversed(range(2, len(opening))) if is_date(opening[at])), min(2, len(opening)))
    title, outlet, date = [*[None] * (2 - dated), *opening[max(dated - 2, 0) : dated + 1], None][:3]
    fields = {_NEXIS_FIELDS.get(each[1].lower()): each[2] for each in map(_NEXIS_FIELD.match, lines[dated:]) if each}
    article: Article = {name: value for name, value in fields.items() if name}
    return article | {"title": title, "outlet": outlet, "date": date, "body": body.partition("Load-Date:")[0].strip()}


def _factiva(text: str) -> Article:
    _, *fields = _FACTIVA_FIELD.split(text)
    article: Article = {"HD": None}
    for code, value in zip(fields[::2], fields[1::2], strict=True):
        article[code] = article.get(code) or _joined(value)
    return article


def _first_date(lines: list[str]) -> int | None:
    return next((at for at, line in enumerate(lines[:_OPENING_LINES]) if is_date(line)), None)


def _joined(text: str) -> str:
    return " ".join(text.split())
