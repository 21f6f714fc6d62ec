"""Using the core that fitting leaves idle."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from mining.analyses.base import Analysis
from mining.engine.corpus import Corpus
from mining.engine.tasks import Engine, Result


@contextmanager
def anticipating(chosen: list[Analysis], corpus: Corpus, imports: Future[None]) -> Iterator[None]:
    """Get ahead with work that needs no model for as long as the block lasts; the later passes do what is left.

    Importing, stemming and fitting a sample keep threads waiting on one another. Worker processes have no such gap.
    """
    if corpus.engine.client is not None or len(corpus.parts) < 2 or corpus.is_update:
        yield
        return
    spare = _SpareThread()
    aside = replace(corpus, engine=spare, ledgers=dict(corpus.ledgers))

    def get_ahead() -> None:
        for analysis in sorted(chosen, key=lambda analysis: bool(analysis.slow_imports)):
            if analysis.slow_imports:
                imports.result()
            analysis.anticipate(aside)

    with ThreadPoolExecutor(1) as thread:
        ahead = thread.submit(get_ahead)
        try:
            yield
        finally:
            spare.is_over.set()
    with suppress(CancelledError):
        ahead.result()


@dataclass
class _SpareThread(Engine):
    """Runs tasks one by one where it is called, so that they never queue ahead of the fit's own."""

    is_over: threading.Event = field(default_factory=threading.Event)

    def map(self, function: Callable[..., Result], items: Sequence[Any], *shared: Any, label: str) -> list[Result]:
        results = []
        for item in items:
            if self.is_over.is_set():
                raise CancelledError
            results.append(function(item, *shared))
        return results

    def fold(
        self,
        function: Callable[..., Result],
        merge: Callable[[list[Result]], Result],
        items: Sequence[Any],
        *shared: Any,
        label: str,
    ) -> Result:
        return merge(self.map(function, items, *shared, label=label))
