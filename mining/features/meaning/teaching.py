"""Fitting word vectors whose sums come close to the encoder's vectors for whole texts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from mining.algorithms.vectors import Vectors, from_vectors, unit
from mining.features.meaning.encoder import Encoder
from mining.features.meaning.space import counts_of_words, pieces_of, stored
from mining.features.meaning.subjects import subjects
from mining.process_wide import single_threaded
from mining.store.commits import Tables
from mining.text.tokens import Tokens

WIDTH = 128
PRIOR_TEXTS = 50  # what is known of language in general weighs as much as this many texts
MOST_WORDS = 100_000
CORRECTION_STEPS = 10
CONTEXT = 1.3  # the weight of the texts that a word is used in, beside the word's own vector
FEWEST_USES_TO_READ = 3


@dataclass(frozen=True)
class Lesson:
    """What the encoder is to read, within a larger sample. Both have only words with a meaning, in one vocabulary."""

    passages: tuple[str, ...]
    keys: pa.UInt64Array  # of the texts that are a passage each; null for parts of longer ones
    passage_words: Tokens
    sample_keys: pa.UInt64Array
    sample_words: Tokens


def teach(encoder: Encoder, name: str, lesson: Lesson) -> Tables:
    """The tables of a `Space`."""
    vocabulary, sample = lesson.sample_words.vocabulary, counts_of_words(lesson.sample_words)
    uses = np.bincount(lesson.sample_words.ids, minlength=len(vocabulary))
    spellings = pieces_of(vocabulary, encoder.tokenizer)
    # Names are cut into pieces that say little, so the encoder also reads the commonest such words whole.
    cut = np.flatnonzero((np.diff(spellings.indptr) > 1) & (uses >= FEWEST_USES_TO_READ))
    cut = cut[np.argsort(-uses[cut], kind="stable")[: len(lesson.passages) // 4]]
    read = _read(encoder, (*lesson.passages, *vocabulary.take(cut).to_pylist()))
    encoded, (pieces, whole) = read[: len(lesson.passages)], _centred(encoder.pieces(), read[len(lesson.passages) :])
    topics = encoder.encode_once(list(subjects().descriptions.values()))

    with single_threaded():
        centre, axes = _principal_axes(encoded, topics, pieces)
        targets = (encoded - centre) @ axes
        taught = np.unique(lesson.passage_words.ids)
        rows = _unit_counts(lesson.passage_words)[:, taught]
        starts = spellings[taught] @ pieces
        starts[np.isin(taught, cut)] = whole[np.argsort(cut)][np.isin(np.sort(cut), taught)]
        mapping = _ridge(rows @ starts, targets, prior=axes / np.float32(2))
        pieces = pieces @ mapping
        words = spellings @ pieces
        words[cut] = whole @ mapping
    words[taught] += _corrections(rows, targets - rows @ words[taught])
    is_whole, vectors = np.asarray(lesson.keys.is_valid()), unit(sample @ words)
    vectors[np.asarray(pc.index_in(lesson.keys.drop_null(), lesson.sample_keys))] = unit(targets[is_whole])
    words += CONTEXT * _contexts(_unit_counts(lesson.sample_words), vectors)

    # A word that was met once, and not by the encoder, has learned nothing that its pieces do not say.
    learned = np.union1d(np.flatnonzero(uses > 1), taught)
    learned = learned[np.argsort(-uses[learned], kind="stable")[:MOST_WORDS]]
    texts = pa.table({"key": lesson.keys, "vector": stored(unit(targets))})
    about = {
        "name": name,
        "digest": encoder.digest,
        "is_english_only": encoder.is_english_only,
        "passages": len(lesson.passages),
        "spread": float(np.linalg.norm(targets, axis=1).mean()),
        "tokenizer": encoder.tokenizer.to_str(),
    }
    return {
        "encoder": pa.Table.from_pylist([about]),
        "axes": pa.table({"vector": from_vectors(np.vstack([centre, axes.T]))}),
        "pieces": pa.table({"vector": stored(pieces)}),
        "words": pa.table({"word": vocabulary.take(learned), "vector": stored(words[learned])}),
        "texts": texts.filter(is_whole),
        "subjects": pa.table({"subject": list(subjects().descriptions), "vector": stored(topics)}),
    }


@lru_cache(maxsize=1)
def _read(encoder: Encoder, texts: tuple[str, ...]) -> Vectors:
    """`compare` fits the same texts many times over."""
    return encoder.encode(texts)


def _centred(pieces: Vectors, words: Vectors) -> tuple[Vectors, Vectors]:
    """Without what all texts of one word have in common."""
    common = pieces.mean(axis=0)
    pieces -= common
    return unit(pieces), unit(words - common)


def _principal_axes(encoded: Vectors, topics: Vectors, pieces: Vectors) -> tuple[Vectors, Vectors]:
    """The texts' centre, and the directions in which they vary most. The priors keep a few texts' space usable."""
    centre = (encoded.sum(axis=0) + PRIOR_TEXTS * topics.mean(axis=0)) / (len(encoded) + PRIOR_TEXTS)
    centred, general = encoded - centre, np.vstack([topics - centre, pieces[:: max(1, len(pieces) // 500)]])
    scatter = centred.T @ centred + PRIOR_TEXTS / len(general) * (general.T @ general)
    return centre, np.ascontiguousarray(np.linalg.eigh(scatter)[1][:, ::-1][:, :WIDTH])


def _ridge(inputs: Vectors, targets: Vectors, prior: Vectors) -> Vectors:
    gram = inputs.T @ inputs + np.eye(inputs.shape[1], dtype=np.float32)
    return np.asarray(prior + np.linalg.solve(gram, inputs.T @ (targets - inputs @ prior)), np.float32)


def _corrections(rows: csr_array, errors: Vectors) -> Vectors:
    """Ridge regression of the errors on the words, by conjugate gradients for all columns at once."""

    def dots(left: Vectors, right: Vectors) -> NDArray[np.float32]:
        return np.asarray(np.maximum(np.einsum("wd,wd->d", left, right), 1e-20))

    by_word = csr_array(rows.T)
    residual = by_word @ errors
    solution, direction, size = np.zeros_like(residual), residual.copy(), dots(residual, residual)
    for _ in range(CORRECTION_STEPS):
        image = by_word @ (rows @ direction) + direction
        step = size / dots(direction, image)
        solution += step * direction
        residual -= step * image
        size, before = dots(residual, residual), size
        direction = residual + size / before * direction
    return np.asarray(solution)


def _contexts(rows: csr_array, vectors: Vectors) -> Vectors:
    """For each word, the mean of the texts that use it. This is how a name that the model never met gets a subject."""
    return np.asarray((rows @ diags_array(1 / (rows.sum(axis=0) + 1))).T @ vectors)


def _unit_counts(words: Tokens) -> csr_array:
    counts = counts_of_words(words).copy()
    counts.sum_duplicates()
    return csr_array(diags_array(1 / np.sqrt(np.maximum(counts.power(2).sum(axis=1), 1))) @ counts)
