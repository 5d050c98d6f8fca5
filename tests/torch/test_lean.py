"""The default encoders give transformers' own tokens and embeddings, without importing it."""

import numpy as np
import pytest
import torch
import transformers

import zlavi
from zlavi_torch import Checkpoint, LeanText, Runtime, quantising

SIGLIP = "google/siglip-base-patch16-224"
TEXTS = [
    "The striker scored twice in the final.",
    "  WHAT?!  e-mail: a@b.org, 3.5% off <b> 1/2\n(today only)  ",
    "Café naïve — “über” 猫 🐈 l'été",
    " ".join(f"On day {day} the river rose and more roads were closed." for day in range(20)),
]


def plain(name, limit):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModel.from_pretrained(name)
    padding = "max_length" if name == SIGLIP else True
    inputs = tokenizer(
        TEXTS, padding=padding, truncation=True, max_length=limit, return_tensors="pt"
    )
    counts = [len(ids) for ids in tokenizer(TEXTS)["input_ids"]]
    if name == SIGLIP:
        return counts, model.get_text_features(**inputs).pooler_output, model.num_parameters()
    states = model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
    return counts, states.sum(dim=1), model.num_parameters()


@pytest.mark.parametrize(
    "name",
    [
        "sentence-transformers/all-MiniLM-L6-v2",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "intfloat/e5-small-v2",
        "sentence-transformers/all-mpnet-base-v2",
        pytest.param(SIGLIP, marks=pytest.mark.integration),
    ],
)
@torch.inference_mode()
def test_it_equals_transformers(name):
    limit = 64 if name == SIGLIP else 160
    counts, expected, size = plain(name, limit)
    least_cosines = {Runtime("cpu", "fp32"): 0.99999, Runtime("cpu", "bf16"): 0.999}
    if quantising.can_quantise():
        least_cosines[Runtime("cpu", "fp32", int8=True)] = 0.99
    for runtime, least in least_cosines.items():
        lean = LeanText.of(Checkpoint.locate(name), runtime, zlavi.Progress())
        assert (lean.count_tokens(TEXTS), lean.count_parameters()) == (counts, size)
        assert torch.cosine_similarity(lean.encode(TEXTS, limit).float(), expected).min() > least


@pytest.mark.skipif(not quantising.can_quantise(), reason="this processor has no int8 kernels")
@torch.inference_mode()
def test_a_quantised_row_does_not_depend_on_its_batch():
    torch.manual_seed(0)
    layer = torch.nn.Linear(64, 32)
    rows = torch.randn(2, 5, 64) * torch.tensor([1, 1000]).view(2, 1, 1)
    quantised = quantising.QuantisedLinear(layer)
    assert torch.equal(quantised(rows)[:1], quantised(rows[:1]))
    np.testing.assert_allclose(quantised(rows[:1]), layer(rows[:1]), atol=0.03)


@pytest.mark.skipif(not quantising.can_quantise(), reason="this processor has no int8 kernels")
@torch.inference_mode()
def test_a_huge_channel_does_not_round_the_others_away():
    torch.manual_seed(0)
    layer = torch.nn.Linear(64, 128)
    sample, rows = torch.randn(2, 20, 64) + 300 * torch.eye(64)[0]
    plain, smoothed = (quantising.QuantisedLinear(layer, one)(rows) for one in (None, sample))
    assert (smoothed - layer(rows)).std() < (plain - layer(rows)).std() / 10


def test_a_revision_without_safetensors_is_left_to_transformers(monkeypatch):
    monkeypatch.setattr(Checkpoint, "sizes", lambda *_: {})
    old = Checkpoint("sentence-transformers/all-mpnet-base-v2", "0" * 40)
    assert LeanText.of(old, Runtime("cpu", "fp32"), zlavi.Progress()) is None


def test_int8_is_only_for_auto_without_bf16(monkeypatch):
    monkeypatch.setattr("zlavi_torch.processor.has_fast_bf16", lambda: False)
    assert Runtime.detect("cpu").int8 == quantising.can_quantise()
    assert not Runtime.detect("cpu", "fp32").int8
