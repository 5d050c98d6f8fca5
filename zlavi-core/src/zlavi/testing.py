"""Contract checks for a plugin's tests. Each raises `AssertionError`, naming the broken rule."""

import copy
import dataclasses
import inspect
import pickle
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import get_args

import click
import numpy as np

import zlavi
from zlavi import Card, Floats, Question, Row

ROWS = (
    Row("1", "The crane lifted a beam", ("machine", "bird"), word="crane", attribute="shape"),
    Row("2", "A ripe banana", ("red", "yellow", "blue"), word="banana", attribute="color"),
    Row(
        "3", "{0} <b>über</b> 猫 🐈 100%", ("a, b", "{x}", "猫", "7"), word="猫", attribute="color"
    ),
)
"""Sample rows that suit every kind of question, the last with awkward characters."""

_TEXTS = tuple(sample.text for sample in ROWS)
_BASES = {
    "task": (zlavi.Task,),
    "imaginer": (zlavi.Imaginer,),
    "scorer": (zlavi.Scorer, zlavi.Vision),
    "fuser": (zlavi.Fuser,),
    "learner": (zlavi.Learner,),
    "executor": (zlavi.Executor,),
    "format": (zlavi.Format,),
}


def check_plugin(plugin: object) -> None:
    """Check a plugin's module, and that all its factories load and have well-formed options."""
    _require(hasattr(plugin, "ZLAVI_API"), f"The plugin must set ZLAVI_API = {zlavi.API_VERSION}.")
    registry = zlavi.Registry()
    try:
        registry.add(plugin)
        targets = [entry.load() for entry in registry.entries]
    except Exception as error:  # pluggy, the registry and the plugin all have their own types.
        raise AssertionError(f"The plugin does not load: {error}") from error
    _require(targets, "The plugin registers nothing. Is each hook marked @zlavi.hookimpl?")
    _require(not registry.problems, " ".join(registry.problems))
    for (kind, factory, *_), target in zip(registry.entries, targets, strict=True):
        about = f"The {kind} {factory.name!r}"
        _require(re.fullmatch(r"[^\s:/=]+", factory.name), f"{about} cannot be typed as a name.")
        _require(factory.summary, f"{about} has no summary for `zlavi plugins`.")
        if kind == "command":
            _require(isinstance(target, click.Command), f"{about} is no click.Command.")
            continue
        if kind == "loader":
            _require(callable(target), f"{about} is no function.")
            continue
        if kind in ("weight", "preset"):
            _require(isinstance(target, Mapping), f"{about} is no mapping.")
            continue
        right_base = isinstance(target, type) and issubclass(target, _BASES[kind])
        _require(right_base, f"{about} is no subclass of zlavi.{_BASES[kind][0].__name__}.")
        _require(not inspect.isabstract(target), f"{about} lacks an abstract method.")
        options = {option.name for option in dataclasses.fields(target)}
        for name in filter(None, [factory.argument, *factory.defaults]):
            _require(name in options, f"{about} has no option {name!r}. Is it a @dataclass?")


def check_task(task: zlavi.Task, rows: Sequence[Row] = ()) -> None:
    """Check the wording of `rows`: by default the task's first items, or else the samples."""
    if not rows and type(task).items is not zlavi.Task.items:
        items = list(islice(task.items(), 50))
        rows = [item.row for item in items]
        _require(rows, "The task's data set is empty.")
        _require(len({row.id for row in rows}) == len(rows), "The task's items repeat an id.")
        for item in items:
            within = set(item.gold.right if item.gold else ()) <= set(range(len(item.row.options)))
            _require(within, f"The gold answer of item {item.row.id} is none of its options.")
    for row in rows or ROWS:
        question, about = task.question(row), f"The question of row {row.id}"
        _require(question.id == row.id, f"{about} must keep the row's id.")
        _require(question == task.question(row), f"{about} is worded differently each time.")
        for view in ("similarity", "entailment", "completion", "quiz", "captions"):
            phrasings = getattr(question, view)
            _require(phrasings or view == "quiz", f"{about} has no {view} phrasing.")
            for worded in (question, *phrasings):
                complete = len(worded.options) == len(row.options)
                _require(complete, f"{about} must word each option once, for {view} too.")
                hashable = isinstance(phrasings, tuple) and isinstance(worded.options, tuple)
                _require(hashable, f"{about} is a cache key, so it must hold tuples, not lists.")


