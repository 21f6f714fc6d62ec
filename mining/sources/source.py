"""One input to read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mining.sources.downloads import Download


@dataclass(frozen=True)
class Source:
    """A file, a member of a zip file, a pandas dataframe or one partition of a Dask dataframe."""

    name: str  # safe to store and show, and the same from run to run
    url: str = field(repr=False)  # may hold secrets
    size: int
    version: str
    frame: Any = field(default=None, compare=False, repr=False)
    member: str | None = None  # its name within the zip file at `url`
    text_files: str | None = None  # "lines" or "documents", as judged from all of a run's text files
    outlet: str | None = None  # of all its rows, from NAME=INPUT
    download: Download | None = field(default=None, compare=False, repr=False)  # of a web address
    options: Mapping[str, Any] = field(default_factory=dict, compare=False)  # reading settings of its own
    notices: tuple[str, ...] = field(default=(), compare=False)  # about what was passed over beside it
