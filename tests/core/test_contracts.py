"""A stranger's plugin extends every step, with no change to the core."""

import gzip
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

import zlavi
import zlavi_toy
from zlavi import Factory, testing


class Initials(zlavi.Scorer):
    """Cheaper than the toy's overlap, and of the same family."""

    card = zlavi.Card(role="similarity", cost=0.1, spread=0.1)

    def score(self, questions):
        return [[float(one[0] == q.text[0]) for one in q.options] for q in questions]


class Rhyme(zlavi.Scorer):
    card = zlavi.Card(role="reranker", cost=5, spread=0.5)

    def score(self, questions):
        return [[float(one[-2:] == q.text[-2:]) for one in q.options] for q in questions]


class Riddles(zlavi.Task):
    def question(self, row):
        return zlavi.Question.plain(row, kind="riddle")


class Shouted(zlavi.Format):
    def read(self, file):
        return [zlavi.Table(enumerate(file.path.read_text().lower().split("!"), start=1))]


@dataclass
class Commonest(zlavi.Learner):
    shares: list[float] = field(default_factory=list)

    def learn(self, examples, right, unlabelled):
        return Commonest(right.mean(axis=0).tolist())

    def revise(self, rows):
        return rows.beliefs._replace(probabilities=np.tile(self.shares, (len(rows.embeddings), 1)))


@dataclass
class Remote(zlavi.Fuser):
    pin: str = zlavi.secret("")
    api_key: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    url: str = ""
    max_tokens: int = 0

    def fuse(self, scores):
        assert (self.pin, self.api_key) == ("hush1", "hush2")
        return scores.softmax(scores.filled("overlap"))


class InProcess(zlavi.Executor):
    batch_rows = 20_000

    def map(self, make_worker, jobs):
        return map(pickle.loads(pickle.dumps(make_worker))(), jobs)


def hook(*factories):
    return zlavi.hookimpl(lambda: factories)


POET = {"scorers": ["overlap", "initials", "rhyme"], "imaginers": ["none"]}
PLUGIN = SimpleNamespace(
    ZLAVI_API=1,
    zlavi_scorers=hook(Factory("initials", Initials, "."), Factory("rhyme", Rhyme, ".")),
    zlavi_tasks=hook(Factory("riddles", Riddles, ".")),
    zlavi_weights=hook(Factory("riddle", {"similarity": 0.01, "reranker": 5}, ".")),
    zlavi_formats=hook(Factory("shout", Shouted, ".")),
    zlavi_presets=hook(Factory("poet", POET, ".")),
    zlavi_learners=hook(Factory("commonest", Commonest, ".")),
    zlavi_fusers=hook(Factory("remote", Remote, ".", argument="pin")),
    zlavi_executors=hook(Factory("here", InProcess, ".")),
)


@pytest.fixture
def registry():
    registry = zlavi.Registry.installed()
    registry.add(PLUGIN)
    return registry


def test_the_plugin_passes_the_checks():
    testing.check_plugin(PLUGIN)
    testing.check_scorer(Rhyme())


@pytest.mark.integration
def test_a_cheaper_scorer_goes_first_and_a_new_family_is_asked_in_doubt(registry):
    solver = zlavi.Solver("poet", registry=registry)
    sure, unsure = solver.solve(["cup", "fog"], ["cat", "dog"], task="plain").answers
    assert (sure.answer, list(sure.scores)) == ("cat", ["initials"])
    assert (unsure.answer, list(unsure.scores)) == ("dog", ["initials", "overlap", "rhyme"])


@pytest.mark.integration
@pytest.mark.parametrize("executor", [None, "here"])
def test_a_new_kind_of_question_has_its_own_weights(registry, executor):
    solver = zlavi.Solver("poet", registry=registry, executor=executor)
    for task, expected in {"plain": "cat", "riddles": "dog"}.items():
        assert solver.solve("cog", ["cat", "dog"], task=task).answers[0].answer == expected


def test_a_format_and_a_learner_take_effect(registry, tmp_path):
    (tmp_path / "in.shout").write_text("CAT!DOG")
    solver = zlavi.Solver("poet", registry=registry, learner="commonest")
    request = {"data": tmp_path / "in.shout", "labels": ["cat", "dog"], "task": "plain"}
    before = solver.solve(**request).answers
    after = solver.solve(**request, examples=[{"text": "cat", "label": "dog"}]).answers
    assert [one.answer for one in before + after] == ["cat", "dog", "dog", "dog"]
    assert [one.scores for one in before] == [one.scores for one in after]


def test_the_core_and_one_file_are_enough():
    from zlavi.engine import builtin

    registry = zlavi.Registry()
    registry.add(builtin, "zlavi-core")
    registry.add(zlavi_toy)
    solver = zlavi.Solver(registry=registry, scorers="overlap", imaginers="none")
    result = solver.solve(["a dog", {"text": "a cat", "label": "cat"}], ["cat", "dog"])
    assert [answer.answer for answer in result.answers] == ["dog", "cat"]
    assert (result.items, result.gold_items, result.labels) == (2, 1, {"cat": 1, "dog": 1})


