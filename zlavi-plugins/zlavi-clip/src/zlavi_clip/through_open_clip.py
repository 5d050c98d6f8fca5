"""The open_clip back end."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

import zlavi
from zlavi_clip.vision import VisionModel
from zlavi_torch import Checkpoint

if TYPE_CHECKING:
    import torch
    from PIL.Image import Image

_USUAL_CONTEXT = 77
_USUAL_FILES = ["open_clip_model.safetensors", "open_clip_pytorch_model.bin"]


@dataclass
class OpenClipVision(VisionModel):
    """An open_clip architecture with a pretrained tag or a weights file."""

    model: str = "ViT-B-32-quickgelu/openai"
    """`ARCHITECTURE/TAG` or `ARCHITECTURE/FILE`."""

    def __post_init__(self) -> None:
        """Without weights open_clip would only warn, and score at random."""
        if not all(self.model.partition("/")):
            raise zlavi.InputError(
                f"open-clip needs ARCHITECTURE/WEIGHTS, like ViT-B-32/openai, not {self.model!r}."
            )

    @cached_property
    def checkpoint(self) -> Checkpoint:
        """A tag names fixed weights. A file may change."""
        file = Path(self.model.partition("/")[2])
        if not file.is_file():
            return Checkpoint(self.model, "")
        return Checkpoint(
            self.model, f"{file.stat().st_size}-{file.stat().st_ctime_ns}", local=True
        )

    @cached_property
    def fingerprint(self) -> object:
        """The weights and precision."""
        return ["open-clip", self.checkpoint, self.runtime.precision]

    @cached_property
    def card(self) -> zlavi.Card:
        """Cosines between pictures and captions."""
        key = "parameters", self.checkpoint
        return zlavi.Card(
            role="pictures",
            scale="cosine",
            parameters=self.context.cache.fact(key, int, lambda: self._loaded.parameters),
            model=self.model,
            revision=self.checkpoint.revision,
            precision=self.runtime.precision,
        )

    @property
    def text_limit(self) -> int:
        """The architecture's context length."""
        return int(self._tokenizer.context_length)

    def padded_length(self, tokens: int) -> int:
        """Every position is computed."""
        return self.text_limit

    def count_tokens(self, texts: list[str]) -> list[int]:
        """The tokenizers only give padded rows, so give them room and count what is not padding."""
        empty = self._tokenizer([""])[0]
        padding = empty[-1]
        end_is_padding = bool((empty == padding).all())  # As in SigLIP.
        rows = (self._tokenizer([text], len(text.encode()) + self.text_limit) for text in texts)
        return [int((row != padding).sum()) + end_is_padding for row in rows]

    def encode_texts(self, texts: list[str]) -> torch.Tensor:
        """Run the text tower."""
        tokens = self._tokenizer(texts).to(self.runtime.device)
        embeddings: torch.Tensor = self._loaded.network.encode_text(tokens)
        return embeddings

    def encode_images(self, images: list[Image]) -> torch.Tensor:
        """Preprocess as the weights prescribe, and run the vision tower."""
        import torch

        network, preprocess, _ = self._loaded
        pixels = torch.stack([preprocess(image) for image in images])
        embeddings: torch.Tensor = network.encode_image(
            pixels.to(self.runtime.device, self.runtime.dtype)
        )
        return embeddings

    @property
    def _architecture(self) -> str:
        return self.model.partition("/")[0]

    @cached_property
    def _text_config(self) -> dict[str, Any]:
        config = _library().get_model_config(self._architecture)
        if config is None:
            raise ValueError(f"open_clip has no architecture {self._architecture}.")
        return dict(config.get("text_cfg", {}))

    @cached_property
    def _tokenizer(self) -> Any:
        with self.checkpoint.loading():
            config = self._text_config
            if "hf_tokenizer_name" not in config:
                return _library().get_tokenizer(self._architecture)
            # Given a name, open_clip would ask the hub in every run.
            files = Checkpoint.locate(config["hf_tokenizer_name"], "tokenizer*.json")
            return _library().tokenizer.HFTokenizer(
                str(files.folder(progress=self.context.progress)),
                context_length=config.get("context_length", _USUAL_CONTEXT),
                tokenizer_mode=config.get("tokenizer_mode"),
                **config.get("tokenizer_kwargs", {}) | {"trust_remote_code": False},
            )

    @cached_property
    def _loaded(self) -> _Loaded:
        progress = self.context.progress
        with self.checkpoint.loading(), progress.track(f"Loading {self.model}", None):
            weights = self.model.partition("/")[2]
            tag = _library().get_pretrained_cfg(self._architecture, weights)
            if "hf_hub" in tag:
                weights = str(_hub_weights(tag["hf_hub"], progress))
            network, preprocess = _library().create_model_from_pretrained(
                self._architecture,
                weights,
                # OpenAI's weights need QuickGELU. With plain ViT-B-32 the library only warns.
                force_quick_gelu=tag.get("quick_gelu", False),
                **_preprocessing(self._architecture, tag),
                **self._local_text_tower(),
            )
            size = sum(weight.numel() for weight in network.parameters())
            return _Loaded(self.runtime.prepare(network.to(self.runtime.dtype)), preprocess, size)

    def _local_text_tower(self) -> dict[str, Any]:
        """Some text towers are transformers models, whose configuration is on the hub."""
        name = self._text_config.get("hf_model_name")
        if not name:
            return {}
        folder = str(Checkpoint.locate(name).folder("config.json"))
        local = {"hf_model_name": folder, "hf_model_pretrained": False}
        return {"text_cfg": self._text_config | local}


class _Loaded(NamedTuple):
    network: Any
    preprocess: Any
    parameters: int


def _hub_weights(place: str, progress: zlavi.Progress) -> Path:
    """Get the file that a tag names as `OWNER/MODEL/[FILE]`, in the safer format if it exists."""
    name, _, file = place.rpartition("/")
    choices = [Path(file).with_suffix(".safetensors").name, file] if file else _USUAL_FILES
    repository = Checkpoint.locate(name, marker="*")
    offered = repository.sizes(*choices)
    for choice in choices:
        if choice in offered and (path := repository.file(choice, progress)):
            return path
    raise FileNotFoundError(f"{name} has no {choices[-1]}.")


def _preprocessing(architecture: str, tag: dict[str, Any]) -> dict[str, Any]:
    """The tag's preprocessing. A weights file gets what all tags of its architecture agree on.

    open_clip gives any file OpenAI's, which is wrong for SigLIP.
    """
    library = _library()
    names = library.list_pretrained_tags_by_model(architecture)
    tags = [tag] if tag else [library.get_pretrained_cfg(architecture, name) for name in names]
    return {
        f"image_{setting}": tags[0].get(setting)
        for setting in ("mean", "std", "interpolation", "resize_mode")
        if len({str(one.get(setting)) for one in tags}) == 1
    }


def _library() -> ModuleType:
    try:
        import open_clip
    except ImportError as error:
        raise zlavi.UnavailableError("open-clip needs: pip install open-clip-torch") from error
    library: ModuleType = open_clip
    return library
