import json
import shutil
from unittest import mock

import diffusers
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

import zlavi
from synthesis import random_diffusers
from synthesis.drawing import difference, generator
from zlavi.testing import check_imaginer
from zlavi_diffusion import pipelines

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")
QUICK = {"steps": 2, "guidance": 0, "size": random_diffusers.SIDE}
PROMPTS = [zlavi.Prompt("a flood", 1), zlavi.Prompt("a fire", 1), zlavi.Prompt("a fire", 2**55 + 7)]


def synthesis(folder, options=None, **settings):
    return generator(f"synthesis:{folder}", options=QUICK | (options or {}), **settings)


def direct(pipeline, prompt, guidance=0, steps=QUICK["steps"], **options):
    return pipeline(
        prompt.text,
        generator=torch.Generator().manual_seed(prompt.seed),
        num_inference_steps=steps,
        guidance_scale=guidance,
        height=QUICK["size"],
        width=QUICK["size"],
        **options,
    ).images[0]


@pytest.mark.parametrize(
    ("save", "guidance"),
    [
        (random_diffusers.save_stable_diffusion, 7.5),
        (random_diffusers.save_sdxl, 0),
        (random_diffusers.save_flux, 0),
        (random_diffusers.save_lcm, 8),
    ],
)
def test_a_batch_matches_direct_calls(tmp_path, save, guidance):
    pipeline = diffusers.DiffusionPipeline.from_pretrained(save(tmp_path))
    expected = [direct(pipeline, prompt, guidance) for prompt in PROMPTS]
    pictures = synthesis(tmp_path, {"guidance": guidance, "batch": 3}).draw(PROMPTS)
    assert max(map(difference, pictures, expected)) <= 1
    assert difference(pictures[1], expected[0]) > 1, "the text must matter"
    assert difference(pictures[1], expected[2]) > 1, "the seed must matter"
    assert all(synthesis(tmp_path, precision="bf16").draw(PROMPTS[:1]))


@pytest.fixture
def sana_sprint(tmp_path, monkeypatch):
    """It draws at the nearest size that it was trained on, which here is a small one."""
    sizes = "diffusers.pipelines.sana.pipeline_sana_sprint.ASPECT_RATIO_1024_BIN"
    monkeypatch.setattr(sizes, {"1.0": [QUICK["size"]] * 2})
    return random_diffusers.save_sana_sprint(tmp_path)


def test_sana_sprint_takes_any_number_of_steps(sana_sprint):
    pipeline = diffusers.DiffusionPipeline.from_pretrained(sana_sprint)
    for steps, between in [(1, None), (2, 1.3), (4, None)]:
        expected = direct(pipeline, PROMPTS[0], steps=steps, intermediate_timesteps=between)
        [picture] = synthesis(sana_sprint, {"steps": steps}).draw(PROMPTS[:1])
        assert difference(picture, expected) <= 1


def test_sana_sprint_does_not_hide_its_decoders_lack_of_memory(sana_sprint):
    drawer = synthesis(sana_sprint, {"batch": 3})
    out_of_memory = torch.OutOfMemoryError("CUDA out of memory.")
    decoder = drawer._pipeline.vae.decoder
    with (
        mock.patch.object(decoder, "forward", side_effect=[out_of_memory]),
        pytest.raises(zlavi.UnavailableError, match="out of memory on a single input"),
    ):
        drawer.draw(PROMPTS[:1])
    assert all(drawer.draw(PROMPTS))


def test_in_bf16_the_noise_passes_through_a_unet_unrounded(stable_diffusion, tmp_path):
    """The UNet is cut down to its straight path, which one step magnifies 14.6 times."""
    pipeline = diffusers.DiffusionPipeline.from_pretrained(stable_diffusion)
    for name, weight in pipeline.unet.named_parameters():
        if any(layer in name for layer in ("conv2", "proj_out", "samplers")):
            weight.data.zero_()
    pipeline.save_pretrained(tmp_path)

    def latent(pipeline):
        generator = torch.Generator().manual_seed(1)
        one_step = {"num_inference_steps": 1, "guidance_scale": 0, "output_type": "latent"}
        return pipeline("a flood", generator=generator, **one_step).images.float()

    exact = latent(pipeline)
    mixed = latent(synthesis(tmp_path, precision="bf16")._pipeline)
    plain = latent(pipeline.to(dtype=torch.bfloat16))
    assert (mixed - exact).std() < (plain - exact).std() / 8


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_sdxl_takes_a_tiny_decoder_in_16_bits(tmp_path, precision):
    noises = [
        torch.randn(64, generator=torch.Generator().manual_seed(0), dtype=dtype).float()
        for dtype in (torch.float16, torch.float32)
    ]
    if precision == "fp16" and not torch.allclose(*noises, atol=0.01):
        pytest.skip("this torch draws other noise from a seed in fp16")
    folder = random_diffusers.save_sdxl(tmp_path / "sdxl")
    options = {"steps": 1, "decoder": str(random_diffusers.save_tiny_decoder(tmp_path / "tiny"))}
    [exact] = synthesis(folder, options).draw(PROMPTS[:1])
    [picture] = synthesis(folder, options, precision=precision).draw(PROMPTS[:1])
    assert abs(np.subtract(picture.open(), exact.open(), dtype=float)).mean() < 1


def test_a_tiny_decoder_replaces_the_models_own(stable_diffusion, tmp_path):
    decoder = diffusers.AutoencoderTiny.from_pretrained(
        random_diffusers.save_tiny_decoder(tmp_path)
    )
    pipeline = diffusers.DiffusionPipeline.from_pretrained(stable_diffusion, vae=decoder)
    [picture] = synthesis(stable_diffusion, {"decoder": str(tmp_path)}).draw(PROMPTS[:1])
    assert difference(picture, direct(pipeline, PROMPTS[0])) <= 1


