"""From search results to pictures, and telling dead links from an outage."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from more_itertools import take

import zlavi
from zlavi_recall.failures import FetchError, with_retries
from zlavi_recall.providers.base import Hit, Provider

STORED_SIDE = 512
# How far useless results may outnumber pictures before a search is not worth going on with.
_MAX_WASTE = 20
# So many failures beyond the pictures got are no longer bad luck.
_OUTAGE_FAILURES = 5
# A picture just under the pixel cap takes a gigabyte to decode, so threads take turns.
_DECODING = threading.Lock()


@dataclass
class Downloads:
    """The pictures for one text."""

    provider: Provider
    count: int
    pictures: dict[str, zlavi.Picture] = field(default_factory=dict)
    """By id, in the service's order."""
    failures: list[FetchError] = field(default_factory=list)
    _tried: int = 0

    def fetch(self, hits: Iterator[Hit]) -> None:
        """Download results until there are enough. Which are kept does not depend on timing."""
        with ThreadPoolExecutor(self.provider.downloads_at_once) as pool:
            while not self._should_give_up and (
                wave := take(self.count - len(self.pictures), hits)
            ):
                self._tried += len(wave)
                for outcome in pool.map(self._download, wave):
                    if isinstance(outcome, FetchError):
                        self.failures.append(outcome)
                    else:
                        self.pictures.setdefault(outcome.id, outcome)

    def check(self) -> None:
        """Raise if pictures are missing because of an outage or a block, not a few dead links."""
        transient = [failure for failure in self.failures if failure.transient]
        if self.pictures:
            short = len(self.pictures) < self.count
            outage = short and len(transient) >= len(self.pictures) + _OUTAGE_FAILURES
        else:
            outage = bool(transient) or len(self.failures) >= _OUTAGE_FAILURES
        if outage:
            example = (transient or self.failures)[0]
            raise FetchError(f"{len(self.failures)} of {self._tried} downloads failed ({example})")

    @property
    def _should_give_up(self) -> bool:
        return self._tried - len(self.pictures) >= len(self.pictures) + _MAX_WASTE

    def _download(self, hit: Hit) -> zlavi.Picture | FetchError:
        failures = []
        for link in hit.links:
            try:
                data = with_retries(partial(self._file, link), attempts=3, seconds=20)
                with _DECODING:
                    return self._picture(data, hit, link).thumbnail(STORED_SIDE)
            except FetchError as error:
                # A copy, since the traceback holds on to what was downloaded.
                failures.append(FetchError(str(error), transient=error.transient))
            except zlavi.UnreadablePictureError:
                failures.append(FetchError("not a readable picture"))
        return max(failures, key=lambda failure: failure.transient)

    def _file(self, link: str) -> bytes:
        reply = self.provider.download(link)
        if reply.status != 200:
            raise reply.error()
        return reply.body

    def _picture(self, data: bytes, hit: Hit, link: str) -> zlavi.Picture:
        origin = hit.page if hit.page and hit.page.startswith(("http://", "https://")) else link
        sanitised = self.provider.sanitised
        return zlavi.Picture(data, sanitised(origin), sanitised(hit.credit))
