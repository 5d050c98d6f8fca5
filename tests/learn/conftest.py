import random

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

TOPICS = {
    "cat": ["purr", "whiskers", "mouse", "milk", "claws"],
    "dog": ["bark", "bone", "leash", "kennel", "fetch"],
    "bird": ["nest", "wings", "egg", "beak", "song"],
}
FILLERS = [f"word{number}" for number in range(30)]


@pytest.fixture(scope="session")
def pets():
    """Make labelled rows, of which some name their label and some are only fillers."""

    def make(count, seed=0, *, noise=0.0):
        draw = random.Random(seed)
        for _ in range(count):
            label = draw.choice(list(TOPICS))
            words = draw.sample(FILLERS, 3)
            if draw.random() >= noise:
                words += draw.sample(TOPICS[label], 2) + [label] * (draw.random() < 0.5)
            yield {"text": " ".join(words), "label": label}

    return lambda *arguments, **options: list(make(*arguments, **options))


@pytest.fixture(scope="session")
def vocabulary(tmp_path_factory):
    """The folder of an encoder that knows the pets' words, with random vectors."""
    folder = tmp_path_factory.mktemp("vocabulary")
    words = ["[UNK]", *TOPICS, *FILLERS, *(word for some in TOPICS.values() for word in some)]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    vectors = np.random.default_rng(0).normal(size=(len(words), 16)).astype(np.float32)
    save_file({"embeddings.word_embeddings.weight": vectors}, folder / "model.safetensors")
    return str(folder)


@pytest.fixture
def toy():
    """Settings that need no model, and no plugin but this one."""
    return {"scorers": "overlap", "imaginers": "none", "fuser": "paper"}
