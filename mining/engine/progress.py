"""Progress as log records, which the command line draws as bars on a terminal."""

import logging
import time
from dataclasses import dataclass, field
from datetime import timedelta

logger = logging.getLogger("mining.progress")

_SECONDS_BETWEEN_LINES = 15


@dataclass
class Progress:
    label: str
    total: int
    done: int = 0
    _started: float = field(default_factory=time.monotonic)
    _last_line: float = field(default_factory=time.monotonic)

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        now = time.monotonic()
        level = logging.DEBUG
        if now - self._last_line > _SECONDS_BETWEEN_LINES:
            level, self._last_line = logging.INFO, now
        left = timedelta(seconds=round((now - self._started) * (self.total - self.done) / max(self.done, 1)))
        logger.log(level, "%s: %d of %d, %s left", self.label, self.done, self.total, left, extra={"progress": self})