def check_imaginer(
    imaginer: zlavi.Imaginer,
    texts: Sequence[str] = _TEXTS,
    encoder: zlavi.Encoder | None = None,
) -> None:
    """Check the pictures for `texts`, of which one at least must have some. No model is needed."""
    _check_fingerprint(imaginer)
    found = list(imaginer.candidates(texts, encoder or _ColourEncoder()))
    _require(len(found) == len(texts), "The imaginer must give candidates for each text.")
    _require(any(len(ids) for ids, *_ in found), "No pictures: pass texts that the imaginer knows.")
    for text, (ids, vectors, *_) in zip(texts, found, strict=True):
        _require(len(ids) == len(vectors), f"Each picture of {text!r} needs one vector.")
        _require(all(map(_is_unit, vectors)), f"The vectors of {text!r} must have length one.")
        for picture in map(imaginer.picture, ids):
            _require(picture.origin, f"A picture of {text!r} has no origin.")
            _colours(picture)
    if isinstance(imaginer, zlavi.Generator):
        prompts = [imaginer.prompt(text, 0) for text in texts]
        together, alone = imaginer.draw(prompts)[-1], imaginer.draw(prompts[-1:])[0]
        if together and alone:
            same = np.allclose(_colours(together), _colours(alone), atol=0.01)
            _require(same, "A picture must depend only on its prompt and seed.")


def check_scorer(scorer: zlavi.Scorer, questions: Sequence[Question] = ()) -> None:
    """Check the card, and the scores of `questions`: by default the samples, plainly worded."""
    questions = questions or [Question.plain(row) for row in ROWS]
    card = scorer.card
    _require(card.role and card.stage >= 0, "The card needs a role, and no negative cost.")
    _require(card.scale in get_args(zlavi.Scale), f"The card's scale {card.scale!r} is unknown.")
    if not scorer.caches_itself:
        _check_fingerprint(scorer)

    def scored(batch: Sequence[Question]) -> Floats:
        ids, widths = [one.id for one in batch], [len(one.options) for one in batch]
        scores = zlavi.Scores(ids, [one.kind for one in batch], widths)
        try:
            scores.add(scorer.name, card, scorer.score(batch))
        except zlavi.ZlaviError as error:
            raise AssertionError(str(error)) from error
        return scores.raw[scorer.name][scores.options]

    tolerance = 0.1 if card.precision in ("bf16", "fp16") else 1e-3
    together, alone = scored(questions), np.concatenate([scored([one]) for one in questions])
    same = np.allclose(together, alone, rtol=tolerance, atol=tolerance, equal_nan=True)
    _require(same, "A question's scores must not depend on chance or on the rest of its batch.")
    _require(len(scorer.explain(questions)) == len(questions), "Explain each question, or none.")
    if (vectors := scorer.embed(questions)) is not None:
        complete = len(vectors) == len(questions) and all(map(_is_unit, vectors))
        _require(complete, "The scorer must embed each question as a vector of length one.")


def check_fuser(fuser: zlavi.Fuser) -> None:
    """Check the probabilities for rows of differing widths, with gaps in the vision scores."""
    language = [[0.1, 0.9], [0.8, 0.2, 0.1], [0.1, 0.2, 0.9, 0.3]]
    vision = [[0.1, 0.3], [np.nan] * 3, [0.1, np.nan, 0.3, 0.1]]

    def scores_of(rows: slice) -> zlavi.Scores:
        widths = [len(row) for row in language[rows]]
        scores = zlavi.Scores(["1", "2", "3"][rows], ["topic"] * len(widths), widths)
        card = Card(role="similarity", scale="cosine", parameters=10**8, spread=0.3)
        scores.add("language", card, language[rows])
        card = Card(role="pictures", scale="cosine", parameters=10**8, spread=0.1)
        scores.add("vision", card, [np.ma.masked_invalid(row) for row in vision[rows]])
        return scores

    scores = scores_of(slice(None))
    fused = fuser.fuse(scores)
    _require(np.shape(fused) == scores.options.shape, "The result must be rows by options.")
    _require((fused >= 0).all(), "Probabilities cannot be negative or NaN. See Scores.filled.")
    _require(not fused[~scores.options].any(), "The padding of shorter rows must be zero.")
    _require(np.allclose(fused.sum(axis=1), 1), "Each row's probabilities must add up to one.")
    _require(fused.argmax(axis=1).tolist() == [1, 0, 2], "The option that all prefer must win.")
    same = np.allclose(fuser.fuse(scores_of(slice(1))), fused[:1, :2])
    _require(same, "A row's probabilities must not depend on other rows.")
    same = np.allclose(pickle.loads(pickle.dumps(fuser)).fuse(scores), fused)
    _require(same, "A copy with the same options must fuse alike: executors send one to workers.")


