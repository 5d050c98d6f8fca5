"""The `recall` and `bing` imaginers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta

import zlavi
from zlavi_recall.downloads import STORED_SIDE, Downloads
from zlavi_recall.empties import Empties
from zlavi_recall.failures import FetchError
from zlavi_recall.providers.base import Options, Provider, setting
from zlavi_recall.providers.commons import Commons
from zlavi_recall.providers.openverse import Openverse
from zlavi_recall.providers.searxng import Searxng
from zlavi_recall.providers.serpapi import KEY_VARIABLE, SerpApi

_EMPTIES_BEFORE_CHECK = 3
_SURE_QUERY = "apple"


@dataclass(kw_only=True)
class WebImaginer(zlavi.Imaginer, ABC):
    """Searches the web for a text, and downloads the best results."""

    safe_search: bool = True
    """Ask the service to leave out explicit pictures, if it can."""
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 30
    """Seconds for one request, from connecting to the last byte."""
    max_bytes: Annotated[int, Meta(ge=1)] = 20_000_000
    """The largest reply to accept."""
    searches_per_minute: Annotated[int, Meta(ge=1)] | None = None
    """By default, what the service allows."""

    seeded = False
    reuses_empty = False
    _empties_in_a_row = 0

    @abstractmethod
    def provider_type(self) -> type[Provider]:
        """The service to search."""

    @cached_property
    def fingerprint(self) -> object:
        """Neither keys nor source: a new key or release must not spend the quota again."""
        return [self._provider.title, self._provider.url, self._provider.filters, STORED_SIDE]

    def picture_ids(self, texts: Sequence[str]) -> list[list[str]]:
        """A text that lately got no pictures is not searched for again."""
        empty = self._empties.among(texts)
        others = [text for text in texts if text not in empty]
        found = dict(zip(others, super().picture_ids(others), strict=True))
        return [found.get(text, []) for text in texts]

    def imagine(self, text: str, count: int) -> list[zlavi.Picture]:
        """The first results that are readable and distinct."""
        provider = self._provider
        if provider.notice:
            self.context.progress.notice(provider.notice)
            provider.notice = ""
        downloads = Downloads(provider, count)
        try:
            for query in provider.queries(text):
                downloads.fetch(provider.hits(query))
                if downloads.pictures:
                    break
                self._check_for_silent_failure()
            downloads.check()
        except FetchError as error:
            raise zlavi.UnavailableError(
                f"{self.name} cannot get pictures for {query!r} from {provider.title} at "
                f"{provider.url}: {provider.sanitised(str(error)).rstrip('.')}. Run the command "
                "again to resume from the cache."
            ) from None  # The cause is not redacted.
        if downloads.failures:
            self.context.counts["failed downloads"] += len(downloads.failures)
        if downloads.pictures:
            self._empties_in_a_row = 0
        else:
            self.context.counts["texts with no pictures"] += 1
            self._empties.add(text, certain=not (downloads.failures or provider.silent_failures))
        return list(downloads.pictures.values())

    def _check_for_silent_failure(self) -> None:
        """After a few empty searches, make one that cannot be empty."""
        self._empties_in_a_row += 1
        if not self._provider.silent_failures or self._empties_in_a_row < _EMPTIES_BEFORE_CHECK:
            return
        self._empties_in_a_row = 0
        if not any(self._provider.hits(_SURE_QUERY)):
            self._empties.forget_doubtful()
            raise FetchError(
                f"it finds nothing even for {_SURE_QUERY!r}, so it is blocked or broken"
            )

    @cached_property
    def _empties(self) -> Empties:
        return Empties(self.context.cache, self.fingerprint)

    @cached_property
    def _provider(self) -> Provider:
        options = Options(self.safe_search, self.timeout, self.max_bytes, self.searches_per_minute)
        return self.provider_type()(options)


@dataclass
class Recall(WebImaginer):
    """Openly licensed pictures, with no key."""

    provider: Literal["commons", "openverse"] = "commons"

    def provider_type(self) -> type[Provider]:
        """The one named."""
        return Commons if self.provider == "commons" else Openverse


@dataclass
class Bing(WebImaginer):
    """Bing Images, the paper's source, whose own API is retired."""

    provider: Literal["auto", "searxng", "serpapi"] = "auto"

    def provider_type(self) -> type[Provider]:
        """The one named, or else the one configured. SearXNG goes first, as it costs nothing."""
        if self.provider != "auto":
            return Searxng if self.provider == "searxng" else SerpApi
        if setting(Searxng.url_variable):
            return Searxng
        if setting(KEY_VARIABLE):
            return SerpApi
        raise zlavi.UnavailableError(
            "Microsoft retired the Bing API, so `bing` needs one of two services. Set "
            f"{KEY_VARIABLE} to a key from https://serpapi.com, or {Searxng.url_variable} to the "
            "address of your own SearXNG, with json in its search.formats. "
            "`--imaginer recall` needs neither."
        )
