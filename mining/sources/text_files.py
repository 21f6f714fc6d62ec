"""Text files: a headline on each line, or one document a file."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources import limits
from mining.sources.batches import Positions, Records, repeated
from mining.sources.column_names import TEXT_NAMES, listed, simplified
from mining.sources.columns import NO_DATES, choose_columns, wants_dates
from mining.sources.dates import is_date
from mining.sources.notices import notify
from mining.sources.source import Source
from mining.sources.streams import peek, whole_lines

LINES, DOCUMENTS = "lines", "documents"

_LONGEST_HEADLINE = 400
_SENTENCE_END = re.compile(r"[.!?。][\"'”’)]*$")
_SENTENCE_BREAK = re.compile(r"[a-z]{4}\. +[A-Z]")
_PROSE = re.compile(_SENTENCE_BREAK.pattern + r"|[a-z]{2}[.,]$|。")
_LEADING_DATE = re.compile(r"\d{4}([-_.]?)\d\d\1\d\d(?!\d)")


def read_text(
    blocks: Iterator[bytes], source: Source, settings: ReadingSettings, *, is_start: bool = True
) -> Iterator[Records]:
    head, blocks = peek(blocks)
    kind = settings.text_files or source.text_files or judge({source.name: head})
    if is_start and not settings.text_files and not _is_one_line(head):  # only some of the files were judged
        looks = _looks_like(head)
        if looks != kind and LINES in (looks, kind):
            raise _undecided(source.name)

    name = PurePosixPath(source.name).name
    shared = {"date": _date_in(name), "file": name}
    fixed = {"text_column": None, "date_column": None if wants_dates(settings) else NO_DATES}
    first = ["text", *shared.values()]
    columns = choose_columns(["text", *shared], lambda at: [first[at]], settings.model_copy(update=fixed), source.name)
    done = 0
    batches = [[_document(blocks)]] if kind == DOCUMENTS else map(bytes.splitlines, whole_lines(blocks, source.name))
    for number, texts in enumerate(batches):
        if kind == LINES and is_start and number == 0 and texts and simplified(texts[0].decode()) in TEXT_NAMES:
            notify(f"{source.name}: taking {listed([texts.pop(0).decode().strip()])} for its header.")
        text = pa.array(texts, pa.string())
        values = [text, *(repeated(value, len(text)) for value in shared.values())]
        yield Records(columns, dict(enumerate(values)), np.arange(len(text)) + done + 1, partial(_raw, texts))
        done += len(text)


def _looks_like(head: bytes) -> str | None:
    """Lines or documents, if the start of a file makes it plain."""
    text = "\n".join(line.strip() for line in head.decode(errors="ignore").splitlines()).strip()
    lines = [line for line in text.split("\n") if line]
    paragraphs = re.split(r"\n\n+", text)
    if len(lines) < 2 or all("\t" in line for line in lines):
        return None
    ended = sum(len(paragraph) for paragraph in paragraphs if _SENTENCE_END.search(paragraph)) / len(text)
    has_sentences = 2 * sum(len(paragraph) for paragraph in paragraphs if _SENTENCE_BREAK.search(paragraph)) > len(text)
    if len(paragraphs) > 1 and ended > 0.5 and has_sentences:
        return DOCUMENTS
    like_prose = sum(len(line) > _LONGEST_HEADLINE or bool(_PROSE.search(line)) for line in lines)
    return LINES if like_prose <= 0.15 * len(lines) else None


def judge(heads: dict[str, bytes]) -> str:
    """How to read all of a run's text files, from the starts of some."""
    looks = {name: _looks_like(head) for name, head in heads.items() if not _is_one_line(head)}
    verdicts = list(looks.values())
    if set(verdicts) <= {LINES}:
        return LINES
    # A single file of prose could as well hold an article on each line.
    if LINES not in verdicts and len(heads) > 1 and 2 * verdicts.count(DOCUMENTS) >= len(verdicts):
        return DOCUMENTS
    raise _undecided(next(name for name, verdict in looks.items() if verdict != LINES))


def _is_one_line(head: bytes) -> bool:
    """Then either way reads the same."""
    return len(head.strip().splitlines()) < 2


def _undecided(place: str) -> InputError:
    return InputError(
        f"{place}: it is not plain how to read the text files. Use --text-files {LINES} for a headline on each line, "
        f"or --text-files {DOCUMENTS} for one document a file. For a table, give --text-column a position from 1."
    )


def _raw(texts: list[bytes], positions: Positions) -> list[str]:
    return [texts[at].decode().strip() for at in positions]


def _date_in(file_name: str) -> str | None:
    found = _LEADING_DATE.match(file_name)
    digits = re.sub(r"\D", "", found[0]) if found else ""
    return digits if is_date(digits) else None


def _document(blocks: Iterable[bytes]) -> bytes:
    """The whole text, or just enough of it to be rejected as too long."""
    text = b""
    for block in blocks:
        if len(text := text + block) > limits.DOCUMENT_BYTES:
            break
    return text
