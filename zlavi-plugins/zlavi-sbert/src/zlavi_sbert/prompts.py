"""The words that a model was trained to see before each text."""

import re
from typing import NamedTuple

from zlavi_sbert.pooling import read_json
from zlavi_torch import Checkpoint

# These models state their prefix only on their cards.
_BY_NAME = {
    r"\be5-(small|base|large)(?!-instruct)": "query: ",
    r"\bnomic-embed-text": "classification: ",
}
_SYMMETRIC_PROMPTS = ("STS", "Classification")


class Prefixes(NamedTuple):
    """What goes before a text, and before an option."""

    text: str = ""
    option: str = ""


def read_prefixes(checkpoint: Checkpoint) -> Prefixes:
    """A prompt for comparing like with like, or else those of a query and a document."""
    for pattern, prefix in _BY_NAME.items():
        if re.search(pattern, checkpoint.name.lower()):
            return Prefixes(prefix, prefix)
    settings = read_json(checkpoint, "config_sentence_transformers.json")
    if settings.get("default_prompt_name"):  # sentence-transformers applies it.
        return Prefixes()
    prompts = settings.get("prompts") or {}
    for name in _SYMMETRIC_PROMPTS:
        if name in prompts:
            return Prefixes(prompts[name], prompts[name])
    return Prefixes(prompts.get("query", ""), prompts.get("document") or prompts.get("passage", ""))
