import os
import socket
import ssl

import pytest
import trustme

import zlavi
from recall.service import KEY, Service

URL_VARIABLES = ["ZLAVI_COMMONS_URL", "ZLAVI_OPENVERSE_URL", "ZLAVI_SERPAPI_URL", "SEARXNG_URL"]


class Network:
    """A resolver that knows only `names`, and sockets that reach only the test's own servers."""

    def __init__(self):
        self.names = {"127.0.0.1": lambda: ["127.0.0.1"]}
        self.services = []
        self.other_ports = []
        self.connections = []

    def serve(self, tls=None):
        self.services.append(Service(tls))
        return self.services[-1]

    def resolve(self, host, port, *_, **__):
        if host not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [
            (socket.AF_INET, socket.SOCK_STREAM, 6, "", (ip, port)) for ip in self.names[host]()
        ]

    def admit(self, address):
        self.connections.append(address)
        ports = [*(service.server_port for service in self.services), *self.other_ports]
        if address not in [("127.0.0.1", port) for port in ports]:
            pytest.fail(f"Stopped a connection to {address}")


@pytest.fixture(autouse=True)
def network(request, monkeypatch):
    network = Network()
    if not request.node.get_closest_marker("live"):
        connect = socket.socket.connect

        def guarded_connect(self, address):
            network.admit(address)
            connect(self, address)

        monkeypatch.setattr(socket, "getaddrinfo", network.resolve)
        monkeypatch.setattr(socket.socket, "connect", guarded_connect)
        for variable in [*URL_VARIABLES, "SERPAPI_API_KEY", "OPENVERSE_TOKEN", "ZLAVI_CONTACT"]:
            monkeypatch.delenv(variable, raising=False)
        for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(variable)
    yield network
    for service in network.services:
        service.close()


@pytest.fixture
def pauses(monkeypatch):
    """The waits before retries, which take no time."""
    seconds = []
    monkeypatch.setattr("tenacity.nap.time", type("Clock", (), {"sleep": seconds.append}))
    return seconds


@pytest.fixture
def service(network, monkeypatch, pauses):
    """The server that all four providers are pointed at."""
    service = network.serve()
    for variable in URL_VARIABLES:
        monkeypatch.setenv(variable, service.url)
    monkeypatch.setenv("SERPAPI_API_KEY", KEY)
    return service


@pytest.fixture
def tls_service(network, monkeypatch, tmp_path):
    """A server whose certificate is for pictures.test."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("pictures.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    return network.serve(context)


@pytest.fixture(scope="session")
def registry():
    return zlavi.Registry.installed()


@pytest.fixture
def imaginer(registry, cache_dir):
    """Make an imaginer as a solver would. All in one test share a cache."""

    def build(spec="recall", **options):
        context = zlavi.Context(zlavi.Settings(candidates=2), zlavi.Cache(cache_dir))
        options = {"searches_per_minute": 1000} | options
        return registry.build("imaginer", spec, zlavi.Imaginer, context, options)

    return build
