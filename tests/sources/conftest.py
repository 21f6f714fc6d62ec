from dataclasses import dataclass, field

import pytest

from mining.settings.reading import ReadingSettings
from mining.sources import DateEvidence, collecting, find_sources, read, settle_dates


@dataclass
class Loaded:
    rows: list
    rejects: list
    blank: int
    unreadable: int
    notices: list
    placeholders: int = 0
    columns: dict = field(default_factory=dict)

    @property
    def texts(self):
        return [row["text"] for row in self.rows]

    @property
    def dates(self):
        return [row["date"] and row["date"].isoformat() for row in self.rows]

    @property
    def reasons(self):
        return {reject["row"]: reject["reason"] for reject in self.rejects}


def load_inputs(*inputs, **options):
    """What a run would take from these inputs, checking on the way that every record is accounted for."""
    settings = ReadingSettings(**options)
    sources = find_sources(inputs, settings, out="/nowhere")
    notices = [notice for source in sources for notice in source.notices]
    with collecting(notices):
        batches = {source.name: list(read(source, settings)) for source in sources}
    evidence = {name: sum((batch.dates for batch in own), DateEvidence()) for name, own in batches.items()}
    day_first = settle_dates(evidence, settings.date_order, {})
    loaded = Loaded([], [], 0, 0, notices)
    for name, own in batches.items():
        rows = [row for batch in own for row in batch.rows.to_pylist()]
        rejects = [row for batch in own for row in batch.rejects.to_pylist()]
        blank = sum(batch.blank for batch in own)
        numbers = [row["row"] for row in rows + rejects]
        assert len(set(numbers)) == len(numbers)
        assert max(numbers, default=0) <= len(numbers) + blank
        for row in rows:
            other = row.pop("date_if_day_first")
            row["date"] = other if name in day_first else row["date"]
        loaded.rows += rows
        loaded.rejects += rejects
        loaded.blank += blank
        for batch in own:
            loaded.placeholders += batch.placeholders
            loaded.columns |= batch.columns
        loaded.unreadable += evidence[name].unreadable_as(day_first=name in day_first)
    return loaded


@pytest.fixture(scope="session")
def load():
    return load_inputs


@pytest.fixture
def save(tmp_path):
    def write(content, name="news.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
