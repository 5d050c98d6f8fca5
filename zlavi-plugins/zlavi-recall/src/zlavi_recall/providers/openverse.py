"""Openverse, a catalogue of openly licensed pictures."""

import time
from collections.abc import Iterator

from msgspec import Struct

from zlavi_recall import queries
from zlavi_recall.failures import FetchError
from zlavi_recall.fetch import Params, Reply
from zlavi_recall.providers.base import Hit, Options, Provider, decoded, per_minute, setting

# Past either, an anonymous user gets 401.
_PAGE_SIZE = 20
_DEPTH = 240


class _Result(Struct):
    url: str | None = None
    thumbnail: str | None = None
    foreign_landing_url: str | None = None
    creator: str | None = None
    license: str | None = None
    license_version: str | None = None
    license_url: str | None = None

    def hit(self) -> Hit:
        licence = f"{self.license or ''} {self.license_version or ''}".strip().upper()
        credit = ", ".join(filter(None, [licence, self.license_url, self.creator, "via Openverse"]))
        return Hit.of(self.thumbnail, self.url, page=self.foreign_landing_url, credit=credit)


class _Body(Struct):
    page_count: int
    results: list[_Result]


class Openverse(Provider):
    """Needs no key, but a token raises its limits."""

    title = "Openverse"
    url_variable = "ZLAVI_OPENVERSE_URL"
    default_url = "https://api.openverse.org"
    path = "/v1/images/"
    searches_per_minute = 20
    notice = "Pictures are found with Openverse, which does not endorse or certify zlavi."

    def __init__(self, options: Options) -> None:
        """Use the token in the environment, if there is one."""
        super().__init__(options)
        if token := setting("OPENVERSE_TOKEN"):
            self.headers["Authorization"] = f"Bearer {token}"
            self.searches_per_minute = 100
        else:
            self.notice += " It allows 200 searches a day until you set OPENVERSE_TOKEN."
        self._thumbnails = per_minute(500 if token else 150)
        self._no_thumbnails_until = 0.0

    @property
    def filters(self) -> Params:
        """Sensitive pictures are left out unless asked for."""
        return {"page_size": _PAGE_SIZE, **({} if self.options.safe_search else {"mature": "true"})}

    def queries(self, text: str) -> list[str]:
        """Every word must match."""
        return queries.broadening(text)

    def pages(self, query: str) -> Iterator[list[Hit]]:
        """Pages are numbered from one."""
        for number in range(1, _DEPTH // _PAGE_SIZE + 1):
            body = self.search({"q": query, "page": number}, lambda reply: decoded(reply, _Body))
            yield [result.hit() for result in body.results]
            if number >= body.page_count:
                return

    def download(self, link: str) -> Reply:
        """Its thumbnails have a quota of their own. While that is spent, the originals serve."""
        if not link.startswith(self.url + self.path):
            return super().download(link)
        if time.monotonic() >= self._no_thumbnails_until:
            self._thumbnails.try_acquire()
            reply = self._client.get(link, headers=self.headers)
            if reply.status != 429:
                return reply
            self._no_thumbnails_until = time.monotonic() + (reply.retry_after or 60)
        raise FetchError("the quota of thumbnails is spent")
