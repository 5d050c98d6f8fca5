"""The default wording: one recipe for each kind of question, chosen on the tuning sets."""

import zlavi
from zlavi import Completion, Contrast, Phrasing, Question
from zlavi_tasks.templates import definitions, described, filled, phrasings

_TOPIC_STATEMENTS = (
    "{}",
    "This example is {}.",
    "This text is about {}.",
    "A news image of {}.",
    "The topic is {}.",
)
_TOPIC_CAPTIONS = ("This text is about {}.", "A news image of {}.")


def topic(row: zlavi.Row, captions: tuple[str, ...] = ()) -> Question:
    """Several templates are averaged, which costs nothing: all rows share their labels.

    `captions` replace the labels for the vision model.
    """
    text, labels, lead = row.text, described(row), "This text is about"
    return Question(
        row.id,
        "topic",
        text,
        row.options,
        similarity=phrasings(text, labels, *_TOPIC_STATEMENTS),
        entailment=phrasings(text, labels, "This example is {}."),
        completion=(Completion(f"Text: {text}\n{lead}", filled(" {}", row.options), neutral=lead),),
        quiz=(Phrasing(f"Text: {text}\nQuestion: Which category fits this text best?", labels),),
        captions=phrasings(text, captions or labels, *_TOPIC_CAPTIONS),
    )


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
        similarity=tuple(Phrasing(text, senses) for senses in (meanings, entries, names)),
        entailment=(
            Phrasing(text, tuple(f"The {word} mentioned before means {name}." for name in names)),
        ),
        completion=(Completion(f"{text}\n{lead}", filled(" {}", row.options), neutral=lead),),
        quiz=(),
        captions=(Phrasing(text, entries),),
        pictured="options",
    )


def property_of(row: zlavi.Row) -> Question:
    """The thing is pictured. The captions leave it out, so that all rows share them."""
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
        ),
    )
