"""A loopback server that speaks the four providers' documented contracts, and hosts pictures."""

import io
import json
import random
import select
import socket
import struct
import threading
import zlib
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from PIL import Image

KEY = "5ecre7f00dfacade"
PROVIDERS = ["recall:commons", "recall:openverse", "bing:serpapi", "bing:searxng"]


class Request(NamedTuple):
    path: str
    params: dict
    headers: dict


def png(seed, size=(16, 16)):
    buffer = io.BytesIO()
    Image.frombytes("RGB", (4, 4), random.Random(seed).randbytes(48)).resize(size).save(
        buffer, "PNG"
    )
    return buffer.getvalue()


def bomb(side=20_000):
    """A whole, valid PNG of 400 million pixels in 50 kB."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    rows = b"IDAT" + zlib.compress(bytes((side // 8 + 1) * side))
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(rows) + chunk(b"IEND")


# A responder is a function that answers one request through its handler.


def reply(body=b"", status=200, **headers):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()

    def respond(handler):
        handler.send_response(status)
        for name, value in {"Content_Length": len(data), **headers}.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(data)

    return respond


def stall(handler):
    handler.server.closing.wait()


def endless(start, piece=b"x", pause=0.02):
    def respond(handler):
        handler.wfile.write(start)
        while not handler.server.closing.wait(pause):
            handler.wfile.write(piece)

    return respond


def in_turn(*responders):
    """Each answers once, and the last from then on."""
    waiting = deque(responders)
    return lambda handler: (waiting.popleft() if len(waiting) > 1 else waiting[0])(handler)


def relay(near, far):
    """Pass bytes both ways until one end closes."""
    while True:
        [source, *_], _, _ = select.select([near, far], [], [])
        if not (data := source.recv(65536)):
            return
        (far if source is near else near).sendall(data)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        with suppress(OSError):  # Clients hang up on purpose.
            self.server.route(Request(url.path, dict(parse_qsl(url.query)), self.headers))(self)

    def do_CONNECT(self):
        """Act as a proxy, in whose eyes every name leads to loopback."""
        self.server.tunnels.append(Request(self.path, {}, self.headers))
        if self.server.tunnel_status != 200:
            reply(status=self.server.tunnel_status)(self)
            return
        port = int(self.path.rpartition(":")[2])
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as far:
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
            relay(self.connection, far)

    def log_message(self, *_):
        pass


class Service(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        self.files = {}
        self.results = []
        self.find = lambda _query: self.results
        self.thumbnails = {}
        self.faults = deque()
        """Responders for the next searches. None lets one through."""
        self.searches = []
        self.downloads = []
        self.tunnels = []
        self.tunnel_status = 200
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()

    def server_bind(self):
        self.socket.bind(self.server_address)  # The base class would look its own name up.
        self.server_port = self.socket.getsockname()[1]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def host(self, responder):
        path = f"/files/{len(self.files)}"
        self.files[path] = responder
        return self.url + path

    def offer(self, *results):
        """Add links or responders to the results of every search."""
        self.results += [one if isinstance(one, str) else self.host(one) for one in results]

    def offer_pictures(self, count):
        self.offer(*(reply(png(seed)) for seed in range(count)))

    def route(self, request):
        api = {
            "/w/api.php": self.commons,
            "/v1/images/": self.openverse,
            "/search.json": self.serpapi,
            "/search": self.searxng,
        }.get(request.path)
        if api is None:
            self.downloads.append(request)
            return self.files.get(request.path, reply(status=404))
        self.searches.append(request)
        return (self.faults and self.faults.popleft()) or api(**request.params)

    def page(self, query, start, size):
        """Rank, link and thumbnail of some results, and how many there are in all."""
        links = self.find(query)
        ranked = [(rank, link, self.thumbnails.get(link)) for rank, link in enumerate(links)]
        return ranked[start : start + size], len(links)

    def commons(self, gsrsearch, gsrlimit, gsroffset=0, **params):
        wanted = {"action": "query", "format": "json", "formatversion": "2", "gsrnamespace": "6"}
        if not wanted.items() <= params.items() or len(gsrsearch) > 300 or int(gsrlimit) > 50:
            return reply({"error": {"code": "badvalue", "info": "Unrecognized value."}})
        query = gsrsearch.removeprefix("filetype:bitmap ")
        found, total = self.page(query, int(gsroffset), int(gsrlimit))
        facts = {
            "Artist": {"value": '<a href="//example.test/User:A">Ann &amp; Bo</a>'},
            "LicenseShortName": {"value": "CC BY-SA 4.0"},
        }
        pages = [
            {
                "index": rank + 1,
                "imageinfo": [
                    {
                        "url": link,
                        "thumburl": thumbnail or link,
                        "descriptionurl": f"https://example.test/{rank}",
                        "extmetadata": facts if rank % 2 == 0 else [],
                    }
                ],
            }
            for rank, link, thumbnail in reversed(found)
        ]
        body = {"batchcomplete": True}
        if pages:
            body["query"] = {"pages": [*pages, {"index": total + 1, "title": "File:Gone.jpg"}]}
        if (offset := int(gsroffset) + len(found)) < total:
            body["continue"] = {"gsroffset": offset, "continue": "gsroffset||"}
        return reply(body)

    def openverse(self, q, page, page_size, **_):
        page, size = int(page), int(page_size)
        if size > 20 or page * size > 240:
            return reply({"detail": "Not allowed for anonymous requests."}, 401)
        found, total = self.page(q[:200], (page - 1) * size, size)
        results = [
            {
                "url": link,
                "thumbnail": thumbnail or link,
                "foreign_landing_url": f"https://example.test/{rank}",
                "creator": "Ann & Bo" if rank % 2 == 0 else None,
                "license": "by-sa",
                "license_version": "4.0",
            }
            for rank, link, thumbnail in found
        ]
        return reply({"result_count": total, "page_count": -(-total // size), "results": results})

    def serpapi(self, engine, q, api_key, first=1, **_):
        if api_key != KEY or engine != "bing_images":
            return reply({"error": "Invalid API key."}, 401)
        found, _total = self.page(q, int(first) - 1, 35)
        results = [
            {"original": link, "thumbnail": thumbnail, "source": f"https://example.test/{rank}"}
            for rank, link, thumbnail in found
        ]
        nothing = {"error": "Bing hasn't returned any results for this query."}
        body = {"images_results": results} if results else nothing
        return reply({"search_metadata": {"status": "Success"}, **body})

    def searxng(self, q, engines, pageno=1, **params):
        if params.get("format") != "json":
            return reply(b"<html></html>")
        found, _total = self.page(q, (int(pageno) - 1) * 35, 35)
        results = [
            {"img_src": link, "url": f"https://example.test/{rank}", "engine": engines}
            | ({"thumbnail_src": thumbnail} if thumbnail else {})
            for rank, link, thumbnail in found
        ]
        return reply({"query": q, "results": results, "unresponsive_engines": []})


def ranks(pictures):
    return [int(picture.origin.removeprefix("https://example.test/")) for picture in pictures]
