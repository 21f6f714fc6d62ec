"""One module for each section. Its `build` returns the section, or None if there is nothing to show."""

from __future__ import annotations

from typing import Any

from mining import registry
from mining.report.blocks import Section
from mining.report.sections import focus, method, news, outlets, overview
from mining.report.stored import Stored
from mining.store.commits import Snapshot

_LEADING = ("new", "overview", "selection", "stories", "clusters", "categories", "sentiment", "outlets", "trends")


def contents_of(snapshot: Snapshot) -> dict[str, Any]:
    """What the templates show."""
    stored = Stored(snapshot)
    sections = build_sections(stored)
    return {
        "title": overview.title(stored),
        "byline": overview.byline(stored),
        "sections": sections,
        "highlighted": [section for section in sections if section.headline and section.findings],
        "clusters": list(stored.clusters.values()),
    }


def build_sections(stored: Stored) -> list[Section]:
    """What an editor reads comes first, then the other sections that analyses declare. Two may share one."""
    with_tables = (each for each in registry.declared().values() if any(map(stored.has, each.tables)))
    declared = map(registry.load, dict.fromkeys(each.section for each in with_tables if each.section))
    builders = (news.build, overview.build, focus.build, outlets.build, *declared, method.build)
    sections = [section for build in builders if (section := build(stored))]
    return sorted(sections, key=lambda section: (*_LEADING, section.name).index(section.name))
