"""Connections that keep to a checked route, and end on time."""

import socket
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any

import requests
from requests.adapters import HTTPAdapter

from zlavi_recall.routes import Route, route_to


class Guard(HTTPAdapter):
    """Opens the sockets for one request and its redirects.

    A name is resolved once, and the address that passed the check is the one connected to. That and
    the deadline need urllib3's private `_new_conn`. Without it, the check and a timeout remain.
    """

    _route: Route

    def __init__(self, trusted_url: str, seconds: float) -> None:
        """Only the origin of `trusted_url` may have a private address."""
        super().__init__()
        self._trusted_url = trusted_url
        self._deadline = time.monotonic() + seconds
        self._watches = ExitStack()

    @property
    def seconds_left(self) -> float:
        """The time until every connection is cut."""
        return self._deadline - time.monotonic()

    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> Any:
        """Choose the route afresh for each redirect."""
        self._route = route_to(request.url or "", self._trusted_url)
        kwargs.update(proxies=self._route.proxies, timeout=self.seconds_left)
        return super().send(request, *args, **kwargs)

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        """A pool that gets its sockets here. TLS still verifies the host's name."""
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        methods = {"_new_conn": lambda _connection: self._connect()}
        pool.ConnectionCls = type("GuardedConnection", (pool.ConnectionCls,), methods)
        return pool

    def close(self) -> None:
        """Close the connections, and stop watching them."""
        super().close()
        self._watches.close()

    def _connect(self) -> socket.socket:
        addresses = [(address, self._route.port) for address in self._route.addresses]
        share = self.seconds_left / len(addresses)
        if share <= 0:
            raise TimeoutError
        for address in addresses[:-1]:
            with suppress(OSError):
                return self._watched(socket.create_connection(address, share))
        return self._watched(socket.create_connection(addresses[-1], share))

    def _watched(self, connection: socket.socket) -> socket.socket:
        """Cut it at the deadline: a socket's own timeout starts again with every byte."""
        connection.settimeout(None)
        twin = self._watches.enter_context(connection.dup())  # TLS takes the original over.

        def cut() -> None:
            with suppress(OSError):
                twin.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(self.seconds_left, cut)
        timer.start()
        self._watches.callback(timer.cancel)
        return connection
