"""Results of format 1, as format 2 describes them. Their first update then rebuilds all that is not a model."""

from __future__ import annotations

from contextlib import suppress

from mining.errors import DamageError
from mining.ingest.options import FOR_ONE_UPDATE, options_of
from mining.settings.reading import ReadingSettings
from mining.store.commits import Snapshot, commit_numbers, read_commit
from mining.store.manifest import Manifest


def upgraded(snapshot: Snapshot) -> Snapshot:
    """Format 1 kept only each commit's settings, so the commits that are left tell how each file was read."""
    newest = snapshot.manifest
    if newest.format_version > 1:
        return snapshot
    history = _since_the_last_run(snapshot)
    read_in = {(known.source, known.version): commit for commit in history for known in commit.inputs}
    inputs = [
        known.model_copy(
            update={
                "options": options_of(_reading(read_in[known.source, known.version])),
                "date_orders": newest.date_orders,
            }
        )
        for known in newest.inputs
    ]
    fitted = next((commit for commit in history if commit.command != "update"), history[-1]).counts
    first_reading = _reading(history[-1]).model_dump(mode="json", include=set(FOR_ONE_UPDATE))
    settings = {"model": "none"} | newest.settings | first_reading  # its clusters go by words alone
    described = {"inputs": inputs, "settings": settings, "fitted_rows": fitted.documents - fitted.duplicates}
    return Snapshot(snapshot.out, newest.model_copy(update=described))


def _since_the_last_run(snapshot: Snapshot) -> list[Manifest]:
    """Newest first."""
    history = [snapshot.manifest]
    for number in reversed(commit_numbers(snapshot.out)):
        if number < snapshot.manifest.commit and history[-1].command != "run":
            with suppress(DamageError):
                history.append(read_commit(snapshot.out, number).manifest)
    return history


def _reading(commit: Manifest) -> ReadingSettings:
    return ReadingSettings.model_validate({name: commit.settings[name] for name in FOR_ONE_UPDATE & {*commit.settings}})
