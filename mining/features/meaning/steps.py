"""Teach word vectors on the driver, and give every row its vector on the workers."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mining.algorithms.vectors import Vectors, from_vectors, to_codes, unit
from mining.errors import InputError
from mining.features.meaning import DEFAULT_MODEL, MeaningSettings
from mining.features.meaning.rows import COLUMN, readable
from mining.features.meaning.space import Space, counts_of_words
from mining.steps import Columns, Corpus, Journal, Partition, Steps, Tables

if TYPE_CHECKING:
    from mining.features.meaning.encoder import Encoder

logger = logging.getLogger(__name__)

ENCODER_WEIGHT = 3  # of the encoder's own vector for a text that it has read, beside that from the words
WORDS_READ = 200  # about as many as fit the encoder
_ROWS_AT_ONCE = 4_096


class Meaning(Steps):
    settings: MeaningSettings

    def fit(self, corpus: Corpus, journal: Journal) -> Tables:
        if self.settings.model == "none":
            return {}
        from mining.features.meaning.encoder import load_encoder
        from mining.features.meaning.lesson import draw_lesson
        from mining.features.meaning.model_files import ModelUnavailableError
        from mining.features.meaning.teaching import teach

        name = self.settings.model or DEFAULT_MODEL
        try:
            encoder = load_encoder(name)
        except ModelUnavailableError as error:
            if self.settings.model:
                raise InputError(f"--model {name}: {error}. Name another, or use --model none.") from None
            return _do_without(f"The model {name} is not available: {error}.", journal)
        if encoder.is_english_only and _is_mostly_foreign(corpus):
            journal.notices.append(
                f"The model {name} knows only English, so this job goes by words alone. --model can name another."
            )
            return {}
        lesson = draw_lesson(corpus, self.settings, encoder.is_english_only)
        return teach(encoder, name, lesson) if lesson and lesson.passages else {}

    def prepare(self, corpus: Corpus, journal: Journal) -> Corpus:
        space = Space.of(self.model)
        about = space.encoder if space else {}
        journal.findings["meaning"] = {"model": about.get("name"), "digest": about.get("digest")}
        return corpus.derive(_embed, space, self.settings, label="embed rows") if space else corpus


def _is_mostly_foreign(corpus: Corpus) -> bool:
    languages = corpus.census.languages
    return 2 * languages.get("en", 0) < sum(languages.values())


def _do_without(cause: str, journal: Journal) -> Tables:
    """A refit keeps what was learned before."""
    stored = journal.previous.model("meaning") if journal.previous else {}
    outcome = "The word vectors of the last fit are kept." if stored else "This job goes by words alone."
    logger.warning("%s %s", cause, outcome)
    journal.notices.append(f"{cause} {outcome}")
    return stored


def _embed(partition: Partition, space: Space, settings: MeaningSettings) -> Columns:
    counts, of_words = counts_of_words(partition.words.tokens), space.of_vocabulary(partition.words)
    is_readable = readable(partition, space.encoder["is_english_only"])
    codes = np.empty((len(partition), space.width), np.int8)
    for start in range(0, len(partition), _ROWS_AT_ONCE):
        block = slice(start, start + _ROWS_AT_ONCE)
        vectors = unit(counts[block] @ of_words) * is_readable[block, None]
        if settings.embed_rows == "all":
            rows = np.flatnonzero(vectors.any(axis=1))
            encoded = _encode(partition, start + rows, space, settings)
        else:
            rows, encoded = space.read_by_encoder(partition.keys[block])
        vectors[rows] = unit(vectors[rows] + ENCODER_WEIGHT * encoded) * is_readable[start + rows, None]
        codes[block] = to_codes(vectors)
    return {COLUMN: from_vectors(codes)}


def _encode(partition: Partition, rows: NDArray[np.intp], space: Space, settings: MeaningSettings) -> Vectors:
    """The encoder reads only the start of a long text, so its vector for one is shortened to that share."""
    from mining.features.meaning.lesson import as_read

    _, firsts, copies = np.unique(partition.keys[rows], return_index=True, return_inverse=True)
    texts = as_read(partition.cleaned.take(rows[firsts]), settings)
    encoded = space.project(_same_encoder(space).encode_each([" ".join(text[:WORDS_READ]) for text in texts]))
    shares = np.array([WORDS_READ / max(len(text), WORDS_READ) for text in texts], np.float32)
    return np.asarray((encoded * shares[:, None])[copies])


def _same_encoder(space: Space) -> Encoder:
    from mining.features.meaning.encoder import load_encoder
    from mining.features.meaning.model_files import ModelUnavailableError

    name = space.encoder["name"]
    try:
        encoder = load_encoder(name)
    except ModelUnavailableError as error:
        raise InputError(f"With --embed-rows all, every worker needs the model {name}, but {error}.") from None
    if encoder.digest != space.encoder["digest"]:
        raise InputError(f"The model {name} has other files than at the fit. Restore them, or update with --refit.")
    return encoder
