"""Sampling pictures from min-dalle's networks.

min-dalle's own loop takes one text, and one global seed for the whole batch. This one takes a text
and a seed for each picture, and gives what that loop gives for a batch of one.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from PIL import Image

import zlavi
from zlavi_dalle_mini.captions import as_caption
from zlavi_torch import Runtime, padded

TEXT_TOKENS = 64
_PADDING = 1
_PICTURE_TOKENS = 256
_CODEBOOK = 16_384
# More than 64 tokens ever cover. The tokenizer takes quadratic time over one long word.
_MOST_CHARACTERS = 2_000


@dataclass
class Painter:
    """The three networks, ready for inference."""

    tokenizer: Any
    encoder: Any
    decoder: Any
    detokenizer: Any
    runtime: Runtime

    def sample(self, prompts: Sequence[zlavi.Prompt], guidance: float, top_k: int) -> torch.Tensor:
        """A row of picture tokens for each prompt."""
        device, count = self.runtime.device, len(prompts)
        generators = [torch.Generator().manual_seed(prompt.seed) for prompt in prompts]
        tokens = torch.full((count, 1 + _PICTURE_TOKENS), _CODEBOOK - 1, device=device)
        # Keys and values, each without and with the text.
        shape = self.decoder.layer_count, 4 * count, _PICTURE_TOKENS, self.decoder.embed_count
        past = torch.zeros(shape, dtype=self.runtime.dtype, device=device)
        # As in min-dalle, a GPU keeps norms and softmaxes in fp32.
        mixed = device.startswith("cuda") and self.runtime.precision != "fp32"
        with (
            torch.autocast("cuda", self.runtime.dtype, enabled=mixed),
            _text_projected_once(self.decoder),
        ):
            mask, states = self._encode([prompt.text for prompt in prompts])
            for step, position in enumerate(torch.arange(_PICTURE_TOKENS, device=device)[:, None]):
                logits, past = self.decoder(mask, states, past, tokens[:, [step]], position)
                without, given = logits[:, -1, :_CODEBOOK].float().chunk(2)
                guided = without * (1 - guidance) + given * guidance
                tokens[:, step + 1] = _choose(guided, top_k, generators)
        return tokens[:, 1:]

    def render(self, tokens: torch.Tensor) -> Image.Image:
        """The picture that one row of tokens stands for."""
        pixels = self.detokenizer(is_seamless=False, z=tokens[None])
        return Image.fromarray(pixels.to("cpu", torch.uint8).numpy())

    def _encode(self, texts: list[str]) -> tuple[torch.Tensor, torch.Tensor]:
        """The attention mask and encoder states: a row without each text, then a row with each."""
        tokens = {text: self._tokenize(text) for text in dict.fromkeys(texts)}
        states = {text: self.encoder(pair) for text, pair in tokens.items()}

        def rows(pairs: dict[str, torch.Tensor]) -> torch.Tensor:
            return torch.stack([pairs[text] for text in texts], dim=1).flatten(0, 1)

        return (rows(tokens) != _PADDING)[:, None, None, :], rows(states)

    def _tokenize(self, text: str) -> torch.Tensor:
        """Two rows: the text's first and last token, which stand for no text, and all of them."""
        tokens = self.tokenizer.tokenize(as_caption(text[:_MOST_CHARACTERS]))
        if len(tokens) > TEXT_TOKENS:  # As in training, a cut text keeps its end token.
            tokens = [*tokens[: TEXT_TOKENS - 1], tokens[-1]]
        whole = tokens + [_PADDING] * (TEXT_TOKENS - len(tokens))
        return padded([[tokens[0], tokens[-1]], whole], _PADDING, self.runtime.device)


def _choose(logits: torch.Tensor, top_k: int, generators: list[torch.Generator]) -> torch.Tensor:
    """Sample each row's best tokens on the processor, so that seeds mean the same anywhere."""
    best = logits.topk(top_k).values
    odds = ((logits - best[:, :1]).exp() * (logits >= best[:, -1:])).cpu()
    if not odds.isfinite().all():
        raise zlavi.UnavailableError("DALL-E mini's numbers overflowed. Try another --precision.")
    rows = zip(odds, generators, strict=True)
    return torch.cat([torch.multinomial(row, 1, generator=generator) for row, generator in rows])


@contextmanager
def _text_projected_once(decoder: Any) -> Iterator[None]:
    """Remember the text's keys and values, which min-dalle computes again for every token."""
    attentions = [layer.encoder_attn for layer in decoder.layers]
    projections = [linear for one in attentions for linear in (one.k_proj, one.v_proj)]
    for projection in projections:
        projection.forward = cache(projection.forward)  # Tensors hash by identity.
    try:
        yield
    finally:
        for projection in projections:
            del projection.forward
