"""A sentence encoder on onnxruntime."""

from __future__ import annotations

import hashlib
import io
import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from dask.system import CPU_COUNT
from huggingface_hub import cached_assets_path
from tokenizers import Tokenizer

from mining.algorithms.vectors import Vectors, unit
from mining.features.meaning.model_files import ModelFiles, ModelUnavailableError, find_model
from mining.store.folder import Folder

# onnxruntime reports its use to Microsoft, unless this is set when it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

logger = logging.getLogger(__name__)

MOST_PIECES = 256
_PIECES_A_BATCH = 384
_ENGLISH = "the government said that prices would rise again before the election"
_FOREIGN = "die regierung sagte dass preise wieder steigen el gobierno dijo que los precios цены снова вырастут"


class Encoder:
    """Gives each text a unit vector. Use `load_encoder`."""

    def __init__(self, files: ModelFiles) -> None:
        network, description = files.network.read_bytes(), files.tokenizer.read_bytes()
        self.digest = hashlib.sha256(description + network).hexdigest()
        self.tokenizer = Tokenizer.from_buffer(description)
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MOST_PIECES)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # batches side by side are faster, and round the same on any number of cores
        self._session = onnxruntime.InferenceSession(files.network, options, providers=["CPUExecutionProvider"])
        self.width = self._run([self.tokenizer.encode("news").ids]).shape[1]

    @property
    def is_english_only(self) -> bool:
        """A model that was made for English has English words whole, and cuts those of other languages into bits."""
        english, foreign = (
            len(self.tokenizer.encode(probe, add_special_tokens=False)) / len(probe.split())
            for probe in (_ENGLISH, _FOREIGN)
        )
        return bool(english < 1.2 and foreign > 2)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """On every core. An 8-bit network rounds by the batch, so a text's vector depends a little on the others."""
        return self._in_batches([encoding.ids for encoding in self.tokenizer.encode_batch_fast(list(texts))])

    def encode_each(self, texts: Sequence[str]) -> Vectors:
        """On one core, and slower, but a text's vector depends on that text alone."""
        vectors = np.empty((len(texts), self.width), np.float32)
        for row, text in enumerate(texts):
            vectors[row] = self._run([self.tokenizer.encode(text).ids])[0]
        return vectors

    def pieces(self) -> Vectors:
        """Each entry of the tokenizer's vocabulary, read as a text of its own."""

        def read() -> Vectors:
            logger.info("Reading the model's vocabulary, which later runs need not do.")
            frame = self.tokenizer.encode("a")
            marks = list(frame.special_tokens_mask)
            before, after = frame.ids[: marks.index(0)], frame.ids[len(marks) - marks[::-1].index(0) :]
            return self._in_batches([[*before, piece, *after] for piece in range(self.tokenizer.get_vocab_size())])

        return self._kept("pieces", read)

    def encode_once(self, texts: Sequence[str]) -> Vectors:
        """For a fixed list that every run needs."""
        return self._kept(hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16], lambda: self.encode(texts))

    def _kept(self, name: str, make: Callable[[], Vectors]) -> Vectors:
        """In Hugging Face's cache, beside the model. Where that cannot be written, each run makes them again."""
        with suppress(OSError):
            return np.asarray(np.load(self._cache() / f"{name}.npy"), np.float32)
        vectors, saved = make().astype(np.float16), io.BytesIO()
        np.save(saved, vectors)
        with suppress(Exception):
            Folder.at(self._cache()).write_bytes(f"{name}.npy", saved.getvalue())
        return vectors.astype(np.float32)

    def _cache(self) -> Path:
        return Path(cached_assets_path("headline-mining", self.digest[:16]))

    def _in_batches(self, texts: list[list[int]]) -> Vectors:
        """Texts of one length need no padding."""
        lengths, batches = np.array([len(pieces) for pieces in texts], np.int64), []
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            batches += np.array_split(rows, -(-len(rows) * length // _PIECES_A_BATCH))
        vectors = np.empty((len(texts), self.width), np.float32)
        with ThreadPoolExecutor(CPU_COUNT, "encoder") as pool:
            results = pool.map(self._run, ([texts[row] for row in rows] for rows in batches))
            for rows, result in zip(batches, results, strict=True):
                vectors[rows] = result
        return vectors

    def _run(self, batch: list[list[int]]) -> Vectors:
        ids = np.array(batch, np.int64)
        offered = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {each.name: offered[each.name] for each in self._session.get_inputs()})[0]
        return unit(output.mean(axis=1) if output.ndim == 3 else output)


@cache
def load_encoder(name: str) -> Encoder:
    files = find_model(name)
    try:
        return Encoder(files)
    except Exception as error:  # neither library has a narrower kind
        cause = str(error).partition("\n")[0].rstrip(".")
        raise ModelUnavailableError(f"{files.network} does not load as a sentence encoder: {cause}") from None
