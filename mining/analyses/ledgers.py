"""Gathering the files that tasks have written for a ledger."""

from collections.abc import Iterable

from mining.engine.corpus import Corpus
from mining.store.ledger import Parts


def all_parts(written: Iterable[Parts]) -> Parts:
    return {path: rows for parts in written for path, rows in parts.items()}


def extend_ledger(corpus: Corpus, name: str, written: Iterable[Parts]) -> None:
    corpus.ledgers[name] = corpus.ledger(name).parts | all_parts(written)
