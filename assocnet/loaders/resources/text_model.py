"""Sentence embeddings from a sentence-transformers model."""

import functools
import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from assocnet.core.errors import InputError
from assocnet.core.extras import import_optional
from assocnet.core.files import expand_home

_EXTRA = "text-models"
_BATCH_SIZE = 128


def encode_texts(model: str, texts: Iterable[str]) -> np.ndarray:
    """Return a float32 row of unit length for each text. `model` is a Hugging Face name or a directory.

    Raise MissingExtraError without the extra `text-models`, and InputError if the model cannot be loaded.
    """
    encoder = _load_encoder(model)
    text_list = list(texts)
    # The encoder needs one text to give the number of columns.
    vectors = encoder.encode(
        text_list or [""], batch_size=_BATCH_SIZE, normalize_embeddings=True, show_progress_bar=False
    )
    return np.asarray(vectors[: len(text_list)], np.float32)


@functools.lru_cache(maxsize=1)
def _load_encoder(model: str) -> Any:
    if not model.strip():
        raise InputError("The name of the text model is empty. Give a Hugging Face name or a directory.")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    sentence_transformers = import_optional("sentence_transformers", _EXTRA)
    import_optional("transformers", _EXTRA).logging.disable_progress_bar()
    directory = expand_home(model)
    try:
        return sentence_transformers.SentenceTransformer(
            str(directory) if directory.is_dir() else model, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"The text model {model!r} can't be loaded from a directory or from Hugging Face: {str(error)[:300]}"
        ) from None
