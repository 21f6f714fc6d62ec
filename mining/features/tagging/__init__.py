"""The one pass of spaCy's model that entities and parts of speech share."""

import os
import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from mining.registry import Feature
from mining.settings import Settings
from mining.settings.base import as_table

_TYPE_OF_KIND = {"person": "PERSON", "place": "GPE", "organisation": "ORG", "organization": "ORG"}


def read_alias(words: str, meaning: str) -> tuple[str, str]:
    """The type and the name that an alias stands for."""
    kind, _, name = (part.strip() for part in meaning.partition(":"))
    label = _TYPE_OF_KIND.get(kind.lower(), kind)
    if not re.search(r"\w", words) or not re.fullmatch(r"[A-Z][A-Z_]*", label):
        raise ValueError(
            f'"{words}" needs a word, and then person, place, organisation or a type such as EVENT, '
            'as in --alias "nsw=place:New South Wales"'
        )
    return label, name or words.strip()


def _readable(aliases: dict[str, str]) -> dict[str, str]:
    for words, meaning in aliases.items():
        read_alias(words, meaning)
    return aliases


def _path_as_text(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


class ParsingSettings(Settings):
    """How a text is tagged"""

    spacy_model: Annotated[str, BeforeValidator(_path_as_text)] = Field(
        "en_core_web_sm", min_length=1, description="the name or folder of a spaCy pipeline"
    )
    restore_case: bool = Field(True, description="tag lower case, Title Case and capitals as if in natural case")
    alias: Annotated[dict[str, str], BeforeValidator(as_table), AfterValidator(_readable)] = Field(
        default_factory=dict, description='a name of your own, as in "nsw=place:New South Wales"; repeatable'
    )


class TaggingSettings(ParsingSettings):
    """Entities and parts of speech"""

    tag_sample: float = Field(1.0, gt=0, le=1, description="the share of distinct texts to tag (default: all)")


DECLARATION = Feature(
    name="tagging",
    steps=f"{__name__}.steps:Tagging",
    settings=TaggingSettings,
    order=65,
)
