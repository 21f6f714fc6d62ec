"""A folder is put through all that may befall it, and the results are held to a plain model of its articles."""

import itertools
import os
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import mining
from mining.store.folder import Folder
from mining.store.pruning import prune

LAYOUTS = (("date", "outlet", "link", "headline"), ("id", "outlet", "link", "headline", "date"))
TEXTS = ("Oil rises again today", "Gold falls back", "Rain is due at last", "Bank will not raise rates")
JOB = {"only": "ngrams", "report": False, "partition_size": 8}
picks = st.integers(0, 1_000)


class Row(NamedTuple):
    date: str
    outlet: str
    link: str
    headline: str


@dataclass(eq=False)
class File:
    name: str
    layout: tuple
    family: set  # the names that must be forgotten together, since the same file has had them
    rows: list = field(default_factory=list)
    cut: int = 0  # how many characters the last line lacks
    read: Counter = field(default_factory=Counter)
    fragment: Row | None = None  # as the last update saw it

    def content(self):
        lines = [[({"id": str(n)} | row._asdict())[name] for name in self.layout] for n, row in enumerate(self.rows, 1)]
        text = "".join(",".join(line) + "\n" for line in [self.layout, *lines])
        return text[: len(text) - self.cut]

    def last_row(self):
        """What a reader makes of a half-written line."""
        fields = self.content().splitlines()[-1].split(",")
        if len(fields) < len(self.layout):
            return None
        row = Row(*(dict(zip(self.layout, fields, strict=True))[name] for name in Row._fields))
        return row._replace(date=str(pd.Timestamp(row.date).date()))


