"""The commonest words and phrases, and how long and how readable the texts are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from mining.report import charts, palette, wording
from mining.report.blocks import (
    Block,
    Cloud,
    CloudWords,
    Column,
    Json,
    Record,
    Row,
    Section,
    Switch,
    Table,
    details,
    table_of,
)
from mining.report.histograms import histogram
from mining.report.stored import Stored

_SWITCH = "stop_words"
_BARS = 15
_CLOUD_WORDS = 100
_LISTED = 100  # for each length, with and without stop words
_NAMES = {1: "words", 2: "bigrams", 3: "trigrams"}
_ONE_OF = {1: "word", 2: "pair of words"}
_MEASURES = {
    "words": ("Length in words", "Words", "How many {} have each length."),
    "characters": ("Length in characters", "Characters", "How many {} have each length."),
    "reading_ease": ("Reading ease", "Flesch score; higher is easier", "How many {} have each score."),
}
_EASE = {70: "easy", 60: "plain English", 50: "fairly hard", 30: "hard"}  # Flesch's bands, by their lowest score


def build(stored: Stored) -> Section:
    every = stored.rows_by("ngrams", "n")
    free = {n: [row for row in rows if not row["has_stop_word"]] for n, rows in every.items()}
    blocks = [*_of_chosen_cluster(stored), *_commonest(stored, every, free)]
    more = [*_stop_words(stored), *_lengths(stored), *([_table(stored, every, free)] if every else [])]
    more += _hardest(stored)
    blocks += details(more) if every else more
    findings = [*_leaders(stored, free), *_style(stored)] or ["The texts have no words to count."]
    return Section("words", "Words", findings, blocks)


def _leaders(stored: Stored, free: dict[int, list[Record]]) -> Iterator[str]:
    tops = [
        f"the commonest {_ONE_OF.get(n, f'phrase of {n} words')} is {wording.quoted(rows[0]['ngram'])} "
        f"({wording.counted(rows[0]['count'], 'uses')})"
        for n, rows in free.items()
        if rows and rows[0]["count"] > 1
    ]
    if tops:
        yield f"Among {stored.counted_noun}, and stop words aside, {', and '.join(tops[:2])}."


def _style(stored: Stored) -> Iterator[str]:
    if {"words", "reading_ease"} <= stored.means.keys():
        words, ease = stored.means["words"], stored.means["reading_ease"]
        band = next((name for lowest, name in _EASE.items() if round(ease) >= lowest), "very hard")
        yield (
            f"The average {stored.noun.removesuffix('s')} has {wording.decimal(words, 1 if words < 100 else 0)} "
            f"words and a reading ease of {wording.decimal(ease, 0)}, which counts as {band}."
        )


def _bars(rows: Sequence[Record], column: str, colour: str = palette.ACCENT) -> Json:
    return charts.bars([row[column] for row in rows[:_BARS]], [row["count"] for row in rows[:_BARS]], colour)


def _of_chosen_cluster(stored: Stored) -> Iterator[Block]:
    phrases = stored.rows_by("cluster_phrases", "cluster")
    if phrases:
        cases = {each.id: [_bars(phrases[each.id], "phrase", each.colour)] for each in stored.clusters.values()}
        yield charts.bar_chart(
            next(iter(cases.values()))[0],
            name="cluster_phrases",
            title="Top phrases of the cluster",
            note="Uses of phrases of two or three words, without stop words.",
            needs="cluster",
            follows="cluster",
            cases=cases,
        )


def _commonest(stored: Stored, every: dict[int, list[Record]], free: dict[int, list[Record]]) -> Iterator[Block]:
    if not every:
        return
    yield Switch(control=_SWITCH, label="Include stop words, such as “the” and “to”")
    shortest = min(every)
    clouds = {
        value: CloudWords([(row["ngram"], row["count"]) for row in rows[:_CLOUD_WORDS]], palette.ACCENT)
        for value, rows in {"": free[shortest], "on": every[shortest]}.items()
    }
    note = "The larger, the more often used."
    yield Cloud(name="cloud", title="The corpus in words", note=note, follows=_SWITCH, cases=clouds, span=8)
    for n, rows in every.items():
        name = _NAMES.get(n, f"{n}-grams")
        yield charts.bar_chart(
            _bars(free[n], "ngram"),
            name=f"top_{name.replace('-', '_')}",
            title=f"Top {name}",
            note=f"Uses in {stored.counted_noun}." if n == 1 else f"Uses of {n} words in a row.",
            follows=_SWITCH,
            cases={"on": [_bars(rows, "ngram")]},
            span=4,
        )


def _stop_words(stored: Stored) -> Iterator[Block]:
    if rows := stored.rows("stop_words"):
        note = "Uses of the words that clusters ignore."
        trace = _bars(rows, "word", palette.PALE)
        yield charts.bar_chart(trace, name="top_stop_words", title="Top stop words", note=note, span=4)


def _lengths(stored: Stored) -> Iterator[Block]:
    bins = stored.rows_by("histograms", "measure")
    for measure, (title, axis, note) in _MEASURES.items():
        if bins[measure]:
            note = note.format(stored.counted_noun)
            yield histogram(bins[measure], axis, name=f"histogram_{measure}", title=title, note=note, span=4)


def _table(stored: Stored, every: dict[int, list[Record]], free: dict[int, list[Record]]) -> Table:
    listed = [row for rows in free.values() for row in rows[:_LISTED]]
    listed += [row for rows in every.values() for row in rows[:_LISTED] if row["has_stop_word"]]
    rows = [
        Row([row["ngram"], row["n"], row["count"]], needs=_SWITCH if row["has_stop_word"] else "")
        for row in sorted(listed, key=lambda row: -row["count"])
    ]
    columns = [Column("Word or phrase"), Column("Words", wording.count), Column("Uses", wording.count)]
    note = f"The top {_LISTED} of each length."
    rest = stored.more_in("ngrams", len(rows))
    return Table(name="ngrams", title="Words and phrases", note=note, columns=columns, rows=rows, rest_in=rest, span=5)


def _hardest(stored: Stored) -> Iterator[Block]:
    if hardest := stored.rows_by("extremes", "kind")["hardest"]:
        rows = [row | {"text": wording.clipped(row["text"], 160)} for row in hardest]
        columns = {"text": Column("Text"), "value": Column("Ease", lambda ease: wording.decimal(ease, 0))}
        note = "The lowest reading ease among texts of five words or more."
        yield table_of(rows, columns, name="hardest", title="Hardest to read", note=note, span=7)
