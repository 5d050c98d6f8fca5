"""Write this folder's files. Run it here with release 0.1.0, and tests/toy on PYTHONPATH."""

import itertools
import tempfile
from pathlib import Path

from PIL import Image

import zlavi

LABELS = ["ripe fruit", "rough sea :: waves and tides", "night train"]
TOPICS = ["ripe fruit", "rough sea", "night train"]
FORMS = ["a {0} day", "the {1} again", "{0} {1} at last", "no {1} in Zürich", "so {0} 🌊"]
ROWS = [
    {"id": f"row-{number}", "text": f"{form.format(*topic.split())} {when}", "label": topic}
    for number, (when, form, topic) in enumerate(
        itertools.product(["today", "this week", "in May"], FORMS, TOPICS)
    )
]
SEVERAL = [
    {"text": "ripe fruit on the night train", "label": ["ripe fruit", "night train"]},
    {"text": "rough sea all week", "label": ["rough sea"]},
    {"text": "nothing to see", "label": ["night train"]},
]


class Swatch(zlavi.Imaginer):
    fingerprint = "swatch"

    def imagine(self, text, count):
        return [zlavi.Picture.from_image(Image.new("RGB", (4, 4), text), text, "CC0")]


def save(name, rows, *, examples=None, **settings):
    solver = zlavi.Solver(imaginers="none", cache=False, **settings)
    solver.solve(rows, LABELS, task="plain", examples=examples, save=f"{name}.run")


if __name__ == "__main__":
    both = ["overlap", "overlap:entailment"]
    save("plain", [*ROWS[:9], {"id": "empty", "text": ""}], scorers=both, abstain_below=0.5)
    save("adapted", ROWS, scorers="overlap", adapt=True)
    save("examples-multi-label", SEVERAL, scorers=both, examples=ROWS[:12], multi_label=True)

    with tempfile.TemporaryDirectory() as folder:
        solver = zlavi.Solver(scorers="overlap", imaginers="none", cache_dir=folder)
        solver.solve(ROWS[:9], LABELS, task="plain")
        cache = zlavi.Cache(Path(folder))
        Swatch().within(zlavi.Context(cache=cache)).picture_ids(["red", "teal"])
        cache.arrays("embeddings", {"model": "toy", "size": 3}).put({"a text": [0.5, -1, 2]})
        cache.fact(("revision", "toy"), str, lambda: "abc123")
        with cache.transaction() as database:
            database.execute("VACUUM INTO 'cache.sqlite'")
