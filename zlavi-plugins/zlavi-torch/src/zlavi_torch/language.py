"""Whether a model that knows only English can read a text."""

from functools import lru_cache

import pycld2
import regex

import zlavi

_ENOUGH_CHARACTERS = 2000
# Short English texts are now and then taken for these, or for a script with no language.
_LIKE_ENGLISH = ("en", "un", "sco", "xx-")
_NO_WORDS = regex.compile(r"[^\p{L}\p{M}']+")


@lru_cache(maxsize=4096)
def is_english(text: str) -> bool:
    """A text in no language at all, such as a number, counts as English."""
    words = _NO_WORDS.sub(" ", text[:_ENOUGH_CHARACTERS])
    _, _, languages = pycld2.detect(words, isPlainText=True, bestEffort=True, hintLanguage="en")
    code: str = languages[0][1]
    return code.startswith(_LIKE_ENGLISH)


def has_english_options(question: zlavi.Question) -> bool:
    """The options are judged together, since one word says little of its language."""
    return _are_english(question.options)


def all_in_english(question: zlavi.Question) -> bool:
    """Whether both the text and the options are English."""
    return is_english(question.text) and has_english_options(question)


@lru_cache(maxsize=256)
def _are_english(options: tuple[str, ...]) -> bool:
    return is_english(" ".join(sorted(options)))
