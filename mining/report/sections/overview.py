"""The corpus at a glance: its size and dates, the biggest stories and themes, and each section's main finding."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from mining.report import charts, wording
from mining.report.blocks import Block, Chart, Highlights, Quotes, Section, Totals
from mining.report.sections import bursts, focus, periods, stories
from mining.report.stored import Stored
from mining.store.filesystems import redact
from mining.text.language_codes import ENGLISH, describe_mix, language_name

_ALL_BUT_A_FEW = 0.99
_THEMES = 12
_LANGUAGES = 8
_BURSTS_LISTED = 6
_DAYS_NAMED = 120  # a longer span is named by its months
_FILES_NAMED = 2


def build(stored: Stored) -> Section:
    blocks: list[Block] = [Totals(cases=_totals(stored)), *(stories.opening(stored) or _biggest_bursts(stored))]
    if stored.clusters:
        blocks.append(_themes(stored))
    blocks.append(Highlights())
    if stored.timeline:
        blocks += periods.blocks(stored, stored.timeline)
    if languages := _languages(stored):
        blocks.append(_languages_chart(stored, languages))
    return Section("overview", "Overview", list(_caveats(stored)), blocks)


def title(stored: Stored) -> str:
    size = wording.counted(stored.manifest.counts.documents, stored.noun)
    if not stored.manifest.first_date or not stored.dates:
        return size
    first, last = stored.dates
    if first == last:
        return f"{size} of {wording.day(first)}"
    unit = "day" if (last - first).days < _DAYS_NAMED else "month"
    start = wording.period(first, unit).removesuffix(f" {last.year}")
    return f"{size}, {start} to {wording.period(last, unit)}"


def byline(stored: Stored) -> str:
    inputs = list(stored.snapshot.inputs.values())
    names = [wording.clipped(re.split(r"[/\\]", redact(each.source))[-1], 80) for each in inputs[:_FILES_NAMED]]
    source = wording.listed(names) if 0 < len(inputs) <= _FILES_NAMED else wording.counted(len(inputs), "files")
    source = focus.selected(stored) if stored.manifest.focus else source
    return f"From {source}. Analysed on {wording.day(datetime.fromisoformat(stored.manifest.created))}."


def _biggest_bursts(stored: Stored) -> list[Block]:
    quotes = [bursts.quote(burst, stored) for burst in bursts.biggest_bursts(stored)[:_BURSTS_LISTED]]
    note = "Phrases that were suddenly far more common, each with an example."
    return [Quotes(title="Biggest bursts", note=note, quotes=quotes, span=6)] if quotes else []


def _totals(stored: Stored) -> dict[int | str, dict[str, str]]:
    counts = stored.manifest.counts
    overall = {stored.noun: wording.count(counts.documents)}
    overall["distinct texts"] = wording.count(counts.documents - counts.duplicates)
    if stored.clusters:
        overall["clusters"] = wording.count(len(stored.clusters))
    cases: dict[int | str, dict[str, str]] = {"": overall | _tone_totals(stored, None)}
    for cluster in stored.clusters.values():
        cases[cluster.id] = {
            f"{stored.noun} in this cluster": wording.count(cluster.size),
            f"of all {wording.counted(counts.documents, stored.noun)}": wording.percent(cluster.share),
        } | _tone_totals(stored, cluster.id)
    return cases


def _tone_totals(stored: Stored, cluster: int | None) -> dict[str, str]:
    if not stored.tones or not (tone := stored.tone[cluster]).counts.total():
        return {}
    return {
        f"{label}, of {stored.scored(tone)}": wording.percent(tone.share(label)) for label in ("negative", "positive")
    }


def _languages(stored: Stored) -> Counter[str]:
    """Empty if all but a few rows are English."""
    languages = Counter(stored.manifest.findings.get("languages", {}))
    return languages if languages[ENGLISH] < _ALL_BUT_A_FEW * stored.manifest.counts.documents else Counter()


def _languages_chart(stored: Stored, languages: Counter[str]) -> Chart:
    """Rare languages are not named: most are misjudged names."""
    everything = languages.total()
    common = {code: rows for code, rows in languages.most_common(_LANGUAGES) if rows >= everything / 100}
    shares = {language_name(code): rows / everything for code, rows in common.items()}
    if rest := everything - sum(common.values()):
        shares["Others"] = rest / everything
    trace = charts.bars(list(shares), list(shares.values()), form=".1%")
    return charts.bar_chart(trace, name="languages", title="Languages", note=f"The share of all {stored.noun}.")


def _caveats(stored: Stored) -> Iterator[str]:
    counts = stored.manifest.counts
    if not counts.documents:
        yield "These results hold no rows."
    elif counts.undated == counts.documents:
        yield f"The {stored.noun} have no dates, so nothing is shown over time."
    elif not stored.timeline and (stored.has("trends") or stored.has("sentiment")):
        yield f"The dates fall within one {stored.unit}, so nothing is shown over time."
    elif counts.undated:
        yield f"Charts over time leave out {wording.counted(counts.undated, stored.noun)} without a date."
    if languages := _languages(stored):
        yield f"Languages: {describe_mix(languages)}. Tone and reading ease cover only the English {stored.noun}."


def _themes(stored: Stored) -> Chart:
    shown = stored.themes[:_THEMES]
    trace = charts.bars(
        [each.name for each in shown], [each.share for each in shown], [each.colour for each in shown], ".1%"
    )
    which = f"The {_THEMES} largest of {len(stored.themes)} themes" if len(stored.themes) > _THEMES else "Themes"
    mixed = " Mixed clusters are left out." * (len(stored.themes) < len(stored.clusters))
    chart = charts.bar_chart(
        trace | {"customdata": [each.id for each in shown]},
        name="themes",
        title="Main themes",
        note=f"{which}, by share of all {stored.noun}, repeats included.{mixed} Choose one to filter the page.",
        picks="cluster",
        span=6,
    )
    chart.height += 6 * len(shown)
    return chart
