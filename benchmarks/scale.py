"""Whole processes, from one text to a million rows."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.tools import Line, Process, command, data, loaded, python, sample

_TOY_PLUGIN = Path(__file__).parents[1] / "tests/toy"
_LABELS = ["sport", "politics", "cooking"]
_TEXTS = {"clear": "The striker scored twice in the final", "doubtful": "It all happened so fast"}


def _line(name: str, process: Process) -> Line:
    return {"Case": name, "Seconds": process.seconds, "Peak MB": process.megabytes}


def start_up() -> Iterator[Line]:
    """The best of three runs. Models are on disk; the cache is empty unless the case says so."""
    labels = [part for label in _LABELS for part in ("--label", label)]
    with TemporaryDirectory() as folder:
        for argument in ("--help", "plugins"):
            yield _line(f"`zlavi {argument}`", min(command(folder, argument) for _ in range(3)))
        program = "from transformers import pipeline; pipeline('zero-shot-classification', "
        program += f"'facebook/bart-large-mnli')({_TEXTS['clear']!r}, {_LABELS})"
        peer = min(python("-c", program, HF_HUB_OFFLINE=1) for _ in range(3))
        yield _line("One text through the pipeline, offline", peer)
        for name, text in _TEXTS.items():
            runs = (command(folder, "solve", text, *labels, "--no-cache") for _ in range(3))
            yield _line(f"One {name} text", min(runs))
        document = Path(folder, "document.jsonl")
        abstracts = (data() / "tuning/medical_abstracts.jsonl").read_text().splitlines()
        news = (one.text for one in sample("ag-news", 3000))
        text = " ".join([*(json.loads(line)["text"] for line in abstracts), *news])[:1_000_000]
        document.write_text(json.dumps({"text": text}))
        process = command(folder, "solve", "--input", document, *labels, "--no-cache")
        yield _line(f"One text of {len(text):,} characters", process)
        for name in ("All of Situation", "All of Situation again, cached"):
            yield _line(name, command(folder, "solve", "--task", "situation"))


def streaming() -> Iterator[Line]:
    """JSON Lines in and out with a trivial scorer, default wording and an empty cache."""
    for size in (100_000, 1_000_000):
        with TemporaryDirectory() as folder:
            source, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
            with source.open("w") as file:
                for number in range(size):
                    row = {"id": number, "text": f"Story {number} is about {_LABELS[number % 3]}"}
                    print(json.dumps(row), file=file)
            arguments = ["solve", "--input", source, "--output", output, "--scorer", "overlap"]
            arguments += ["--imaginer", "none", *(f"--label={label}" for label in _LABELS)]
            process = command(folder, *arguments, PYTHONPATH=_TOY_PLUGIN)
            yield _line(f"{size:,} rows", process) | {"Rows/s": size / process.seconds}


def large_index(size: int = 1_000_000, block: int = 50_000) -> Iterator[Line]:
    """The picture stage over an index of random embeddings."""
    random = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        path = Path(folder, "embeddings.npy")
        vectors = np.lib.format.open_memmap(path, "w+", np.float16, (size, 768))
        for start in range(0, size, block):
            vectors[start : start + block] = random.random((block, 768), np.float32) - 0.5
        Path(folder, "pictures.txt").write_text("".join(f"{row}.jpg\n" for row in range(size)))
        Path(folder, "model.txt").write_text("google/siglip-base-patch16-224")
        solver = loaded(imaginers=f"index:{folder}", on_demand=False)
        first, *others = sample("situation", 201)
        for questions in ([first], others):
            result = solver.solve([one.text for one in questions], first.options)
            yield {
                "Embeddings": f"{size:,}",
                "Texts": result.items,
                "Seconds": result.seconds["pictures"],
            }
