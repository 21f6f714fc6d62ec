"""Using the core that fitting leaves idle."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from mining.analyses.base import Analysis
from mining.engine.corpus import Corpus
from mining.engine.partition import Partition


@contextmanager
def anticipating(chosen: list[Analysis], corpus: Corpus, imports: Future[None]) -> Iterator[None]:
    """Get ahead with work that needs no model for as long as the block lasts; the later pass does what is left.

    Importing, stemming and fitting a sample keep threads waiting on one another. Worker processes have no such gap.
    """
    is_over = threading.Event()

    def get_ahead() -> None:
        for analysis in sorted(chosen, key=lambda analysis: bool(analysis.slow_imports)):
            if analysis.slow_imports:
                imports.result()
            for index, part in enumerate(corpus.parts):
                if is_over.is_set():
                    return
                analysis.anticipate(Partition(index, part, corpus.workspace, corpus.exchange))

    if corpus.engine.client is not None or len(corpus.parts) < 2:
        yield
        return
    with ThreadPoolExecutor(1) as spare:
        ahead = spare.submit(get_ahead)
        try:
            yield
        finally:
            is_over.set()
    ahead.result()
