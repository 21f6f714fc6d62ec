"""The folder of collected articles.

Its files are numbered, and creating the next one is the only step that stores anything. A collector first reads every
file that its index does not cover. So neither one that follows a kill, nor one that loses a race, stores an article
again.
"""

from __future__ import annotations

import json
import logging
import re
import uuid
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mining.collector.articles import Article
from mining.collector.seen import Seen
from mining.collector.status import ARTICLES_FILE, OWN_FOLDER
from mining.errors import DamageError, InputError
from mining.store.folder import Folder

log = logging.getLogger(__name__)

_INDEX = f"{OWN_FOLDER}/seen.parquet"


class Inbox:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.newest_file: str | None = None
        self._seen, self._last_number = Seen(np.empty(0, np.uint64)), 0
        self._covered: set[str] = set()  # the files whose articles are among those seen
        self._read_index()
        self._indexed = set(self._covered)
        self._catch_up()

    def unseen(self, articles: Sequence[Article]) -> list[Article]:
        return self._seen.copy().admit(articles)

    def store(self, articles: Sequence[Article]) -> tuple[str | None, list[Article]]:
        """Write those that are new as one file. Returns its name, and them."""
        while True:
            self._catch_up()
            seen = self._seen.copy()
            new, name = seen.admit(articles), None
            if not new or (name := self._create(new)):
                break
        self._seen = seen
        if name:
            self._covered.add(name)
            self._last_number, self.newest_file = self._last_number + 1, name
        if seen.added or self._covered != self._indexed:
            about = {"last_number": str(self._last_number), "files": " ".join(sorted(self._covered))}
            self.folder.write_table(_INDEX, pa.table({"key": seen.keys()}, metadata=about))
        return name, new

    def _create(self, articles: list[Article]) -> str | None:
        """None if another collector took the number first."""
        content = "".join(json.dumps(article, ensure_ascii=False) + "\n" for article in articles).encode()
        stem = f"articles-{self._last_number + 1:06d}"
        if self.folder.create_in_one_step(name := f"{stem}.jsonl", content):
            return name if self.folder.read_bytes(name) == content else None
        # No race can be settled here. A name of its own may double an article, but cannot replace another's file.
        self.folder.write_bytes(name := f"{stem}-{uuid.uuid4().hex[:8]}.jsonl", content)
        return name

    def _read_index(self) -> None:
        if not self.folder.exists(_INDEX):
            return
        try:
            index = self.folder.read_table(_INDEX)
        except DamageError:
            log.warning("%s: this file is damaged, so it is made again from the articles.", self.folder / _INDEX)
            return
        about = index.schema.metadata
        self._seen, self._last_number = Seen(np.asarray(index["key"])), int(about[b"last_number"])
        self._covered = set(about[b"files"].decode().split())

    def _catch_up(self) -> None:
        found = (re.fullmatch(ARTICLES_FILE, name) for name in self.folder.names())
        files = sorted((int(each[1]), each[0]) for each in found if each)
        for number, name in files:
            if name not in self._covered:
                self._note(name)
            self._last_number, self.newest_file = max(number, self._last_number), name
        self._covered = {name for _, name in files}

    def _note(self, name: str) -> None:
        try:
            self._seen.admit([json.loads(line) for line in self.folder.read_bytes(name).splitlines()])
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{self.folder / name}: the collector did not write this file, or it has been changed. "
                "Restore it, or give it another name."
            ) from None
