"""What was passed over or taken on trust in reading, for the log and the closing summary."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger(__name__)

_MOST_SHOWN = 10
_collected: ContextVar[list[str] | None] = ContextVar("notices", default=None)


def legible(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8, which can be neither stored nor shown."""
    return text.encode(errors="backslashreplace").decode().replace("\\udc", "\\x")


def notify(sentence: str) -> None:
    sentence = legible(sentence)
    collected = _collected.get()
    if collected is None:
        log.warning("%s", sentence)
    elif sentence not in collected:
        log.warning("%s", sentence)
        collected.append(sentence)


@contextmanager
def collecting(notices: list[str]) -> Iterator[None]:
    """Add to this list what is notified meanwhile, on this thread."""
    token = _collected.set(notices)
    try:
        yield
    finally:
        _collected.reset(token)


def shortlist(notices: Iterable[str]) -> list[str]:
    """Each notice once, and only so many: a thousand files may all have the same flaw."""
    distinct = list(dict.fromkeys(notices))
    more = len(distinct) - _MOST_SHOWN
    return distinct[:_MOST_SHOWN] + [f"The log has {more:,} more notices about the inputs."] * (more > 0)
