"""Bing Images through SerpApi, which takes its key in the URL."""

import logging
import re
from collections.abc import Iterator

from msgspec import Struct, field

import zlavi
from zlavi_recall import queries
from zlavi_recall.fetch import Params, Reply
from zlavi_recall.providers.base import Hit, Options, Provider, decoded, error_message, setting

KEY_VARIABLE = "SERPAPI_API_KEY"
_KEY_IN_URL = re.compile(r"(?<=api_key=)[^&\s]+")
_OUT_OF_SEARCHES = re.compile("run out of searches|exhausted")


class _Result(Struct):
    thumbnail: str | None = None
    original: str | None = None
    source: str | None = None


class _Metadata(Struct):
    status: str = ""


class _Body(Struct):
    search_metadata: _Metadata = field(default_factory=_Metadata)
    images_results: list[_Result] = []


class SerpApi(Provider):
    """Every page of results is a paid search."""

    title = "SerpApi"
    url_variable = "ZLAVI_SERPAPI_URL"
    default_url = "https://serpapi.com"
    path = "/search.json"
    silent_failures = True

    def __init__(self, options: Options) -> None:
        """Also keep the key out of urllib3's log, which quotes URLs."""
        super().__init__(options)
        self._key = setting(KEY_VARIABLE)
        for logger in ("urllib3.connection", "urllib3.connectionpool"):
            logging.getLogger(logger).addFilter(_hide_key)

    @property
    def filters(self) -> Params:
        """A fixed market, so that results do not depend on where SerpApi's proxy is."""
        safety = "strict" if self.options.safe_search else "off"
        return {"engine": "bing_images", "mkt": "en-US", "safeSearch": safety}

    def queries(self, text: str) -> list[str]:
        """Bing takes whole sentences."""
        return queries.phrase(text)

    def pages(self, query: str) -> Iterator[list[Hit]]:
        """A page has any size, so the next starts after the results seen."""
        if not self._key:
            raise zlavi.UnavailableError(f"Set {KEY_VARIABLE} to your SerpApi key.")
        first = 1
        while results := self._page(query, first):
            yield [Hit.of(one.thumbnail, one.original, page=one.source) for one in results]
            first += len(results)

    def sanitised(self, text: str) -> str:
        """Also without the key, should the service echo it."""
        return super().sanitised(text.replace(self._key, "***"))

    def _page(self, query: str, first: int) -> list[_Result]:
        params: Params = {"q": query, "first": first, "api_key": self._key}
        results = self.search(params, _read)
        if not results and first == 1:
            # SerpApi repeats a false empty from its own cache for an hour.
            return self.search({**params, "no_cache": "true"}, _read)
        return results


def _read(reply: Reply) -> list[_Result]:
    # The hourly limit has the same status, but passes.
    if reply.status == 429 and _OUT_OF_SEARCHES.search(error_message(reply)):
        raise reply.error(error_message(reply), transient=False)
    body = decoded(reply, _Body)
    # An `error` beside "Success" only says that Bing found nothing.
    if body.search_metadata.status != "Success":
        raise reply.error(error_message(reply) or "the search did not succeed", transient=True)
    return body.images_results


def _hide_key(record: logging.LogRecord) -> bool:
    record.msg, record.args = _KEY_IN_URL.sub("***", record.getMessage()), None
    return True
