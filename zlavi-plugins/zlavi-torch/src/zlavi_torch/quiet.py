"""Keeping the model libraries' warnings off the user's terminal."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_LIBRARIES = (
    "accelerate",
    "diffusers",
    "huggingface_hub",
    "open_clip",
    "sentence_transformers",
    "timm",
    "transformers",
)
# A library can address a warning to its caller, which is one of our plugins.
_WARNING_MODULES = "|".join([*_LIBRARIES, "torch", "zlavi_"])


@contextmanager
def quiet() -> Iterator[None]:
    """Their warnings are for programmers, and some quote the user's text. Failures still raise."""
    with ExitStack() as stack, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=_WARNING_MODULES)
        for logger in map(logging.getLogger, _LIBRARIES):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        yield
