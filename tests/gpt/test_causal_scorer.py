import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import tiny_models
import zlavi
from tiny_models import ask, joined
from zlavi import testing
from zlavi_gpt.likelihood import BRANCHING
from zlavi_gpt.scorer import CausalScorer
from zlavi_gpt.tree import Span, prefix_trees

OPTIONS = (" sport", " a red apple", " a red pear", " a red", " cooking and politics and sport")


class Plain:
    """One forward pass for each option, through transformers' own loss."""

    def __init__(self, name):
        self.model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def loss(self, text, scored):
        ids = self.tokenizer(text, return_tensors="pt").input_ids
        labels = torch.full_like(ids, -100)
        labels[:, scored] = ids[:, scored]
        with torch.no_grad():
            return self.model(ids, labels=labels).loss.item(), int((labels[:, 1:] >= 0).sum())

    def total(self, prefix, option):
        loss, count = self.loss(prefix + option, slice(len(self.tokenizer(prefix).input_ids), None))
        return -loss * count


def continuing(prefix, options=OPTIONS, **more):
    return replace(ask("text", *options), completion=(zlavi.Completion(prefix, options, **more),))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_models.causal(tmp_path_factory.mktemp("gpt2"), "gpt2")


@pytest.mark.parametrize("architecture", [*sorted(BRANCHING), "bloom", "gemma2"])
def test_it_equals_one_plain_pass_for_each_option(tmp_path, architecture):
    # The longer prefixes end just inside, and well beyond, GPT-Neo's window of 256 tokens.
    prefixes = ["the answer is", *("the" + " fox" * count for count in (9, 35, 250, 300))]
    plain = Plain(tiny_models.causal(tmp_path, architecture))
    scores = joined(CausalScorer(str(tmp_path), "sum")).score([continuing(one) for one in prefixes])
    for prefix, found in zip(prefixes, scores, strict=True):
        assert found == pytest.approx([plain.total(prefix, one) for one in OPTIONS], abs=2e-4)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-3), ("auto", 0.1)])
def test_real_gpt2_equals_the_plain_pass(precision, tolerance):
    scorer = joined(CausalScorer("gpt2", "sum"), precision=precision)
    plain, prefix = Plain(scorer.model), "Question: What grows on trees?\nAnswer:"
    expected = [plain.total(prefix, option) for option in OPTIONS]
    assert scorer.score([continuing(prefix)])[0] == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(
    ("span", "suffix", "scored"),
    [("answer", "", slice(3, None)), ("first", "", slice(3, 4)), ("sequence", ".", slice(None))],
)
def test_the_papers_reciprocal_loss(folder, span, suffix, scored):
    plain, question = Plain(folder), continuing("the answer is", suffix=".", span=span)
    expected = [1 / plain.loss(f"the answer is{option}{suffix}", scored)[0] for option in OPTIONS]
    assert joined(CausalScorer(folder, "reciprocal")).score([question])[0] == pytest.approx(
        expected, 1e-4
    )


def test_an_option_that_merges_with_the_prefix_is_scored(folder):
    plain = Plain(folder)
    assert plain.tokenizer.tokenize("the foot" + "ball") == ["the", "Ġfootball"]
    (scores,) = joined(CausalScorer(folder, "sum")).score([continuing("the foot", ("ball", " is"))])
    assert scores == pytest.approx(
        [plain.total("the", " football"), plain.total("the foot", " is")]
    )


def test_the_prior_is_subtracted(folder):
    plain, question = Plain(folder), continuing("the fox is", neutral="answer")
    expected = [plain.total("the fox is", one) - plain.total("answer", one) for one in OPTIONS]
    assert joined(CausalScorer(folder, "prior")).score([question])[0] == pytest.approx(
        expected, abs=1e-4
    )


def test_letters_are_dealt_the_same_whatever_the_options_order(folder):
    plain, options = Plain(folder), ["sport", "cooking"]
    forward, backward = joined(CausalScorer(folder, "letters")).score(
        [ask("what?", *options[::step]) for step in (1, -1)]
    )
    assert forward == pytest.approx(backward[::-1], abs=1e-5)
    menus = [("sport", "cooking", "AB"), ("cooking", "sport", "BA")]
    assert list(forward) in [
        pytest.approx(
            [plain.total(f"what?\nA. {a}\nB. {b}\nAnswer:", f" {one}") for one in letters]
        )
        for a, b, letters in menus
    ]


def test_a_long_text_keeps_its_end(tmp_path):
    scorer = joined(CausalScorer(tiny_models.causal(tmp_path, "gpt2", positions=64), "sum"))
    first, second = scorer.score([continuing(start + " fox" * 500) for start in ("dog", "river")])
    assert first == pytest.approx(second, abs=1e-5)
    with pytest.raises(zlavi.InputError, match="no room for the text"):
        scorer.score([continuing("the", (" fox" * 100,))])


@pytest.mark.parametrize("method", ["blend", "reciprocal", "sum", "prior", "letters"])
def test_the_contract(folder, method):
    testing.check_scorer(joined(CausalScorer(folder, method)))


@given(st.lists(st.lists(st.integers(0, 2), min_size=2, max_size=6), min_size=1), st.integers(0, 9))
def test_each_token_is_predicted_from_exactly_what_precedes_it(sequences, limit):
    trees = prefix_trees((Span(tokens, 1) for tokens in sequences), limit)
    readings = [(tree, reading) for tree in trees for reading in tree.readings]
    for tokens, (tree, reading) in zip(sequences, readings, strict=True):
        visible = tree.visibility(len(tree.tokens))
        assert len(tree.tokens) <= limit or visible[-1].all()
        for end, (node, token) in enumerate(reading, start=2):
            assert [*np.array(tree.tokens)[visible[node]], token] == tokens[:end]
