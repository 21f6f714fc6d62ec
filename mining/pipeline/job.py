"""Taking some rows through every analysis, to a state that could be published."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from mining import registry
from mining.corpus.building import build_corpus
from mining.corpus.corpus import Corpus
from mining.corpus.workspace import Workspace
from mining.engine.lazy import Lazy
from mining.engine.storage import Storage
from mining.ingest.intake import Intake
from mining.ingest.plan import Plan
from mining.ingest.rows import row_schema
from mining.pipeline.analysing import Basis, checked_steps
from mining.pipeline.graph import analysing, loading_dataframes, run_stages, stage
from mining.pipeline.recording import record
from mining.store.commits import Snapshot


@dataclass(frozen=True)
class Job:
    plan: Plan
    storage: Storage
    workspace: Workspace
    done: set[str]  # the files that an interrupted attempt wrote

    def within(self, name: str) -> Job:
        """For a pass whose files must not take the place of another's."""
        return replace(self, workspace=replace(self.workspace, run_folder=f"{self.workspace.run_folder}/{name}"))

    @property
    def recalled(self) -> list[pa.Field]:
        """The stored columns that analyses ask for when they are fitted again."""
        wanted = {name for analysis in registry.with_needs(self.plan.settings.analyses) for name in analysis.recalls}
        return [field for field in self.plan.base.schema("documents") if field.name in wanted] if self.plan.base else []

    def mine(self, basis: Basis, take_in: Callable[[], Intake], *, stored: Sequence[Lazy] = ()) -> Snapshot:
        """The corpus is the `stored` rows and then those of the intake, which is made while libraries load."""
        engine, done = self.storage.engine, self.done
        loaded, intake = loading_dataframes(), stage("take in", take_in)
        corpus = stage("tokenise", partial(self._tokenise, basis, stored), intake, after=loaded)
        documents, finished = analysing(checked_steps(self.plan.settings), basis, corpus, loaded, engine, done)
        account = stage("account", partial(replace, rows=[]), intake)  # so that the rows go once they are tokenised
        snapshot: Snapshot = run_stages(
            stage("record", partial(record, self.plan, basis), account, corpus, documents, *finished), engine
        )
        return snapshot

    def _tokenise(self, basis: Basis, stored: Sequence[Lazy], intake: Intake) -> Corpus:
        schema, recalled = row_schema(self.plan.settings), [] if basis.models else self.recalled
        told = [known.source for known in intake.held.inputs.values() if "language" in known.columns]

        def with_languages(tables: Sequence[Lazy], origin: Snapshot | None) -> Sequence[Lazy]:
            if origin is None or origin.manifest.settings.get("language") == self.plan.settings.language:
                return tables
            return [Lazy(_with_languages_open, rows, told) for rows in tables]

        stored = with_languages(stored, self.plan.base)
        new = with_languages(intake.rows, self.plan.focus.parent if self.plan.focus else None)
        mix = intake.held.habits.languages
        with self.storage.engine.stage("tokenise"):
            return build_corpus(
                self.storage, self.workspace, schema, stored=stored, new=new, recalled=recalled, mix=mix
            )


def _with_languages_open(rows: pa.Table, told: list[str]) -> pa.Table:
    """For another `--language`. The sources that were `told` their rows' languages keep them."""
    is_told = pc.is_in(rows["source"], pa.array(told, pa.string()))
    return rows.drop_columns("language").append_column("language", pc.if_else(is_told, rows["language"], None))
