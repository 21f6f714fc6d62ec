"""What is new in stored results, as a page that an editor reads in two minutes."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import asdict
from datetime import UTC, date, datetime, time
from pathlib import PurePath
from typing import Any

from mining.brief import subjects
from mining.brief.attention import needs_attention, refit_command
from mining.brief.covered import Covered
from mining.brief.items import Headline, Item
from mining.brief.page import Brief, BriefPiece, BriefSection, Entry, Line
from mining.brief.stories import stories_in
from mining.errors import InputError
from mining.queries import Place
from mining.report.wording import clipped, counted, day, listed
from mining.settings.job_file import read_collect_table
from mining.store.commits import Snapshot
from mining.store.export import export_page
from mining.store.filesystems import redact
from mining.store.folder import Folder

_THIN = 3  # with fewer items than this, themes are added
_OUTLETS_NAMED = 4
_LONGEST_HEADLINE, _LONGEST_NAME = 200, 60


def build(snapshot: Snapshot, since: Any, until: Any, job: Place | None) -> Brief:
    inbox = read_collect_table(job).get("to") if job else None
    covered = Covered.of(snapshot, since, until)
    days, has_stories = sorted(covered.values("date")), "stories" in snapshot.manifest.tables
    last_day = days[-1] if days else None
    stories = stories_in(covered, last_day)
    told = stories.lead + stories.new + stories.growing
    themes = subjects.themes(covered, stories.untold, _THIN - len(told + stories.alike))
    tracked = subjects.tracked(covered) if covered.rows else []
    start = datetime.combine(days[0], time(), UTC) if covered.is_by_date and days else None
    attention = needs_attention(snapshot, Folder.at(inbox) if inbox else None, start)

    def entries(items: list[Item], note: Callable[[Item], str]) -> list[Entry]:
        return [_entry(item, note(item), last_day) for item in items]

    sections = [
        BriefSection("Top story", entries(stories.lead, _growth)),
        BriefSection("New stories", entries(stories.new, _growth)),
        BriefSection("Growing stories", entries(stories.growing, _growth)),
        BriefSection("Also in the news" if told else "In the news", entries(stories.alike, _size)),
        BriefSection("Busiest themes", [_named_entry(item, counted(item.rows, "headlines")) for item in themes]),
        BriefSection("Tracked phrases", _tracked_entries(tracked)),
        BriefSection("Needs attention", [[line] for line in attention]),
    ]
    opening = [BriefPiece(_scope(covered, days))]
    if covered.rows and not has_stories:
        opening += [
            BriefPiece(" These results have no stories. To follow them, run "),
            refit_command(snapshot, "--with stories"),
        ]
    elif covered.rows and not (told or stories.alike):
        opening.append(BriefPiece(" No story stands out."))
    if attention:
        opening.append(
            BriefPiece(f" {counted(len(attention), 'things')} at the end need{'s' * (len(attention) == 1)} attention.")
        )

    found = {"lead": stories.lead, "new": stories.new, "growing": stories.growing}
    found |= {"alike": stories.alike, "themes": themes, "tracked": tracked}
    data: dict[str, Any] = {"commit": snapshot.manifest.commit, "rows": covered.rows}
    data |= {"first_date": days[0] if days else None, "last_date": last_day}
    data |= {name: list(map(asdict, items)) for name, items in found.items()}
    data["attention"] = ["".join(piece.text for piece in line).strip() for line in attention]
    title = f"News brief, {day(last_day)}" if last_day else "News brief"
    return Brief(title, opening, [section for section in sections if section.entries], data)


def write(brief: Brief, to: Place, snapshot: Snapshot) -> None:
    ending = PurePath(to).suffix.lower()
    if ending not in (".md", ".markdown", ".txt", ".html", ".htm"):
        raise InputError(f"{redact(os.fspath(to))}: the name must end in .md for Markdown, or in .html.")
    export_page(brief.html if ending.startswith(".htm") else brief.markdown, os.fspath(to), snapshot)


def _scope(covered: Covered, days: list[date]) -> str:
    manifest, outlets = covered.snapshot.manifest, len(covered.values("outlet"))
    created = datetime.fromisoformat(manifest.created)
    update = f"{'update' if manifest.command == 'refit' and covered.rows else manifest.command} of {day(created)}"
    if not covered.rows and covered.is_by_date:
        return f"No headlines have those dates. The results run from {manifest.first_date} to {manifest.last_date}."
    if not covered.rows:
        return f"The {update} added no headlines."
    said = counted(covered.rows, "headlines") + (f" from {outlets:,} outlets" if outlets > 1 else "")
    if days:
        said += f", dated {day(days[0])}" + (f" to {day(days[-1])}" if len(days) > 1 else "")
    return f"{said}." if covered.is_by_date else f"{said}, added by the {update} at {created:%H:%M} UTC."


def _size(item: Item) -> str:
    names = [clipped(name, _LONGEST_NAME) for name in item.outlets[:_OUTLETS_NAMED]]
    if others := len(item.outlets) - len(names):
        names.append(counted(others, "other outlets"))
    return counted(item.rows, "headlines") + (f" from {listed(names)}" if names else "")


def _growth(item: Item) -> str:
    earlier = f", after {item.earlier_rows:,} before" if item.earlier_rows else ""
    return f"{_size(item)}{earlier}. Story {item.story}"


def _line(headline: Headline, style: str | None = None) -> Line:
    outlet = [BriefPiece(f" ({clipped(headline.outlet, _LONGEST_NAME)})", "aside")] if headline.outlet else []
    return [BriefPiece(clipped(headline.text, _LONGEST_HEADLINE), style, headline.link), *outlet]


def _entry(item: Item, note: str, last_day: date | None) -> Entry:
    first, *others = item.headlines
    is_old = item.last_date and last_day and (last_day - item.last_date).days > 1
    age = f" The latest is dated {day(item.last_date)}." if is_old and item.last_date else ""
    return [_line(first, "strong"), *map(_line, others), [BriefPiece(f"{note}.{age}", "aside")]]


def _named_entry(item: Item, note: str) -> Entry:
    return [[BriefPiece(item.name or "", "strong"), BriefPiece(f": {note}.")], *map(_line, item.headlines)]


def _tracked_entries(items: list[Item]) -> list[Entry]:
    def note(item: Item) -> str:
        if item.usual_rows is None:
            return counted(item.rows, "headlines")
        usual = "under 1" if item.usual_rows < 0.5 else f"about {item.usual_rows:,.0f}"
        return f"{counted(item.rows, 'headlines')}, where {usual} is usual"

    entries = [_named_entry(item, note(item)) for item in items if item.rows]
    absent = [f"“{item.name}”" for item in items if not item.rows]
    return entries + ([[[BriefPiece(f"Not mentioned: {', '.join(absent)}.")]]] if absent else [])
