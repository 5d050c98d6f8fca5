"""The default wording: one recipe for each kind of question, chosen on the tuning sets."""

from functools import lru_cache

from msgspec.structs import replace

import zlavi
from zlavi import Completion, Contrast, Phrasing, Question, Unpictured
from zlavi_tasks.names import spelt, usual_description
from zlavi_tasks.templates import definitions, described, filled, phrasings

_TOPIC_STATEMENTS = (
    "{}",
    "This text is about {}.",
    "A news image of {}.",
    "The topic is {}.",
    "A question about {}.",
)
_TOPIC_CAPTION = "A news image of {}."
_VERDICTS = (
    ("negative", "positive"),
    ("terrible", "excellent"),
    ("bad", "good"),
    ("I hate it", "I love it"),
    ("very disappointing", "very pleasing"),
)


def topic(row: zlavi.Row, captions: tuple[str, ...] = ()) -> Question:
    """Several templates are averaged, which costs nothing: all rows share their labels.

    `captions` replace the labels for the vision model.
    """
    text, names, lead = row.text, _spelt(row.options), "This text is about"
    labels = _described(names, row.descriptions)
    return Question(
        row.id,
        "topic",
        text,
        row.options,
        similarity=phrasings(text, labels, *_TOPIC_STATEMENTS),
        entailment=phrasings(text, labels, "This example is {}."),
        completion=(Completion(f"Text: {text}\n{lead}", filled(" {}", names), neutral=lead),),
        quiz=(Phrasing(f"Text: {text}\nQuestion: Which category fits this text best?", labels),),
        captions=phrasings(text, captions or labels, _TOPIC_CAPTION),
    )


def rating(row: zlavi.Row, ranks: tuple[float, ...]) -> Question:
    """A grade is put as its end of the scale, and the fuser places it."""
    verdicts = _verdicts(ranks)
    question = topic(replace(row, options=verdicts[0], descriptions=()))
    similarity = (one for some in verdicts for one in phrasings(row.text, some, *_TOPIC_STATEMENTS))
    return replace(question, options=row.options, similarity=tuple(similarity))


@lru_cache(maxsize=256)
def _spelt(labels: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(spelt, labels))


@lru_cache(maxsize=256)
def _described(labels: tuple[str, ...], descriptions: tuple[str, ...]) -> tuple[str, ...]:
    given = descriptions or [""] * len(labels)
    about = tuple(one or usual_description(label) for label, one in zip(labels, given, strict=True))
    return described(zlavi.Row("", "", labels, about))


@lru_cache(maxsize=16)
def _verdicts(ranks: tuple[float, ...]) -> list[tuple[str, ...]]:
    return [
        tuple(bad if rank < 0 else good if rank > 0 else "neutral" for rank in ranks)
        for bad, good in _VERDICTS
    ]


def choice(row: zlavi.Row) -> Question:
    """The options are pictured."""
    answers, stem = described(row), f"Question: {row.text}"
    return Question(
        row.id,
        "choice",
        row.text,
        row.options,
        similarity=(Phrasing(row.text, answers),),
        entailment=phrasings(stem, answers, "The answer is {}."),
        completion=(Completion(f"{stem}\nAnswer:", filled(" {}", answers), neutral="Answer:"),),
        quiz=(Phrasing(stem, answers),),
        captions=(Contrast(row.text, answers),),
        pictured="options",
    )


def sense(row: zlavi.Row) -> Question:
    """Each sense is put as its definition, as a dictionary entry and by name."""
    text, word, meanings = row.text, row.word, definitions(row)
    entries = tuple(f"{word}: {meaning}" for meaning in meanings)
    names = tuple(name if word in name else f"{word} ({name})" for name in row.options)
    lead = f'Here the word "{word}" refers to'
    return Question(
        row.id,
        "sense",
        text,
        row.options,
        similarity=tuple(
            Phrasing(context, senses)
            for context in dict.fromkeys([text, _around_the_word(row)])
            for senses in (meanings, entries, names)
        ),
        entailment=(
            Phrasing(text, tuple(f"The {word} mentioned before means {name}." for name in names)),
        ),
        completion=(Completion(f"{text}\n{lead}", filled(" {}", row.options), neutral=lead),),
        quiz=(),
        captions=(Phrasing(text, entries),),
        pictured="options",
    )


def _around_the_word(row: zlavi.Row) -> str:
    """Where the word occurs again, perhaps in another sense, the text is cut halfway to it."""
    if row.position is None:
        return row.text
    tokens, word = row.text.split(), row.word.casefold()
    places = [n for n, token in enumerate(tokens) if token.casefold().strip(".,;:!?") == word]
    start = max(((n + row.position) // 2 + 1 for n in places if n < row.position), default=0)
    end = min(
        ((n + row.position + 1) // 2 for n in places if n > row.position), default=len(tokens)
    )
    return row.text if end - start == len(tokens) else " ".join(tokens[start:end])


def property_of(row: zlavi.Row) -> Question:
    """The thing is pictured. The text tower knows it best in captions that name it."""
    thing, attribute, values = row.text, row.attribute, described(row)
    asked = f"What is the usual {attribute} of {thing}?"
    stated = tuple(f"The {attribute} of the object is {value}." for value in values)
    lead = f"The most common {attribute} for a {thing} is"
    return Question(
        row.id,
        "property",
        thing,
        row.options,
        similarity=(Phrasing(asked, stated), *phrasings(thing, values, "This is a {} object.")),
        entailment=(Phrasing(f"The object is {thing}.", stated),),
        completion=(Completion(lead, filled(" {}", row.options)),),
        quiz=(),
        captions=(
            Phrasing(thing, stated),
            *phrasings(thing, values, "This is a {} object.", "a {} thing"),
            Unpictured(
                f"a photo of a {thing}", tuple(f"a photo of a {one} {thing}" for one in values)
            ),
        ),
    )
