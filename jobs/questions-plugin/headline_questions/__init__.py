"""Which headlines ask a question. Every command loads this module, so it imports nothing heavy."""

from pydantic import Field

from mining.registry import Analysis
from mining.settings import Settings


class QuestionSettings(Settings):
    """Questions"""

    question_mark: str = Field("?", min_length=1, description="what a question ends with")


DECLARATION = Analysis(
    name="questions",
    steps="headline_questions.steps:Questions",
    uses=("cluster",),
    columns=("is_question",),
    tables=("questions",),
    settings=QuestionSettings,
    section="headline_questions.section:build",
)
