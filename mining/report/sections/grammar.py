"""Parts of speech, and the commonest nouns, verbs and adjectives."""

from __future__ import annotations

from mining.report import charts, wording
from mining.report.blocks import Block, Section
from mining.report.sections.entities import sampling
from mining.report.stored import Stored

_BARS = 15
_TAGS = {  # those of Universal Dependencies
    "ADJ": "adjectives",
    "ADP": "prepositions",
    "ADV": "adverbs",
    "AUX": "auxiliaries",
    "CCONJ": "conjunctions",
    "DET": "determiners",
    "INTJ": "interjections",
    "NOUN": "nouns",
    "NUM": "numerals",
    "PART": "particles",
    "PRON": "pronouns",
    "PROPN": "proper nouns",
    "PUNCT": "punctuation",
    "SCONJ": "subordinators",
    "SPACE": "extra spaces",
    "SYM": "symbols",
    "VERB": "verbs",
    "X": "others",
}


def build(stored: Stored) -> Section:
    tags, words = stored.rows("pos_tags"), stored.rows_by("pos_words", "pos")
    if not tags:
        return Section("grammar", "Parts of speech", ["No words were tagged."], [])
    names = [_TAGS.get(row["pos"]) or row["pos"] for row in tags]
    blocks: list[Block] = []
    for tag in ("NOUN", "VERB", "ADJ"):
        if top := words[tag][:_BARS]:
            trace = charts.bars([row["lemma"] for row in top], [row["count"] for row in top])
            name, note = _TAGS[tag], f"Uses, in any form, in {stored.counted_noun}."
            blocks.append(charts.bar_chart(trace, name=f"top_{name}", title=f"Top {name}", note=note, span=4))
    trace, note = charts.bars(names, [row["count"] for row in tags]), f"Words and marks in {stored.counted_noun}."
    blocks.append(charts.bar_chart(trace, name="pos_tags", title="All parts of speech", note=note, is_detail=True))
    shares = [f"{name} ({wording.percent(row['share'])})" for name, row in zip(names[:3], tags, strict=False)]
    findings = [
        f"Among all tokens tagged, the commonest parts of speech are {wording.listed(shares)}.",
        *sampling(stored, "pos_tags"),
    ]
    return Section("grammar", "Parts of speech", findings, blocks)
