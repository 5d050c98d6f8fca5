"""Learning from examples beside SetFit, and compact classifiers beside model2vec's."""

import json
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import zlavi
from benchmarks.tools import Line, command, data, loaded, timed
from scripts.learning_sets import LabelledSet

_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_FEW_LABELS = ("sst2", "tweet_sentiment", "trec", "emotion")


def setfit() -> Iterator[Line]:
    """Eight examples for each label, with both models loaded and no cache."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    solver, lines = loaded(), []
    solver.solve("A dull film", ["positive", "negative"])  # Opposed labels load one more model.
    for name in _FEW_LABELS:
        labelled = LabelledSet.read(data() / "tuning", name)
        drawn = labelled.each_label(8, seed=0)
        examples, rest = labelled.rows(drawn), labelled.rows(~drawn)
        ours, lesson = timed(solver.learn, labels=labelled.labels, examples=examples)

        truth = labelled.right.argmax(axis=1)
        columns = {"text": [row["text"] for row in examples], "label": truth[drawn].tolist()}
        model = SetFitModel.from_pretrained(_MINILM)
        with TemporaryDirectory() as folder:
            quiet = {"show_progress_bar": False, "save_strategy": "no", "report_to": "none"}
            arguments = TrainingArguments(folder, **quiet)
            trainer = Trainer(model, arguments, train_dataset=Dataset.from_dict(columns))
            with redirect_stdout(sys.stderr):  # Its log would land among the table's lines.
                theirs, _ = timed(trainer.train)
        predicted = model.predict([row["text"] for row in rest], as_numpy=True)
        lines.append(
            {
                "zlavi, accuracy": solver.solve(rest, lesson).metrics["accuracy"],
                "SetFit, accuracy": 100 * float(np.mean(predicted == truth[~drawn])),
                "zlavi, seconds": ours,
                "SetFit, seconds": theirs,
            }
        )
        yield {"Set": name} | lines[-1]
    yield {"Set": "Mean"} | {name: fmean(line[name] for line in lines) for name in lines[0]}


def compact() -> Iterator[Line]:
    """Headlines with 41 labels. A student's speed does not depend on how many taught it."""
    source, labels = (data() / f"large/huffpost_large.{end}" for end in ("jsonl", "labels.txt"))
    lines = source.read_text("utf-8").splitlines(keepends=True)
    texts = [json.loads(line)["text"] for line in lines]
    with TemporaryDirectory() as folder:
        path, million, output = (Path(folder, name) for name in ("student", "in.jsonl", "o.jsonl"))
        # Not in this process, whose memory would count towards its children's peaks.
        sample = "--input", source, "--labels", labels, "--limit", 1000
        command(folder, "learn", *sample, "--compact", "--save", path)
        with million.open("w", encoding="utf-8") as file:
            file.writelines(islice(cycle(lines), 1_000_000))
        # An installed package has its bytecode, so the first run writes it.
        compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        solve = folder, "solve", "--classifier", path
        one = min(command(*solve, texts[0], **compiled) for _ in range(4))
        yield _line("One text, from a cold process", 1, *one)
        for rows, file in ((len(texts), source), (1_000_000, million)):
            process = command(*solve, "--input", file, "--output", output, **compiled)
            yield _line("The command, JSON Lines in and out", rows, *process)
        seconds, result = timed(zlavi.load_classifier(path).solve, texts)
    yield _line("`Classifier.solve`", len(texts), seconds)
    peer = _model2vec(texts[:1000], [answer.answer for answer in result.answers[:1000]])
    yield _line("model2vec's `predict`", len(texts), timed(peer.predict, texts)[0])


def _model2vec(texts: list[str], answers: list[str]) -> Any:
    """Its own classifier, on the same vocabulary and vectors."""
    from model2vec import StaticModel
    from model2vec.train import StaticModelForClassification
    from tokenizers import Tokenizer

    from zlavi_learn.compact.vocabulary import Vocabulary

    vocabulary = Vocabulary.load(_MINILM)
    static = StaticModel(vocabulary.vectors, Tokenizer.from_str(vocabulary.definition))
    model = StaticModelForClassification.from_static_model(model=static)
    return model.fit(texts, answers, max_epochs=1, min_epochs=1).to_pipeline()


def _line(case: str, rows: int, seconds: float, megabytes: float | str = "") -> Line:
    rate = rows / seconds if rows > 1 else ""
    return {"Case": case, "Rows": rows, "Seconds": seconds, "Rows/s": rate, "Peak MB": megabytes}
