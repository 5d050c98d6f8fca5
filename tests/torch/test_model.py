from dataclasses import dataclass

import pytest
import transformers

import tiny_models
import zlavi
from zlavi_torch import Checkpoint, Model


@dataclass
class Signed(Model, zlavi.Scorer):
    sign: int = 1
    login: str | None = zlavi.secret()

    def score(self, questions):
        return [[self.sign * len(option) for option in one.options] for one in questions]


def test_a_subclasss_option_is_not_answered_from_the_cache_of_another(tmp_path, toy_registry):
    registry = toy_registry("zlavi_scorers", zlavi.Factory("signed", Signed, "", argument="model"))
    scorer = f"signed:{tiny_models.encoder(tmp_path)}"

    def answer(sign):
        options = {"signed": {"sign": sign}}
        solver = zlavi.Solver(registry=registry, scorers=scorer, imaginers="none", options=options)
        return solver.solve(["a text"], ["ox", "elephant"]).answers[0].answer

    assert [answer(1), answer(-1)] == ["elephant", "ox"]


def test_a_new_secret_keeps_the_cache(tmp_path):
    folder = tiny_models.encoder(tmp_path)
    first, second = (tiny_models.joined(Signed(folder, login=login)) for login in ("a", "b"))
    assert first.fingerprint == second.fingerprint


@pytest.mark.integration
def test_our_own_models_keep_the_cache_keys_of_the_first_release(monkeypatch):
    from zlavi_clip.through_transformers import TransformersVision
    from zlavi_gpt.scorer import CausalScorer
    from zlavi_nli.scorer import EntailmentScorer

    weights = Checkpoint("someone/model", "abc")
    monkeypatch.setattr(Checkpoint, "locate", lambda name: weights)
    vision = tiny_models.joined(TransformersVision(keep=3, refine=False))
    causal = tiny_models.joined(CausalScorer(method="sum"))
    entailment = tiny_models.joined(EntailmentScorer())
    assert vision.fingerprint == ["TransformersVision", weights, "fp32"]
    assert causal.network_fingerprint == ["CausalScorer", weights, "fp32"]
    assert entailment.network_fingerprint == ["EntailmentScorer", weights, "fp32"]


def test_missing_or_damaged_weights_are_refused(tmp_path):
    model = tiny_models.joined(Model(tiny_models.encoder(tmp_path)))
    with pytest.raises(zlavi.UnavailableError, match=r"lacks 4 weights, such as classifier"):
        model.load(transformers.AutoModelForSequenceClassification)
    (tmp_path / "model.safetensors").write_bytes(b"<html>")
    with pytest.raises(zlavi.UnavailableError, match="Cannot load the model"):
        model.load(transformers.AutoModel)
