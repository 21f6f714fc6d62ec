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

# A layer is a convolution over three words. Winograd's F(4, 3) gives a tile of four rows with six products, not twelve.
_TILE, _TILES = 4, 256
_TO_PRODUCTS = np.array(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ],
    np.float32,
)
_FROM_PRODUCTS = np.array(
    [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]], np.float32
)
_WEIGHTS_TO_PRODUCTS = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24

_MOVES = "BILUO"
_BEGIN, _IN, _LAST, _UNIT, _OUT = range(len(_MOVES))


class TokenEncoder(NamedTuple):
    """A `MaxoutWindowEncoder` with a window of one word each side. Each array has a first axis of layers."""

    weights: Floats  # for each of Winograd's products, from a vector to each piece of the maxout in turn
    biases: Floats
    gains: Floats
    shifts: Floats

    @classmethod
    def of(cls, encode: Any) -> TokenEncoder:
        def stacked(layer: str, name: str) -> Floats:
            return np.stack([node.get_param(name) for node in encode.walk(order="dfs_pre") if node.name == layer])

        weights, biases = stacked("maxout", "W"), stacked("maxout", "b")
        by_word = weights.transpose(0, 3, 2, 1).reshape(len(weights), 3, weights.shape[1], -1)
        return cls(
            np.einsum("pw,lwio->lpio", _WEIGHTS_TO_PRODUCTS, by_word).astype(np.float32, order="C"),
            biases.transpose(0, 2, 1).copy(),
            stacked("layernorm", "G"),
            stacked("layernorm", "b"),
        )


class Mixer(NamedTuple):
    """The last layer of a `MultiHashEmbed`, which makes one vector of those for a word's attributes."""

    weights: Floats
    biases: Floats
    gains: Floats
    shifts: Floats

    @classmethod
    def of(cls, layer: Any) -> Mixer:
        maxout, norm = ({node.name: node for node in layer.walk()}[name] for name in ("maxout", "layernorm"))
        weights, biases = maxout.get_param("W").T, maxout.get_param("b").T
        return cls(weights.reshape(len(weights), -1).copy(), biases.copy(), norm.get_param("G"), norm.get_param("b"))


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
def mix(mixer: Mixer, attributes: Floats) -> Floats:
    scores, best = project(attributes, mixer.weights), np.empty(len(mixer.gains), np.float32)
    mixed = np.zeros((len(scores), len(best)), np.float32)
    for word in range(len(scores)):
        _maxout(scores[word], mixer.biases, best)
        _add_normalised(mixed[word], best, mixer.gains, mixer.shifts, mixed[word])
    return mixed


@vectorised
def encode(encoder: TokenEncoder, embeddings: Floats, ids: Ints, offsets: Ints) -> Floats:
    """A vector for each token in its context. Text i has the tokens `ids[offsets[i]:offsets[i + 1]]`."""
    depth, pieces, width = encoder.biases.shape
    # As in spaCy, rows of zeros surround each text, and pass through the layers like words.
    lengths, margin = np.diff(offsets), depth + _TILE - 1
    starts = offsets[:-1] + margin * np.arange(1, len(offsets))
    state = np.zeros((len(ids) + margin * len(offsets), width), np.float32)
    places = np.arange(len(ids)) + np.repeat(starts - offsets[:-1], lengths)
    for token, place in enumerate(places):
        for j in range(width):
            state[place, j] = embeddings[ids[token], j]

    after, blank = np.zeros_like(state), np.zeros(width, np.float32)
    inputs = np.zeros((_TILE + 2, _TILES, width), np.float32)
    products = np.empty((_TILE + 2, _TILES, pieces * width), np.float32)
    scores, best = np.empty((_TILE, pieces * width), np.float32), np.empty(width, np.float32)
    for layer in range(depth):
        weights, biases = encoder.weights[layer], encoder.biases[layer]
        gains, shifts = encoder.gains[layer], encoder.shifts[layer]
        # Beyond this reach, a row has heard nothing of the text yet, or can no longer tell it anything.
        reach = min(layer + 1, depth - 1 - layer)
        _maxout(blank @ weights[1] * _TO_PRODUCTS[1].sum(), biases, best)
        _add_normalised(blank.copy(), best, gains, shifts, blank)
        for text, start in enumerate(starts):
            for row in range(start - margin, start - reach):
                _copy(blank, after[row])
            for row in range(start + lengths[text] + reach, start + lengths[text] + margin):
                _copy(blank, after[row])
        tiles = _tiles(starts - reach, starts + lengths + reach)
        for first in range(0, len(tiles), _TILES):
            block = tiles[first : first + _TILES]
            for i in range(len(block)):
                _spread(state[block[i, 0] - 1 :], inputs, i)
            for point in range(_TILE + 2):
                np.dot(inputs[point], weights[point], products[point])
            for i in range(len(block)):
                _gather(products, i, scores)
                for row in range(block[i, 0], block[i, 1]):
                    _maxout(scores[row - block[i, 0]], biases, best)
                    _add_normalised(state[row], best, gains, shifts, after[row])
        state, after = after, state
    vectors: Floats = state[places]
    return vectors


@vectorised
def _tiles(starts: NDArray[np.int64], stops: NDArray[np.int64]) -> NDArray[np.int64]:
    """The start and stop of each. No tile sees two texts, so a text's rounding does not depend on its neighbours."""
    tiles, count = np.empty(((stops - starts + _TILE - 1).sum() // _TILE, 2), np.int64), 0
    for text in range(len(starts)):
        for start in range(starts[text], stops[text], _TILE):
            tiles[count, 0], tiles[count, 1] = start, min(start + _TILE, stops[text])
            count += 1
    return tiles[:count]


@vectorised
def _spread(rows: Floats, inputs: Floats, tile: int) -> None:
    for point in range(_TILE + 2):
        by, spread = _TO_PRODUCTS[point], inputs[point, tile]
        for j in range(len(spread)):
            total = np.float32(0)
            for row in range(_TILE + 2):
                total += by[row] * rows[row, j]
            spread[j] = total


@vectorised
def _gather(products: Floats, tile: int, scores: Floats) -> None:
    for row in range(_TILE):
        by, gathered = _FROM_PRODUCTS[row], scores[row]
        for j in range(len(gathered)):
            total = np.float32(0)
            for point in range(_TILE + 2):
                total += by[point] * products[point, tile, j]
            gathered[j] = total


@vectorised
def _copy(values: Floats, into: Floats) -> None:
    """Numba's assignment to a slice is several times slower."""
    for j in range(len(values)):
        into[j] = values[j]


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
        for j in range(width):
            score = scores[np.uint64(piece * width + j)] + biases[piece, j]
            best[j] = score if score > best[j] else best[j]


@vectorised
def _add_normalised(before: Floats, values: Floats, gains: Floats, shifts: Floats, after: Floats) -> None:
    mean, squares = np.float32(0), np.float32(0)
    for j in range(len(values)):
        mean += values[j]
    mean /= np.float32(len(values))
    for j in range(len(values)):
        squares += (values[j] - mean) * (values[j] - mean)
    scale = np.float32(1 / np.sqrt(squares / len(values) + _VARIANCE_FLOOR))
    for j in range(len(values)):
        after[j] = before[j] + (values[j] - mean) * scale * gains[j] + shifts[j]
