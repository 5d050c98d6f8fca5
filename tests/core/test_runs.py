import gzip
import json
from pathlib import Path

import pytest

import zlavi


@pytest.fixture
def saved(toy_solver, rows, labels, tmp_path):
    solver = toy_solver(scorers=["overlap", "overlap:entailment"])
    result = solver.solve([*rows, {"text": ""}], labels, task="plain", save=tmp_path / "run")
    return result, tmp_path / "run"


def test_a_run_comes_back_whole(saved):
    result, path = saved
    assert zlavi.load_run(path) == result


def test_fusing_again_gives_the_same_answers(saved):
    result, path = saved
    again = zlavi.fuse(zlavi.load_run(path))
    assert (again.answers, again.metrics, again.skipped) == (
        result.answers,
        result.metrics,
        result.skipped,
    )


def test_the_command_fuses_without_the_scorers_plugin(saved, cli, monkeypatch, tmp_path):
    monkeypatch.delenv("PYTHONPATH")
    output = tmp_path / "answers.jsonl"
    done = cli(
        "fuse", saved[1], "--fuser", "paper", "--scorer", "overlap", "--json", "--output", output
    )
    summary = json.loads(done.stdout)
    assert summary["metrics"]["accuracy"] == saved[0].parts["overlap"]["accuracy"]
    assert len(output.read_text().splitlines()) == summary["items"] == 61


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[: len(data) // 2], "Cannot read"),
        (lambda data: b"id,text", "Cannot read"),
        (lambda data: gzip.compress(gzip.decompress(data).rsplit(b"\n", 2)[0]), "incomplete"),
        (lambda data: gzip.compress(b'{"type":"zlavi-run","format":9}\n'), "run format 9"),
    ],
)
def test_a_bad_file_is_explained(saved, damage, message):
    path = saved[1]
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(zlavi.StorageError, match=message):
        zlavi.load_run(path)


def test_a_run_with_any_line_missing_is_refused(tmp_path):
    lines = (Path(__file__).parent / "run-format-1.jsonl").read_bytes().splitlines(keepends=True)
    for missing in range(len(lines)):
        (tmp_path / "run").write_bytes(
            gzip.compress(b"".join(lines[:missing] + lines[missing + 1 :]))
        )
        with pytest.raises(zlavi.StorageError, match="incomplete" if missing else "Cannot read"):
            zlavi.load_run(tmp_path / "run")


def test_a_result_without_its_answers_is_not_saved(toy_solver, rows, labels, tmp_path):
    result = toy_solver().solve(rows, labels, task="plain", keep_answers=False)
    with pytest.raises(zlavi.StorageError, match="0 answers for 60 rows"):
        zlavi.save_run(result, tmp_path / "run")


def test_format_1_still_opens(tmp_path):
    path = tmp_path / "run"
    path.write_bytes(gzip.compress((Path(__file__).parent / "run-format-1.jsonl").read_bytes()))
    run = zlavi.load_run(path)
    (answer,) = run.answers
    assert (answer.answer, answer.correct) == ("sport", True)
    assert list(answer.scores) == ["sbert", "vision-text", "pictures"]
    assert run.pictures[answer.imagined[0].pictures[0]].open().size == (128, 128)
    assert zlavi.fuse(run, "paper").answers[0].answer == "sport"
