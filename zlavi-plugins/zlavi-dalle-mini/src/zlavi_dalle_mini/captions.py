"""Wording a text as DALL-E mini's training captions were worded.

Both sizes only ever saw lower-case ASCII, with commas for punctuation. min-dalle leaves this step
out, and drops what is not ASCII: "café" becomes "caf".
"""

import html
import re

import ftfy
from anyascii import anyascii

_REWRITES = [
    (r"^\s*\[\d+\]|\[\d+\]\s*$", ""),  # A footnote's number at either end
    (r"<[^<]+?>|http\S+", ""),  # Markup and links
    (r"(?<=\d),(?=\d{3})", ""),  # Thousands separators
    (r"(?<=\w)-(?=\w)|[_#\\]", " "),  # Hyphens, and signs that mean nothing
    (r"[%&$*]", r" \g<0> "),  # Signs that are words of their own
    (r"""["`]|'(?!(?:s|t|d|m|ll|re|ve)\b)""", '"'),  # Quotes, but not contractions
    (r"(?<!\w)\.|\.(?!\w)", ","),  # Full stops, but not in "3.5" or "u.s"
    (r"(?<!\d)/|/(?!\d)", ","),  # Slashes, but not in dates
    (r"[][(){}|:;?!=+~-]", ","),  # Any other punctuation
    (r"(\D)\1{3,}", r"\1"),  # "soooo", but not "viii"
    (r'[\s"]*"[\s"]*', ' " '),  # Runs of quotes
    (r"[\s,]*,[\s,]*", ", "),  # Runs of commas
    (r"\s+", " "),
]


def as_caption(text: str) -> str:
    """The text as the original `normalize_text` has it, except that hashtags stay one word."""
    caption = anyascii(html.unescape(ftfy.fix_text(text))).lower()
    for pattern, replacement in _REWRITES:
        caption = re.sub(pattern, replacement, caption)
    return caption.strip(", ")
