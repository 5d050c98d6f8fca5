"""Each check names the rule that a broken component breaks."""

import os
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

import zlavi
from zlavi import Factory, testing

PLAIN = zlavi.Question.plain
ROW = testing.ROWS[0]


def made(base, **members):
    return type("Broken", (base,), {"__module__": __name__, **members})()


def plugin(*factories, hook="zlavi_imaginers", api=1):
    return SimpleNamespace(ZLAVI_API=api, **{hook: zlavi.hookimpl(lambda: factories)})


def square(colour="red", origin="test"):
    return zlavi.Picture.from_image(Image.new("RGB", (8, 8), colour), origin)


def zeros(_, questions):
    return [[0] * len(question.options) for question in questions]


def total(scores):
    return sum(map(scores.filled, scores.cards))


GOOD = Factory("good", zlavi.Imaginer, "Fine")


@pytest.mark.parametrize(
    ("broken", "rule"),
    [
        (SimpleNamespace(), "must set ZLAVI_API"),
        (plugin(GOOD, api=2), "written for plugin API 2"),
        (plugin(GOOD, hook="zlavi_imaginer"), "unknown hook"),
        (plugin(), "registers nothing"),
        (plugin(GOOD, GOOD), "Several plugins"),
        (plugin(Factory("a:b", zlavi.Imaginer, "x")), "cannot be typed"),
        (plugin(Factory("a", zlavi.Imaginer)), "no summary"),
        (plugin(Factory("a", "zlavi:Missing", "x")), "Cannot load"),
        (plugin(Factory("a", dict, "x")), "no subclass of zlavi.Imaginer"),
        (plugin(Factory("a", zlavi.Generator, "x")), "abstract method"),
        (plugin(Factory("a", zlavi.Imaginer, "x", argument="size")), "no option 'size'"),
        (plugin(GOOD, hook="zlavi_commands"), "no click.Command"),
    ],
)
def test_broken_plugins(broken, rule):
    with pytest.raises(AssertionError, match=rule):
        testing.check_plugin(broken)


@pytest.mark.parametrize(
    ("members", "rule"),
    [
        ({"question": lambda _, row: replace(PLAIN(row), id="")}, "keep the row's id"),
        ({"question": lambda _, row: PLAIN(row, os.urandom(8).hex())}, "differently each time"),
        ({"question": lambda _, row: replace(PLAIN(row), captions=())}, "no captions phrasing"),
        ({"question": lambda _, row: PLAIN(row).narrowed([0])}, "each option once"),
        ({"question": lambda _, row: PLAIN(replace(row, options=[*row.options]))}, "not lists"),
        ({"items": lambda _: []}, "empty"),
        ({"items": lambda _: [zlavi.Item(ROW)] * 2}, "repeat an id"),
        ({"items": lambda _: [zlavi.Item(ROW, zlavi.Gold((2,)))]}, "none of its options"),
    ],
)
def test_broken_tasks(members, rule):
    with pytest.raises(AssertionError, match=rule):
        testing.check_task(made(zlavi.Task, **{"question": lambda _, row: PLAIN(row)} | members))


@pytest.mark.parametrize(
    ("members", "rule"),
    [
        ({"imagine": lambda *_: []}, "No pictures"),
        ({"imagine": lambda *_: [square(origin="")]}, "no origin"),
        ({"imagine": lambda *_: [zlavi.Picture(b"<html>", "page")]}, "Cannot read the picture"),
        ({"fingerprint": property(object.__repr__)}, "equal fingerprint"),
        ({"candidates": lambda *_: []}, "for each text"),
        ({"candidates": lambda *_: [zlavi.Candidates(["a"], [])] * 3}, "needs one vector"),
        ({"candidates": lambda *_: [zlavi.Candidates(["a"], [np.ones(4)])] * 3}, "length one"),
    ],
)
def test_broken_imaginers(members, rule):
    with pytest.raises(AssertionError, match=rule):
        testing.check_imaginer(made(zlavi.Imaginer, **members))


def test_a_generator_whose_pictures_depend_on_the_batch():
    broken = made(zlavi.Generator, draw=lambda _, some: [square(80 * len(some))] * len(some))
    with pytest.raises(AssertionError, match="only on its prompt and seed"):
        testing.check_imaginer(broken)


@pytest.mark.parametrize(
    ("members", "rule"),
    [
        ({"card": zlavi.Card(cost=-1)}, "no negative cost"),
        ({"card": zlavi.Card(scale="logit")}, "scale 'logit' is unknown"),
        ({"score": lambda _, some: [[0, 0]] * len(some)}, "2 scores for the 3 options"),
        ({"score": lambda _, some: [[np.nan] * len(q.options) for q in some]}, "non-finite"),
        ({"score": lambda _, some: [[len(some)] * len(q.options) for q in some]}, "its batch"),
        ({"explain": lambda *_: []}, "Explain each question"),
        ({"embed": lambda _, some: np.ones((len(some), 4))}, "length one"),
    ],
)
def test_broken_scorers(members, rule):
    with pytest.raises(AssertionError, match=rule):
        testing.check_scorer(made(zlavi.Scorer, **{"score": zeros} | members))


@pytest.mark.parametrize(
    ("fuse", "rule"),
    [
        (lambda _, scores: scores.softmax(total(scores)).T, "rows by options"),
        (lambda _, scores: scores.softmax(sum(scores.raw.values())), "NaN"),
        (lambda _, scores: zlavi.softmax(total(scores)), "padding"),
        (lambda _, scores: total(scores) * scores.options, "add up to one"),
        (lambda _, scores: scores.softmax(-total(scores)), "must win"),
        (lambda _, scores: scores.softmax(total(scores) / total(scores).std()), "other rows"),
    ],
)
def test_broken_fusers(fuse, rule):
    with pytest.raises(AssertionError, match=rule):
        testing.check_fuser(made(zlavi.Fuser, fuse=fuse))


class Forgetful(zlavi.Fuser):
    sharpness = 1

    def fuse(self, scores):
        return scores.softmax(self.sharpness * total(scores))


def test_a_fuser_with_state_outside_its_options():
    fuser = Forgetful()
    testing.check_fuser(fuser)
    fuser.sharpness = 5
    with pytest.raises(AssertionError, match="executors send one"):
        testing.check_fuser(fuser)
