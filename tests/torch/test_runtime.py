import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

import tiny_models
import zlavi
from zlavi_torch import Batcher, Checkpoint, Model, Runtime
from zlavi_torch.packing import PackedLinear


@given(st.lists(st.integers(0, 300)), st.integers(1, 2000))
def test_batches_cover_every_input_within_the_budget(sizes, budget):
    lengths = dict(enumerate(sizes))
    batches = list(
        Batcher(budget, zlavi.Progress(), "").run(lengths, lambda keys: [-k for k in keys])
    )
    assert sorted(item for batch in batches for item in batch.items()) == [(k, -k) for k in lengths]
    assert all(len(one) == 1 or len(one) * max(map(lengths.get, one)) <= budget for one in batches)


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory."),
        RuntimeError("MPS backend out of memory"),
        MemoryError(),
    ],
)
def test_the_budget_shrinks_until_a_batch_fits(error):
    def forward(keys, room=3):
        if len(keys) > room:
            raise error
        return keys

    batcher, lengths = Batcher(1000, zlavi.Progress(), "Scoring"), dict.fromkeys(range(50), 10)
    assert sum(map(len, batcher.run(lengths, forward))) == 50
    assert batcher.budget < 40
    with pytest.raises(zlavi.UnavailableError, match="out of memory on a single input"):
        list(batcher.run(lengths, lambda keys: forward(keys, room=0)))


def test_another_error_is_not_taken_for_a_lack_of_memory():
    with pytest.raises(RuntimeError, match="size"):
        list(
            Batcher(9, zlavi.Progress(), "").run({"a": 1}, lambda _: torch.ones(2) @ torch.ones(3))
        )


@pytest.mark.parametrize(("features", "precision"), [({"avx512_bf16": True}, "bf16"), ({}, "fp32")])
def test_precision_follows_capability_unless_chosen(monkeypatch, features, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert Runtime.detect("cpu").precision == precision
    assert Runtime.detect("cpu", "fp16").precision == "fp16"


@pytest.mark.parametrize("device", ["cuda:99", "abacus"])
def test_an_absent_device_is_explained(device):
    with pytest.raises(zlavi.UnavailableError, match=f"Cannot use the device '{device}'"):
        Runtime.detect(device)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="torch has no oneDNN here")
@pytest.mark.parametrize(("instructions", "packed"), [("AVX512", True), ("AVX2", False)])
def test_layers_are_packed_where_it_pays_and_compute_the_same(instructions, packed, monkeypatch):
    monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: instructions)
    layers = torch.nn.Sequential(torch.nn.Linear(8, 16), transformers.pytorch_utils.Conv1D(4, 16))
    inputs = torch.randn(5, 3, 8).transpose(0, 1)
    expected = layers(inputs).detach()
    torch.testing.assert_close(Runtime("cpu", "fp32").prepare(layers)(inputs), expected)
    assert [isinstance(layer, PackedLinear) for layer in layers] == [packed, packed]


def test_a_folders_revision_follows_its_weights(tmp_path):
    first = Checkpoint.locate(tiny_models.encoder(tmp_path))
    assert Checkpoint.locate(str(tmp_path)) == first
    assert Checkpoint.locate(tiny_models.encoder(tmp_path, seed=1)) != first


def test_a_missing_model_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    for name, message in [
        ("nobody/nothing", "Cannot get the model 'nobody/nothing'"),
        (str(tmp_path / "absent"), "no model folder"),
        (str(tmp_path), "has no config.json"),
    ]:
        with pytest.raises(zlavi.UnavailableError, match=message):
            Checkpoint.locate(name)


def test_missing_or_damaged_weights_are_refused(tmp_path):
    model = tiny_models.joined(Model(tiny_models.encoder(tmp_path)))
    with pytest.raises(zlavi.UnavailableError, match=r"lacks 4 weights, such as classifier"):
        model.load(transformers.AutoModelForSequenceClassification)
    (tmp_path / "model.safetensors").write_bytes(b"<html>")
    with pytest.raises(zlavi.UnavailableError, match="Cannot load the model"):
        model.load(transformers.AutoModel)
