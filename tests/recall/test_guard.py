"""Refusals use a mocked resolver, and the `network` fixture stops any stray connection."""

import time
from ipaddress import IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.service import endless, png, ranks, reply, stall
from zlavi_recall.addresses import is_public
from zlavi_recall.failures import FetchError
from zlavi_recall.fetch import Client
from zlavi_recall.guard import Guard

PRIVATE = [
    "127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.1.1", "100.64.0.1",
    "192.0.0.100", "198.18.0.1", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0",
    "fec0::1", "fd00::1", "ff0e::1", "::10.0.0.1", "::ffff:100.64.0.1", "64:ff9b::a00:1",
    "2002:7f00:1::",
]  # fmt: skip
OK = b"HTTP/1.0 200 OK\r\n"


def client(service, seconds=10):
    return Client(service.url, "test", seconds, max_bytes=10_000)


@pytest.fixture
def loopback_is_public(monkeypatch):
    monkeypatch.setattr("zlavi_recall.routes.is_public", lambda address: address == "127.0.0.1")


@pytest.fixture
def secure(network, tls_service, loopback_is_public):
    network.names["pictures.test"] = lambda: ["127.0.0.1"]
    return tls_service


def test_addresses_are_classified():
    assert not any(map(is_public, PRIVATE))
    assert all(map(is_public, ["11.0.0.1", "2a00::1", "::ffff:11.0.0.1", "64:ff9b::b00:1"]))


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_changes_nothing(address):
    six_to_four = IPv6Address(0x2002 << 112 | int(address) << 80)
    for wrapped in (f"::ffff:{address}", f"64:ff9b::{address}", str(six_to_four)):
        assert is_public(wrapped) == is_public(str(address))


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("addresses", [["127.0.0.1"], ["10.1.2.3"], ["fd00::1"]])
def test_a_name_with_a_private_address_is_refused(network, service, scheme, addresses):
    network.names["pictures.test"] = lambda: addresses
    with pytest.raises(FetchError, match="no public address"):
        client(service).get(f"{scheme}://pictures.test:{service.server_port}/")
    assert not network.connections


def test_one_private_address_among_public_ones_is_enough(network, service, loopback_is_public):
    network.names["pictures.test"] = lambda: ["127.0.0.1", "10.1.2.3"]
    with pytest.raises(FetchError, match="no public address"):
        client(service).get(f"http://pictures.test:{service.server_port}/")
    assert not network.connections


def test_results_and_redirects_may_not_leave_the_providers_origin(network, service, imaginer):
    neighbour = network.serve()
    link = neighbour.host(reply(png(0)))
    service.offer(
        link,
        reply(status=302, Location=link),
        link.replace("http://", f"{service.url}@"),
        service.url.replace("http:", "https:"),
        reply(status=302, Location=service.host(reply(png(1)))),
    )
    assert ranks(imaginer().imagine("crane", 5)) == [4]
    assert set(network.connections) == {("127.0.0.1", service.server_port)}


@pytest.mark.parametrize(
    "link",
    ["file:///a.png", "ftp://a.test/", "data:,a", "http://[", "http://a..b"],
)
def test_only_http_links_are_followed(network, service, link):
    for url in (link, service.host(reply(status=302, Location=link))):
        with pytest.raises(FetchError) as caught:
            client(service).get(url)
        assert not caught.value.transient
    assert len(network.connections) == 1


def test_the_address_checked_is_the_one_connected_to(network, service, loopback_is_public):
    host = network.serve()
    link = host.host(reply(b"picture")).replace("127.0.0.1", "pictures.test")
    answers = iter([["127.0.0.1"], ["10.1.2.3"]])
    network.names["pictures.test"] = lambda: next(answers)
    assert client(service).get(link).body == b"picture"
    assert host.downloads[0].headers["Host"] == f"pictures.test:{host.server_port}"
    with pytest.raises(FetchError, match="no public address"):
        client(service).get(link)


def test_netrc_is_not_used(service, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    client(service).get(service.host(reply()))
    assert "Authorization" not in service.downloads[0].headers


def test_the_check_and_a_timeout_need_no_private_name(network, service, monkeypatch):
    monkeypatch.delattr(Guard, "get_connection_with_tls_context")
    with pytest.raises(FetchError, match="no public address"):
        client(service).get(network.serve().url)
    with pytest.raises(FetchError, match=r"within 0\.2 s"):
        client(service, 0.2).get(service.host(stall))


def test_tls_verifies_the_name(service, secure):
    link = secure.host(reply(b"picture"))
    assert client(service).get(link.replace("127.0.0.1", "pictures.test")).body == b"picture"
    with pytest.raises(FetchError, match="certificate verify failed"):
        client(service).get(link)


@pytest.mark.parametrize("tls", [False, True])
@pytest.mark.parametrize("start", [OK + b"X: ", OK + b"\r\n", OK + b"Content-Length: 9999\r\n\r\n"])
def test_a_server_that_drips_bytes_is_cut_off(service, secure, start, tls):
    drip = endless(start)
    link = secure.host(drip).replace("127.0.0.1", "pictures.test") if tls else service.host(drip)
    started = time.monotonic()
    with pytest.raises(FetchError, match=r"within 0\.3 s") as caught:
        client(service, 0.3).get(link)
    assert caught.value.transient
    assert time.monotonic() - started < 3


def test_redirects_share_one_time_limit(service):
    def slow(handler):
        time.sleep(0.2)
        reply(status=302, Location="/files/0")(handler)

    with pytest.raises(FetchError, match=r"within 0\.5 s"):
        client(service, 0.5).get(service.host(slow))


def test_the_body_of_a_redirect_is_not_read(service):
    start = f"HTTP/1.0 302 Found\r\nLocation: {service.host(reply(b'picture'))}\r\n\r\n"
    assert client(service, 2).get(service.host(endless(start.encode()))).body == b"picture"
