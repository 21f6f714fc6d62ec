"""The one pass of spaCy's model that "entities" and "pos" share."""

from __future__ import annotations

import hashlib
import json

import pyarrow as pa

from mining.corpus.corpus import Corpus
from mining.features.tagging import TaggingSettings
from mining.features.tagging.model import load, require
from mining.features.tagging.passes import tag_corpus, wanted_by
from mining.steps import Journal, Steps, Tables

_CASE_RULES = 2  # raise it when `restore_case` changes, so that a refit tags again
_NEEDS = {"entities": ("doc.ents", "entities"), "pos": ("token.tag", "parts of speech")}


class Tagging(Steps):
    settings: TaggingSettings

    def check(self) -> None:
        for analysis in wanted_by(self.settings):
            require(self.settings.spacy_model, *_NEEDS[analysis])

    def fit(self, corpus: Corpus, journal: Journal) -> Tables:
        """Names the ledger of tags for all that shapes them, so that a refit finds the stored ones if they hold."""
        settings, pipeline = self.settings, self._pipeline()
        recipe = [_CASE_RULES, pipeline, settings.spacy_model, settings.restore_case, wanted_by(settings)]
        recipe += [settings.tag_sample, settings.seed] if settings.tag_sample < 1 else []
        ledger = f"ledgers/tags-{hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:8]}"
        return {"pipeline": pa.table({"pipeline": [pipeline], "ledger": [ledger]})}

    def prepare(self, corpus: Corpus, journal: Journal) -> Corpus:
        pipeline, ledger = self.model["pipeline"].to_pylist()[0].values()
        with corpus.engine.stage("tag"):
            corpus, journal.findings["texts_tagged"] = tag_corpus(corpus, journal, self.settings, ledger)
        if pipeline != self._pipeline():
            journal.notices.append(
                f"Earlier rows were tagged by {pipeline}, and these by {self._pipeline()}. "
                "Tag them all alike with `headlines update --refit`."
            )
        if self.settings.tag_sample < 1:
            journal.notices.append(
                f"Only a sample of {self.settings.tag_sample * 100:g}% of the texts is tagged, "
                "so entities and parts of speech are counted in that sample alone."
            )
        return corpus

    def _pipeline(self) -> str:
        meta = load(self.settings.spacy_model).meta
        return f"{meta['lang']}_{meta['name']} {meta['version']}"


def marked(tables: Tables, settings: TaggingSettings) -> Tables:
    """With the column that says whether the tables describe only a sample."""
    is_sampled = settings.tag_sample < 1
    return {name: table.append_column("sampled", pa.repeat(is_sampled, len(table))) for name, table in tables.items()}
