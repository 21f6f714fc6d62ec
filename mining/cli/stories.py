"""List the biggest stories, or give one story's timeline: the few headlines that each add something new.

The results must come from a run with `--with stories`.
"""

import argparse
from typing import Any

import mining
from mining.cli.filters import add_optional, add_selection, given_selection
from mining.cli.terminal import Answer, table_of

EXAMPLE = "headlines stories results --since 2008-09 --match bank"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s OUT [STORY] [options]"
    parser.add_argument("out", metavar="OUT", help="where a run published")
    add_optional(parser, "told", type=int, metavar="STORY", help="a story's id, for its timeline")
    described = "stories to list (default: 20), or headlines in a timeline (default: 12); 0 for all"
    parser.add_argument("--limit", type=int, metavar="N", help=described)
    add_selection(parser)


def execute(arguments: argparse.Namespace) -> Answer:
    from mining.queries.stories import biggest, timeline
    from mining.selection import Selection

    snapshot, selection = mining.open(arguments.out).snapshot, Selection.of(**given_selection(arguments))
    if arguments.told is None:
        return _list(biggest(snapshot, selection, arguments.limit).to_pylist(), str(selection))
    story, rows = timeline(snapshot, arguments.told, selection, arguments.limit)
    return _tell(story.to_pylist()[0], rows.to_pylist())


def _list(stories: list[dict[str, Any]], selection: str) -> Answer:
    if not stories:
        return Answer({"rows": []}, [f"No story has rows {selection}." if selection else "No stories were found."])
    columns = ["story", "first_date", "peak_date", "last_date", "selected_rows", "rows", "outlets", "tone"]
    filled = [name for name in columns if any(story.get(name) for story in stories)]
    heading = [f"Stories with the most rows {selection}", ""] if selection else []
    return Answer({"rows": stories}, [*heading, table_of(stories, [*filled, "title"])])


def _tell(story: dict[str, Any], rows: list[dict[str, Any]]) -> Answer:
    facts = f"{story['rows']:,} headlines"
    if story["outlets"]:
        facts += f" from {story['outlets']:,} outlet{'s' * (story['outlets'] > 1)}"
    if story["first_date"] != story["last_date"]:
        facts += f", {story['first_date']} to {story['last_date']}, most on {story['peak_date']}"
    elif story["first_date"]:
        facts += f", on {story['first_date']}"
    lines = [f"Story {story['story']}: {_one_line(story['title'])}", facts, f"Terms: {', '.join(story['terms'])}", ""]
    for row in rows:
        lead = f"{row['date']}  " if row["date"] else ""
        lines.append(lead + _one_line(row["text"]) + (f" ({_one_line(row['outlet'])})" if row["outlet"] else ""))
        lines += [" " * (len(lead) or 2) + _one_line(row["link"])] if row["link"] else []
    return Answer({"story": story, "rows": rows}, lines if rows else [*lines, "None of its rows is selected."])


def _one_line(text: str) -> str:
    return " ".join(text.split())
