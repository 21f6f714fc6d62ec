"""How often each part of speech is used, and the commonest nouns, verbs and adjectives."""

from mining.registry import Analysis

DECLARATION = Analysis(
    name="pos",
    steps=f"{__name__}.steps:PartsOfSpeech",
    needs=("tagging.pos",),
    tables=("pos_tags", "pos_words"),
    section="mining.report.sections.grammar:build",
    order=80,
)
