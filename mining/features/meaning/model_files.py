"""Finding an encoder's two files: in a folder, in Hugging Face's cache, or on its hub."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import NamedTuple

import httpx2
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError, HFValidationError, RepositoryNotFoundError

logger = logging.getLogger(__name__)

TOKENIZER = "tokenizer.json"
NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""Where exporters put the network. The first that is there is used, as 8-bit weights are twice as fast."""

_SECONDS_TO_ANSWER = 5
_INCOMPLETE = f"it needs {TOKENIZER}, and onnx/model.onnx or onnx/model_quantized.onnx"


class ModelUnavailableError(Exception):
    """The message gives the cause."""


class ModelFiles(NamedTuple):
    tokenizer: Path
    network: Path


def find_model(name: str) -> ModelFiles:
    """A model that has been fetched once is used with no request at all."""
    if Path(name).is_dir():
        found = _complete({file: Path(name, file) for file in (TOKENIZER, *NETWORKS) if Path(name, file).is_file()})
        if found is None:
            raise ModelUnavailableError(_INCOMPLETE)
        return found
    try:
        cached = {file: try_to_load_from_cache(name, file) for file in (TOKENIZER, *NETWORKS)}
        return _complete({file: Path(path) for file, path in cached.items() if isinstance(path, str)}) or _fetch(name)
    except (HFValidationError, RepositoryNotFoundError):
        raise ModelUnavailableError("there is no such folder, and no such model on Hugging Face") from None
    except EntryNotFoundError:
        raise ModelUnavailableError(_INCOMPLETE) from None
    except (httpx2.HTTPError, OSError) as error:
        cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        raise ModelUnavailableError(f"fetching it from Hugging Face failed: {cause}") from None


def _complete(present: dict[str, Path]) -> ModelFiles | None:
    networks = [present[file] for file in NETWORKS if file in present]
    return ModelFiles(present[TOKENIZER], networks[0]) if networks and TOKENIZER in present else None


def _fetch(name: str) -> ModelFiles:
    network = next((file for file in NETWORKS if _is_on_hub(name, file)), None)
    if network is None:
        raise ModelUnavailableError(_INCOMPLETE)
    logger.info("Fetching the model %s. Later runs find it in Hugging Face's cache.", name)
    return ModelFiles(Path(hf_hub_download(name, TOKENIZER)), Path(hf_hub_download(name, network)))


def _is_on_hub(name: str, file: str) -> bool:
    """Unlike a download, this is not tried again and again, so a machine with no network finds out in seconds."""
    try:
        get_hf_file_metadata(hf_hub_url(name, file), timeout=_SECONDS_TO_ANSWER)
    except EntryNotFoundError:
        return False
    return True
