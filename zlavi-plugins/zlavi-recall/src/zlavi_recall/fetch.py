"""One HTTP request, capped in bytes and time."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import requests
import urllib3

from zlavi_recall.failures import FetchError
from zlavi_recall.guard import Guard

Params = Mapping[str, str | int]
MAX_REDIRECTS = 5
_TUNNEL_REFUSED = re.compile(r"Tunnel connection failed: (\d{3})")


class Reply(NamedTuple):
    """What a server answered, whatever its status."""

    status: int
    body: bytes
    retry_after: float

    def error(self, detail: str = "", *, transient: bool | None = None) -> FetchError:
        """This reply as a failure. By default its status says whether that may pass."""
        if transient is None:
            transient = self.status in (408, 429) or self.status >= 500
        wait = f" (retry after {self.retry_after:,.0f} s)" if self.retry_after else ""
        reason = f"HTTP {self.status}{wait}" + (f": {detail}" if detail else "")
        return FetchError(reason, transient=transient, retry_after=self.retry_after)


@dataclass(frozen=True)
class Client:
    """Fetches from public addresses, and from the origin of `trusted_url`."""

    trusted_url: str
    user_agent: str
    seconds: float
    max_bytes: int

    def get(
        self, url: str, params: Params | None = None, headers: Mapping[str, str] | None = None
    ) -> Reply:
        """Follow redirects to a whole reply, or raise `FetchError`."""
        guard = Guard(self.trusted_url, self.seconds)
        too_slow = FetchError(f"no whole reply within {self.seconds:g} s", transient=True)
        try:
            with (
                self._session(guard) as session,
                session.get(url, params=params, headers=headers, stream=True) as response,
            ):
                reply = Reply(response.status_code, self._body(response), _retry_after(response))
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            # The library's messages quote the URL and headers, so they are left out of the chain.
            raise (_explained(error) if guard.seconds_left > 0 else too_slow) from None
        if guard.seconds_left <= 0:  # A cut can look like the end of the body.
            raise too_slow
        return reply

    def _session(self, guard: Guard) -> requests.Session:
        session = requests.Session()
        # .netrc would log in wherever a result leads. The guard chooses the proxy.
        session.trust_env = False
        session.verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
        session.max_redirects = MAX_REDIRECTS
        session.headers["User-Agent"] = self.user_agent
        session.hooks["response"].append(_skip_redirect_body)
        session.mount("http://", guard)
        session.mount("https://", guard)
        return session

    def _body(self, response: requests.Response) -> bytes:
        body = bytearray()
        for chunk in response.iter_content(64 * 1024):
            body += chunk
            if len(body) > self.max_bytes:
                raise FetchError(f"the reply has more than {self.max_bytes:,} bytes")
        return bytes(body)


def _skip_redirect_body(response: requests.Response, **_options: Any) -> None:
    """Left open, it would be read whole, with no cap."""
    if response.is_redirect:
        response.close()


def _retry_after(response: requests.Response) -> float:
    try:
        return urllib3.Retry(retry_after_max=10**8).get_retry_after(response.raw) or 0
    except (urllib3.exceptions.InvalidHeader, ValueError):
        return 0


def _explained(error: Exception) -> FetchError:
    if isinstance(error, requests.TooManyRedirects):
        return FetchError(f"more than {MAX_REDIRECTS} redirects")
    if isinstance(error, ValueError):
        return FetchError(f"not a valid http(s) request ({type(error).__name__})")
    if refused := _TUNNEL_REFUSED.search(str(error)):
        return Reply(int(refused[1]), b"", 0).error("refused by the proxy")
    cause: BaseException = error
    while cause.__context__ and not getattr(cause, "strerror", None):
        cause = cause.__context__
    reason = getattr(cause, "strerror", None) or type(cause).__name__
    where = " at the proxy" if isinstance(error, requests.exceptions.ProxyError) else ""
    return FetchError(reason + where, transient=True)
