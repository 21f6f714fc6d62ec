"""Named entities: every mention, and who, where and what the news is most about."""

from mining.registry import Analysis

DECLARATION = Analysis(
    name="entities",
    steps=f"{__name__}.steps:Entities",
    needs=("tagging.entities",),
    uses=("cluster", "tone", "vader_compound", "polarity"),
    tables=(
        "entity_mentions",
        "entity_types",
        "entities",
        "entity_trends",
        "cluster_entities",
        "entity_pairs",
        "entity_examples",
    ),
    section="mining.report.sections.entities:build",
    order=70,
)
