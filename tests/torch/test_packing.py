import copy

import pytest
import torch
import transformers

from zlavi_torch import Runtime
from zlavi_torch.packing import PackedLinear

pytestmark = pytest.mark.skipif(
    not torch.backends.mkldnn.is_available(), reason="torch has no oneDNN here"
)
FP32 = Runtime("cpu", "fp32")


@pytest.fixture(autouse=True)
def avx512(monkeypatch):
    """An AVX2 machine packs nothing, and would hide every fault."""
    monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: "AVX512")
    monkeypatch.delenv("ONEDNN_MAX_CPU_ISA", raising=False)


def packs_and_computes_the_same():
    layers = torch.nn.Sequential(torch.nn.Linear(8, 16), transformers.pytorch_utils.Conv1D(4, 16))
    inputs = torch.randn(5, 3, 8).transpose(0, 1)
    expected = layers(inputs).detach()
    torch.testing.assert_close(FP32.prepare(layers)(inputs), expected)
    return [isinstance(layer, PackedLinear) for layer in layers]


def test_layers_are_packed_only_where_it_pays(monkeypatch):
    assert all(packs_and_computes_the_same())
    with monkeypatch.context() as limited:
        limited.setenv("ONEDNN_MAX_CPU_ISA", "avx2")
        assert not any(packs_and_computes_the_same())
    monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: "AVX2")
    assert not any(packs_and_computes_the_same())


@pytest.mark.parametrize("operator", ["_reorder_linear_weight", "_linear_pointwise"])
@pytest.mark.parametrize("change", ["gone", "other arguments"])
def test_layers_stay_plain_if_torch_changes_its_private_operators(monkeypatch, operator, change):
    def changed(only_argument):
        return only_argument

    def gone(*arguments):
        return torch.ops.mkldnn.no_such_operator

    monkeypatch.setattr(torch.ops.mkldnn, operator, gone if change == "gone" else changed)
    assert not any(packs_and_computes_the_same())


@pytest.mark.parametrize("shape", [(8,), (0, 8), (2, 0, 8), (2, 1, 3, 8)])
def test_a_packed_layer_passes_for_a_linear_one(shape):
    plain = torch.nn.Linear(8, 4)
    [packed] = FP32.prepare(torch.nn.Sequential(copy.deepcopy(plain)))
    inputs = torch.randn(shape)
    assert isinstance(packed, torch.nn.Linear)
    assert torch.equal(packed.weight, plain.weight)
    assert torch.equal(packed.bias, plain.bias)
    torch.testing.assert_close(packed(input=inputs), plain(inputs))


@pytest.mark.parametrize("architecture", ["mamba", "umt5", "deberta", "longformer"])
def test_models_that_read_their_layers_weights_compute_the_same(architecture):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": 9}
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(architecture, **sizes)
    )
    encoder = model.encoder if architecture == "umt5" else model
    tokens = torch.tensor([[3, 4, 5, 6]])
    with torch.inference_mode():
        expected = encoder.eval()(tokens).last_hidden_state
        found = FP32.prepare(encoder)(tokens).last_hidden_state
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)
