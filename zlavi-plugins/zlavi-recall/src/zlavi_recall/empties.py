"""The texts that got no pictures, which are never settled for good."""

import time
from collections.abc import Sequence

import zlavi

_CERTAIN_SECONDS = 30 * 86_400
# Long enough that a run does not pay for the same search in every batch.
_DOUBTFUL_SECONDS = 3600


class Empties:
    """A certain empty is stored for a month. A doubtful one lasts an hour, in this process only."""

    def __init__(self, cache: zlavi.Cache, fingerprint: object) -> None:
        """Both kinds map a text to the time when it expires."""
        self._certain = cache.shelf("pictures", ["none found", fingerprint], float)
        self._doubtful: dict[str, float] = {}

    def add(self, text: str, *, certain: bool) -> None:
        """Note that a text got no pictures."""
        if certain:
            self._certain.put({text: time.time() + _CERTAIN_SECONDS})
        else:
            self._doubtful[text] = time.time() + _DOUBTFUL_SECONDS

    def among(self, texts: Sequence[str]) -> set[str]:
        """Those that need no new search yet."""
        doubtful = {text: self._doubtful[text] for text in texts if text in self._doubtful}
        expiries = self._certain.get(texts) | doubtful
        return {text for text, expiry in expiries.items() if time.time() < expiry}

    def forget_doubtful(self) -> None:
        """The service turned out to be failing."""
        self._doubtful.clear()
