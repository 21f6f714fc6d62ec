"""What each row means: a sentence encoder reads a sample, and teaches word vectors that serve every row."""

import os
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from mining.registry import Feature
from mining.settings import Settings

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_EMBED_ROWS = 8_000
FEWEST_EMBED_ROWS, MOST_EMBED_ROWS = 100, 100_000


def _as_text(model: object) -> object:
    return os.fspath(model) if isinstance(model, os.PathLike) else model


def _from_anywhere(model: str | None) -> str | None:
    """A folder is stored with its whole path, so that a refit finds it from any working directory."""
    if model is None or model.lower() == "none":
        return model and "none"
    folder = os.path.expanduser(model)
    return os.path.abspath(folder) if os.path.isdir(folder) else model


def _count_or_all(value: object) -> int | str:
    if value == "all":
        return "all"
    if not str(value).isdecimal() or not FEWEST_EMBED_ROWS <= int(str(value)) <= MOST_EMBED_ROWS:
        raise ValueError(f"give a number from {FEWEST_EMBED_ROWS} to {MOST_EMBED_ROWS:,}, or all")
    return int(str(value))


class MeaningSettings(Settings):
    """Meaning"""

    model: Annotated[str | None, BeforeValidator(_as_text), AfterValidator(_from_anywhere)] = Field(
        default_factory=lambda: os.environ.get("HEADLINES_MODEL") or None,
        validate_default=True,
        min_length=1,
        description="an ONNX sentence encoder: its name on Hugging Face, a folder, or `none` for words alone "
        f"(default: {DEFAULT_MODEL})",
    )
    embed_rows: Annotated[int | Literal["all"], BeforeValidator(_count_or_all)] = Field(
        DEFAULT_EMBED_ROWS, description="how many distinct texts the encoder itself reads, or `all`"
    )


DECLARATION = Feature(
    name="meaning", steps=f"{__name__}.steps:Meaning", settings=MeaningSettings, lends_model=True, order=6
)
