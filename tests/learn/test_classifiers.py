"""`zlavi learn`, and the file that it saves."""

import json
import pickle
import subprocess
import sys
import zipfile
from dataclasses import dataclass

import msgspec
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge

import zlavi
from zlavi import testing
from zlavi_learn import archive, learn
from zlavi_learn.compact.regression import balance, regress
from zlavi_learn.compact.student import Bags, tf_idf
from zlavi_learn.compact.vocabulary import model_for
from zlavi_learn.prototypes import Prototypes

LABELS = {"cat": "purr", "dog": "", "bird": ""}
TOY = ["--scorer", "overlap", "--imaginer", "none", "--fuser", "paper"]


@pytest.fixture(params=["full", "compact"])
def teach(request, toy, pets, vocabulary, tmp_path):
    """Save either kind of classifier as `pets.zlavi`."""
    kind = {"compact": True, "vocabulary": vocabulary} if request.param == "compact" else {}
    defaults = {"data": pets(300, seed=2), "labels": LABELS, "save": tmp_path / "pets.zlavi"}
    return lambda **more: learn(**toy | kind | defaults | {"adapt": True} | more)


def fused(result):
    return np.array([answer.fused for answer in result.answers])


def jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_a_new_process_gives_the_same_answers(teach, pets, cli, tmp_path):
    rows = pets(200, seed=1, noise=0.3)
    classifier = teach(examples=pets(120, noise=0.3), target_accuracy=0.9)
    expected = classifier.solve(rows)
    source = jsonl(tmp_path / "in.jsonl", rows)
    done = cli("solve", "--classifier", tmp_path / "pets.zlavi", "--input", source)
    found = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(one["answer"], one["confidence"]) for one in found] == [
        (one.answer, one.confidence) for one in expected.answers
    ]
    assert expected.counts["abstained"] > 20
    assert expected.metrics["accuracy_answered"] > 90
    assert (fused(pickle.loads(pickle.dumps(classifier)).solve(rows)) == fused(expected)).all()
    eager = zlavi.load_classifier(tmp_path / "pets.zlavi", abstain_below=0)
    assert "abstained" not in eager.solve(rows).counts


def test_a_saved_classifier_answers_as_solve_does(toy, pets, tmp_path):
    rows = pets(50, seed=1)
    classifier = learn(labels=LABELS, examples=pets(20), save=tmp_path / "file", **toy)
    expected = zlavi.solve(rows, LABELS, examples=pets(20), **toy)
    assert fused(classifier.solve(rows)) == pytest.approx(fused(expected))


def test_the_inputs_gold_teaches_nothing(teach, pets, tmp_path):
    teach(data=[row | {"label": "cat"} for row in pets(300, seed=2)], save=tmp_path / "misled")
    classifier = teach()
    assert (tmp_path / "misled").read_bytes() == (tmp_path / "pets.zlavi").read_bytes()
    assert classifier.solve(pets(200, seed=1)).metrics["accuracy"] > 90


def test_the_file_holds_no_text_and_nothing_of_this_machine(teach, pets, tmp_path):
    examples = [*pets(9), {"text": "Jo Bloggs owes us a bone", "label": "dog"}]
    teach(examples=examples, cache_dir=tmp_path / "private")
    with zipfile.ZipFile(tmp_path / "pets.zlavi") as file:
        content = b"".join(map(file.read, file.namelist()))
    for private in ("Bloggs", "private", pets(1, seed=2)[0]["text"]):
        assert private.encode() not in content


def test_several_labels_for_a_row(teach, pets):
    def pairs(seed):
        return [
            {"text": f"{a['text']} {b['text']}", "labels": sorted({a["label"], b["label"]})}
            for a, b in zip(pets(150, seed), pets(150, seed + 1), strict=True)
        ]

    classifier = teach(data=pairs(0), examples=pairs(2), multi_label=True)
    assert classifier.solve(pairs(4)).metrics["micro_f1"] > 90


def test_a_run_can_be_saved_and_fused_again(teach, pets, tmp_path):
    result = teach().solve([*pets(20, seed=1), {"text": "?"}], save=tmp_path / "run")
    assert fused(zlavi.fuse(zlavi.load_run(tmp_path / "run"))) == pytest.approx(fused(result))


