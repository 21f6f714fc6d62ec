"""What a command shows on standard error while it works."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mining.cli.terminal import printable
from mining.store.filesystems import redact


@contextmanager
def reporting_progress() -> Iterator[None]:
    """Bars on a terminal, and log lines elsewhere."""
    logger = logging.getLogger("mining")
    handler = _Bars() if sys.stderr.isatty() else _Lines()
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG if sys.stderr.isatty() else logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        handler.close()


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        time = logging.Formatter().formatTime(record, "%Y-%m-%d %H:%M:%S")
        print(time, printable(redact(record.getMessage())), file=sys.stderr)


class _Bars(logging.Handler):
    """One bar, for the pass under way, below a line for each finished stage."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        super().__init__()
        columns = progress.TextColumn("{task.description}"), progress.BarColumn(), progress.MofNCompleteColumn()
        console = Console(stderr=True, markup=False, highlight=False)
        self.bars = progress.Progress(*columns, progress.TimeRemainingColumn(), console=console, transient=True)
        self.bar = self.bars.add_task("", visible=False)

    def emit(self, record: logging.LogRecord) -> None:
        if progress := getattr(record, "progress", None):
            if progress.done == 0:
                self.bars.start()
                self.bars.reset(self.bar, total=progress.total, description=progress.label, visible=True)
            self.bars.update(self.bar, completed=progress.done)
        elif record.levelno >= logging.INFO:
            style = "yellow" if record.levelno > logging.INFO else "dim"
            self.bars.console.print(printable(redact(record.getMessage())), style=style)

    def close(self) -> None:
        if self.bars.live.is_started:
            self.bars.stop()
        super().close()
