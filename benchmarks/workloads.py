"""Long texts, many labels and one warm text. It uses only what release 0.1.0 has too.

So another release's Python can run this file, and ZLAVI_BASELINE_PYTHON may name one to compare.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from statistics import median

import zlavi

_LABELS = ["sport", "politics", "health", "business"]


def compared() -> Iterator[dict[str, object]]:
    """Seconds with the models loaded and an empty cache, each release in a process of its own."""
    ours = _measured_by(sys.executable)
    baseline = os.environ.get("ZLAVI_BASELINE_PYTHON")
    theirs = _measured_by(baseline) if baseline else {}
    for case, seconds in ours.items():
        before = {"Baseline": theirs[case], "Ratio": theirs[case] / seconds} if theirs else {}
        yield {"Case": case, "Seconds": seconds} | before


def _measured_by(python: str) -> dict[str, float]:
    # -P keeps this folder's modules from hiding others of the same name.
    done = subprocess.run([python, "-P", __file__], stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def _measure() -> dict[str, float]:
    tuning = Path(os.environ["ZLAVI_TEST_DATA"], "tuning")
    solver = zlavi.Solver(cache=False)
    # Short and long texts in doubt, which load every model.
    solver.solve(["An old song", "A quiet afternoon. " * 40], ["a song", "A song", "songs"])

    def seconds(texts: list[str], labels: list[str]) -> float:
        started = time.perf_counter()
        solver.solve(texts, labels)
        return time.perf_counter() - started

    def texts_of(name: str) -> list[str]:
        return [json.loads(line)["text"] for line in (tuning / f"{name}.jsonl").open()]

    def labels_of(name: str) -> list[str]:
        return (tuning / f"{name}.labels.txt").read_text().splitlines()

    long = [text for text in texts_of("medical_abstracts") if len(text.split()) >= 300][:25]
    pairs = product(labels_of("clinc150"), ["problem", "request", "question", "change"])
    many = [" ".join(pair) for pair in islice(pairs, 500)]
    short = texts_of("sib200_en")[:21]
    return {
        f"{len(long)} texts of 300 words or more": seconds(long, labels_of("medical_abstracts")),
        "10 texts with 500 new labels": seconds(texts_of("clinc150")[:10], many),
        "One text with 4 new labels": seconds(short[:1], _LABELS),
        "One more, the median of 20": median(seconds([text], _LABELS) for text in short[1:]),
    }


if __name__ == "__main__":
    print(json.dumps(_measure()))
