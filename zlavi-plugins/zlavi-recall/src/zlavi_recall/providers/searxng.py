"""Bing Images through the user's own SearXNG."""

import itertools
from collections.abc import Iterator

from msgspec import Struct

from zlavi_recall import queries
from zlavi_recall.fetch import Params, Reply
from zlavi_recall.providers.base import Hit, Provider, decoded

_ENGINE = "bing images"


class _Result(Struct):
    engine: str = _ENGINE
    thumbnail_src: str | None = None
    img_src: str | None = None
    url: str | None = None


class _Body(Struct):
    results: list[_Result]
    unresponsive_engines: list[list[str]] = []


class Searxng(Provider):
    """An instance with JSON turned on and its limiter off."""

    title = "SearXNG"
    url_variable = "SEARXNG_URL"
    path = "/search"
    silent_failures = True

    @property
    def filters(self) -> Params:
        """No category is named, because its engines would be added."""
        safety = 2 if self.options.safe_search else 0
        return {"format": "json", "engines": _ENGINE, "language": "en-US", "safesearch": safety}

    def queries(self, text: str) -> list[str]:
        """Bing takes whole sentences."""
        return queries.phrase(text)

    def pages(self, query: str) -> Iterator[list[Hit]]:
        """No reply says that it is the last."""
        for number in itertools.count(1):
            results = self.search({"q": query, "pageno": number}, _read)
            yield [Hit.of(one.thumbnail_src, one.img_src, page=one.url) for one in results]


def _read(reply: Reply) -> list[_Result]:
    if reply.status == 403:
        raise reply.error("add json to search.formats in its settings.yml")
    body = decoded(reply, _Body)
    # For an engine that it lacks, SearXNG silently searches its default ones.
    if any(result.engine != _ENGINE for result in body.results):
        raise reply.error(f"other engines answered: add {_ENGINE!r} to its settings.yml")
    if body.unresponsive_engines and not body.results:
        reasons = "; ".join(map(": ".join, body.unresponsive_engines))
        raise reply.error(reasons, transient=True)
    return body.results
