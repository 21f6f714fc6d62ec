"""Running a pipeline like `en_core_web_sm` without a `Doc` for each text.

spaCy tokenises, embeds and lemmatises each distinct word once, and `network` does what depends on the context.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from mining.features.tagging.model import borrowed, components
from mining.features.tagging.network import (
    Floats,
    Ints,
    Mixer,
    Recogniser,
    TokenEncoder,
    encode,
    mix,
    project,
    recognise,
)
from mining.interpreter import in_turn
from mining.text.hashing import chain_each
from mining.text.tokens import Tokens

_WORDS_A_CALL = 8_192
_LEXEMES_KEPT = 400_000

_COMPONENTS = {"tok2vec", "tagger", "attribute_ruler", "lemmatizer", "ner"}
_TOK2VEC = {
    "@architectures": "spacy.Tok2Vec.v2",
    "embed": {"@architectures": "spacy.MultiHashEmbed.v2", "include_static_vectors": False},
    "encode": {"@architectures": "spacy.MaxoutWindowEncoder.v2", "window_size": 1},
}
_NER = {
    "@architectures": "spacy.TransitionBasedParser.v2",
    "extra_state_tokens": False,
    "use_upper": True,
    "maxout_pieces": 2,
    "tok2vec": _TOK2VEC,
}
_TAGGER = {"@architectures": "spacy.Tagger.v2", "tok2vec": {"@architectures": "spacy.Tok2VecListener.v1"}}
_CONFIG = {
    "nlp": {"lang": "en", "tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}},
    "components": {"tok2vec": {"model": _TOK2VEC}, "tagger": {"model": _TAGGER}, "ner": {"model": _NER}},
}


def suits(nlp: Any) -> bool:
    """Whether the pipeline has the very architecture that `network` computes, and no other component."""
    return set(components(nlp)) - {"parser", "senter"} == _COMPONENTS and _holds(nlp.config, _CONFIG)


@dataclass(frozen=True)
class Split:
    """spaCy's tokens of each distinct word. A word that ends a passage is a word apart, since no space follows it."""

    tokens: Tokens  # a document for each passage
    starts: Ints  # along `tokens.ids`: code points from the start of the passage
    lengths: Ints  # along `tokens.vocabulary`, as are the rest
    features: dict[str, Any]  # by analysis, the attributes that its network embeds


