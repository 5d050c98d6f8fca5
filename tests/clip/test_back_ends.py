"""What is particular to the transformers and open_clip back ends."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import tiny_models
import zlavi
from tiny_models import joined
from zlavi_clip.through_open_clip import OpenClipVision
from zlavi_clip.through_transformers import TransformersVision

TEXTS = ["a red apple", "The river burst its banks, and 40 homes are under water!"]


def embeddings(vision, images):
    with torch.inference_mode():
        both = vision.encode_texts(TEXTS), vision.encode_images(images)
    return zlavi.unit(torch.cat(both).float().numpy())


def pictures():
    return [Image.effect_mandelbrot((300, 200), (-2, -1, 1, 1), 30).convert("RGB")]


def test_texts_are_padded_on_the_right_whatever_the_tokenizer_prefers(tmp_path):
    folder = tiny_models.clip(tmp_path)
    expected = embeddings(joined(TransformersVision(folder)), pictures())
    file = tmp_path / "tokenizer_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"padding_side": "left"}))
    vision = joined(TransformersVision(folder))
    assert vision.tokenizer.padding_side == "left"
    assert embeddings(vision, pictures()) == pytest.approx(expected)


def test_open_clip_agrees_with_transformers_on_real_siglip():
    pytest.importorskip("open_clip")
    ours = joined(OpenClipVision("ViT-B-16-SigLIP/webli"))
    theirs = joined(TransformersVision("google/siglip-base-patch16-224"))
    cosines = np.sum(embeddings(ours, pictures()) * embeddings(theirs, pictures()), axis=1)
    assert cosines.min() > 0.9999
    assert ours.count_tokens(TEXTS) == theirs.count_tokens(TEXTS)


@pytest.fixture
def tagged(tmp_path, monkeypatch, hub):
    """Make a small architecture whose tokenizer and weights are on the hub, as SigLIP's are."""
    open_clip = pytest.importorskip("open_clip")
    monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: "AVX512")  # Packing.
    hub.models["someone/tiny"] = folder = Path(tiny_models.encoder(tmp_path))
    tag = {"hf_hub": "someone/tiny/", "mean": (0.5,) * 3, "std": (0.5,) * 3}
    monkeypatch.setitem(open_clip.pretrained._PRETRAINED, "tiny", {"web": tag})

    def build(text):
        text = text | {"context_length": 24, "hf_tokenizer_name": "someone/tiny"}
        resnet = {"image_size": 32, "layers": [1, 1, 1, 1], "width": 8, "head_width": 16}
        config = {"embed_dim": 16, "vision_cfg": resnet, "text_cfg": text}
        monkeypatch.setitem(open_clip.factory._MODEL_CONFIGS, "tiny", config)
        torch.manual_seed(0)
        weights = folder / "open_clip_pytorch_model.bin"
        torch.save(open_clip.create_model("tiny").state_dict(), weights)
        network, preprocess = open_clip.create_model_from_pretrained("tiny", "web")
        with torch.inference_mode():
            texts = network.eval().encode_text(open_clip.get_tokenizer("tiny")(TEXTS))
            images = network.encode_image(torch.stack([preprocess(one) for one in pictures()]))
        return weights, zlavi.unit(torch.cat([texts, images]).numpy())

    return build


@pytest.mark.parametrize(
    "text_tower",
    [
        {"vocab_size": 400, "width": 32, "heads": 2, "layers": 1, "proj_bias": True},
        {"hf_model_name": "someone/tiny", "hf_pooler_type": "mean_pooler"},
    ],
)
def test_open_clip_on_disk_equals_its_plain_calls_and_needs_no_hub(tagged, hub, text_tower):
    weights, expected = tagged(text_tower)
    hub.requests.clear()
    for model in ("tiny/web", f"tiny/{weights}"):
        found = embeddings(joined(OpenClipVision(model)), pictures())
        assert found == pytest.approx(expected, abs=1e-5)
    assert hub.requests == []