def test_it_keeps_the_imaginers_contract(stable_diffusion):
    check_imaginer(synthesis(stable_diffusion, candidates=2))


def test_no_picture_depends_on_its_batch(stable_diffusion):
    drawer = synthesis(stable_diffusion, {"batch": 4})
    prompts = st.builds(zlavi.Prompt, st.text(), st.integers(1, 2**56))

    @settings(max_examples=8)
    @given(st.lists(prompts, min_size=2, max_size=4))
    def check(batch):
        assert difference(drawer.draw(batch)[-1], drawer.draw(batch[-1:])[0].open()) <= 1

    check()


@pytest.mark.parametrize(("blanked", "precision"), [(True, "bf16"), (False, "fp32")])
def test_blanked_pictures_are_dropped_and_not_drawn_again(tmp_path, blanked, precision):
    folder = random_diffusers.save_stable_diffusion(tmp_path, blanked)
    drawer = synthesis(folder, candidates=2, precision=precision)
    for _ in range(2):
        assert len(drawer.picture_ids(["a flood"])[0]) == (0 if blanked else 2)
    assert drawer.context.counts == {"pictures drawn": 2, "pictures withheld": 2 * blanked}


def test_a_lack_of_memory_shrinks_the_batch(stable_diffusion, monkeypatch):
    draw, sizes = pipelines.draw, []

    def cramped(pipeline, prompts, arguments):
        sizes.append(len(prompts))
        if len(prompts) > 1:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return draw(pipeline, prompts, arguments)

    expected = synthesis(stable_diffusion).draw(PROMPTS)
    monkeypatch.setattr(pipelines, "draw", cramped)
    assert synthesis(stable_diffusion, {"batch": 3}).draw(PROMPTS) == expected
    assert sizes == [3, 1, 1, 1]


def test_the_fingerprint_holds_what_changes_a_picture_and_no_more(stable_diffusion, tmp_path):
    usual = synthesis(stable_diffusion).fingerprint
    assert synthesis(stable_diffusion, {"batch": 7}, candidates=9).fingerprint == usual
    assert synthesis(stable_diffusion, precision="bf16").fingerprint != usual
    decoder = str(random_diffusers.save_tiny_decoder(tmp_path))
    for change in [{"steps": 3}, {"guidance": 2}, {"size": 16}, {"decoder": decoder}]:
        assert synthesis(stable_diffusion, change).fingerprint != usual


def test_a_folder_named_after_a_known_model_is_sampled_like_it(stable_diffusion, tmp_path, caplog):
    folder = shutil.copytree(stable_diffusion, tmp_path / "SD-Turbo")
    known = generator(f"synthesis:{folder}", options={"size": random_diffusers.SIDE})
    assert known.draw(PROMPTS[:1])[0].data == synthesis(folder, {"steps": 1}).draw(PROMPTS)[0].data
    assert "default steps" not in caplog.text
    generator(f"synthesis:{stable_diffusion}").prepare()
    assert "default steps" in caplog.text


@pytest.mark.parametrize("part", ["unet", "text_encoder"])
def test_a_missing_weight_is_refused(stable_diffusion, tmp_path, part):
    [file] = (shutil.copytree(stable_diffusion, tmp_path / "model") / part).glob("*.safetensors")
    weights = load_file(file)
    weights.popitem()
    file.unlink()
    save_file(weights, file)
    with pytest.raises(zlavi.UnavailableError, match=f"Cannot load the model .*{part} lacks"):
        synthesis(tmp_path / "model").prepare()


def test_a_parts_own_code_is_not_run(stable_diffusion, tmp_path):
    folder = shutil.copytree(stable_diffusion, tmp_path / "model")
    index = json.loads((folder / "model_index.json").read_text())
    (folder / "model_index.json").write_text(json.dumps(index | {"unet": ["custom", "UNet"]}))
    (folder / "unet" / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with pytest.raises(zlavi.UnavailableError, match="code of its own"):
        synthesis(folder).prepare()
    assert not (tmp_path / "ran").exists()


def test_an_overflow_is_refused_and_not_taken_for_a_blanked_picture(stable_diffusion):
    drawer = synthesis(stable_diffusion)
    drawer._pipeline.unet.conv_out.bias.fill_(torch.inf)
    with pytest.raises(zlavi.UnavailableError, match="overflowed"):
        drawer.draw(PROMPTS)


def test_a_size_that_the_pipeline_refuses_is_explained(stable_diffusion):
    with pytest.raises(zlavi.UnavailableError, match=r"Cannot draw with .* divisible by 8"):
        synthesis(stable_diffusion, {"size": 30}).draw(PROMPTS)


@pytest.mark.integration
def test_situation_is_solved_through_siglip(stable_diffusion, shared_data, cli):
    command = ["solve", "--task", "situation", "--data-dir", shared_data / "benchmarks"]
    command += ["--scorer", "overlap", "--imaginer", f"synthesis:{stable_diffusion}"]
    command += ["--limit", 4, "--json", "--candidates", 2, "--set", "synthesis.steps=1"]
    runs = [cli(*command), cli(*command)]
    assert [run.returncode for run in runs] == [0, 0], runs[0].stderr
    first, second = (json.loads(run.stdout) for run in runs)
    assert first["items"] == 4
    assert first["counts"]["pictures drawn"] >= 2
    assert "pictures drawn" not in second["counts"]
    assert second["parts"] == first["parts"]