class Runner:
    def __init__(self, nlp: Any) -> None:
        self._nlp, ner, tagger = nlp, nlp.get_pipe("ner"), nlp.get_pipe("tagger")
        tok2vecs = {"entities": ner.model.get_ref("tok2vec").layers[0], "pos": nlp.get_pipe("tok2vec").model}
        self._embedders = {name: model.get_ref("embed").layers for name, model in tok2vecs.items()}
        self._mixers = {name: Mixer.of(layers[3]) for name, layers in self._embedders.items()}
        self._encoders = {name: TokenEncoder.of(model.get_ref("encode")) for name, model in tok2vecs.items()}
        self._recogniser, self._types, self._tags = Recogniser.of(ner), pa.array(ner.labels), tagger.labels
        softmax = tagger.model.get_ref("softmax")
        self._tag_weights, self._tag_biases = softmax.get_param("W").T.copy(), softmax.get_param("b")
        self._tokenizer = self._plain_tokenizer()

    def tag(self, passages: Tokens, wanted: Collection[str]) -> dict[str, pa.Table]:
        """For each analysis, what was found in order, with the `passage` that it is in. No passage may be empty."""
        split = self._split(passages, wanted)
        return {name: (self._find_entities if name == "entities" else self._find_pos)(split) for name in wanted}

    def _find_entities(self, split: Split) -> pa.Table:
        found = [
            recognise(self._recogniser, vectors, offsets) + np.array([first, first, 0])
            for first, vectors, offsets in self._encode(split, "entities")
        ]
        firsts, lasts, labels = np.concatenate(found).T
        ends = split.starts[lasts] + split.lengths[split.tokens.ids[lasts]]
        spans = {"start": split.starts[firsts], "end": ends, "type": self._types.take(labels)}
        return pa.table({"passage": split.tokens.documents[firsts], **spans})

    def _find_pos(self, split: Split) -> pa.Table:
        from spacy.tokens import Doc

        scores = (project(vectors, self._tag_weights) for _, vectors, _ in self._encode(split, "pos"))
        tags = np.concatenate([(batch + self._tag_biases).argmax(axis=1) for batch in scores])
        spellings = split.tokens.vocabulary.dictionary_encode()
        codes = np.asarray(spellings.indices, np.int64)[split.tokens.ids] * len(self._tags) + tags
        pairs, places = np.unique(codes, return_inverse=True)
        described = []
        for start in range(0, len(pairs), _WORDS_A_CALL):
            words, labels = np.divmod(pairs[start : start + _WORDS_A_CALL], len(self._tags))
            with borrowed(self._nlp):
                texts = spellings.dictionary.take(words).to_pylist()
                doc = Doc(self._nlp.vocab, texts, tags=[self._tags[label] for label in labels])
                doc = self._nlp.get_pipe("lemmatizer")(self._nlp.get_pipe("attribute_ruler")(doc))
                described.append(pa.table({"pos": [word.pos_ for word in doc], "lemma": [word.lemma_ for word in doc]}))
        return pa.concat_tables(described).take(places).append_column("passage", pa.array(split.tokens.documents))

    def _split(self, passages: Tokens, wanted: Collection[str]) -> Split:
        variants = passages.ids.astype(np.int64) * 2
        variants[passages.offsets[1:] - 1] += "pos" in wanted  # only the tagger looks at spaces
        variants, ids = np.unique(variants, return_inverse=True)
        words = passages.vocabulary.take(variants // 2)
        columns = {name: self._embedders[name][0].attrs["columns"] for name in wanted}
        names = sorted({"LENGTH", "SPACY"}.union(*columns.values()))
        texts, values = self._tokenise(words, names)
        lengths, spaces = (values[:, names.index(name)].astype(np.int32) for name in ("LENGTH", "SPACY"))

        word_ends = np.flatnonzero(spaces)
        values[word_ends[variants % 2 == 1], names.index("SPACY")] = 0
        parts = Tokens(texts, np.arange(len(texts), dtype=np.int32), np.append(0, word_ends + 1).astype(np.int32))
        tokens = Tokens(words, ids.astype(np.int32), passages.offsets).expand(parts)
        steps = (lengths + spaces)[tokens.ids]
        before = np.cumsum(steps) - steps
        starts = (before - before[tokens.offsets[:-1]][tokens.documents]).astype(np.int32)
        features = {name: values[:, [names.index(column) for column in columns[name]]] for name in wanted}
        return Split(tokens, starts, lengths, features)

    def _tokenise(self, words: pa.StringArray, attributes: list[str]) -> tuple[pa.StringArray, Any]:
        """The tokens of all the words in turn, with a space after each word."""
        with in_turn:
            if len(self._tokenizer.vocab) > _LEXEMES_KEPT:
                self._tokenizer = self._plain_tokenizer()
            batches = (words[at : at + _WORDS_A_CALL].to_pylist() for at in range(0, len(words), _WORDS_A_CALL))
            docs = (self._tokenizer(" ".join(batch) + " ") for batch in batches)
            values = np.concatenate([doc.to_array(["ORTH", *attributes]) for doc in docs])
            spellings, places = np.unique(values[:, 0], return_inverse=True)
            texts = pa.array(map(self._tokenizer.vocab.strings.__getitem__, spellings.tolist()), pa.string())
        return texts.take(places), values[:, 1:]

    def _plain_tokenizer(self) -> Any:
        """The pipeline's, less what it would find out about each new word that no network asks for."""
        from spacy.attrs import IDS
        from spacy.tokenizer import Tokenizer
        from spacy.vocab import Vocab

        own, getters = self._nlp.tokenizer, self._nlp.vocab.lex_attr_getters
        asked = {IDS[column] for layers in self._embedders.values() for column in layers[0].attrs["columns"]}
        vocab = Vocab({name: getters[name] for name in asked & getters.keys()}, lookups=self._nlp.vocab.lookups)

        def unless_letters(search: Any) -> Any:
            """No rule of English cuts a run of letters, and each is slow."""
            return search and (lambda text: None if text.isascii() and text.isalpha() else search(text))

        searches = (own.prefix_search, own.suffix_search, own.infix_finditer, own.token_match, own.url_match)
        prefix, suffix, infixes, token, url = map(unless_letters, searches)
        rules = (own.rules, prefix, suffix, lambda text: infixes(text) or (), token, url)
        return Tokenizer(vocab, *rules, max_cache_size=_LEXEMES_KEPT)

    def _encode(self, split: Split, name: str) -> Iterator[tuple[int, Floats, Ints]]:
        """Batches of whole passages: the number of the first token, the tokens' vectors, and the passages' offsets."""
        features, offsets = split.features[name], split.tokens.offsets
        _, firsts, kinds = np.unique(reduce(chain_each, features.T.copy()), return_index=True, return_inverse=True)
        batches = np.array_split(features[firsts], range(_WORDS_A_CALL, len(firsts), _WORDS_A_CALL))
        embeddings = np.concatenate([self._embed(batch, name) for batch in batches])
        cuts = np.union1d(offsets.searchsorted(np.arange(0, offsets[-1], _WORDS_A_CALL)), [len(offsets) - 1])
        for start, stop in pairwise(cuts):
            ids, bounds = split.tokens.ids[offsets[start] : offsets[stop]], offsets[start : stop + 1] - offsets[start]
            yield offsets[start], encode(self._encoders[name], embeddings, kinds[ids].astype(np.int32), bounds), bounds

    def _embed(self, features: Any, name: str) -> Floats:
        _, to_ragged, look_up, *_ = self._embedders[name]
        return mix(self._mixers[name], look_up.predict(to_ragged.predict([np.ascontiguousarray(features)])).data)


def _holds(config: Any, expected: Any) -> bool:
    if not isinstance(expected, Mapping):
        return bool(config == expected)
    return isinstance(config, Mapping) and all(_holds(config.get(key), value) for key, value in expected.items())
