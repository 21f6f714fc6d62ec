"""Removing what no kept state and no run in progress needs, and only what the job itself wrote."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from mining.errors import DamageError, InputError
from mining.store.attempts import FOLDER, RUN_ID, Attempt, attempting, attempts, commit_of, rivals
from mining.store.commits import commit_numbers, commit_path, copy_report, latest, read_commit
from mining.store.damage import RESTART_RECORD, refuse_damage, refuse_orphans
from mining.store.folder import Folder

_IN_A_RUN = re.compile(rf"runs/({RUN_ID})/(.+)")
_BY_PRODUCT = re.compile(rf"{RESTART_RECORD}|report\.html|scratch-[0-9a-f]{{12}}/.+|(.+/)?\.[0-9a-f]{{32}}\.draft")


@dataclass(frozen=True)
class Pruned:
    kept: list[int]
    commits: list[int]  # those removed
    files: list[str]
    in_progress: list[str]  # run ids


def prune(out: Folder, keep: int, *, dry_run: bool = False) -> Pruned:
    """Keep the newest commits, and any that a run in progress builds on."""
    if keep < 1:
        raise InputError(f"--keep {keep}: keep at least 1 commit, which is the current result.")
    # In this order, a run that ends meanwhile is still seen: in its attempt, or else in its commit.
    names = out.paths_in("runs")
    live = [attempt for attempt in attempts(out) if attempt.is_live]
    numbers = commit_numbers(out)
    if not numbers and not any(_IN_A_RUN.fullmatch(name) or name.startswith(FOLDER) for name in names):
        raise InputError(f"{out}: no results there, so nothing to prune.")
    if numbers:
        refuse_damage(read_commit(out, numbers[-1]), thorough=True)  # older commits may be the way out
    else:
        refuse_orphans(out, names)
    oldest = min([*numbers[-keep:], *(attempt.commit - 1 for attempt in live)], default=0)
    kept, old = [n for n in numbers if n >= oldest], [n for n in numbers if n < oldest]
    needed = {path for number in kept for path in read_commit(out, number).manifest.files()}
    named: set[str] = set()
    for number in old:
        with suppress(DamageError):  # its tables are known by their signatures too
            named |= read_commit(out, number).manifest.files()

    busy = {attempt.run_id for attempt in live}
    unneeded = defaultdict(list)
    for name in names:
        if (found := _IN_A_RUN.fullmatch(name)) and found[1] not in busy and name not in needed:
            unneeded[found[1]].append(name)
    doomed = {run_id: _written_by_job(out, files, named) for run_id, files in unneeded.items()}
    if not dry_run:
        tidy(out)
        out.remove_files(map(commit_path, old))  # first, so that no manifest ever names a missing file
        newest = max(numbers, default=0)
        doomed = {run_id: files for run_id, files in doomed.items() if files and _clear(out, run_id, files, newest)}
    return Pruned(kept, old, sorted(name for files in doomed.values() for name in files), sorted(busy))


def tidy(out: Folder) -> None:
    """Finish what killed drivers left undone: remove their scratch, and copy the report of one that had published."""
    found = attempts(out)
    current = latest(out) if found else None
    if current and current.manifest.run_id in {attempt.run_id for attempt in found}:
        copy_report(current)
    for attempt in found:
        if not attempt.is_live:
            remove_scratch(out, attempt)
            out.remove_files([attempt.path])


def remove_scratch(out: Folder, attempt: Attempt) -> None:
    (out / attempt.scratch).remove()
    out.remove_if_empty(attempt.scratch)
    if attempt.local_scratch:
        attempt.local_scratch.remove()


def discard(out: Folder, run_id: str) -> None:
    """Remove a run that will not be taken up again, unless it is published or another process is at work on it."""
    names = out.paths_in(f"runs/{run_id}")
    if names and not _is_published(out, run_id, after=0):
        _clear(out, run_id, _written_by_job(out, names, set()), newest=0)


def _clear(out: Folder, run_id: str, files: list[str], newest: int) -> bool:
    """Remove files of a run that no commit up to `newest` needs, unless it has since been restarted or published."""
    if commit_of(run_id) <= newest:  # too late to be restarted; this way also works on a full disk
        out.remove_files(files)
        return True
    with attempting(out, run_id, "clear") as clearing:
        if rivals(out, clearing, "work") or _is_published(out, run_id, after=newest):
            return False
        # A restart trusts these records to name files that exist.
        records = {name for name in files if re.search(RESTART_RECORD, name)}
        out.remove_files(records)
        out.remove_files(name for name in files if name not in records)
    return True


def _is_published(out: Folder, run_id: str, after: int) -> bool:
    """Later commits carry on a run's files, so one that is no longer on record may be needed too."""
    number, numbers = commit_of(run_id), commit_numbers(out)
    if number in numbers:
        return read_commit(out, number).manifest.run_id == run_id
    return max(numbers, default=0) > max(number, after)


def _written_by_job(out: Folder, names: list[str], named: set[str]) -> list[str]:
    def is_ours(name: str) -> bool:
        if name in named or _BY_PRODUCT.fullmatch(name.split("/", 2)[2]):
            return True
        return name.endswith(".parquet") and out.wrote_table(name)

    return [name for name, ours in zip(names, out.each(is_ours, names), strict=True) if ours]
