"""Runs made from given scores, with no model."""

import numpy as np
from msgspec.structs import replace
from PIL import Image

import zlavi

ROLES = {"pictures": "pictures", "vision-text": "vision-text", "adapt": "adaptation"}
PETS = ("cat", "dog")
CAT, DOG = [1.0, 0.0], [0.0, 1.0]


def answer(number, right, scores, options=PETS, *, text=None, group="", imagined=()):
    """A row with raw scores by scorer, which `run_of` has yet to fuse."""
    row = zlavi.Row(str(number), f"text {number}" if text is None else text, tuple(options))
    gold = None if right is None else zlavi.Gold((right,), group)
    if not row.text:
        return zlavi.Answer(row, gold)
    given = {name: values for name, values in scores.items() if values is not None}
    return zlavi.Answer(row, gold, "topic", (), [0.0] * len(options), given, list(imagined))


def run_of(answers, *, task="pets", sizes=None, pictures=None, **settings):
    names = dict.fromkeys(name for one in answers for name in one.scores)
    cards = {
        name: zlavi.Card(
            role=ROLES.get(name.partition(":")[0], "similarity"),
            model="vision" if name in ROLES else name,
            parameters=int((sizes or {}).get(name, 100)),
        )
        for name in names
    }
    chosen = zlavi.Settings(**{"fuser": "paper", "on_demand": False} | settings)
    config = zlavi.Config(settings=chosen, task=task, scorers=cards)
    empty = {
        name: {} for name in ("metrics", "parts", "confusions", "skipped", "counts", "seconds")
    }
    draft = zlavi.Result(items=len(answers), config=config, answers=answers, **empty)
    return replace(zlavi.fuse(draft), pictures=pictures or {})


def believed(id_, right, text=None, *, kind="topic", row=None, **probabilities):
    """A row on which the one scorer gives each label this probability. `right` names the gold."""
    labels = tuple(probabilities)
    scores = {"sbert": np.log(list(probabilities.values())).tolist()}
    made = answer(id_, None, scores, labels, text=text)
    gold = None if right is None else zlavi.Gold(tuple(map(labels.index, right.split())))
    return replace(made, row=replace(made.row, **row or {}), gold=gold, kind=kind)


def votes(group="", **marks):
    """Rows whose right answer is "cat". A scorer's marks: + is right, - wrong and . skipped."""
    scores = {"+": CAT, "-": DOG, ".": None}
    return [
        answer(
            f"{group}{number}",
            0,
            {name: scores[mark] for name, mark in zip(marks, row, strict=True)},
            group=group,
        )
        for number, row in enumerate(zip(*marks.values(), strict=True))
    ]


def picture(colour, origin="", credit=""):
    return zlavi.Picture.from_image(Image.new("RGB", (8, 8), colour), origin, credit).thumbnail()


def rows_of(comparison, analysis):
    (table,) = (table for table in comparison.tables if table.analysis == analysis)
    return table.rows
