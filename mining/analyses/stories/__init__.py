"""Stories: the headlines about one event and its aftermath."""

from mining.registry import Analysis

DECLARATION = Analysis(
    name="stories",
    steps=f"{__name__}.steps:Stories",
    needs=("meaning",),
    uses=("tone",),
    tables=("stories", "story_members"),
    approximates=("stories", "story_members"),  # a published row never leaves its story
    section="mining.report.sections.stories:build",
    order=5,
)
