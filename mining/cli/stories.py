"""List the biggest stories, or give one story's timeline: the few headlines that each add something new.

The results must come from a run with `--with stories`.
"""

import argparse
from typing import Any

import mining
from mining.cli.options import add_optional, add_out, add_selection, selection_of
from mining.cli.terminal import Answer, table_of
from mining.report.wording import counted, one_line

EXAMPLE = "headlines stories results --since 2008-09 --match bank"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s OUT [STORY] [options]"
    add_out(parser)
    add_optional(parser, "told", type=int, metavar="STORY", help="a story's id, for its timeline")
    described = "stories to list (default: 20), or headlines in a timeline (default: 12); 0 for all"
    parser.add_argument("--limit", type=int, metavar="N", help=described)
    add_selection(parser)


def execute(arguments: argparse.Namespace) -> Answer:
    from mining.queries.stories import biggest, timeline

    snapshot, selection = mining.open(arguments.out).snapshot, selection_of(arguments)
    if arguments.told is None:
        return _list(biggest(snapshot, selection, arguments.limit).to_pylist(), str(selection))
    story, rows = timeline(snapshot, arguments.told, selection, arguments.limit)
    return _tell(story.to_pylist()[0], rows.to_pylist())


def _list(stories: list[dict[str, Any]], selection: str) -> Answer:
    if not stories:
        return Answer({"rows": []}, [f"No story has rows {selection}." if selection else "No stories were found."])
    columns = ["first_date", "peak_date", "last_date", "selected_rows", "rows", "outlets", "tone"]
    filled = [name for name in columns if any(story.get(name) for story in stories)]
    heading = [f"Stories with the most rows {selection}", ""] if selection else []
    return Answer({"rows": stories}, [*heading, table_of(stories, ["story", *filled, "title"])])


def _tell(story: dict[str, Any], rows: list[dict[str, Any]]) -> Answer:
    facts = counted(story["rows"], "headlines")
    if story["outlets"]:
        facts += f" from {counted(story['outlets'], 'outlets')}"
    if story["first_date"] != story["last_date"]:
        facts += f", {story['first_date']} to {story['last_date']}, most on {story['peak_date']}"
    elif story["first_date"]:
        facts += f", on {story['first_date']}"
    lines = [f"Story {story['story']}: {one_line(story['title'])}", facts, f"Terms: {', '.join(story['terms'])}", ""]
    for row in rows:
        lead = f"{row['date']}  " if row["date"] else ""
        lines.append(lead + one_line(row["text"]) + (f" ({one_line(row['outlet'])})" if row["outlet"] else ""))
        lines += [" " * (len(lead) or 2) + one_line(row["link"])] if row["link"] else []
    return Answer({"story": story, "rows": rows}, lines if rows else [*lines, "None of its rows is selected."])
