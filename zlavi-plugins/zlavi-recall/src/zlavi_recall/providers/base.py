"""What all search services have: an address, limits, pages of results and ways to fail."""

import os
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Callable, Iterator
from functools import cached_property
from importlib.metadata import version
from typing import ClassVar, NamedTuple, TypeVar
from urllib.parse import unquote_to_bytes

import msgspec
from pyrate_limiter import Duration, Limiter, Rate
from urllib3.util import Url, parse_url

import zlavi
from zlavi_recall.failures import with_retries
from zlavi_recall.fetch import Client, Params, Reply

Body = TypeVar("Body")
Page = TypeVar("Page")
_LONGEST_TEXT = 2000


class Hit(NamedTuple):
    """One search result."""

    links: tuple[str, ...]
    """Where to get the picture, in the order to try."""
    page: str | None
    credit: str

    @classmethod
    def of(cls, *links: str | None, page: str | None, credit: str = "Licence unknown") -> "Hit":
        """A result with those of its links that the service gave."""
        return cls(tuple(dict.fromkeys(filter(None, links))), page, credit)


class Options(NamedTuple):
    """The user's choices for a provider."""

    safe_search: bool
    timeout: float
    max_bytes: int
    searches_per_minute: int | None


class _ErrorBody(msgspec.Struct):
    error: object = ""
    detail: object = ""


class Provider(ABC):
    """A search service. Its address and keys come from the environment, which no run saves."""

    title: ClassVar[str]
    url_variable: ClassVar[str]
    default_url: ClassVar[str] = ""
    path: ClassVar[str]
    searches_per_minute = 60
    downloads_at_once = 8
    silent_failures = False
    """Whether a failed search can look like one that found nothing."""
    notice = ""
    """What to tell the user before the first search."""

    def __init__(self, options: Options) -> None:
        """Read the environment. Nothing is sent yet."""
        self.options = options
        address = self._address()
        self.url = address._replace(auth=None, query=None, fragment=None).url.rstrip("/")
        self.user_agent = f"zlavi/{version('zlavi-recall')}"
        self.headers: dict[str, str] = {}
        """Sent only to the service's own API."""
        if address.auth:
            login = b64encode(unquote_to_bytes(address.auth)).decode()
            self.headers["Authorization"] = f"Basic {login}"

    @property
    @abstractmethod
    def filters(self) -> Params:
        """The parameters of every search. They are part of the cache key, so hold no secret."""

    @abstractmethod
    def queries(self, text: str) -> list[str]:
        """What to search for. A later query is used only if the earlier ones gave no picture."""

    @abstractmethod
    def pages(self, query: str) -> Iterator[list[Hit]]:
        """The results, best first, one request at a time. They need not end."""

    def hits(self, query: str) -> Iterator[Hit]:
        """Each result once, until a page adds nothing."""
        seen: set[str] = set()
        for page in self.pages(query):
            before = len(seen)
            for hit in page:
                if hit.links and seen.isdisjoint(hit.links):
                    seen.update(hit.links)
                    yield hit
            if len(seen) == before:
                return

    def search(self, params: Params, read: Callable[[Reply], Page]) -> Page:
        """Request one page. `read` raises `FetchError` for a reply that reports a failure."""

        def attempt() -> Page:
            self._searches.try_acquire()
            url = self.url + self.path
            return read(self._client.get(url, {**self.filters, **params}, self.headers))

        return with_retries(attempt, attempts=6, seconds=300)

    def download(self, link: str) -> Reply:
        """Request the file behind a result's link."""
        return self._client.get(link)

    def sanitised(self, text: str) -> str:
        """A stranger's text, made fit to print and store."""
        return "".join(char if char.isprintable() else " " for char in text[:_LONGEST_TEXT])

    @cached_property
    def _client(self) -> Client:
        return Client(self.url, self.user_agent, self.options.timeout, self.options.max_bytes)

    @cached_property
    def _searches(self) -> Limiter:
        return per_minute(self.options.searches_per_minute or self.searches_per_minute)

    def _address(self) -> Url:
        try:
            address = parse_url(setting(self.url_variable) or self.default_url)
        except ValueError:
            address = Url()
        # An @ further on means that a password has spilled into the host or path.
        spilled = "@" in address.request_uri + (address.fragment or "")
        if address.scheme not in ("http", "https") or not address.host or spilled:
            raise zlavi.InputError(
                f"Set {self.url_variable} to the address of {self.title}, as "
                "http(s)://[USER:PASSWORD@]HOST[:PORT][/PATH], with the password percent-encoded."
            )
        return address


def setting(variable: str) -> str:
    """An environment variable, or nothing."""
    return os.environ.get(variable, "").strip()


def per_minute(requests: int) -> Limiter:
    """A limiter whose `try_acquire` waits for a free turn."""
    return Limiter(Rate(requests, Duration.MINUTE))


def decoded(reply: Reply, body_type: type[Body]) -> Body:
    """The body of a successful reply. Anything else is a failure, never an empty result."""
    if reply.status != 200:
        raise reply.error(error_message(reply))
    try:
        return msgspec.json.decode(reply.body, type=body_type)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise reply.error(f"not the expected JSON ({error})", transient=True) from error


def error_message(reply: Reply) -> str:
    """What the service says went wrong, if it says so in JSON."""
    try:
        body = msgspec.json.decode(reply.body, type=_ErrorBody)
    except (msgspec.DecodeError, UnicodeError):
        return ""
    return str(body.error or body.detail)
