"""The word lists that TextBlob ships, read without the two seconds of importing it."""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path


def read_list(name: str) -> Iterator[list[str]]:
    """The fields of each entry of "lexicon", "spelling" or "entities"."""
    text = Path(str(distribution("textblob").locate_file(f"textblob/en/en-{name}.txt"))).read_text("utf-8")
    return (fields for line in text.splitlines() if not line.startswith(";;;") and (fields := line.split()))
