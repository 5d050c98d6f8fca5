"""Recognising a model that is only an encoder and a pooling.

Most sentence-transformers models are, and running them directly saves over a second of imports.
"""

import json
from functools import partial
from typing import Any, Literal, NamedTuple

from zlavi_torch import Checkpoint

Pooling = Literal["mean", "cls"]
_POOLING_FLAGS: dict[str, Pooling] = {
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_cls_token": "cls",
}


class BareEncoder(NamedTuple):
    """How to embed with a bare encoder."""

    pooling: Pooling
    max_tokens: int | None = None


def read_json(checkpoint: Checkpoint, name: str) -> Any:
    """One of a model's files of settings, or nothing if it has no such file."""
    path = checkpoint.file(name)
    return json.loads(path.read_bytes()) if path else {}


def read_bare_encoder(checkpoint: Checkpoint, pooling: Pooling | None) -> BareEncoder | None:
    """How to run the model directly, or None if it needs sentence-transformers."""
    read = partial(read_json, checkpoint)
    modules = read("modules.json")
    if not modules:
        return BareEncoder(pooling or "mean")
    encoder = read("sentence_bert_config.json")
    if pooling:
        return BareEncoder(pooling, encoder.get("max_seq_length"))
    steps = [module["type"].rpartition(".")[2] for module in modules]
    if steps[:2] != ["Transformer", "Pooling"] or set(steps[2:]) - {"Normalize"}:
        return None
    settings = read(f"{modules[1]['path']}/config.json")
    flags = [name for name, value in settings.items() if name.startswith("pooling_mode") and value]
    is_plain = (
        len(flags) == 1
        and flags[0] in _POOLING_FLAGS
        and not encoder.get("do_lower_case")
        and not read("config_sentence_transformers.json").get("default_prompt_name")
    )
    return (
        BareEncoder(_POOLING_FLAGS[flags[0]], encoder.get("max_seq_length")) if is_plain else None
    )
