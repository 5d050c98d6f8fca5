"""What some bytes are: text in which encoding, or which other kind of file."""

import codecs
import mimetypes
import re
from pathlib import Path

import chardet

from zlavi import InputError

SAMPLE_BYTES = 1 << 17
# What Windows saves. Among all that chardet knows, rare ones often win on a few accents.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in range(1250, 1259)),
    *("cp874", "cp932", "cp949", "gb18030", "big5"),
)
# A word or two cannot tell code pages apart, and the Western one is by far the commonest.
_PRIOR: dict[str | None, float] = {"Windows-1252": 1.5}
_MARKUP = {
    "a web page (HTML)": re.compile(r"<(!doctype html|html|table)[\s>]", re.IGNORECASE),
    "an XML document": re.compile(r"<\?xml\s"),
    "a rich-text document (RTF)": re.compile(r"\{\\rtf"),
}
_COMPOUND_FILE = bytes.fromhex("d0cf11e0")
_ADVICE = "Open it and save it as CSV or .xlsx, or give it the ending that fits."


def encoding_of(name: str, sample: bytes) -> str:
    """The encoding of a text. Any other kind of file is refused."""
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS)
    found = max(guesses, key=lambda one: one["confidence"] * _PRIOR.get(one["encoding"], 1))
    encoding = codecs.lookup(found["encoding"] or "utf-8").name
    if found["encoding"] is None and (kind := _kind(sample, found["mime_type"])):
        raise InputError(f"{name} is {kind}, not text. {_ADVICE}")
    return "utf-8" if not encoding.startswith("utf") and _is_mostly_utf_8(sample) else encoding


def refuse_markup(name: str, start: str) -> None:
    """Many programs export a page or XML under a table's name."""
    for kind, pattern in _MARKUP.items():
        if pattern.match(start.lstrip("\ufeff \t\r\n")):
            raise InputError(f"{name} is {kind}. {_ADVICE}")


def unreadable(path: Path, wanted: str, error: Exception) -> InputError:
    """The error for a file that a library refused, with what it really is if that shows."""
    with path.open("rb") as file:
        sample = file.read(SAMPLE_BYTES)
    refuse_markup(str(path), sample.decode(errors="replace"))
    found = chardet.detect(sample)
    if not sample:
        cause = "it is empty."
    elif found["encoding"]:
        cause = "it is plain text. If it holds a table, name it .csv."
    else:
        cause = f"{error}. It looks like {_kind(sample, found['mime_type']) or 'another kind'}."
    return InputError(f"Cannot read {path} as {wanted}: {cause}")


def _kind(sample: bytes, mime_type: str | None) -> str | None:
    """None where only a few control characters, such as a log's colours, speak against text."""
    if sample.startswith(_COMPOUND_FILE):
        return "an Office file from before 2007, such as .xls, or one with a password"
    if mime_type is None or mime_type == "application/octet-stream":
        return None if _is_mostly_utf_8(sample) else "binary data"
    ending = mimetypes.guess_extension(mime_type)
    return f"a {ending} file" if ending else f"a file of type {mime_type}"


def _is_mostly_utf_8(sample: bytes) -> bool:
    """One damaged character must get its line refused, not have all the others misread."""
    plain = len(sample.decode("ascii", "ignore"))
    valid = len(sample.decode("utf-8", "ignore").encode())
    damaged = len(sample) - valid
    return valid - plain >= 2 * damaged
