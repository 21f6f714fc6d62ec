"""Published results, for reading."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Any, Unpack

from mining.errors import InputError
from mining.queries import Place, Queries
from mining.selection import Keywords, Selection, StoredTable, several
from mining.store.commits import Snapshot
from mining.store.folder import Folder

if TYPE_CHECKING:
    import dask.dataframe as dd
    import pandas as pd
    from plotly.graph_objects import Figure

    from mining.brief.page import Brief


class Results(Queries):
    """One published state. Later runs do not change what it shows."""

    def __init__(self, snapshot: Snapshot, published: bool = False, notices: Sequence[str] | None = None) -> None:
        self.snapshot = snapshot
        self.published = published
        """Whether the call that returned this published it."""
        self.notices = list(snapshot.manifest.notices if notices is None else notices)

    @property
    def manifest(self) -> dict[str, Any]:
        return self.snapshot.described

    @property
    def tables(self) -> list[str]:
        return sorted(self.snapshot.manifest.tables)

    def table(self, name: str, columns: Sequence[str] | None = None, **selection: Unpack[Keywords]) -> pd.DataFrame:
        """A table in memory: all of it, or the rows that a selection picks."""
        wanted, names = Selection.of(**selection), several(columns)
        if not (wanted or names):
            return self.snapshot.table(name).to_pandas()
        table = StoredTable(self.snapshot, name)
        if absent := [column for column in names if not table.has(column)]:
            raise InputError(table.lacks(absent[0]))
        return wanted.within(table).read(names).to_pandas()

    @property
    def documents(self) -> dd.DataFrame:
        """Every row with its annotations, as a Dask dataframe."""
        return self.select()

    def select(self, **selection: Unpack[Keywords]) -> dd.DataFrame:
        """The rows of `documents` that a selection picks. Only the files and columns that a query needs are read."""
        from mining.corpus.stored import stored_frame

        return stored_frame(Selection.of(**selection).within(self.snapshot))

    def focus(self, out: Place, *, job: Place | None = None, **keywords: Any) -> Results:
        """Mine selected rows as results of their own in `out`. The keywords are a selection, and any settings."""
        from mining.ingest.plan import plan_focus
        from mining.pipeline import carry_out
        from mining.settings.job_file import read_job_file

        selection = Selection.of(**{name: keywords.pop(name) for name in Keywords.__annotations__ if name in keywords})
        settings = (
            {name: value for name, value in read_job_file(job).items() if name not in ("inputs", "out")} if job else {}
        )
        return Results(*carry_out(plan_focus(self.snapshot, selection, Folder.at(out), settings | keywords)))

    def brief(
        self,
        *,
        since: date | str | None = None,
        until: date | str | None = None,
        to: Place | None = None,
        job: Place | None = None,
    ) -> Brief:
        """What the last update added, or what those days held. `to` is a .md or .html file; `job` names the inbox."""
        from mining.brief import build, write

        brief = build(self.snapshot, since, until, job)
        if to:
            write(brief, to, self.snapshot)
        return brief

    def figures(self) -> dict[str, Figure]:
        """The report's charts, by name."""
        from mining.report import figures

        return figures(self.snapshot)

    def _repr_html_(self) -> str:
        from mining.report import summary_html

        return summary_html(self.snapshot)

    def __repr__(self) -> str:
        manifest = self.snapshot.manifest
        return f"<Results of {manifest.counts.documents:,} documents in {self.snapshot.out}, commit {manifest.commit}>"
