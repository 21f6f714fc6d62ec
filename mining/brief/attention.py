"""What needs the attention of whoever runs the job."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from mining.brief.page import BriefPiece, Line
from mining.collector import status as clock
from mining.collector.status import ARTICLES_FILE, Status, duration
from mining.errors import DamageError, MiningError
from mining.report import wording
from mining.store.commits import Snapshot, commit_numbers, read_commit
from mining.store.folder import Folder

_MOST_SOURCES = 10
_OVERDUE = timedelta(hours=36)
_RETIRED = timedelta(days=14)  # an inbox that has stood still for so long while another was filled


def needs_attention(snapshot: Snapshot, inbox: Folder | None, since: datetime | None) -> list[Line]:
    """Without an `inbox`, it looks in those that the results were read from."""
    manifest, lines, statuses = snapshot.manifest, [], []
    for folder in [inbox] if inbox else _inboxes(snapshot):
        try:
            status = Status.read(folder)
        except MiningError as error:
            lines.append([BriefPiece(f"The state of the sources is not known: {error}")])
            continue
        if status:
            statuses.append(status)
        elif inbox:
            lines.append([BriefPiece(f"The collector has left no record in {inbox}.")])
    for status in statuses:
        if max(each.collected for each in statuses) - status.collected < _RETIRED:
            lines += [[BriefPiece(said)] for said in _of_collector(status, snapshot, since)]
    if (drift := manifest.findings.get("drift")) and drift["refit_due"]:
        lines.append([BriefPiece(f"{drift['reason']} A refit is due: "), refit_command(snapshot)])
    if rejected := manifest.added.rejected:
        said = f"{wording.counted(rejected, 'rows')} of the last {manifest.command} could not be read: "
        lines.append([BriefPiece(said), BriefPiece(f"headlines show {shlex.quote(str(snapshot.out))} rejects", "code")])
    return lines


def refit_command(snapshot: Snapshot, more: str = "") -> BriefPiece:
    return BriefPiece(f"headlines update --out {shlex.quote(str(snapshot.out))} --refit {more}", "code")


def _inboxes(snapshot: Snapshot) -> list[Folder]:
    found = (re.fullmatch(f"(.+)/{ARTICLES_FILE}", source) for source in snapshot.inputs)
    return list(dict.fromkeys(Folder.at(each[1]) for each in found if each))


def _of_collector(status: Status, snapshot: Snapshot, since: datetime | None) -> Iterator[str]:
    read = {source.rpartition("/")[2] for source in snapshot.inputs}
    if (silence := clock.now() - status.collected) > _OVERDUE:
        yield f"The collector has not run for {duration(silence)}."
    if status.newest_file and status.newest_file not in read:
        yield "Articles have been collected that no update has read yet, so they are not in this brief."
    elif status.collected > datetime.fromisoformat(snapshot.manifest.created):
        yield f"The collector found nothing new at its last run, on {status.collected:%Y-%m-%d %H:%M} UTC."

    failing = sorted((each for each in status.sources.values() if each.error), key=lambda each: each.failures)
    yield from (each.describe_failure(status.collected) for each in failing[:_MOST_SOURCES])
    if others := failing[_MOST_SOURCES:]:
        ages = (
            f"{each.name} ({duration(status.collected - (each.failing_since or status.collected))})" for each in others
        )
        yield f"Also failing: {', '.join(ages)}."

    since = since or _previous_update(snapshot)
    for source in status.sources.values():
        if gaps := [gap for gap in source.gaps if not since or gap.noticed > since]:
            others_too = f" Before that, it left {wording.counted(len(gaps) - 1, 'more gaps')}." * (len(gaps) > 1)
            yield f"{source.name}: {gaps[-1].message}{others_too}"


def _previous_update(snapshot: Snapshot) -> datetime | None:
    for number in reversed(commit_numbers(snapshot.out)):
        if number < snapshot.manifest.commit:
            with suppress(DamageError):  # the newest results are whole without it
                return datetime.fromisoformat(read_commit(snapshot.out, number).manifest.created)
    return None
