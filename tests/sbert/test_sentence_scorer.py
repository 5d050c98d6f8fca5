import json
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer

import tiny_models
import zlavi
from published import live_and_published, paper_solver
from tiny_models import ask, joined
from zlavi import testing
from zlavi_sbert.scorer import SentenceScorer

QUESTION = ask("the quick brown fox", "a lazy dog", "cooking and football and politics", "sport")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_models.encoder(tmp_path_factory.mktemp("encoder"))


def cosines(embeddings):
    text, *options = zlavi.unit(np.asarray(embeddings))
    return np.array(options) @ text


def test_the_contract(folder):
    testing.check_scorer(joined(SentenceScorer(folder)))


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-5), ("auto", 0.01)])
def test_the_default_model_equals_sentence_transformers(precision, tolerance):
    scorer = joined(SentenceScorer(), precision=precision)
    expected = cosines(SentenceTransformer(scorer.model).encode([QUESTION.text, *QUESTION.options]))
    assert scorer.score([QUESTION])[0] == pytest.approx(expected, abs=tolerance)


def test_a_model_with_more_steps_runs_through_sentence_transformers(folder, tmp_path):
    from sentence_transformers.sentence_transformer.modules import Dense

    model = SentenceTransformer(folder)
    model.append(Dense(32, 8))
    model.save(str(tmp_path))
    expected = cosines(model.encode([QUESTION.text, *QUESTION.options]))
    assert joined(SentenceScorer(str(tmp_path))).score([QUESTION])[0] == pytest.approx(
        expected, abs=1e-5
    )


def test_simcse_takes_the_first_token_without_the_pooler(folder):
    context = zlavi.Context(zlavi.Settings(precision="fp32"))
    scorer = zlavi.Registry.installed().build("scorer", f"simcse:{folder}", zlavi.Scorer, context)
    inputs = scorer.tokenizer([QUESTION.text, *QUESTION.options], padding=True, return_tensors="pt")
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(folder)(**inputs).last_hidden_state
    assert scorer.score([QUESTION])[0] == pytest.approx(cosines(states[:, 0]), abs=1e-5)


@pytest.mark.parametrize("start", ["the quick brown fox " * 40, "漢字" * 200])
def test_the_end_of_a_long_text_counts_unless_it_is_cut(folder, start):
    questions = [ask(start + end * 20, "sport") for end in (" football", " cooking")]
    first, second = joined(SentenceScorer(folder)).score(questions)
    assert abs(first - second) > 1e-4
    cutting = joined(SentenceScorer(folder, whole_texts=False))
    first, second = cutting.score(questions)
    assert first == pytest.approx(second, abs=1e-6)
    assert cutting.context.counts["texts cut for sentencescorer"] == 2


def test_no_change_of_model_precision_or_pooling_returns_stale_scores(tmp_path):
    cache, seen = zlavi.Cache(), set()
    for seed, precision, pooling in [
        (0, "fp32", None),
        (0, "bf16", None),
        (0, "fp32", "cls"),
        (1, "fp32", None),
    ]:
        if seed or not seen:
            tiny_models.encoder(tmp_path, seed)
        scorer = joined(SentenceScorer(str(tmp_path), pooling), cache, precision=precision)
        seen.add(scorer.score([QUESTION])[0].tobytes())
    assert len(seen) == 4


@pytest.mark.integration
def test_scores_match_the_published_ones(shared_data):
    solver = paper_solver(shared_data, "sbert")
    for task in json.loads((shared_data / "published-scores/expected.json").read_text()):
        limit = 1 if task.startswith("vicomte") else 12
        for live, published in live_and_published(solver, shared_data, task, "sbert", limit):
            assert live == pytest.approx(published, abs=1e-4), task


@pytest.mark.integration
def test_a_cached_default_run_imports_no_model_library():
    solve = [
        "solve",
        "A late goal",
        "--label",
        "sport",
        "--label",
        "food",
        "--no-on-demand",
        "--json",
    ]
    command = [sys.executable, "-X", "importtime", "-m", "zlavi", *solve]
    cold, warm = (subprocess.run(command, capture_output=True, text=True, check=True) for _ in "12")
    assert json.loads(cold.stdout)["answers"] == json.loads(warm.stdout)["answers"]
    assert " torch\n" in cold.stderr
    assert " torch\n" not in warm.stderr
    assert " transformers\n" not in warm.stderr


def test_e5_gets_its_prefix_on_both_sides():
    scorer = joined(SentenceScorer("intfloat/e5-small-v2"))
    texts = [f"query: {text}" for text in (QUESTION.text, *QUESTION.options)]
    expected = cosines(SentenceTransformer(scorer.model).encode(texts))
    assert scorer.score([QUESTION])[0] == pytest.approx(expected, abs=1e-5)


def test_named_prompts_are_applied_as_the_library_does(folder, tmp_path):
    model = SentenceTransformer(folder, prompts={"query": "the question ", "document": "a "})
    model.save(str(tmp_path))
    expected = cosines(
        [model.encode_query(QUESTION.text), *model.encode_document(QUESTION.options)]
    )
    scores = joined(SentenceScorer(str(tmp_path))).score([QUESTION])[0]
    assert scores == pytest.approx(expected, abs=1e-5)
