"""Whether a URL may be fetched, and whether directly or through the user's proxy."""

from typing import NamedTuple
from urllib.parse import urlsplit

from requests.utils import get_environ_proxies

from zlavi_recall.addresses import is_public, is_public_name, resolve
from zlavi_recall.failures import FetchError

_DEFAULT_PORTS = {"http": 80, "https": 443}


class Route(NamedTuple):
    """Where to connect: the host's checked addresses, or the proxy's."""

    addresses: list[str]
    port: int
    proxies: dict[str, str]
    """As requests takes them. Empty for a direct route."""


def route_to(url: str, trusted_url: str) -> Route:
    """Refuse a private host, unless it is the origin of `trusted_url`."""
    scheme, host, port = origin = _origin(url)
    trusted = origin == _origin(trusted_url)
    proxy = get_environ_proxies(url).get(scheme)
    try:
        addresses = resolve(host, port)
    except FetchError:
        # On some networks only the proxy can look up outside names. The host's certificate must
        # then show that it owns a public one.
        if proxy and (trusted or (scheme == "https" and is_public_name(host))):
            return _through(proxy, scheme)
        raise
    public = all(map(is_public, addresses))
    if not (public or trusted):
        raise FetchError(f"{host} has no public address")
    # A proxy cannot be expected to reach a service on the user's own machine or network.
    return _through(proxy, scheme) if proxy and public else Route(addresses, port, {})


def _through(proxy: str, scheme: str) -> Route:
    if "://" not in proxy:
        proxy = f"http://{proxy}"
    try:
        _, host, port = _origin(proxy)
    except ValueError:
        raise FetchError(f"{scheme.upper()}_PROXY is no http(s) address") from None
    return Route(resolve(host, port), port, {scheme: proxy})


def _origin(url: str) -> tuple[str, str, int]:
    parts = urlsplit(url)
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname:
        raise ValueError("no http(s) address")
    return parts.scheme, parts.hostname, parts.port or _DEFAULT_PORTS[parts.scheme]
