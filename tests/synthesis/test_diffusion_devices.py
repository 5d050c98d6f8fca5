"""The choice of generator, precision, batch and offloading, on mocked devices."""

import json
from unittest import mock

import accelerate
import diffusers
import pytest
import torch

import mock_devices
import zlavi
from synthesis import random_diffusers
from synthesis.drawing import difference, generator
from zlavi_diffusion import pipelines
from zlavi_torch import Runtime

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")
SDXS = "IDKiro/sdxs-512-dreamshaper"
SD_TURBO = "stabilityai/sd-turbo"
SDXL_TURBO = "stabilityai/sdxl-turbo"
FLUX = "black-forest-labs/FLUX.1-schnell"
ONE_STEP = {"num_inference_steps": 1, "guidance_scale": 0, "height": 512, "width": 512}


@pytest.fixture
def indexes(hub, tmp_path):
    """The known models with no weights: choosing must need none."""
    for part, names in [("unet", [SDXS, SD_TURBO, SDXL_TURBO]), ("transformer", [FLUX])]:
        (tmp_path / part).mkdir()
        (tmp_path / part / "model_index.json").write_text(json.dumps({part: ["diffusers", "X"]}))
        hub.models |= dict.fromkeys(names, tmp_path / part)
    (tmp_path / "config.json").touch()
    hub.models |= {f"madebyollin/{name}": tmp_path for name in ("taesd", "taesdxl", "taef1")}


@pytest.mark.parametrize(
    ("device", "wish", "model", "precision", "batch"),
    [
        (("cuda", 4, (7, 5)), "auto", SDXS, "fp16", 2),
        (("cuda", 6), "auto", SD_TURBO, "fp16", 4),
        (("cuda", 8), "auto", SD_TURBO, "fp16", 5),
        (("cuda", 12), "auto", SDXL_TURBO, "fp16", 8),
        (("cuda", 12), "fp32", SD_TURBO, "fp32", 8),
        (("cuda", 24, (8, 9)), "auto", SDXL_TURBO, "fp16", 16),
        (("cuda", 24, (8, 9)), "bf16", SDXL_TURBO, "bf16", 16),
        (("cuda", 11, (6, 1)), "fp32", SDXS, "fp32", 1),
        (("mps",), "auto", SDXS, "fp16", 2),
    ],
)
def test_the_default_suits_the_device(indexes, monkeypatch, device, wish, model, precision, batch):
    mock_devices.install(monkeypatch, *device)
    drawer = generator("synthesis", device="auto", precision=wish)
    _, (checkpoint, _), chosen, arguments = drawer.fingerprint
    assert (checkpoint.name, chosen, drawer.batch_size) == (model, precision, batch)
    assert arguments == ONE_STEP


def test_a_transformer_gets_bf16_even_on_an_older_card(indexes, monkeypatch):
    mock_devices.install(monkeypatch, "cuda", 16, (7, 5))
    assert "bf16" in generator(f"synthesis:{FLUX}", device="auto", precision="auto").fingerprint


@pytest.mark.parametrize(
    ("gigabytes", "way"),
    [(4, "enable_sequential_cpu_offload"), (8, "enable_model_cpu_offload"), (24, None)],
)
def test_sdxl_is_offloaded_as_far_as_the_card_needs(monkeypatch, caplog, gigabytes, way):
    sizes = {"unet": 2.57e9, "text_encoder": 0.12e9, "text_encoder_2": 0.69e9}
    pipeline = mock.Mock(spec=diffusers.StableDiffusionXLPipeline)
    pipeline.components = {
        name: torch.nn.Embedding(int(size), 1, device="meta", dtype=torch.float16)
        for name, size in sizes.items()
    }
    monkeypatch.setattr(pipelines, "_refuse_missing_weights", mock.Mock())
    monkeypatch.setattr(Runtime, "prepare", placed := mock.Mock())
    runtime = Runtime("cuda", "fp16", gigabytes * 2**30)
    pipelines.prepare(pipeline, runtime, zlavi.Progress(), mixed=False)
    offloads = [call for call in pipeline.method_calls if "offload" in call[0]]
    assert offloads == ([(way, (), {"device": "cuda"})] if way else [])
    assert placed.call_count == (0 if way else 3)
    assert ("does not fit" in caplog.text) == bool(way)


@pytest.mark.parametrize("room", [[False, True], [False, False]])
def test_an_offloaded_pipeline_draws_the_same(stable_diffusion, tmp_path, monkeypatch, room):
    """The processor stands in for the card."""
    spec, prompts = f"synthesis:{stable_diffusion}", [zlavi.Prompt("a flood", 1)] * 2
    options = {"steps": 1, "decoder": str(random_diffusers.save_tiny_decoder(tmp_path))}
    [expected, _] = generator(spec, options=options).draw(prompts)
    monkeypatch.setattr(Runtime, "has_room_for", mock.Mock(side_effect=room))
    # diffusers would say "cpu:0", which torch takes for another device than its tensors'.
    offload = accelerate.cpu_offload
    monkeypatch.setattr(
        "accelerate.cpu_offload", lambda part, _, **how: offload(part, "cpu", **how)
    )
    drawer = generator(spec, options=options)
    for _ in range(2):
        assert difference(drawer.draw(prompts)[0], expected.open()) <= 1
