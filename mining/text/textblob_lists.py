"""The word lists that TextBlob ships, read without the two seconds of importing it."""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc


def read_list(name: str) -> Iterator[list[str]]:
    """The fields of each entry of "lexicon", "spelling" or "entities"."""
    return (fields for line in _read(name).splitlines() if not line.startswith(";;;") and (fields := line.split()))


def read_words(name: str) -> pa.StringArray:
    """The fields of all entries and comments in one run, which is ten times quicker."""
    return pc.ascii_split_whitespace(pa.array([_read(name)])).flatten()


def _read(name: str) -> str:
    return Path(str(distribution("textblob").locate_file(f"textblob/en/en-{name}.txt"))).read_text("utf-8")