def test_what_it_has_learnt_cannot_be_changed(teach, tmp_path):
    classifier = teach()
    with pytest.raises(zlavi.InputError, match="'multi_label' cannot be changed"):
        zlavi.load_classifier(tmp_path / "pets.zlavi", multi_label=True)
    with pytest.raises(zlavi.InputError, match="takes no examples"):
        classifier.solve("purr", examples=[{"text": "purr", "label": "cat"}])
    with pytest.raises(zlavi.InputError, match="Row 1 has"):
        classifier.solve([{"text": "a", "mine": ["b", "c"]}], columns={"choices": "mine"})


@pytest.fixture
def saved(toy, pets, tmp_path):
    learn(examples=pets(9), save=tmp_path / "saved", **toy)
    return tmp_path / "saved"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(place=st.floats(0, 1, exclude_max=True), cut=st.booleans())
def test_damage_is_refused_or_harmless(saved, place, cut):
    data, damaged = bytearray(saved.read_bytes()), saved.with_name("damaged")
    index = int(place * len(data))
    data[index] ^= 0x55
    damaged.write_bytes(data[:index] if cut else data)
    try:
        found = zlavi.load_classifier(damaged).solve("purr")
    except zlavi.StorageError as error:
        assert "Cannot read" in str(error)  # noqa: PT017
    else:
        assert found.answers == zlavi.load_classifier(saved).solve("purr").answers


def test_a_member_that_the_archive_has_lost_is_missed(saved):
    saved.write_bytes(saved.read_bytes().replace(b"matrix.npy", b"matrix.np_"))
    with pytest.raises(zlavi.StorageError, match="Cannot read .*matrix.npy"):
        zlavi.load_classifier(saved)


def test_a_newer_format_and_a_pickle_are_refused(saved):
    header, _ = archive.read(saved)
    with zipfile.ZipFile(saved, "w") as file:
        file.writestr("classifier.json", msgspec.json.encode(replace(header, arrays=("matrix",))))
        with file.open("matrix.npy", "w") as member:
            np.save(member, np.array([print]))
    with pytest.raises(zlavi.StorageError, match="Object arrays cannot be loaded"):
        zlavi.load_classifier(saved)
    with zipfile.ZipFile(saved, "w") as file:
        file.writestr("classifier.json", '{"format": 2}')
    with pytest.raises(zlavi.StorageError, match="format 2: upgrade zlavi"):
        zlavi.load_classifier(saved)


@dataclass
class Favourite(zlavi.Learner):
    index: int = 0
    api_key: str = ""

    def learn(self, examples, right, unlabelled):
        return Favourite(int(right.sum(axis=0).argmax()), self.api_key)

    def revise(self, rows):
        return rows.beliefs._replace(probabilities=np.eye(3)[[self.index] * len(rows.embeddings)])


class Forgetful(zlavi.Learner):
    index = 0
    revise = Favourite.revise

    def learn(self, examples, right, unlabelled):
        self.index = 2
        return self


def test_a_strangers_learner_is_saved_or_refused(toy, toy_registry, tmp_path):
    factories = zlavi.Factory("favourite", Favourite), zlavi.Factory("forgetful", Forgetful)
    arguments = toy | {"labels": LABELS, "examples": [{"text": "a", "label": "dog"}]}
    arguments |= {"registry": toy_registry("zlavi_learners", *factories)}
    options = {"favourite": {"api_key": "hush"}}
    classifier = learn(learner="favourite", options=options, save=tmp_path / "good", **arguments)
    assert classifier.solve("cat").answers[0].answer == "dog"
    assert classifier.lesson.learner.api_key == "hush"
    assert "hush" not in repr(archive.read(tmp_path / "good"))
    with pytest.raises(zlavi.StorageError, match="'forgetful' cannot be saved"):
        learn(learner="forgetful", save=tmp_path / "bad", **arguments)
    assert not (tmp_path / "bad").exists()


