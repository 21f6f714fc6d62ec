"""The news subjects that clusters can be named after."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Subject(NamedTuple):
    name: str
    broad: str  # the name of the wider subject that it belongs to
    words: str

    @property
    def description(self) -> str:
        """What the encoder reads."""
        return f"{self.name}: {self.words}"


@cache
def subjects() -> list[Subject]:
    listed = tomllib.loads(files(__package__).joinpath("subjects.toml").read_text("utf-8"))
    return [Subject(name, broad, words) for broad, narrow in listed.items() for name, words in narrow.items()]
