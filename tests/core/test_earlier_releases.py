"""What users stored with release 0.1.0 opens whole. Plain JSON and SQL say what it holds."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import zlavi

STORED = Path(__file__).parent / "stored-by-0.1.0"
LABELS = ["ripe fruit", "rough sea :: waves and tides", "night train"]
every_run = pytest.mark.parametrize("name", ["plain", "adapted", "examples-multi-label"])


def records(name):
    """The run's answers and its result, as written."""
    with gzip.open(STORED / f"{name}.run") as file:
        _header, *answers, result = map(json.loads, file)
    return answers, result


@every_run
def test_a_run_keeps_its_rows_answers_and_scores(name):
    answers, _ = records(name)
    run = zlavi.load_run(STORED / f"{name}.run")
    for answer, written in zip(run.answers, answers, strict=True):
        row = written["row"]
        assert (answer.id, answer.row.text) == (row["id"], row["text"])
        assert list(answer.row.descriptions) == row["descriptions"]
        assert answer.labels == [row["options"][index] for index in written.get("chosen", [])]
        assert list(answer.probabilities.values()) == written.get("fused", [])
        assert answer.confidence == max(written.get("fused", []), default=None)
        scores = written.get("scores", {})
        if adapted := scores.pop("adapted", None):  # It only repeated the probabilities.
            assert run.config.learned
            assert answer.fused == pytest.approx(np.exp(adapted))
        assert answer.scores == scores
        if "gold" in written:
            assert list(answer.gold.right) == written["gold"]["right"]


@every_run
def test_a_run_keeps_its_metrics_and_settings(name):
    _, written = records(name)
    run = zlavi.load_run(STORED / f"{name}.run")
    for field in ("items", "metrics", "parts", "confusions", "skipped", "counts", "seconds"):
        assert getattr(run, field) == written[field]
    for setting in ("adapt", "multi_label", "abstain_below", "seed"):
        assert getattr(run.config.settings, setting) == written["config"]["settings"][setting]
    assert run.config.fuser_options == written["config"]["fuser_options"]


@every_run
def test_a_run_can_be_fused_and_saved_again(name, tmp_path):
    run = zlavi.load_run(STORED / f"{name}.run")
    zlavi.save_run(run, tmp_path / "run")
    assert zlavi.load_run(tmp_path / "run") == run
    probabilities = zlavi.fuse(run, "paper").answers[0].probabilities
    assert max(probabilities, key=probabilities.get) == "ripe fruit"


@pytest.fixture
def cache(cache_dir):
    shutil.copy(STORED / "cache.sqlite", cache_dir)
    return zlavi.Cache(cache_dir)


def test_a_cache_keeps_every_entry(cache):
    with closing(sqlite3.connect(cache.path)) as database:
        written = dict(database.execute("SELECT kind, count(*) FROM entries GROUP BY kind"))
    assert {kind: count for kind, (count, _) in cache.usage().items()} == written
    vectors = cache.arrays("embeddings", {"model": "toy", "size": 3}).get(["a text"])
    assert vectors["a text"].tolist() == [0.5, -1, 2]
    assert cache.fact(("revision", "toy"), str, pytest.fail) == "abc123"


def test_cached_pictures_are_not_imagined_again(cache):
    class Swatch(zlavi.Imaginer):
        fingerprint = "swatch"

    imaginer = Swatch().within(zlavi.Context(cache=cache))
    [[red], [teal]] = imaginer.picture_ids(["red", "teal"])
    assert imaginer.picture(red).open().getpixel((0, 0)) == (255, 0, 0)
    assert (imaginer.picture(teal).origin, imaginer.picture(teal).credit) == ("teal", "CC0")


def test_cached_scores_are_not_computed_again(cache, toy_solver):
    answers = records("plain")[0][:9]
    solver = toy_solver(fuser="paper")
    result = solver.solve([one["row"]["text"] for one in answers], LABELS, task="plain")
    assert [one.scores["overlap"] for one in result.answers] == [
        one["scores"]["overlap"] for one in answers
    ]
    assert cache.usage()["scores"][0] == len(answers)
