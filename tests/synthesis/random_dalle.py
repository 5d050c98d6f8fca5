"""A small DALL-E mini with random weights, saved as min-dalle's are."""

import json

import torch

DALLE_SIZES = {
    "layer_count": 2,
    "embed_count": 128,
    "attention_head_count": 2,
    "glu_embed_count": 48,
}
DALLE_VOCABULARY = ["<s>", "<pad>", "</s>", "<unk>", "Ġ", "Ġa", "re", "red", *"bcdefghilmnoprstuwa"]


def save_dalle(folder):
    """The picture decoder has only one size, unless `small_pixel_decoder` is patched in."""
    from zlavi_dalle_mini.library import models

    torch.manual_seed(0)
    vocabulary = {word: number for number, word in enumerate(DALLE_VOCABULARY)}
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    (folder / "merges.txt").write_text("#version: 0.2\nĠ a\nr e\nre d\n", "utf-8")
    sizes = DALLE_SIZES | {"device": "cpu"}
    encoder = models.DalleBartEncoder(
        text_vocab_count=len(vocabulary), text_token_count=64, **sizes
    )
    decoder = models.DalleBartDecoder(image_vocab_count=16_384, **sizes)
    unscaled = ("ln0.weight", "ln1.weight", "pre_self_attn_layer_norm.weight")
    for name, network in [("encoder", encoder), ("decoder", decoder)]:
        # As min-dalle's converter wrote them: in fp16, and some layer norms without a scale.
        weights = network.half().state_dict()
        kept = {key: weights[key] for key in weights if not key.endswith(unscaled)}
        torch.save(kept, folder / f"{name}.pt")
    torch.save(models.VQGanDetokenizer().state_dict(), folder / "detoker.pt")
    return folder


def small_pixel_decoder():
    """Stands in for min-dalle's `vqgan_detokenizer.Decoder`, which takes seconds a picture."""
    return torch.nn.Sequential(torch.nn.Conv2d(256, 3, 1), torch.nn.Upsample(scale_factor=16))
