"""From a checkpoint's files to networks, whose sizes are read off the weights."""

import json
import pickle
from pathlib import Path
from typing import Any

import torch

import zlavi
from zlavi_dalle_mini.library import models, text_tokenizer
from zlavi_dalle_mini.painter import TEXT_TOKENS, Painter
from zlavi_torch import Checkpoint, Runtime

Weights = dict[str, torch.Tensor]
_FILES = ("vocab{}.json", "merges{}.txt", "encoder{}.pt", "decoder{}.pt", "detoker.pt")
_HEAD_WIDTH = 64  # In both Mini and Mega.


def load_painter(
    checkpoint: Checkpoint, suffix: str, runtime: Runtime, progress: zlavi.Progress
) -> Painter:
    """Call it within `checkpoint.loading()`, which words its errors."""
    names = [name.format(suffix) for name in _FILES]
    folder = checkpoint.folder(*names, progress=progress)
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise FileNotFoundError(f"cannot get its {missing[0]}.")
    vocabulary, merges, encoder, decoder, detokenizer = (folder / name for name in names)

    _version, *pairs = merges.read_text("utf-8").split("\n")
    return Painter(
        text_tokenizer.TextTokenizer(json.loads(vocabulary.read_bytes()), pairs),
        runtime.prepare(_encoder(encoder, runtime)),
        runtime.prepare(_decoder(decoder, runtime)),
        runtime.prepare(_detokenizer(detokenizer)),
        runtime,
    )


def _encoder(path: Path, runtime: Runtime) -> Any:
    weights = _read(path, runtime.dtype)
    with torch.device("meta"):
        network = models.DalleBartEncoder(
            text_vocab_count=len(weights["embed_tokens.weight"]),
            text_token_count=TEXT_TOKENS,
            device=runtime.device,
            **_sizes(weights),
        )
    return _fill(network, weights, path)


def _decoder(path: Path, runtime: Runtime) -> Any:
    weights = _read(path, runtime.dtype)
    with torch.device("meta"):
        network = models.DalleBartDecoder(
            image_vocab_count=len(weights["embed_tokens.weight"]) - 1,
            device=runtime.device,
            **_sizes(weights),
        )
    return _fill(network, weights, path)


def _detokenizer(path: Path) -> Any:
    """It casts to fp32 between its layers, so it runs in nothing else."""
    with torch.device("meta"):
        network = models.VQGanDetokenizer()
    return _fill(network, _read(path, torch.float32), path)


def _read(path: Path, dtype: torch.dtype) -> Weights:
    try:
        stored = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    except (pickle.UnpicklingError, RuntimeError) as error:
        raise ValueError(f"{path.name} is damaged, or holds more than tensors.") from error
    return {name: tensor.to(dtype) for name, tensor in stored.items()}


def _sizes(weights: Weights) -> dict[str, int]:
    inner, width = weights["layers.0.glu.fc0.weight"].shape
    return {
        "layer_count": sum(name.endswith(".glu.fc0.weight") for name in weights),
        "embed_count": width,
        "glu_embed_count": inner,
        "attention_head_count": width // _HEAD_WIDTH,
    }


def _fill(network: torch.nn.Module, weights: Weights, path: Path) -> torch.nn.Module:
    """min-dalle leaves any missing weight at random. Here one is refused."""
    # Most layer norms were trained without a scale, so the files need not have one.
    scales = {
        f"{name}.weight": torch.ones_like(weights[f"{name}.bias"])
        for name, layer in network.named_modules()
        if isinstance(layer, torch.nn.LayerNorm) and f"{name}.bias" in weights
    }
    if missing := network.load_state_dict(scales | weights, strict=False, assign=True).missing_keys:
        raise ValueError(f"{path.name} lacks the weight {missing[0]}.")
    return network
