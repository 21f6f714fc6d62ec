"""The forward pass of spaCy's small convolutional models, with spaCy's own weights.

On short texts spaCy spends most of its time around the network: on a `Doc` for each text, on embedding the same words
again, and on temporary arrays. Here words come embedded, and the rest runs without the interpreter lock.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mining.text.compiled import vectorised

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]

_BLOCK = 256  # rows in every matrix product, so that a text's rounding does not depend on its batch
_VARIANCE_FLOOR = 1e-8
_MOVES = "BILUO"
_BEGIN, _IN, _LAST, _UNIT, _OUT = range(len(_MOVES))


class TokenEncoder(NamedTuple):
    """A `MaxoutWindowEncoder` with a window of one word each side. Each array has a first axis of layers."""

    weights: Floats  # from three words' vectors to each piece of the maxout in turn
    biases: Floats
    gains: Floats
    shifts: Floats

    @classmethod
    def of(cls, encode: Any) -> TokenEncoder:
        def stacked(layer: str, name: str) -> Floats:
            return np.stack([node.get_param(name) for node in encode.walk(order="dfs_pre") if node.name == layer])

        weights, biases = stacked("maxout", "W"), stacked("maxout", "b")
        return cls(
            weights.transpose(0, 3, 2, 1).reshape(len(weights), weights.shape[3], -1).copy(),
            biases.transpose(0, 2, 1).copy(),
            stacked("layernorm", "G"),
            stacked("layernorm", "b"),
        )


class Recogniser(NamedTuple):
    """The greedy transition system of the `ner` component. Its output has an entry for each of `moves`."""

    weights: Floats  # from a word's vector to its part as the current, first and previous word of an entity
    biases: Floats  # those parts by the pieces of the maxout by its width
    outside: Floats  # what the first and previous word add when no entity is open
    move_weights: Floats
    move_biases: Floats
    moves: Ints
    labels: Ints

    @classmethod
    def of(cls, ner: Any) -> Recogniser:
        narrow, lower, upper = ner.model.get_ref("tok2vec").layers[-1], *map(ner.model.get_ref, ("lower", "upper"))
        parts = lower.get_param("W").transpose(0, 2, 1, 3)
        weights, biases = parts @ narrow.get_param("W"), parts @ narrow.get_param("b")
        biases[0] += lower.get_param("b").T
        names = [ner.moves.get_class_name(i).partition("-")[::2] for i in range(ner.moves.n_moves)]
        usable = [i for i, (move, label) in enumerate(names) if label or move == "O"]
        usable = [i for i in usable if i not in ner.model.attrs["unseen_classes"]]
        return cls(
            weights.reshape(-1, weights.shape[-1]).T.copy(),
            biases.copy(),
            lower.get_param("pad")[0, 1:].sum(axis=0).T.copy(),
            upper.get_param("W")[usable],
            upper.get_param("b")[usable],
            np.array([_MOVES.index(names[i][0]) for i in usable], np.int32),
            np.array([(*ner.labels, "").index(names[i][1]) for i in usable], np.int32),
        )


@vectorised
def encode(encoder: TokenEncoder, embeddings: Floats, ids: Ints, offsets: Ints) -> Floats:
    """A vector for each token in its context. Text i has the tokens `ids[offsets[i]:offsets[i + 1]]`."""
    depth, pieces, width = encoder.biases.shape
    # As in spaCy, `depth` rows of zeros part the texts, and pass through the layers like words.
    places = np.arange(len(ids)) + depth * np.repeat(np.arange(1, len(offsets)), np.diff(offsets))
    state = np.zeros((len(ids) + depth * len(offsets), width), np.float32)
    distances = np.full(len(state), depth)
    for token, place in enumerate(places):
        for j in range(width):
            state[place, j] = embeddings[ids[token], j]
        for step in range(1 - depth, depth):
            distances[place + step] = min(distances[place + step], abs(step))

    after, best = np.empty_like(state), np.empty(width, np.float32)
    windows, scores = np.zeros((_BLOCK, 3 * width), np.float32), np.empty((_BLOCK, pieces * width), np.float32)
    for layer in range(depth):
        biases, gains, shifts = encoder.biases[layer], encoder.gains[layer], encoder.shifts[layer]
        rows = np.flatnonzero(distances < depth - layer)  # further rows can no longer reach a token
        for start in range(0, len(rows), _BLOCK):
            block = rows[start : start + _BLOCK]
            for i, row in enumerate(block):
                window = state[row - 1 : row + 2].ravel()
                for j in range(3 * width):
                    windows[i, j] = window[j]
            np.dot(windows, encoder.weights[layer], scores)
            for i, row in enumerate(block):
                _maxout(scores[i], biases, best)
                _normalise(best)
                for j in range(width):
                    after[row, j] = state[row, j] + best[j] * gains[j] + shifts[j]
        state, after = after, state
    vectors: Floats = state[places]
    return vectors


@vectorised
def recognise(recogniser: Recogniser, vectors: Floats, offsets: Ints) -> Ints:
    """A row for each entity: its first token, its last token and its label."""
    _, pieces, width = recogniser.biases.shape
    size = pieces * width
    parts = project(vectors, recogniser.weights)
    biases_outside, biases_inside = recogniser.biases[0] + recogniser.outside, recogniser.biases.sum(axis=0)
    sums, hidden = np.empty(size, np.float32), np.empty(width, np.float32)
    found, count = np.empty((len(vectors), 3), np.int32), 0
    for text in range(len(offsets) - 1):
        first, label = -1, -1
        for token in range(offsets[text], offsets[text + 1]):
            if first < 0:
                _maxout(parts[token], biases_outside, hidden)
            else:
                current, opening, previous = parts[token], parts[first, size:], parts[token - 1, 2 * size :]
                for j in range(size):
                    sums[j] = current[j] + opening[j] + previous[j]
                _maxout(sums, biases_inside, hidden)
            chosen = _best_move(recogniser, hidden, label, token + 1 == offsets[text + 1])
            if recogniser.moves[chosen] in (_BEGIN, _UNIT):
                first, label = token, recogniser.labels[chosen]
            if recogniser.moves[chosen] in (_LAST, _UNIT):
                found[count, 0], found[count, 1], found[count, 2] = first, token, label
                first, label, count = -1, -1, count + 1
    return found[:count].copy()


@vectorised
def project(vectors: Floats, weights: Floats) -> Floats:
    """`vectors @ weights`, in blocks of one size."""
    padded = np.zeros((len(vectors) + -len(vectors) % _BLOCK, vectors.shape[1]), np.float32)
    for i in range(len(vectors)):
        for j in range(vectors.shape[1]):
            padded[i, j] = vectors[i, j]
    products = np.empty((len(padded), weights.shape[1]), np.float32)
    for start in range(0, len(padded), _BLOCK):
        np.dot(padded[start : start + _BLOCK], weights, products[start : start + _BLOCK])
    return products[: len(vectors)]


@vectorised
def _best_move(recogniser: Recogniser, hidden: Floats, open_label: int, is_last_token: bool) -> int:
    chosen, highest = -1, np.float32(0)
    for i, move in enumerate(recogniser.moves):
        continues = move in (_IN, _LAST)
        is_valid = recogniser.labels[i] == open_label if continues else open_label < 0
        if is_valid and not (is_last_token and move in (_BEGIN, _IN)):
            score = recogniser.move_biases[i]
            for j in range(len(hidden)):
                score += recogniser.move_weights[i, j] * hidden[j]
            if chosen < 0 or score > highest:
                chosen, highest = i, score
    return chosen


@vectorised
def _maxout(scores: Floats, biases: Floats, best: Floats) -> None:
    pieces, width = biases.shape
    for j in range(width):
        best[j] = scores[j] + biases[0, j]
    for piece in range(1, pieces):
        of_piece = scores[piece * width :]
        for j in range(width):
            best[j] = max(best[j], of_piece[j] + biases[piece, j])


@vectorised
def _normalise(values: Floats) -> None:
    mean, squares = np.float32(0), np.float32(0)
    for j in range(len(values)):
        mean += values[j]
    mean /= np.float32(len(values))
    for j in range(len(values)):
        values[j] -= mean
        squares += values[j] * values[j]
    scale = np.float32(1 / np.sqrt(squares / len(values) + _VARIANCE_FLOOR))
    for j in range(len(values)):
        values[j] *= scale
