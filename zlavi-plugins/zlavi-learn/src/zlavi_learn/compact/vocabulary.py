"""A tokenizer and a vector for each token, so that a student knows words that it never saw."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from model2vec_rs import Tokenizer
from safetensors import safe_open

import zlavi

_LATIN = "sentence-transformers/all-MiniLM-L6-v2"
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_FILES = ["tokenizer.json", "model.safetensors"]
_LAST_LATIN = "\u024f"


class Vocabulary(NamedTuple):
    """The input layer of an encoder. Its other layers are never loaded."""

    model: str
    revision: str
    definition: str
    """Of the tokenizer, as JSON."""
    tokenizer: Tokenizer
    vectors: zlavi.Floats
    """Centred, and of length one on average."""

    @classmethod
    def load(cls, model: str) -> Self:
        """From a folder, `NAME` or `NAME@REVISION`."""
        name, _, revision = model.partition("@")
        try:
            folder = Path(model).expanduser()
            if not folder.is_dir():
                folder = _fetched(name, _FILES[0], revision).parent
                revision = folder.name
                _fetched(name, _FILES[1], revision)
            definition = (folder / _FILES[0]).read_text("utf-8")
            tokenizer = Tokenizer.from_str(definition)
            with safe_open(folder / _FILES[1], "numpy") as weights:
                keys = weights.keys()
                (key,) = (key for key in keys if key.endswith("word_embeddings.weight"))
                vectors = weights.get_tensor(key)[: tokenizer.vocab_size].astype(np.float32)
        except Exception as error:  # The three libraries' errors have no common base.
            raise zlavi.UnavailableError(
                f"Cannot take a vocabulary from {model!r}. It must be a BERT-like encoder with "
                f"{' and '.join(_FILES)}, in a folder or on the hub ({type(error).__name__})."
            ) from error
        vectors -= vectors.mean(axis=0)
        vectors /= np.linalg.norm(vectors, axis=1).mean()
        return cls(name, revision, definition, tokenizer, vectors)


def _fetched(name: str, file: str, revision: str) -> Path:
    """A file that is on disk needs no connection."""
    path = try_to_load_from_cache(name, file, revision=revision or None)
    if not isinstance(path, str):
        path = hf_hub_download(name, file, revision=revision or None)
    return Path(path)


def model_for(texts: Sequence[str]) -> str:
    """The small vocabulary, unless over a tenth of the letters are of other scripts."""
    letters = [one for text in texts for one in text[:100] if one.isalpha()]
    foreign = sum(letter > _LAST_LATIN for letter in letters)
    return _MULTILINGUAL if foreign > len(letters) / 10 else _LATIN