def check_learner(learner: zlavi.Learner) -> None:
    """Check what it learns of three clusters, from examples, unlabelled rows, and both."""
    random = np.random.default_rng(0)
    right = np.eye(3, dtype=bool)[np.arange(90) % 3]
    embeddings = zlavi.unit(right @ np.eye(3, 8) + random.normal(size=(90, 8)) / 5)
    beliefs = zlavi.Beliefs(zlavi.softmax(right + random.normal(size=(90, 3))), np.ones(90))
    everything = zlavi.Evidence(Question.plain(ROWS[1]), False, beliefs, embeddings)  # noqa: FBT003
    rows, given = everything.take(slice(30, None)), copy.deepcopy(everything.beliefs)
    for examples, unlabelled in ((30, 0), (0, 60), (30, 60), (1, 0)):
        about = f"With {examples} examples and {unlabelled} unlabelled rows,"
        labelled = everything.take(slice(examples))
        learnt = learner.learn(labelled, right[:examples], rows.take(slice(unlabelled)))
        revised, fit = learnt.revise(rows)
        _require(np.shape(revised) == (60, 3), f"{about} the result must be rows by options.")
        valid = (revised >= 0).all() and np.allclose(revised.sum(axis=1), 1)
        _require(valid, f"{about} each row's probabilities must add up to one.")
        valid = np.shape(fit) == (60,) and ((fit >= 0) & (fit <= 1)).all()
        _require(valid, f"{about} each row's fit must be a probability.")
        same = np.array_equal(given.probabilities, beliefs.probabilities)
        _require(same, f"{about} it changed the beliefs that it was given.")
        same = np.allclose(learnt.revise(rows.take(slice(1)))[0], revised[:1], atol=1e-4)
        _require(same, f"{about} a row's probabilities must not depend on other rows.")
        twin = dataclasses.replace(learnt).within(learner.context).holding(learnt.arrays)
        same = np.allclose(twin.revise(rows).probabilities, revised, atol=1e-4)
        _require(same, f"{about} all that it learnt must be in its options or `arrays`.")


class _ColourEncoder:
    """Embeds a picture as a tiny copy of itself, and every text alike."""

    model = revision = fingerprint = "zlavi.testing"

    def queries(self, texts: Sequence[str]) -> Floats:
        return zlavi.unit(np.ones((len(texts), 48)))

    def hubness(self, pictures: Floats) -> Floats:
        return np.zeros(len(pictures))

    def embed_pictures(
        self, ids: Sequence[str], load: Callable[[str], zlavi.Picture]
    ) -> dict[str, Floats]:
        return {id_: zlavi.unit(1 + _colours(load(id_))) for id_ in ids}


def _colours(picture: zlavi.Picture) -> Floats:
    try:
        image = picture.open()
    except zlavi.UnreadablePictureError as error:
        raise AssertionError(str(error)) from error
    levels: Floats = np.asarray(image.resize((4, 4)), dtype=float).ravel() / 255
    return levels


def _check_fingerprint(component: zlavi.Component) -> None:
    twin = copy.copy(component).within(component.context, component.name)
    shelves = [zlavi.Cache().arrays("", one.fingerprint).prefix for one in (component, twin)]
    _require(len(set(shelves)) == 1, "Equal options must give an equal fingerprint, for the cache.")


def _is_unit(vector: Floats) -> bool:
    return bool(np.isclose(np.linalg.norm(vector), 1, atol=0.01))


def _require(condition: object, message: str) -> None:
    if not condition:
        raise AssertionError(message)
