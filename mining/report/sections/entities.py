"""The people, places and organisations that the texts name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from mining.report import charts, palette, wording
from mining.report.blocks import (
    Block,
    Column,
    Json,
    MarkedPiece,
    Quote,
    Quotes,
    Record,
    Section,
    details,
    table_of,
)
from mining.report.stored import Stored

_PLURALS = {"person": "people", "place": "places", "organisation": "organisations"}
_COLOURS = {"person": palette.NEGATIVE, "place": "#4d7f62", "organisation": palette.ACCENT, "other": "#8b94a1"}
_TYPES = {  # OntoNotes's labels; those of another model are shown as they are
    "GPE": "Countries, states, cities",
    "LOC": "Other places",
    "FAC": "Buildings, roads",
    "ORG": "Organisations",
    "NORP": "Nationalities, groups",
    "PERSON": "People",
    "CARDINAL": "Numbers",
    "ORDINAL": "Ordinals",
    "PERCENT": "Percentages",
    "QUANTITY": "Quantities",
    "WORK_OF_ART": "Works of art",
} | {label: f"{label.capitalize()}s" for label in ("DATE", "TIME", "PRODUCT", "EVENT", "LANGUAGE", "LAW")}
_OTHER_TAGS = {"NORP": "group", "FAC": "building", "CARDINAL": "number"} | dict.fromkeys(
    ["PERSON", "GPE", "ORG"], "other"
)
_BARS = 15
_LISTED = 100
_EXAMPLES = 8


def build(stored: Stored) -> Section:
    types, named = stored.rows("entity_types"), stored.rows_by("entities", "kind")
    if not types:
        return Section("entities", "Entities", ["No names were found.", *sampling(stored, "entity_types")], [])
    blocks = [*_top_names(stored, named), *details([_types(types), *_examples(stored, types), *_tables(stored, named)])]
    leaders = [
        f"the most named {kind} is {wording.quoted(named[kind][0]['entity'])} ({named[kind][0]['count']:,})"
        for kind in _PLURALS
        if named[kind]
    ]
    findings = [f"By a model’s count of mentions, {wording.listed(leaders)}."] if leaders else []
    findings += ["A statistical model finds the names, and gets some wrong.", *sampling(stored, "entity_types")]
    if not stored.rows("entity_examples"):
        findings.append("No text with a name is short enough to show as an example.")
    return Section("entities", "Entities", findings, blocks, "Names" if leaders else "")


def sampling(stored: Stored, table: str) -> Iterator[str]:
    if any(stored.table(table)["sampled"].to_pylist()):
        share = wording.percent(stored.manifest.settings["tag_sample"])
        yield f"Only a sample of {share} of the {stored.noun} was tagged, and the counts are of that sample."


def _bars(rows: Sequence[Record], kind: str) -> Json:
    own = [row for row in rows if row["kind"] == kind][:_BARS]
    return charts.bars([row["entity"] for row in own], [row["count"] for row in own], _COLOURS[kind])


def _top_names(stored: Stored, named: dict[str, list[Record]]) -> Iterator[Block]:
    by_cluster = stored.rows_by("cluster_entities", "cluster")
    for kind, plural in _PLURALS.items():
        if named[kind]:
            yield charts.bar_chart(
                _bars(named[kind], kind),
                name=f"top_{plural}",
                title=f"Top {plural}",
                note=f"Mentions in {stored.counted_noun}.",
                follows="cluster" if by_cluster else "",
                cases={cluster: [_bars(by_cluster[cluster], kind)] for cluster in stored.clusters if by_cluster},
                span=4,
            )


def _types(types: list[Record]) -> Block:
    names = [_TYPES.get(row["type"], row["type"].replace("_", " ").capitalize()) for row in types]
    trace = charts.bars(names, [row["count"] for row in types], [_COLOURS[row["kind"]] for row in types])
    return charts.bar_chart(
        trace, name="entity_types", title="Kinds of entity", note="Mentions by the model’s own label.", span=5
    )


def _examples(stored: Stored, types: list[Record]) -> Iterator[Block]:
    kinds = {row["type"]: row["kind"] for row in types}
    if examples := stored.rows("entity_examples")[:_EXAMPLES]:
        quotes = [Quote(list(_pieces(example, kinds))) for example in examples]
        yield Quotes(title="Examples", note="Texts with the names that were found in them.", quotes=quotes, span=7)


def _tag(label: str, kind: str) -> str:
    return kind if kind != "other" else _OTHER_TAGS.get(label, label.replace("_", " "))


def _pieces(example: Record, kinds: dict[str, str]) -> Iterator[MarkedPiece]:
    text, done = example["text"], 0
    own_kinds = example.get("kinds") or [kinds.get(label, "other") for label in example["types"]]  # in format 1
    spans = zip(example["starts"], example["ends"], example["types"], own_kinds, strict=True)
    for start, end, label, kind in sorted(spans):
        if done <= start and end <= wording.LONGEST_TEXT:
            yield MarkedPiece(text[done:start])
            yield MarkedPiece(text[start:end], _tag(label, kind), _COLOURS[kind])
            done = end
    yield MarkedPiece(text[done : wording.LONGEST_TEXT] + ("…" if len(text) > wording.LONGEST_TEXT else ""))


def _tables(stored: Stored, named: dict[str, list[Record]]) -> Iterator[Block]:
    listed = sorted((row for rows in named.values() for row in rows[:_LISTED]), key=lambda row: -row["count"])
    columns = {"entity": Column("Name"), "kind": Column("Kind"), "count": Column("Mentions", wording.count)}
    note = f"The top {_LISTED} of each kind."
    if stored.method:
        note += f" {stored.method.title} is the mean score of the texts that name it, not an opinion of the name."
    if listed:
        rest = stored.more_in("entities", len(listed))
        yield table_of(
            listed, columns | stored.tone_column, name="entities", title="Names", note=note, rest_in=rest, span=7
        )
    if pairs := stored.rows("entity_pairs")[:_LISTED]:
        columns = {"entity": Column("Name"), "other": Column("With"), "count": stored.size_column}
        note, rest = f"The pairs that share the most {stored.counted_noun}.", stored.more_in("entity_pairs", len(pairs))
        yield table_of(pairs, columns, name="entity_pairs", title="Named together", note=note, rest_in=rest, span=5)
