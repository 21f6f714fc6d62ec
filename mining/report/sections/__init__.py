"""One module for each section. Its `build` returns the section, or None if its analysis did not run."""

from __future__ import annotations

from mining.report.blocks import Section
from mining.report.sections import (
    clusters,
    entities,
    grammar,
    method,
    news,
    overview,
    repeats,
    sentiment,
    topics,
    trends,
    words,
)
from mining.report.stored import Stored

_IN_ORDER = (news, overview, clusters, words, sentiment, trends, topics, entities, grammar, repeats, method)


def build_sections(stored: Stored) -> list[Section]:
    return [section for module in _IN_ORDER if (section := module.build(stored))]
