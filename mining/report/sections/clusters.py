"""A card for each cluster, and how the clusters lie towards each other."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mining.algorithms.tones import Tone
from mining.report import wording
from mining.report.blocks import Block, Cards, Column, Row, Section, Table, Words
from mining.report.sections import cluster_geometry, cluster_sweep
from mining.report.stored import Cluster, Stored
from mining.report.timeline import Timeline
from mining.text.sentiment_labels import METHODS

_PHRASES = 4
_SPARK_POINTS = 60


class Spark(NamedTuple):
    points: str  # of an SVG polyline, in a square of side 100
    caption: str


class Card(NamedTuple):
    cluster: Cluster
    size: str
    cloud: Words
    phrases: list[str]
    tone: Tone | None
    trend: Spark | None


def build(stored: Stored) -> Section | None:
    if not stored.has("clusters"):
        return None
    if not stored.clusters:
        return Section("clusters", "Clusters", ["No text has a usable term, so there are no clusters."], [])
    blocks: list[Block] = [
        Cards(cards=list(_cards(stored))),
        _table(stored),
        *cluster_geometry.blocks(stored),
        *cluster_sweep.blocks(stored),
    ]
    findings = [_largest(stored), *cluster_geometry.closest_pair(stored), *_unclustered(stored)]
    return Section("clusters", "Clusters", findings, blocks, "Themes")


def clouds(stored: Stored) -> dict[int, Words]:
    terms = stored.rows_by("cluster_terms", "cluster")
    return {
        each.id: Words([(row["term"], round(row["weight"], 3)) for row in terms[each.id]], each.colour)
        for each in stored.clusters.values()
    }


def _largest(stored: Stored) -> str:
    first, *others = stored.clusters.values()
    if not others:
        return f"The {stored.noun} form one cluster, {wording.quoted(first.label)}."
    following = [f"{wording.quoted(each.label)} ({wording.percent(each.share)})" for each in others[:2]]
    return (
        f"The largest of {len(stored.clusters)} themes is {wording.quoted(first.label)}, with "
        f"{wording.percent(first.share)} of the {stored.noun}, followed by {wording.listed(following)}."
    )


def _unclustered(stored: Stored) -> Iterator[str]:
    if left := stored.manifest.counts.documents - sum(cluster.size for cluster in stored.clusters.values()):
        yield f"Shares leave out {wording.counted(left, stored.noun)} without a usable term."


def _cards(stored: Stored) -> Iterator[Card]:
    phrases, words = stored.rows_by("cluster_phrases", "cluster"), clouds(stored)
    for cluster in stored.clusters.values():
        yield Card(
            cluster,
            wording.counted(cluster.size, stored.noun),
            words[cluster.id],
            [row["phrase"] for row in phrases[cluster.id][:_PHRASES]],
            stored.tone[cluster.id] if stored.tones and stored.tone[cluster.id].counts else None,
            _spark(stored.timeline.steady, cluster) if stored.timeline else None,
        )


def _spark(timeline: Timeline, cluster: Cluster) -> Spark | None:
    shares, starts = timeline.share(cluster.id), timeline.solid_starts
    if len(shares) < 2 or not shares.any():
        return None
    edges = np.arange(0, len(shares), -(-len(shares) // _SPARK_POINTS))
    heights = np.add.reduceat(shares, edges) / np.diff(edges, append=len(shares))
    points = zip(np.linspace(0, 100, len(heights)).tolist(), (100 - 95 * heights / heights.max()).tolist(), strict=True)
    peak = wording.short_period(starts[shares.argmax()], timeline.calendar.unit)
    caption = f"peak from {peak}" if timeline.calendar.step > 1 else f"peak {peak}"
    return Spark(" ".join(f"{x:.1f},{y:.0f}" for x, y in points), caption)


def _table(stored: Stored) -> Table:
    columns = [Column("Cluster"), Column(stored.noun.capitalize(), wording.count), Column("Share", wording.percent)]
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