@pytest.mark.integration
def test_a_models_revision_is_pinned(tmp_path, monkeypatch):
    from zlavi_torch import Checkpoint

    model = "sentence-transformers/all-MiniLM-L6-v2"
    arguments = {"scorers": f"sbert:{model}", "imaginers": "none", "save": tmp_path / "file"}
    classifier = learn(labels=["cat", "dog"], **arguments)
    revision, asked, locate = Checkpoint.locate(model).revision, [], Checkpoint.locate
    monkeypatch.setattr(Checkpoint, "locate", lambda name: asked.append(name) or locate(name))
    assert classifier.solve("It barks").answers[0].answer == "dog"
    assert asked == [f"{model}@{revision}"]


def test_the_command_teaches_a_student_that_needs_no_heavy_library(cli, pets, vocabulary, tmp_path):
    source, path = jsonl(tmp_path / "in.jsonl", pets(600, noise=0.2)), tmp_path / "file"
    labels = [f"--label={label}" for label in LABELS]
    compact = ["--compact", "--vocabulary", vocabulary]
    done = cli("learn", "--input", source, *labels, *compact, *TOY, "--save", path, "--json")
    assert 75 < json.loads(done.stdout)["compact"]["agreement"] < 100
    program = (
        "import sys, zlavi;"
        "print(zlavi.load_classifier(sys.argv[1]).solve('bark bone').answers[0].answer,"
        "*{'torch', 'transformers', 'scipy', 'huggingface_hub'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program, path], text=True) == "dog\n"


def test_a_student_is_calibrated_by_examples(toy, pets, vocabulary, tmp_path):
    arguments = toy | {"compact": True, "vocabulary": vocabulary, "save": tmp_path / "file"}
    classifier = learn(pets(600, 2, noise=0.5), examples=pets(150, noise=0.5), **arguments)
    result = classifier.solve(pets(2000, seed=1, noise=0.5))
    accuracy = pytest.approx(result.metrics["accuracy"], abs=7)
    assert 100 * np.mean([answer.confidence for answer in result.answers]) == accuracy
    assert classifier.lesson.validation.accuracy == accuracy


def test_the_student_is_scikit_learns_ridge_on_its_tf_idf():
    random = np.random.default_rng(0)
    counts = csr_array(random.poisson(0.3, (80, 40)).astype(np.float32))
    weighting = TfidfTransformer(sublinear_tf=True).fit(counts)
    bags = tf_idf(Bags(counts.data, counts.indices, counts.indptr), weighting.idf_)
    features = csr_array(tuple(bags), counts.shape)
    assert features.toarray() == pytest.approx(weighting.transform(counts).toarray(), abs=1e-6)

    vectors, weights = random.normal(size=(40, 5)) / 2, random.integers(1, 4, 80)
    beliefs = zlavi.Beliefs(random.dirichlet([1, 1, 1], 80), random.random(80))
    table = regress(features, vectors, beliefs, weights)
    both = np.hstack([features.toarray(), features @ vectors])
    targets = np.column_stack([np.sqrt(beliefs.probabilities), beliefs.fit]) - table.offsets
    expected = Ridge(0.5, fit_intercept=False).fit(both, targets, weights).predict(both)
    assert table(features) - table.offsets == pytest.approx(expected, abs=0.01)


def test_a_student_gives_each_label_as_often_as_its_teacher():
    random = np.random.default_rng(0)
    teacher = random.dirichlet([3, 2, 1], 2000)
    timid = np.column_stack([np.sqrt(teacher + teacher.mean(axis=0)) / 2, np.ones(2000)])
    wanted, before, after = (
        np.bincount(one[:, :3].argmax(axis=1))
        for one in (teacher, timid, timid + balance(timid, teacher))
    )
    assert before != pytest.approx(wanted, abs=200)
    assert after == pytest.approx(wanted, abs=20)


def test_the_contract_check_tells_the_two_apart():
    testing.check_learner(Prototypes())
    testing.check_learner(Favourite())
    with pytest.raises(AssertionError, match="in its options or `arrays`"):
        testing.check_learner(Forgetful())


def test_other_scripts_get_the_multilingual_vocabulary():
    assert "multilingual" in model_for(["货物还没有到", "Where is it?"])
    assert "multilingual" not in model_for(["Où est mon colis ? 😀", "42"])
