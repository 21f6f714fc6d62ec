"""What the collector knows of each source. It is kept in the inbox, where the brief finds it too."""

from __future__ import annotations

import hashlib
import logging
from datetime import UTC, datetime, timedelta
from typing import Self

from pydantic import AwareDatetime, BaseModel, ValidationError

from mining.store.folder import Folder

log = logging.getLogger(__name__)

OWN_FOLDER = ".collector"  # hidden, so that `update` does not take it for data
ARTICLES_FILE = r"articles-(\d{6,})(?:-[0-9a-f]{8})?\.jsonl"
_FILE = f"{OWN_FOLDER}/sources.json"


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def source_id(address: str) -> str:
    """An address may hold a secret, so only a digest of it is stored."""
    return hashlib.sha256(address.encode()).hexdigest()[:16]


class Gap(BaseModel):
    """Articles that a source had and did not give."""

    noticed: AwareDatetime
    message: str


class SourceStatus(BaseModel):
    name: str
    title: str | None = None
    validators: dict[str, str] = {}
    newest: AwareDatetime | None = None  # of NewsAPI's articles: the next search goes on from here
    last_success: AwareDatetime | None = None
    failing_since: AwareDatetime | None = None
    failures: int = 0  # in a row
    error: str | None = None
    gaps: list[Gap] = []

    @property
    def label(self) -> str:
        return f"{self.title} ({self.name})" if self.title else self.name

    def describe_failure(self, at: datetime) -> str:
        since = self.failing_since or at
        if self.failures == 1:
            how_long = f"failed at its last try, on {since:%Y-%m-%d %H:%M} UTC"
        else:
            how_long = f"has failed for {duration(at - since)} ({self.failures:,} tries since {since:%Y-%m-%d})"
        return f"{self.label} {how_long}: {self.error}"


class Status(BaseModel):
    collected: AwareDatetime  # when the collector last ran
    newest_file: str | None = None
    sources: dict[str, SourceStatus] = {}

    @classmethod
    def read(cls, inbox: Folder) -> Self | None:
        if not inbox.exists(_FILE):
            return None
        try:
            return cls.model_validate_json(inbox.read_bytes(_FILE))
        except ValidationError:
            log.warning("%s: this file is damaged. The next `headlines collect` writes it afresh.", inbox / _FILE)
            return None

    def write(self, inbox: Folder) -> None:
        inbox.write_bytes(_FILE, self.model_dump_json(indent=1, exclude_defaults=True).encode())


def duration(span: timedelta) -> str:
    """Rounded, so that two nightly runs are a day apart even if the second started sooner."""
    hours = span.total_seconds() / 3600
    count, unit = (hours / 24, "day") if hours >= 23 else (hours, "hour") if hours >= 1 else (hours * 60, "minute")
    whole = round(count)
    return f"{whole:,} {unit}{'s' * (whole != 1)}" if whole > 0 else "under a minute"