class Nights(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.folder, self.out = self.root / "in", self.root / "out"
        self.folder.mkdir()
        (self.root / "link").symlink_to(self.folder)
        self.files, self.sightings, self.numbers = [], [], itertools.count(100)

    def teardown(self):
        shutil.rmtree(self.root)

    def articles(self):
        """The model: a link is one article, and other rows are there as often as one file had them."""
        found, links, most, listed = [], set(), Counter(), Counter()
        for file, row in self.sightings:
            listed[file, row] += 1
            if row.link not in links and listed[file, row] > most[row]:
                found.append(row)
                most[row] += 1
                links |= {row.link} - {""}
        return found

    def check(self):
        results, articles = mining.open(self.out), self.articles()
        stored = results.table("documents", ["date", "outlet", "link", "text"]).fillna("").astype(str)
        assert Counter(stored.itertuples(index=False, name=None)) == Counter(articles)
        counts = results.manifest["counts"]
        assert counts["rows_read"] == counts["documents"] + counts["passed_over"] + counts["rejected"]
        if articles:
            shutil.rmtree(self.root / "full", ignore_errors=True)
            full = mining.run(pd.DataFrame(articles), self.root / "full", only="ngrams", report=False)
            assert counts | {"rows_read": len(articles), "passed_over": 0, "rejected": 0} == full.manifest["counts"]
            pd.testing.assert_frame_equal(results.table("ngrams"), full.table("ngrams"))

    def new_row(self, pick, *, unique=False):
        number = next(self.numbers)
        link = f"https://example.org/{number}" if pick % 2 else ""
        headline = f"Story {number} is told in full" if unique or link or pick % 3 == 0 else TEXTS[pick // 6 % 4]
        return Row(f"2016-01-2{pick // 24 % 2}", ("north", "south")[pick // 48 % 2], link, headline)

    def save(self, file):
        (self.folder / file.name).write_text(file.content())
        os.utime(self.folder / file.name, (next(self.numbers),) * 2)

    def chosen(self, pick):
        """A file, whose writer has finished the line."""
        file = self.files[pick % len(self.files)]
        file.cut = 0
        self.save(file)
        return file

    def some_rows(self, picked):
        rows = [row for file in self.files for row in file.rows if not (file.cut or file.fragment)]
        return list({row.link or n: row for n in picked if rows for row in [rows[n % len(rows)]]}.values())

    @initialize(picked=st.lists(picks, min_size=2, max_size=6))
    def first_night(self, picked):
        self.export(picked[0], [])
        self.append(0, picked)
        self.update()

    @rule(pick=picks, picked=st.lists(picks, max_size=8))
    def export(self, pick, picked):
        name = f"{pick % 7}-{next(self.numbers)}.csv"
        rows = [self.new_row(pick, unique=True), *self.some_rows(picked)]
        self.files.append(File(name, LAYOUTS[pick // 7 % 2], {name}, rows))
        self.save(self.files[-1])

    @rule(pick=picks, picked=st.lists(picks, min_size=1, max_size=4))
    def append(self, pick, picked):
        file = self.chosen(pick)
        at = 0 if pick % 5 == 4 else len(file.rows)  # some files have the newest first
        file.rows[at:at] = map(self.new_row, picked)
        self.save(file)

    @rule(pick=picks, kind=picks, is_read=st.booleans())
    def half_write(self, pick, kind, is_read):
        file = self.chosen(pick)
        file.rows.append(self.new_row(kind, unique=True))
        file.cut = (1, 2, 2, 40)[kind // 96 % 4]
        self.save(file)
        if is_read:
            self.update()

    @rule(pick=picks, picked=st.lists(picks, max_size=4))
    def rewrite(self, pick, picked):
        if not (file := self.chosen(pick)).fragment:
            file.rows = [self.new_row(pick, unique=True), *self.some_rows(picked)]
            self.save(file)

    @rule(pick=picks)
    def edit_a_headline(self, pick):
        if not (file := self.chosen(pick)).fragment:
            edited = {"headline": f"Edit {next(self.numbers)} is out"}
            row = file.rows[pick % len(file.rows)]
            file.rows[pick % len(file.rows)] = row._replace(**edited) if row.link else row
            self.save(file)

    @rule(pick=picks, by=st.integers(0, 3), reverse=st.booleans())
    def sort(self, pick, by, reverse):
        file = self.chosen(pick)
        file.rows.sort(key=lambda row: row[by], reverse=reverse)
        self.save(file)

    @rule(pick=picks, is_rotated=st.booleans())
    def rename(self, pick, is_rotated):
        file, name = self.files[pick % len(self.files)], f"{pick % 7}-{next(self.numbers)}.csv"
        (self.folder / file.name).rename(self.folder / name)
        if is_rotated:
            self.files.append(File(file.name, file.layout, file.family, [self.new_row(pick, unique=True)]))
            self.save(self.files[-1])
        file.name = name
        file.family.add(name)

    @rule(through_a_link=st.booleans(), refit=st.sampled_from([False, False, False, True]))
    def update(self, through_a_link=False, refit=False):
        results = mining.update(self.root / "link" if through_a_link else self.folder, self.out, refit=refit, **JOB)
        for file in sorted(self.files, key=lambda file: file.name):
            rows = [*file.rows[:-1], file.last_row()] if file.cut else file.rows
            if file.fragment and file.fragment not in rows:
                self.sightings.remove((file, file.fragment))
            file.fragment = rows[-1] if file.cut > 1 else None
            self.sightings += [(file, row) for row in (Counter(filter(None, rows)) - file.read).elements()]
            file.read |= Counter(rows)
        assert results.manifest["counts"]["rejected"] == sum(file.cut == 40 for file in self.files)
        self.check()

    @rule(pick=picks)
    def forget(self, pick):
        family = self.files[pick % len(self.files)].family
        stored = [each["source"] for each in mining.open(self.out).manifest["inputs"]]
        if sources := [source for source in stored if Path(source).name in family]:
            mining.forget(self.out, sources, report=False)
            self.sightings = [(file, row) for file, row in self.sightings if file.family is not family]
            for file in self.files:
                if file.family is family:
                    file.read, file.fragment = Counter(), None
            self.check()

    @rule()
    def prune(self):
        prune(Folder.at(self.out), 1)
        self.check()


@pytest.mark.parametrize("examples", [3, pytest.param(30, marks=pytest.mark.slow)])
def test_documents_follow_the_articles_whatever_befalls_the_files(examples):
    chosen = settings(max_examples=examples, stateful_step_count=25, phases=[Phase.generate])
    run_state_machine_as_test(Nights, settings=chosen)