@pytest.mark.integration
def test_adapting_keeps_every_row_of_a_large_batch(toy_solver, registry, rows, labels):
    solver = toy_solver(registry=registry, executor="here", adapt=True)
    assert solver.solve(rows, labels, task="plain").items == len(rows)


@pytest.mark.integration
def test_an_adapted_run_fuses_again_with_its_learning_and_new_emphasis(toy_solver, rows, labels):
    def fused(result):
        return np.array([answer.fused for answer in result.answers])

    run = toy_solver(adapt=True).solve(rows, labels, task="plain")
    assert fused(zlavi.fuse(run)) == pytest.approx(fused(run))
    sharper = zlavi.fuse(run, options={"calibrated": {"emphasis": {"similarity": 3}}})
    assert fused(sharper).max(axis=1).mean() > fused(run).max(axis=1).mean()
    zero_shot = toy_solver().solve(rows, labels, task="plain")
    assert fused(zlavi.fuse(run, scorers=["overlap"])) == pytest.approx(fused(zero_shot))


def test_secrets_are_used_but_recorded_nowhere(toy_solver, registry, tmp_path):
    options = {
        "api_key": "hush2",
        "headers": {"Authorization": "hush3", "Accept": "kept"},
        "url": "https://me:hush4@example.org/",
        "max_tokens": 7,
    }
    solver = toy_solver(registry=registry, fuser="remote:hush1", options={"remote": options})
    result = solver.solve("a cat", ["cat", "dog"], task="plain", save=tmp_path / "run")
    assert "hush" not in json.dumps(result.summary())
    assert b"hush" not in gzip.decompress((tmp_path / "run").read_bytes())
    kept = {"headers": {"Accept": "kept"}, "url": "https://example.org/", "max_tokens": 7}
    assert result.config.fuser_options == result.config.settings.options["remote"] == kept


def test_options_of_an_unused_component_are_checked_and_mentioned(toy_solver, registry, caplog):
    with pytest.raises(zlavi.InputError, match="'remote' has no option 'ulr'"):
        toy_solver(registry=registry, options={"remote": {"ulr": "x"}})
    toy_solver(registry=registry, options={"remote": {"url": "x"}})
    assert "options for 'remote' have no effect" in caplog.text


def test_a_solver_pickles_with_the_plugins_added_by_hand(registry):
    solver = zlavi.Solver("poet", registry=registry)
    request = {"data": "fog", "labels": ["cat", "dog"], "task": "riddles"}
    answers = solver.solve(**request).answers
    assert pickle.loads(pickle.dumps(solver)).solve(**request).answers == answers


def test_threads_keep_their_own_counts(toy_solver):
    solver = toy_solver(fuser="paper")

    def count(size):
        texts = [f"{size} {number}" for number in range(size)]
        return solver.solve(texts, ["a", "b"], task="plain").counts["scored by overlap"]

    sizes = range(1000, 1008)
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(count, sizes)) == list(sizes)


def test_a_scorer_sees_only_the_questions_that_suit_it(toy_solver, toy_registry):
    class Picky(Rhyme):
        def suits(self, question):
            return question.text.endswith("og")

    registry = toy_registry("zlavi_scorers", Factory("picky", Picky))
    solver = toy_solver(registry=registry, scorers=["overlap", "picky"], on_demand=False)
    result = solver.solve(["fog", "hat"], ["cat", "dog"], task="plain")
    assert ["picky" in answer.scores for answer in result.answers] == [True, False]
    assert "picky" not in solver.solve("hat", ["cat", "dog"], task="plain").config.scorers


@pytest.mark.integration
def test_pictures_that_are_the_only_evidence_are_always_asked(toy_solver):
    scorers = ["overlap:vision-text", "overlap:pictures"]
    result = toy_solver(scorers=scorers).solve("cat", ["cat", "dog"], task="plain")
    assert list(result.answers[0].scores) == scorers


def test_multi_label_metrics_agree_with_scikit_learn():
    metrics = pytest.importorskip("sklearn.metrics")
    from zlavi.engine.metrics import MultiLabelTally

    truth, given = np.random.default_rng(0).random((2, 200, 4)) < 0.3
    blank = zlavi.Answer(zlavi.Row("1", "text", tuple("abcd")), independent=True)
    tally = MultiLabelTally()
    for right, chosen in zip(truth, given, strict=True):
        gold = zlavi.Gold(tuple(np.flatnonzero(right)))
        indices, fused = tuple(np.flatnonzero(chosen)), chosen.astype(float).tolist()
        answer = replace(blank, gold=gold, chosen=indices, fused=fused, none_applies=not indices)
        tally.add(answer, gold)
    found = tally.metrics()
    assert found["exact_match"] == pytest.approx(100 * metrics.accuracy_score(truth, given))
    assert found["micro_f1"] == pytest.approx(100 * metrics.f1_score(truth, given, average="micro"))
    assert found["f1"] == pytest.approx(100 * metrics.f1_score(truth, given, average="macro"))
