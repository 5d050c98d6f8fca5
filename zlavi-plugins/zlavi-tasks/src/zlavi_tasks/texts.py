"""Texts as people write them, made into what a model can read."""

import re
from collections.abc import Sequence

_QUOTED_LINE = re.compile(r"^[ \t]*>.*\n?", re.MULTILINE)
# What mail programs put above the message that is being answered.
_EARLIER_MAIL = re.compile(
    r"^(?:-{2,} ?Original Message|_{10,}\s*$|From: .*\n(?:Sent|Date): )",
    re.MULTILINE | re.IGNORECASE,
)
_ATTRIBUTION = re.compile(
    r"^(?:On|Am|Le|El) .{0,200}\s?(?:wrote|schrieb.*|écrit|escribió) ?:\s*$", re.MULTILINE
)
_ENDING = 40
_LEAST_OWN_WORDS = 3
# Outside these blocks there are no emoji, and the library's tables need not be loaded.
_PICTOGRAPH = re.compile("[\u203c-\u3299\U0001f000-\U0001faff]")
_SKIN_TONE = re.compile("[\U0001f3fb-\U0001f3ff]")
_NEGATION = re.compile(
    r"\b(?:not|no|never|nothing|neither|nor|hardly|cannot)\b|n['\u2019]t\b", re.IGNORECASE
)
_REFUSED_WORD = re.compile(
    r"\b(?:do not|don['\u2019]?t|no longer) (?:(?:want|wish|need) (?:to |an? |the |any )?)?(\w+)",
    re.IGNORECASE,
)
_OPEN_STEM = re.compile(
    r"(?:[?:]\W*|\.{3}|\b(?:a|an|the|of|to|in|on|by|for|from|with|as|is|are|be|because|that))$",
    re.IGNORECASE,
)


def readable(text: str) -> str:
    """The writer's own words, with emoji spelt out."""
    return _spelt_out(_own_words(text) if "\n" in text else text)


def has_negation(text: str) -> bool:
    """Whether a word in it could turn its meaning round, which encoders tend to miss."""
    return bool(_NEGATION.search(text))


def refuses(text: str, labels: Sequence[str]) -> bool:
    """Whether it turns one of the labels down by name, as in "I don't want a refund"."""
    refused = {word.casefold() for word in _REFUSED_WORD.findall(text)}
    return bool(refused) and any(label.casefold().split()[0] in refused for label in labels)


def asks(text: str) -> bool:
    """Whether it ends in a question, or is a sentence for an option to complete."""
    return "__" in text or bool(_OPEN_STEM.search(text[-_ENDING:]))


def _own_words(text: str) -> str:
    """Someone who adds only a word or two to a quotation means the quotation."""
    own = _QUOTED_LINE.sub("", text)
    if own != text:
        own = _ATTRIBUTION.sub("", own)
    elif attribution := _ATTRIBUTION.search(own):
        own = own[: attribution.start()]
    own = _EARLIER_MAIL.split(own, maxsplit=1)[0].strip()
    return own if len(own.split()) >= _LEAST_OWN_WORDS else text


def _spelt_out(text: str) -> str:
    """To most encoders, every emoji is the same unknown token."""
    if not _PICTOGRAPH.search(text):
        return text
    import emoji

    def name(_emoji: str, about: dict[str, str]) -> str:
        return f" {about['en'].strip(':').replace('_', ' ')} "

    spelt = emoji.replace_emoji(_SKIN_TONE.sub("", text), name)
    return re.sub(" {2,}", " ", spelt).strip() or text
