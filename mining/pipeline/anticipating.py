"""Using the core that fitting leaves idle."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from dask.base import compute
from dask.callbacks import Callback
from dask.delayed import Delayed

from mining.analyses.base import Analysis
from mining.engine.corpus import Corpus
from mining.engine.tasks import Engine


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

    def _compute(self, wanted: list[Delayed], counted: list[Delayed], label: str) -> list[Any]:
        guard = Callback(pretask=self._stop_if_over)
        return list(compute(*wanted, optimize_graph=False, scheduler="synchronous", callbacks=[guard._callback]))

    def _stop_if_over(self, *_: object) -> None:
        if self.is_over.is_set():
            raise CancelledError
