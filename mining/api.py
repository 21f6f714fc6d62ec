"""The Python interface. Settings are keywords, named as the flags are: `text_column` for `--text-column`."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mining.analyses.clusters import DEFAULT_COMPARED_ROWS, DEFAULT_SEEDS
from mining.errors import InputError
from mining.results import Results
from mining.settings.job_file import read_collect_table, read_job_file
from mining.store.commits import latest
from mining.store.folder import Folder

if TYPE_CHECKING:
    from mining.collector.collecting import Collected
    from mining.comparing import Comparison, Variants

Place = str | os.PathLike[str]


def run(inputs: Any = None, out: Place | None = None, *, job: Place | None = None, **settings: Any) -> Results:
    """Fit models to the inputs, mine them and publish to `out`.

    An input is a file, folder, glob, URL, or a pandas or Dask dataframe; give one or a list. Keywords override the
    job file. An active `distributed.Client` does the work.
    """
    from mining.ingest.plan import plan_run
    from mining.pipeline import carry_out

    return Results(*carry_out(plan_run(*_request(inputs, out, job, settings))))


def update(
    inputs: Any = None, out: Place | None = None, *, job: Place | None = None, refit: bool = False, **settings: Any
) -> Results:
    """Add what is new in the inputs to `out`, with its stored settings and models; `refit` fits those again."""
    from mining.ingest.plan import plan_update
    from mining.pipeline import carry_out

    return Results(*carry_out(plan_update(*_request(inputs, out, job, settings), refit=refit)))


def forget(out: Place, sources: Place | Sequence[Place], *more: Place, **settings: Any) -> Results:
    """Publish `out` without the rows of some sources: files, folders or patterns. The models stay as they are."""
    from mining.ingest.plan import plan_forget
    from mining.pipeline import carry_out

    names = [os.fspath(source) for source in (*_listed(sources), *more)]
    return Results(*carry_out(plan_forget(names, Folder.at(out), settings)))


def collect(job: Place | None = None, **settings: Any) -> Collected:
    """Add the new articles of feeds and NewsAPI to an inbox. Keywords override the job file's `[collect]` table."""
    from mining.collector.collecting import collect
    from mining.collector.settings import CollectSettings

    return collect(CollectSettings.of((read_collect_table(job) if job else {}) | settings))


def compare(
    inputs: Any,
    variants: Variants,
    *,
    job: Place | None = None,
    label_column: str | None = None,
    seeds: int = DEFAULT_SEEDS,
    sample: int = DEFAULT_COMPARED_ROWS,
    **settings: Any,
) -> Comparison:
    """Cluster one sample with each variant of the settings, such as `{"stemmer": "lemma"}`, over several seeds."""
    from mining.comparing import compare

    inputs, _, given = _with_job_file(inputs, job, settings)
    return compare(inputs, variants, given, label_column=label_column, seeds=seeds, sample=sample)


def open(out: Place) -> Results:
    """The newest results in `out`."""
    folder = Folder.at(out)
    snapshot = latest(folder)
    if snapshot is None:
        command = f"headlines run INPUT --out {shlex.quote(str(folder))}"
        raise InputError(f"{folder}: no results there. Make some with `{command}`.")
    return Results(snapshot)


def _request(
    inputs: Any, out: Place | None, job: Place | None, settings: dict[str, Any]
) -> tuple[list[Any], Folder, dict[str, Any]]:
    inputs, job_out, given = _with_job_file(inputs, job, settings)
    if not (out := out or job_out):
        raise InputError("Nowhere to publish. Give --out, or set `out` in the job file.")
    if not isinstance(out, str | os.PathLike):
        raise InputError(f"out = {out!r}: it should be a path or URL.")
    return inputs, Folder.at(out), given


def _with_job_file(inputs: Any, job: Place | None, settings: dict[str, Any]) -> tuple[list[Any], Any, dict[str, Any]]:
    """The inputs, the job file's `out`, and the settings."""
    given = read_job_file(job) if job else {}
    job_inputs, job_out = given.pop("inputs", []), given.pop("out", None)
    return _listed(inputs) or _listed(job_inputs), job_out, given | settings


def _listed(inputs: Any) -> list[Any]:
    return list(inputs) if isinstance(inputs, list | tuple) else [] if inputs is None else [inputs]
