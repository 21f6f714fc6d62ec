"""Whether each row is good or bad news, and how positive or negative its wording is."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from mining.registry import Analysis
from mining.settings import Settings
from mining.settings.base import as_table


def _has_a_word(words: str) -> str:
    if not re.search(r"\w", words):
        raise ValueError('give a word or a phrase, as in --tone-words "rate cut=0.4"')
    return words


ToneWords = dict[Annotated[str, AfterValidator(_has_a_word)], Annotated[float, Field(ge=-1, le=1)]]


class ToneSettings(Settings):
    """Tone"""

    tone_words: Annotated[ToneWords, BeforeValidator(as_table)] = Field(
        default_factory=dict, description='your own tone for a word or phrase, as in "rate cut=0.4"; repeatable'
    )


DECLARATION = Analysis(
    name="sentiment",
    steps=f"{__name__}.steps:Sentiment",
    uses=("cluster",),
    columns=("tone", "vader_neg", "vader_neu", "vader_pos", "vader_compound", "polarity", "subjectivity"),
    tables=("sentiment",),
    settings=ToneSettings,
    section="mining.report.sections.sentiment:build",
    is_default=True,
    order=30,
)
