"""The resolver is mocked, and only the test's own servers can be reached."""

from base64 import b64encode

import pytest

import zlavi
from recall.service import KEY, endless, png, ranks, reply
from zlavi_recall.failures import FetchError
from zlavi_recall.fetch import Client

PUBLIC = "11.0.0.1"


@pytest.fixture
def proxy(network, monkeypatch):
    proxy = network.serve()
    for variable in ("HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(variable, proxy.url.replace("//", f"//me:{KEY}@"))
    return proxy


@pytest.fixture
def site(tls_service):
    tls_service.url = tls_service.url.replace("127.0.0.1", "pictures.test")
    return tls_service


def get(url, seconds=10):
    return Client("https://service.test", "test", seconds, max_bytes=10_000).get(url)


@pytest.mark.parametrize("resolves_here", [True, False])
def test_searches_and_downloads_use_the_proxy(
    network, proxy, site, imaginer, monkeypatch, resolves_here
):
    if resolves_here:
        network.names["pictures.test"] = lambda: [PUBLIC]
    monkeypatch.setenv("ZLAVI_COMMONS_URL", site.url)
    site.offer_pictures(1)
    assert ranks(imaginer().imagine("crane", 1)) == [0]
    login = "Basic " + b64encode(f"me:{KEY}".encode()).decode()
    tunnels = [(one.path, one.headers["Proxy-Authorization"]) for one in proxy.tunnels]
    assert tunnels == [(f"pictures.test:{site.server_port}", login)] * 2
    assert "Proxy-Authorization" not in site.downloads[0].headers


def test_a_name_that_only_the_proxy_knows_needs_its_certificate(proxy, site):
    link = site.host(reply(b"picture"))
    assert get(link).body == b"picture"
    with pytest.raises(FetchError, match="certificate verify failed"):
        get(link.replace("pictures.test", "other.test"))


def test_a_plain_link_goes_to_the_http_proxy(network, proxy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", proxy.url.removeprefix("http://"))
    network.names["pictures.test"] = lambda: [PUBLIC]
    link = proxy.host(reply(b"picture")).replace(proxy.url, "http://pictures.test")
    assert get(link).body == b"picture"
    assert proxy.downloads[0].headers["Host"] == "pictures.test"


@pytest.mark.parametrize(
    "link",
    [
        "https://private.test/",
        "http://private.test/",
        "https://mixed.test/",
        "http://unknown.test/",
        "https://printer/",
        "https://wiki.internal./",
        "https://127.1/",
        "https://[::1]/",
    ],
)
def test_the_proxy_is_never_asked_for_a_private_host(network, proxy, site, link):
    network.names["private.test"] = lambda: ["127.0.0.1"]
    network.names["mixed.test"] = lambda: [PUBLIC, "127.0.0.1"]
    for url in (link, site.host(reply(status=302, Location=link))):
        with pytest.raises(FetchError, match=r"no public address|cannot resolve"):
            get(url)
    assert [one.path for one in proxy.tunnels] == [f"pictures.test:{site.server_port}"]
    assert not proxy.downloads


def test_a_service_on_the_users_own_network_is_reached_directly(proxy, service, imaginer):
    service.offer(reply(png(0)))
    assert ranks(imaginer("bing:searxng").imagine("crane", 1)) == [0]
    assert proxy.searches == proxy.downloads == []


def test_no_proxy_is_honoured(network, proxy, site, monkeypatch):
    network.names["pictures.test"] = lambda: ["127.0.0.1"]
    monkeypatch.setattr("zlavi_recall.routes.is_public", lambda _address: True)
    monkeypatch.setenv("NO_PROXY", ".test")
    assert get(site.host(reply(b"picture"))).body == b"picture"
    assert not proxy.tunnels


def test_the_deadline_holds_inside_a_tunnel(proxy, site):
    with pytest.raises(FetchError, match=r"within 0\.3 s"):
        get(site.host(endless(b"HTTP/1.0 200 OK\r\n\r\n")), 0.3)


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        ("login", "HTTP 407: refused by the proxy"),
        ("off", "refused at the proxy"),
        ("socks", r"HTTPS_PROXY is no http\(s\) address"),
    ],
)
def test_trouble_with_the_proxy_is_named(proxy, imaginer, pauses, monkeypatch, trouble, message):
    monkeypatch.setenv("ZLAVI_COMMONS_URL", "https://pictures.test")
    proxy.tunnel_status = 407
    if trouble == "off":
        proxy.close()
    if trouble == "socks":
        monkeypatch.setenv("HTTPS_PROXY", proxy.url.replace("http://", f"socks5://me:{KEY}@"))
    with pytest.raises(zlavi.UnavailableError, match=message) as caught:
        imaginer().imagine("crane", 1)
    assert KEY not in str(caught.value)
