"""Every stage of `--preset best`, on tiny models."""

import pytest

import tiny_models
import zlavi
from swatches import Swatches


def test_every_scorer_votes_on_the_questions_that_suit_it(tmp_path, toy_registry):
    encoder = tiny_models.encoder(tmp_path / "encoder")
    options = {
        "encoders": dict.fromkeys(["quick", "careful", "multilingual"], encoder),
        "meanings": {"model": encoder},
        "nli": {"model": tiny_models.entailment(tmp_path / "nli")},
        "gpt": {"model": tiny_models.causal(tmp_path / "gpt")},
    }
    solver = zlavi.Solver(
        "best",
        registry=toy_registry("zlavi_imaginers", zlavi.Factory("swatches", Swatches)),
        vision=tiny_models.clip(tmp_path / "clip"),
        imaginers="swatches",
        candidates=2,
        on_demand=False,
        options=options,
    )
    rows = [
        {"text": "the quick brown fox", "choices": ["sport", "cooking"]},
        {"text": "what is the answer?", "choices": ["a red apple", "a green pear"]},
    ]
    topic, choice = solver.solve(rows).answers
    shared = {"encoders", "vision-text", "pictures", "nli", "gpt"}
    assert (set(topic.scores), set(choice.scores)) == (shared, shared | {"meanings"})
    assert (sum(topic.fused), sum(choice.fused)) == pytest.approx((1, 1))
