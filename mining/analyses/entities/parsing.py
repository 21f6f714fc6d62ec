"""One text in full, with displaCy's drawings of it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from mining.analyses.entities.evidence import count_evidence, profiles_of
from mining.analyses.entities.mentions import find_mentions
from mining.analyses.entities.resolving import directory_of
from mining.analyses.entities.spans import in_original
from mining.errors import InputError
from mining.features.tagging import ParsingSettings
from mining.features.tagging.casing import restore_case
from mining.features.tagging.model import borrowed, load
from mining.features.tagging.tagger import PASSAGE_WORDS, tag
from mining.text.cleaning import clean
from mining.text.sentences import joined
from mining.text.tokens import Tokens

# An SVG file must state its size, which for flowing text can only be estimated. These are pixels.
_WIDTH, _CHARACTER_WIDTH, _LINE_HEIGHT = 900, 11, 40
_NOT_IN_XML = dict.fromkeys([*range(32), 0xFFFE, 0xFFFF], " ")


@dataclass(frozen=True)
class Parse:
    text: str
    tagged_as: str  # cleaned, and in natural case
    tokens: list[dict[str, Any]]
    entities: list[dict[str, Any]]

    def draw_entities(self, *, as_page: bool) -> str:
        spans = [{"start": span["start"], "end": span["end"], "label": span["type"]} for span in self.entities]
        markup = _render({"text": self.text.translate(_NOT_IN_XML), "ents": spans}, "ent", as_page)
        if as_page:
            return markup
        characters = len(self.text) + sum(len(span["label"]) + 4 for span in spans)
        height = _LINE_HEIGHT * (1 + math.ceil(characters * _CHARACTER_WIDTH / _WIDTH))
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}">'
            '<foreignObject width="100%" height="100%">'
            f'<div xmlns="http://www.w3.org/1999/xhtml">{markup}</div></foreignObject></svg>'
        )

    def draw_dependencies(self, *, as_page: bool) -> str:
        words = [{"text": token["text"].translate(_NOT_IN_XML), "tag": token["pos"]} for token in self.tokens]
        arcs = [
            {
                "start": min(i, head),
                "end": max(i, head),
                "label": token["dependency"],
                "dir": "left" if i < head else "right",
            }
            for i, token in enumerate(self.tokens)
            if (head := token["head"]) != i
        ]
        return _render({"words": words, "arcs": arcs}, "dep", as_page)


def parse(text: str, settings: ParsingSettings) -> Parse:
    """The entities are those of a run on this text alone. Places are in the text as given; `head` is a token."""
    texts = pa.array([text])
    cleaned = clean(texts)
    words = Tokens.split(cleaned)
    if not 0 < len(words.ids) <= PASSAGE_WORDS:
        raise InputError(f"TEXT has {len(words.ids):,} words. Give from 1 to {PASSAGE_WORDS:,}.")
    words = restore_case(words) if settings.restore_case else words
    found = tag(settings.spacy_model, words, ["entities"], plainly=True)["entities"]
    entities = _resolve(find_mentions(texts, cleaned, found, settings.alias))

    nlp, tagged_as = load(settings.spacy_model), joined(words)[0].as_py()
    with borrowed(nlp):
        doc = nlp(tagged_as)
        places = in_original(text, cleaned[0].as_py(), [(token.idx, token.idx + len(token)) for token in doc])
        tokens = [
            {"token": token.i, "start": start, "end": end, "text": text[start:end], **_describe(token)}
            for token, (start, end) in zip(doc, places, strict=True)
        ]
    return Parse(text, tagged_as, tokens, entities)


def _resolve(mentions: pa.Table) -> list[dict[str, Any]]:
    every = np.ones(len(mentions), np.bool_)
    resolved = directory_of(profiles_of([count_evidence(mentions, every, every)])).resolve(mentions)
    columns = {name: mentions[name] for name in ("start", "end", "text")}
    columns |= {"entity": resolved["entity"], "type": mentions["type"], "kind": resolved["kind"]}
    return list(pa.table(columns).to_pylist())


def _describe(token: Any) -> dict[str, Any]:
    return {"lemma": token.lemma_, "pos": token.pos_, "tag": token.tag_, "dependency": token.dep_, "head": token.head.i}


def _render(drawing: dict[str, Any], style: str, as_page: bool) -> str:
    from spacy import displacy

    return str(displacy.render(drawing, style, page=as_page, manual=True, jupyter=False))
