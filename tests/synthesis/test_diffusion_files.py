import shutil

import diffusers
import pytest
import torch

import zlavi
from synthesis import random_diffusers
from synthesis.drawing import generator

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")
NAME = "someone/generator"
PROMPT = [zlavi.Prompt("a flood", 1)]


@pytest.fixture(scope="module")
def repository(stable_diffusion, tmp_path_factory):
    """As on the hub: each part twice, one of them in shards, and files that are not needed."""
    folder = shutil.copytree(stable_diffusion, tmp_path_factory.mktemp("repository") / "model")
    pipeline = diffusers.DiffusionPipeline.from_pretrained(folder, dtype=torch.float16)
    pipeline.save_pretrained(folder, variant="fp16", max_shard_size="100KB")
    for spare in ("whole.safetensors", "unet/model.onnx", "unet/diffusion_pytorch_model.bin"):
        (folder / spare).write_text("not needed")
    return folder


def draw(model, precision="fp32", **options):
    options = {"steps": 1} | options
    return generator(f"synthesis:{model}", options=options, precision=precision).draw(PROMPT)[0]


def weights(hub):
    return {file for file in hub.downloads if not file.endswith((".json", ".txt"))}


def test_one_copy_is_downloaded_and_then_the_hub_is_left_alone(hub, repository, stable_diffusion):
    hub.models[NAME] = repository
    assert draw(NAME).data == draw(stable_diffusion).data
    assert weights(hub) == {
        "text_encoder/model.safetensors",
        "unet/diffusion_pytorch_model.safetensors",
        "vae/diffusion_pytorch_model.safetensors",
    }
    hub.requests.clear()
    draw(NAME)
    draw(NAME, "bf16")
    assert hub.requests == []


def test_16_bits_download_half_and_a_replaced_decoder_nothing(hub, repository, tmp_path):
    hub.models |= {NAME: repository, "someone/tiny": random_diffusers.save_tiny_decoder(tmp_path)}
    picture = draw(NAME, "bf16", decoder="someone/tiny")
    assert picture.data == draw(repository, "bf16", decoder=str(tmp_path)).data
    own = weights(hub) - {"diffusion_pytorch_model.safetensors"}
    assert {file.partition("/")[0] for file in own} == {"text_encoder", "unet"}
    assert len(own) > 2
    assert all(".fp16" in file for file in own)


def test_what_diffusers_downloaded_needs_no_hub(hub, repository):
    hub.models[NAME] = repository
    diffusers.DiffusionPipeline.download(NAME)
    hub.requests.clear()
    draw(NAME)
    assert hub.requests == []
