"""The transformers back end. Each tower is loaded only when it is needed."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import zlavi
from zlavi_clip.vision import VisionModel
from zlavi_torch import Model

if TYPE_CHECKING:
    import torch
    from PIL.Image import Image


class _Family(NamedTuple):
    text_tower: str
    vision_tower: str
    fixed_length: bool
    """SigLIP pools the last position, so every text must be padded to the full length."""


_FAMILIES = {
    "clip": _Family(
        "CLIPTextModelWithProjection", "CLIPVisionModelWithProjection", fixed_length=False
    ),
    "siglip": _Family("SiglipTextModel", "SiglipVisionModel", fixed_length=True),
}


@dataclass
class TransformersVision(Model, VisionModel):
    """A CLIP or SigLIP checkpoint."""

    model: str = "google/siglip-base-patch16-224"

    @cached_property
    def card(self) -> zlavi.Card:
        """Cosines between pictures and captions."""
        return self.describe("pictures", "cosine")

    @cached_property
    def fingerprint(self) -> object:
        """No option changes an embedding."""
        return self.network_fingerprint

    @property
    def quantised(self) -> bool:
        """Only the default model is known to tolerate it."""
        return self.runtime.int8 and self.lean is not None

    @property
    def text_limit(self) -> int:
        """77 for CLIP and 64 for SigLIP."""
        if self.lean:
            return self.lean.limit
        return int(self._tower_config("text").max_position_embeddings)

    def padded_length(self, tokens: int) -> int:
        """SigLIP always computes every position."""
        fixed = self.lean or self._family.fixed_length
        return self.text_limit if fixed else super().padded_length(tokens)

    def count_tokens(self, texts: list[str]) -> list[int]:
        """Count with the model's tokenizer."""
        if self.lean:
            return self.lean.count_tokens(texts)
        return [len(ids) for ids in self._tokenize(texts, verbose=False)["input_ids"]]

    def encode_texts(self, texts: list[str]) -> torch.Tensor:
        """Neither family needs an attention mask: CLIP's tower is causal, and SigLIP had none."""
        if self.lean:
            return self.lean.encode(texts, self.text_limit)
        ids = self._tokenize(
            texts,
            padding="max_length" if self._family.fixed_length else True,
            padding_side="right",  # SigLIP 2's tokenizer is Gemma's, which may pad on the left.
            truncation=True,
            max_length=self.text_limit,
            return_tensors="pt",
        )["input_ids"]
        return _embeddings(self._text_tower(input_ids=ids.to(self.runtime.device)), "text_embeds")

    def encode_images(self, images: list[Image]) -> torch.Tensor:
        """Preprocess as the checkpoint prescribes."""
        tower = self._vision_tower
        pixels = self._processor(images, return_tensors="pt")["pixel_values"]
        outputs = tower(pixel_values=pixels.to(self.runtime.device, self.runtime.dtype))
        return _embeddings(outputs, "image_embeds")

    def _tokenize(self, texts: list[str], **options: Any) -> Any:
        # All these models learnt from lower case, but not all of their tokenizers apply it.
        return self.tokenizer(
            [text.lower() for text in texts], split_special_tokens=True, **options
        )

    @cached_property
    def _family(self) -> _Family:
        if self.config.model_type not in _FAMILIES:
            raise zlavi.InputError(
                f"{self.model} is a {self.config.model_type} model, but --vision needs one of: "
                f"{', '.join(_FAMILIES)}."
            )
        return _FAMILIES[self.config.model_type]

    def _tower_config(self, side: str) -> Any:
        family = self._family
        config = getattr(self.config, f"{side}_config")
        if not family.fixed_length:  # Many CLIP checkpoints state this only at the top.
            config.projection_dim = self.config.projection_dim
        return config

    @cached_property
    def _text_tower(self) -> Any:
        import transformers

        tower = getattr(transformers, self._family.text_tower)
        network = self.load(tower, config=self._tower_config("text"))
        if self._family.fixed_length:
            # Only the last position is pooled, so the final perceptron can leave out the others.
            final = getattr(network, "text_model", network).encoder.layers[-1].mlp
            final.register_forward_pre_hook(lambda _layer, inputs: inputs[0][:, -1:].contiguous())
        return network

    @cached_property
    def _vision_tower(self) -> Any:
        import transformers

        tower = getattr(transformers, self._family.vision_tower)
        network = self.load(tower, config=self._tower_config("vision"))
        # The patches arrive transposed. Left so, every later layer would copy them again.
        body = getattr(network, "vision_model", network)
        body.embeddings.register_forward_hook(lambda _layer, _inputs, output: output.contiguous())
        if hasattr(body, "head"):
            # SigLIP's pooling wants positions first, or torch copies its weights for each one.
            body.head.register_forward_pre_hook(
                lambda _layer, inputs: inputs[0].transpose(0, 1).contiguous().transpose(0, 1)
            )
        return network

    @cached_property
    def _processor(self) -> Any:
        with self.checkpoint.loading():
            from transformers.models.auto.image_processing_auto import AutoImageProcessor

            folder = self.checkpoint.folder("*processor_config.json")
            # Pillow's resizing, so that embeddings do not depend on having torchvision.
            return AutoImageProcessor.from_pretrained(
                folder, backend="pil", trust_remote_code=False
            )


def _embeddings(outputs: Any, projected: str) -> torch.Tensor:
    embeddings: torch.Tensor = outputs[projected if projected in outputs else "pooler_output"]
    return embeddings
