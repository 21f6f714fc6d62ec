"""A card for each cluster, and how the clusters lie towards each other."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mining.algorithms.tones import Tone
from mining.report import wording
from mining.report.blocks import Block, Cards, CloudWords, Column, Row, Section, Table, details
from mining.report.sections import cluster_geometry, cluster_sweep
from mining.report.stored import ShownCluster, Stored
from mining.report.timeline import ShownTimeline
from mining.text.sentiment_labels import METHODS

_PHRASES = 4
_SPARK_POINTS = 60


class Spark(NamedTuple):
    line: str  # an SVG path, in a square of side 100
    area: str
    caption: str


class Card(NamedTuple):
    cluster: ShownCluster
    size: str
    cloud: CloudWords
    phrases: list[str]
    tone: Tone | None
    trend: Spark | None


def build(stored: Stored) -> Section:
    if not stored.clusters:
        return Section("clusters", "Clusters", ["No text has a usable term, so there are no clusters."], [])
    blocks: list[Block] = [
        Cards(cards=list(_cards(stored))),
        *cluster_sweep.choice(stored),
        cluster_geometry.document_map(stored),
        *details([_table(stored), *cluster_geometry.likenesses(stored), *cluster_sweep.curves(stored)]),
    ]
    findings = [
        _largest(stored),
        *cluster_sweep.finding(stored),
        *cluster_geometry.closest_pair(stored),
        *_unclustered(stored),
    ]
    return Section("clusters", "Clusters", findings, blocks, "Themes", dict(_each_alone(stored)))


def _largest(stored: Stored) -> str:
    first, *others = stored.themes
    if not others:
        share = wording.percent(first.share)
        return f"There is one theme, {wording.quoted(first.label)}, with {share} of all {stored.noun}."
    following = [f"{wording.quoted(each.label)} ({wording.percent(each.share)})" for each in others[:2]]
    return (
        f"The largest of {len(stored.themes)} themes is {wording.quoted(first.label)}, with "
        f"{wording.percent(first.share)} of all {stored.noun}, followed by {wording.listed(following)}."
    )


def _each_alone(stored: Stored) -> Iterator[tuple[int, list[str]]]:
    everything = wording.counted(stored.manifest.counts.documents, stored.noun)
    for place, cluster in enumerate(stored.clusters.values(), 1):
        finding = (
            f"{wording.quoted(cluster.label)} has {cluster.size:,} of all {everything}, or "
            f"{wording.percent(cluster.share)}. By size it is number {place} of {len(stored.clusters)}."
        )
        yield cluster.id, [finding]


def _unclustered(stored: Stored) -> Iterator[str]:
    if mixed := [each.share for each in stored.clusters.values() if each not in stored.themes]:
        yield (
            f"Another {wording.percent(sum(mixed))} are in {wording.counted(len(mixed), 'mixed clusters')}, "
            "whose members have little in common."
        )
    if left := stored.manifest.counts.documents - sum(cluster.size for cluster in stored.clusters.values()):
        yield f"The clusters leave out {wording.counted(left, stored.noun)} without a usable term."


def _cards(stored: Stored) -> Iterator[Card]:
    phrases, terms = (stored.rows_by(name, "cluster") for name in ("cluster_phrases", "cluster_terms"))
    for cluster in sorted(stored.clusters.values(), key=lambda cluster: cluster.is_mixture):
        yield Card(
            cluster,
            wording.counted(cluster.size, stored.noun),
            CloudWords([(row["term"], round(row["weight"], 3)) for row in terms[cluster.id]], cluster.colour),
            [row["phrase"] for row in phrases[cluster.id][:_PHRASES]],
            stored.tone[cluster.id] if stored.tones and stored.tone[cluster.id].counts else None,
            _spark(stored.timeline.steady, cluster) if stored.timeline else None,
        )


def _spark(timeline: ShownTimeline, cluster: ShownCluster) -> Spark | None:
    shares, heights = timeline.share(cluster.id), timeline.within(_SPARK_POINTS).share(cluster.id)
    if np.count_nonzero(heights >= 0) < 2 or not (shares > 0).any() or not (heights > 0).any():
        return None
    xs, ys = np.linspace(0, 100, len(heights)), 100 - 95 * heights / np.nanmax(heights)
    line = area = ""
    known = np.flatnonzero(heights >= 0)
    for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
        points = " ".join(f"{x:.1f},{y:.0f}" for x, y in zip(xs[run], ys[run], strict=True))
        line += f"M{points}h0"
        area += f"M{xs[run][0]:.1f},100 {points}V100"
    calendar = timeline.calendar
    peak = wording.short_period(calendar.starts[np.nanargmax(shares)], calendar.unit)
    return Spark(line, area, f"highest share {'from ' * (calendar.step > 1)}{peak}")


def _table(stored: Stored) -> Table:
    columns = [Column("Cluster"), stored.size_column, Column("Share of all", wording.percent)]
    columns += [Column(METHODS[method].title, wording.signed, minor=i > 0) for i, method in enumerate(stored.tones)]
    rows = [
        Row(
            [
                each,
                each.size,
                each.share,
                *(tones[each.id].mean if tones[each.id].counts else None for tones in stored.tones.values()),
                ", ".join(each.terms),
            ],
            each.id,
        )
        for each in stored.clusters.values()
    ]
    return Table(
        name="clusters",
        title="The clusters side by side",
        note="Sizes include repeats." + (" Scores are means, from −1 to +1." if stored.tones else ""),
        columns=[*columns, Column("Distinctive terms", minor=True)],
        rows=rows,
        follows="cluster",
    )
