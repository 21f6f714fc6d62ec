"""One module for each section. Its `build` returns the section, or None if there is nothing to show."""

from __future__ import annotations

from mining import registry
from mining.report.blocks import Section
from mining.report.sections import focus, method, news, overview
from mining.report.stored import Stored


def build_sections(stored: Stored) -> list[Section]:
    """Between the opening and the method come the sections that the analyses declare; two may share one."""
    with_tables = (each for each in registry.declared().values() if any(map(stored.has, each.tables)))
    declared = map(registry.load, dict.fromkeys(each.section for each in with_tables if each.section))
    builders = (news.build, overview.build, focus.build, *declared, method.build)
    return [section for build in builders if (section := build(stored))]
