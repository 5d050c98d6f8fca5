"""Each back end on the device and in the precision that nox names, against the processor in fp32.

The models are real architectures with random weights, so nothing is downloaded.
"""

import os

import numpy as np
import pytest

import tiny_models
import zlavi
from swatches import Swatches
from synthesis import random_dalle, random_diffusers
from synthesis.drawing import generator
from tiny_models import ask, joined
from zlavi_clip.through_open_clip import OpenClipVision
from zlavi_clip.through_transformers import TransformersVision
from zlavi_gpt.scorer import CausalScorer
from zlavi_nli.scorer import EntailmentScorer
from zlavi_sbert.scorer import SentenceScorer

TESTED = {
    "device": os.environ.get("ZLAVI_TEST_DEVICE", "cpu"),
    "precision": os.environ.get("ZLAVI_TEST_PRECISION", "bf16"),
}
TOLERANCE = {"fp32": 1e-3, "fp16": 0.02, "bf16": 0.1}[TESTED["precision"]]
QUESTIONS = [
    ask("the quick brown fox", "sport", "a red apple", "the river bank"),
    ask("dog", "a", "b"),
]
PROMPTS = [zlavi.Prompt("a red apple", 1), zlavi.Prompt("a flood", 2)]


def assert_agree(scores_under):
    tested, reference = (np.concatenate(scores_under(**settings)) for settings in (TESTED, {}))
    assert tested == pytest.approx(reference, abs=TOLERANCE * max(abs(reference)))


def vision_scores(vision):
    scorers = vision.scorers([Swatches().within(vision.context)], text=True)
    return [row for scorer in scorers for row in scorer.score(QUESTIONS)]


@pytest.mark.parametrize(
    ("scorer", "build"),
    [
        (SentenceScorer, tiny_models.encoder),
        (EntailmentScorer, tiny_models.entailment),
        (CausalScorer, tiny_models.causal),
    ],
)
def test_the_language_scorers_beside_clip(scorer, build, tmp_path):
    folder = build(tmp_path)
    assert_agree(lambda **settings: joined(scorer(folder), **settings).score(QUESTIONS))


def test_clip(tmp_path):
    folder = tiny_models.clip(tmp_path)
    assert_agree(lambda **settings: vision_scores(joined(TransformersVision(folder), **settings)))


def test_open_clip(tmp_path, monkeypatch):
    model = tiny_models.open_clip(tmp_path, monkeypatch)
    assert_agree(lambda **settings: vision_scores(joined(OpenClipVision(model), **settings)))


def pixels(spec, options=None, **settings):
    pictures = generator(spec, options=options, **settings).draw(PROMPTS)
    return np.array([np.asarray(picture.open(), float) for picture in pictures]) / 255


def test_diffusion(tmp_path):
    spec, options = f"synthesis:{random_diffusers.save_stable_diffusion(tmp_path)}", {"steps": 1}
    assert abs(pixels(spec, options, **TESTED) - pixels(spec, options)).mean() < TOLERANCE / 2


def test_dalle_mini(tmp_path, monkeypatch):
    """One token changed by rounding changes all later ones, so only the statistics can agree."""
    from zlavi_dalle_mini.library import models

    monkeypatch.setattr(models.vqgan_detokenizer, "Decoder", random_dalle.small_pixel_decoder)
    spec = f"dalle-mini:{random_dalle.save_dalle(tmp_path)}"
    tested, reference = pixels(spec, **TESTED), pixels(spec)
    assert (tested.mean(), tested.std()) == pytest.approx(
        (reference.mean(), reference.std()), abs=0.03
    )
