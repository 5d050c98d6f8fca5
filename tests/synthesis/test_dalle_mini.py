import shutil
import warnings
from importlib import import_module
from pathlib import Path
from unittest import mock

import pytest
import torch

import mock_devices
import zlavi
from synthesis import random_dalle
from synthesis.drawing import difference, generator
from zlavi_dalle_mini.captions import as_caption
from zlavi_dalle_mini.painter import Painter

PROMPTS = [zlavi.Prompt("A red apple", 2**55 + 7), zlavi.Prompt("a flood " * 8, 3)]


@pytest.fixture
def min_dalle(monkeypatch):
    """The library's main module, imported as its users do, with that import's effects undone."""
    threads = torch.get_num_threads()
    with torch.enable_grad():
        module = import_module("min_dalle.min_dalle")
    torch.set_num_threads(threads)
    monkeypatch.setattr(module, "requests", mock.Mock())  # It calls the hub whenever it starts.
    return module


def direct(min_dalle, folder, prompts):
    root = folder.parent / "root"
    root.mkdir()
    for name in ("dalle_bart_mini", "vqgan"):
        (root / name).symlink_to(folder)
    model = min_dalle.MinDalle(root, device="cpu", is_mega=False, is_reusable=False)
    vars(model).update(random_dalle.DALLE_SIZES)
    model.text_vocab_count = len(random_dalle.DALLE_VOCABULARY)
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):  # About CUDA's autocast.
        return [
            model.generate_image(text, seed, grid_size=1, supercondition_factor=3, top_k=50)
            for text, seed in prompts
        ]


def test_a_picture_matches_min_dalle(min_dalle, tmp_path):
    folder = tmp_path / "dalle"
    folder.mkdir()
    [expected] = direct(min_dalle, random_dalle.save_dalle(folder), PROMPTS[:1])
    [picture] = generator(f"dalle-mini:{folder}").draw(PROMPTS[:1])
    assert difference(picture, expected) <= 1
    assert len(expected.getcolors(256**2)) > 100


def test_a_batch_of_texts_matches_min_dalle(min_dalle, dalle, monkeypatch):
    small = random_dalle.small_pixel_decoder
    monkeypatch.setattr("min_dalle.models.vqgan_detokenizer.Decoder", small)
    prompts = [*PROMPTS, PROMPTS[0]._replace(seed=3)]
    expected = direct(min_dalle, dalle, prompts)
    pictures = generator(f"dalle-mini:{dalle}", options={"batch": 3}).draw(prompts)
    assert max(map(difference, pictures, expected)) <= 1
    assert difference(pictures[2], expected[0]) > 1, "the seed must matter"
    assert difference(pictures[2], expected[1]) > 1, "the text must matter"


def test_no_picture_depends_on_its_batch_even_in_bf16(dalle):
    drawer = generator(f"dalle-mini:{dalle}", options={"batch": 2}, precision="bf16")
    assert drawer.draw(PROMPTS)[1:] == drawer.draw(PROMPTS[1:])


def test_a_lack_of_memory_shrinks_the_batch(dalle, monkeypatch):
    def cramped(self, prompts, guidance, top_k):
        if len(prompts) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return torch.tensor([[prompt.seed] * 256 for prompt in prompts])

    monkeypatch.setattr(Painter, "sample", cramped)
    prompts = [zlavi.Prompt("a fire", seed) for seed in range(1, 6)]
    pictures = generator(f"dalle-mini:{dalle}", options={"batch": 8}).draw(prompts)
    assert pictures == generator(f"dalle-mini:{dalle}").draw(prompts)


def test_each_size_loads_its_own_files_from_the_hub_once(dalle, hub):
    mega = {"vocab.json", "merges.txt", "encoder.pt", "decoder.pt"}
    for name in mega:
        shutil.copy(dalle / name, dalle / name.replace(".", "_mini."))
    hub.models["kuprel/min-dalle"] = dalle
    generator("dalle-mini:mega").prepare()
    assert hub.downloads == {*mega, "detoker.pt"}
    hub.requests.clear()
    generator("dalle-mini:mega").prepare()
    assert hub.requests == []
    generator("dalle-mini").prepare()
    assert hub.downloads == {name.replace(".", "_mini.") for name in mega}


@pytest.mark.parametrize(
    ("text", "caption"),
    [
        ("Caf\u00e9 in Z\u00fcrich", "cafe in zurich"),
        ("Flood! See https://example.org/a?b=1 (photos)", "flood, see, photos"),
        ("It's a well-known 'fact'...", 'it\'s a well known " fact "'),
        (
            "1,250,000 tons, 3.5% on 4/7; fish &amp; chips",
            "1250000 tons, 3.5 % on 4/7, fish & chips",
        ),
        ("<b>Sooooo</b> hot\nand/or #dry [3]", "so hot and, or dry"),
        ("A \N{RED APPLE}", "a, apple"),
    ],
)
def test_a_text_is_worded_like_the_training_captions(text, caption):
    assert as_caption(text) == caption


def test_the_encoder_reads_the_caption_and_a_long_one_keeps_its_end_token(dalle):
    tokenize = generator(f"dalle-mini:{dalle}")._painter._tokenize
    assert tokenize("Caf\u00e9!").equal(tokenize("cafe"))
    without, given = tokenize("a flood " * 40)
    start, end = map(random_dalle.DALLE_VOCABULARY.index, ("<s>", "</s>"))
    assert without[:2].tolist() == given[[0, -1]].tolist() == [start, end]


@pytest.mark.parametrize(
    ("model", "gigabytes", "device"), [("mini", 4, "cuda"), ("mega", 4, "cpu"), ("mega", 8, "cuda")]
)
def test_a_model_too_large_for_the_card_runs_on_the_processor(
    monkeypatch, caplog, model, gigabytes, device
):
    mock_devices.install(monkeypatch, "cuda", gigabytes)
    spec = f"dalle-mini:{model}"
    assert generator(spec, device="auto", precision="auto").runtime.device == device
    assert ("Drawing on the processor" in caplog.text) == (device == "cpu")
    if device == "cpu":
        with pytest.raises(zlavi.UnavailableError, match=r"takes 5\.2 GB of 4\.3 GB on cuda"):
            _ = generator(spec, device="cuda", precision="auto").runtime


def test_pickled_code_does_not_run(dalle, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    torch.save({"weight": Touch()}, dalle / "encoder.pt")
    with pytest.raises(zlavi.UnavailableError, match=r"encoder\.pt .* more than tensors"):
        generator(f"dalle-mini:{dalle}").prepare()
    assert not (tmp_path / "ran").exists()


def drop_a_weight(file):
    weights = torch.load(file)
    del weights["lm_head.weight"]
    torch.save(weights, file)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (Path.unlink, "cannot get its decoder.pt"),
        (lambda file: file.write_text("<html>Not found</html>"), "decoder.pt is damaged"),
        (drop_a_weight, "decoder.pt lacks the weight lm_head.weight"),
    ],
)
def test_damaged_weights_are_refused(dalle, damage, message):
    damage(dalle / "decoder.pt")
    with pytest.raises(zlavi.UnavailableError, match=f"Cannot load the model .*{message}"):
        generator(f"dalle-mini:{dalle}").prepare()
