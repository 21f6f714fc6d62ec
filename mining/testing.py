"""What every analysis must do, whatever it computes. A plug-in's tests can run `CHECKS` on its own analysis."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mining import api, registry
from mining.demo import generate
from mining.ingest.plan import plan_run
from mining.pipeline import carry_out
from mining.results import Results
from mining.store.folder import Folder

_ABOUT_ONE_UPDATE = ("drift",)


def check_partitioning(folder: Path, **settings: Any) -> None:
    """The tables are the same for any partition size."""
    whole = api.run(_rows(), folder / "whole", report=False, **settings)
    for size in (61, 400):
        assert_same_results(api.run(_rows(), folder / str(size), partition_size=size, report=False, **settings), whole)


def check_updates(folder: Path, cuts: Sequence[int] = (300, 520), **settings: Any) -> None:
    """Nightly updates give the tables of one run over the same files with the same models."""
    rows, files, settings = _rows(), folder / "*.csv", settings | {"report": False}
    for night, (start, stop) in enumerate(pairwise([0, *cuts, len(rows)])):
        rows[start:stop].to_csv(folder / f"{night}.csv", index=False)
        updated = api.update(files, folder / "updated", **settings)
    full = Results(*carry_out(plan_run([files], Folder.at(folder / "full"), settings), models=updated.snapshot))
    assert updated.manifest["counts"] == full.manifest["counts"]
    approximate = [table for analysis in registry.declared().values() for table in analysis.approximates]
    assert_same_results(updated, full, but=[*_ABOUT_ONE_UPDATE, *approximate])


def check_small_inputs(folder: Path, **settings: Any) -> None:
    """A few undated rows, with or without words, give results and a report."""
    for number, texts in enumerate([["Oil price falls", "Team wins the final", "Oil price rises"], ["the", "?"]]):
        results = api.run(pd.DataFrame({"text": texts}), folder / str(number), **settings)
        assert results.table("documents")["text"].tolist() == texts
        assert (folder / str(number) / "report.html").stat().st_size > 0


CHECKS = (check_partitioning, check_updates, check_small_inputs)
"""Each takes an empty folder, and settings such as `only="questions"`."""


def assert_same_table(left: pd.DataFrame, right: pd.DataFrame, name: str = "") -> None:
    """Equal but for the rounding that the order of floating-point sums brings."""
    assert list(left.columns) == list(right.columns), name
    left, right = (
        table.map(lambda cell: list(cell) if isinstance(cell, np.ndarray) else cell) for table in (left, right)
    )
    pd.testing.assert_frame_equal(left, right, rtol=1e-6, atol=1e-7, obj=name)


def assert_same_results(
    left: Results, right: Results, *, but: Collection[str] = (), ignoring: Collection[str] = ()
) -> None:
    """Every table but those named is the same, apart from the ignored columns."""
    names = [name for name in left.tables if name not in but]
    assert names == [name for name in right.tables if name not in but]
    for name in names:
        first, second = (results.table(name).drop(columns=list(ignoring), errors="ignore") for results in (left, right))
        assert_same_table(first, second, name)


def _rows() -> pd.DataFrame:
    """With a stretch of repeats and one of texts without words, so that small partitions have nothing to count."""
    rows = generate(3_000, themes=5).to_pandas().iloc[::4].reset_index(drop=True)
    rows.loc[200:330, "headline_text"] = rows.loc[5, "headline_text"]
    rows.loc[400:530, "headline_text"] = ["?" * (1 + i % 70) for i in range(131)]
    return rows
