import os

import pytest

import mining


class Inbox:
    """A folder that files arrive in, and the results that are kept up to date from it."""

    def __init__(self, folder):
        self.folder, self.out, self.writes = folder / "in", folder / "out", 0
        self.folder.mkdir(parents=True)

    def write(self, name, *lines, header="date,headline", end="\n", encoding="utf-8"):
        (self.folder / name).write_bytes(("\n".join([header, *lines]) + end).encode(encoding))
        return self.touch(name)

    def touch(self, name):
        self.writes += 1
        os.utime(self.folder / name, (self.writes, self.writes))
        return self.folder / name

    def update(self, **settings):
        first = {} if self.out.exists() else {"only": "ngrams"}
        return mining.update(self.folder, self.out, report=False, **first | settings)

    def forget(self, *names):
        return mining.forget(self.out, [self.folder / name for name in names], report=False)

    def run(self, out, **settings):
        return mining.run(self.folder, out, report=False, **{"only": "ngrams"} | settings)

    def column(self, name="text"):
        return mining.open(self.out).snapshot.table("documents")[name].to_pylist()

    def counts(self, *names):
        counts = mining.open(self.out).manifest["counts"]
        assert counts["rows_read"] == sum(counts[name] for name in ("documents", "passed_over", "rejected", "blank"))
        return tuple(counts[name] for name in names)


@pytest.fixture
def inbox(tmp_path):
    return Inbox(tmp_path)


@pytest.fixture
def other_inbox(tmp_path):
    return Inbox(tmp_path / "other")
