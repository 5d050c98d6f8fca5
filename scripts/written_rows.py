"""Model-written tuning rows, for two things that no public tuning set has: negation and junk."""

from collections.abc import Iterator

# Two labels, the words for asking for each, and what is asked about.
_OPPOSITES = [
    ("renew contract", "end contract", "renew", "end", "my contract"),
    ("accept offer", "decline offer", "accept", "decline", "the offer"),
    ("enable alerts", "disable alerts", "turn on", "turn off", "the alerts"),
    ("approve", "reject", "approve", "reject", "this claim"),
    ("lock card", "unlock card", "lock", "unlock", "my card"),
    ("keep booking", "cancel booking", "keep", "cancel", "our booking"),
    ("keep data", "delete data", "keep", "delete", "my photos"),
    ("start service", "stop service", "start", "stop", "the deliveries"),
]
_WISHES = ["Please {} {}.", "I would like to {} {}.", "We have decided to {} {} today."]
_REFUSALS = ["Please do not {} {}.", "I don't want to {} {}.", "We never meant to {} {}."]

JUNK = [
    "qwerty", "zzzzz", "xx", "???", "!!!", "0", "null", "None", "n.a.", "--", "lorem ipsum dolor",
    "tbd", "see above", "hi", "ok", "jkljkl sdf", "2024-03-07", "98765 43210", "#REF!", "blah",
]  # fmt: skip


def requests() -> Iterator[tuple[tuple[str, str], str, int]]:
    """Pairs of opposite labels, each with a request and the index of its right label."""
    for first, second, *verbs, thing in _OPPOSITES:
        for index, verb in enumerate(verbs):
            for wish, refusal in zip(_WISHES, _REFUSALS, strict=True):
                for labels in dict.fromkeys([(first, second), tuple(verbs)]):
                    yield labels, wish.format(verb, thing), index
                    yield labels, refusal.format(verb, thing), 1 - index
