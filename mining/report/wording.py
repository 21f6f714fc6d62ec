"""Numbers, dates and lists as they read in a sentence."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date

LONGEST_TEXT = 300


def count(value: float) -> str:
    return f"{value:,.0f}"


def counted(value: int, plural: str) -> str:
    return f"{value:,} {plural.removesuffix('s') if value == 1 else plural}"


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def fine_percent(share: float) -> str:
    return f"{share:.2%}"


def times(ratio: float) -> str:
    return f"{ratio:,.1f}×"


def p_value(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else f"{p:.4f}"


def decimal(value: float, places: int = 1) -> str:
    return f"{value:z,.{places}f}".replace("-", "−")


def signed(value: float, places: int = 2) -> str:
    return ("+" if round(value, places) > 0 else "") + decimal(value, places)


def day(when: date) -> str:
    return f"{when.day} {when:%B} {when.year}"


def short_day(when: date) -> str:
    return f"{when.day} {when:%b} {when.year}"


def period(start: date, unit: str) -> str:
    names = {"day": day(start), "week": f"the week of {day(start)}", "month": f"{start:%B} {start.year}"}
    return names.get(unit, str(start.year))


def during(start: date, unit: str) -> str:
    return f"{'on' if unit == 'day' else 'in'} {period(start, unit)}"


def short_period(start: date, unit: str) -> str:
    return {"month": f"{start:%b} {start.year}", "year": str(start.year)}.get(unit, short_day(start))


def one_line(text: str) -> str:
    return " ".join(text.split())


def clipped(text: str, length: int = LONGEST_TEXT) -> str:
    """On one line, and no longer than `length`."""
    text = one_line(text)
    return text if len(text) <= length else text[: length - 1].rstrip(" ,") + "…"


def quoted(text: str) -> str:
    return f"“{clipped(text, 60)}”"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
