"""The spaCy pipeline, loaded once in each process."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from mining.errors import InputError

# A memory zone must not overlap any other use of its pipeline.
_LOCK = threading.RLock()


def load(name: str) -> Any:
    """The pipeline with this package name or path."""
    with _LOCK:
        return _load(name)


@contextmanager
def borrowed(nlp: Any) -> Iterator[None]:
    """Sole use of a pipeline, which afterwards forgets the words that it met. No `Doc` may outlive this."""
    with _LOCK, nlp.memory_zone():
        yield
        for _, component in nlp.pipeline:
            if isinstance(lemmas := getattr(component, "cache", None), dict):
                lemmas.clear()


def components(nlp: Any) -> dict[str, str]:
    """The name of each active component's factory, by the component's name."""
    return {name: nlp.get_pipe_meta(name).factory for name in nlp.pipe_names}


def require(name: str, attribute: str, purpose: str) -> None:
    """Refuse a pipeline in which nothing sets the attribute."""
    nlp = load(name)
    if not any(attribute in nlp.get_pipe_meta(component).assigns for component in nlp.pipe_names):
        raise InputError(f"--spacy-model {name}: this pipeline does not find {purpose}. Name one that does.")


@cache
def _load(name: str) -> Any:
    try:
        import spacy
    except ImportError as error:
        raise InputError(
            "Entities and parts of speech need spaCy. On every machine of the job, run "
            "`pip install spacy` and `python -m spacy download en_core_web_sm`."
        ) from error
    try:
        return spacy.load(name)
    except (OSError, ValueError, AttributeError) as error:
        example = name if name.isidentifier() else "en_core_web_sm"
        raise InputError(
            f"--spacy-model {name}: no spaCy pipeline loads from this name or path. On every machine of the job, "
            f"run `python -m spacy download {example}`, or name a model's folder."
        ) from error
