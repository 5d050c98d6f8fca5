"""What a label's name says by itself: that it takes the rest, lies on a scale, or is a code."""

import re
from collections.abc import Sequence

_CATCH_ALL = re.compile(
    r"(?:(?:all |any )?others?|misc|miscellaneous|none of)(?: .*)?"
    r"|none|neither|neutral|general|unknown|un(?:categori[sz]ed|classified|related)|irrelevant"
    r"|n ?a|not applicable|out of (?:scope|domain)|off topic|(?:some|every|any)thing else"
    r"|no (?:match|label|category)"
    r"|sonstiges?|andere|autres?|otr[oa]s?|outr[oa]s?|altro|overig|другое|прочее|其他|其它|その他|기타"
)
_NEGATED = re.compile(r"(?:not|non|no) ?(?:an? )?(.+)")
_STARS = re.compile(r"(\d+(?:\.5)?) ?(?:stars?|★|⭐|(?:/|out of) ?(?:5|10))")
_NUMBER_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_GRADED = re.compile(
    r"(?:(?P<more>very|extremely|strongly|highly) |(?P<less>somewhat|slightly|mostly|fairly) )?"
    r"(?P<word>\w+)(?: (?:sentiment|reviews?|feedback|priority|urgency|risk|severity))?"
)
_VERDICTS = {
    "terrible": -2, "awful": -2, "negative": -1, "neg": -1, "bad": -1, "poor": -1,
    "dissatisfied": -1, "unsatisfied": -1, "neutral": 0, "neu": 0, "mixed": 0, "average": 0,
    "fair": 0, "ok": 0, "okay": 0, "positive": 1, "pos": 1, "good": 1, "satisfied": 1,
    "great": 1.6, "excellent": 2,
}  # fmt: skip
_AMOUNTS = {"low": -1, "medium": 0, "moderate": 0, "normal": 0, "high": 1, "critical": 2}
_AGREEMENTS = {"disagree": -1, "neutral": 0, "agree": 1}
# These name a sort of text, not its subject: spam is seldom about spam. The wording is a model's.
_SORTS_OF_TEXT = {
    "spam": "an unwanted advert, prize, special offer or scam",
    "phishing": "a fake warning that asks you to confirm your password or bank details",
    "scam": "a trick that promises money or prizes",
    "advertisement": "a special offer, discount or product for sale",
    "toxic": "rude, insulting or threatening language",
    "offensive": "swearing, slurs or insults",
    "abusive": "insults, bullying or threats",
    "clickbait": "a teasing headline about something that you will not believe",
}
_CODE = re.compile(
    r"[A-Z]{1,4}(?:[_-][A-Z]{1,4})+|[^aeiouAEIOU\W]{4,}|[A-Za-z]{0,5}[_ -]?\d+|[A-Za-z]"
)


def spelt(label: str) -> str:
    """A name as words: `card_arrival` and `CardArrival` are both "card arrival"."""
    if re.fullmatch(r"(?:[A-Za-z][a-z]{2,})(?:[A-Z][a-z]{2,})+", label):
        return re.sub("(?<=[a-z])(?=[A-Z])", " ", label).lower()
    return label.replace("_", " ").strip() or label


def plain(label: str) -> str:
    """A name without the case and punctuation that its meaning does not depend on."""
    return " ".join(re.sub(r"[-/()]", " ", spelt(label)).casefold().split())


def usual_description(label: str) -> str:
    """What a well-known label means, if its name alone would mislead an encoder."""
    return _SORTS_OF_TEXT.get(label.casefold(), "")


def is_catch_all(label: str) -> bool:
    """Whether it is one of the usual names for "nothing else applies"."""
    return bool(_CATCH_ALL.fullmatch(plain(label)))


def negates_another(label: str, labels: Sequence[str]) -> bool:
    """Whether it is `not X`, where X is one of the labels."""
    negated = _NEGATED.fullmatch("not spam" if plain(label) == "ham" else plain(label))
    return bool(negated and negated[1] in map(plain, labels))


def is_code(label: str) -> bool:
    """Whether it looks like an abbreviation or a number, which means nothing to a model."""
    return label.isascii() and bool(_CODE.fullmatch(label))


def star_ranks(labels: Sequence[str]) -> tuple[float, ...]:
    """The places of labels such as "4 stars", or of the bare numbers 1 to 5 or 1 to 10."""
    if set(labels) in ({str(number + 1) for number in range(top)} for top in (5, 10)):
        return _ranks([float(label) for label in labels])
    return _ranks([_stars(label) for label in labels])


def verdict_ranks(labels: Sequence[str]) -> tuple[float, ...]:
    """The places of labels that run from bad to good."""
    return _word_ranks(labels, _VERDICTS)


def degree_ranks(labels: Sequence[str]) -> tuple[float, ...]:
    """The places of labels that run from low to high, or from disagreeing to agreeing."""
    return _word_ranks(labels, _AMOUNTS) or _word_ranks(labels, _AGREEMENTS)


def _stars(label: str) -> float | None:
    if symbols := re.fullmatch("([★⭐]+)☆*", label.replace("\ufe0f", "")):
        return len(symbols[1])
    words = re.split(r"[\s_-]+", label.casefold())
    found = _STARS.fullmatch(" ".join(_NUMBER_WORDS.get(word, word) for word in words))
    return float(found[1]) if found else None


def _word_ranks(
    labels: Sequence[str], values: dict[str, float] | dict[str, int]
) -> tuple[float, ...]:
    graded = []
    for label in labels:
        found = _GRADED.fullmatch(plain(label))
        if not found or found["word"] not in values:
            return ()
        strength = 1.5 if found["more"] else 0.5 if found["less"] else 1
        graded.append(strength * values[found["word"]])
    return _ranks(graded) if min(graded) < 0 < max(graded) else ()


def _ranks(values: Sequence[float | None]) -> tuple[float, ...]:
    """Evenly spaced from -1 to 1, or nothing unless each label has a value of its own."""
    ordered = sorted({value for value in values if value is not None})
    if len(ordered) != len(values) or len(values) < 2:
        return ()
    places = {value: 2 * place / (len(values) - 1) - 1 for place, value in enumerate(ordered)}
    return tuple(places[value] for value in values if value is not None)
