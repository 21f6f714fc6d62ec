"""The news subjects that clusters can be named after."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Subjects(NamedTuple):
    descriptions: dict[str, str]  # what the encoder reads, for each narrow subject
    broad: dict[str, list[str]]  # the narrow subjects within each broad one
    vague: list[str]  # narrow subjects that add nothing to the name of their broad one


@cache
def subjects() -> Subjects:
    listed = tomllib.loads(files(__package__).joinpath("subjects.toml").read_text("utf-8"))
    vague, across = listed.pop("vague"), listed.pop("across")
    descriptions = {name: f"{name}: {words}" for narrow in listed.values() for name, words in narrow.items()}
    broad = {name: list(narrow) for name, narrow in listed.items()}
    broad |= {name: [each for part in parts for each in broad.get(part, [part])] for name, parts in across.items()}
    return Subjects(descriptions, broad, vague)
