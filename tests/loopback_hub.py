"""A stand-in for the Hugging Face hub on a loopback port, which notes every request."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

COMMIT = "a" * 40


class Hub(ThreadingHTTPServer):
    def __init__(self, home):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.home = home
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.models = {}
        """A folder for each model's name."""
        self.gated = set()
        self.requests = []

    @property
    def downloads(self):
        found = (re.fullmatch(rf"\w+ /.*/resolve/{COMMIT}/(.*)", one) for one in self.requests)
        return {match[1] for match in found if match}

    @property
    def environment(self):
        """What makes a child process use it, with nothing else to keep that process offline."""
        return {
            "HF_ENDPOINT": self.address,
            "HF_HOME": str(self.home),
            "HF_HUB_CACHE": str(self.home / "hub"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_TELEMETRY": "0",
        }


@contextmanager
def serving(home, monkeypatch):
    """Run a hub, and point this process at it with an empty cache under `home`."""
    with Hub(home) as hub:
        # These clients keep the address that they were made with.
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", hub.address)
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        settings = {
            "ENDPOINT": hub.address,
            "HUGGINGFACE_CO_URL_TEMPLATE": hub.address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        yield hub
        hub.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        self.server.requests.append(f"{self.command} {path}")
        found = re.fullmatch(r"(?:/api/models)?/([^/]+/[^/]+)(?:/(\w+)/\w+/?(.*))?", path)
        if not found or found[1] not in self.server.models:
            return self.reply(404, b"", {"X-Error-Code": "RepoNotFound"})
        name, action, file = found.groups()
        folder = Path(self.server.models[name])
        if action in (None, "revision"):
            siblings = [{"rfilename": one["path"]} for one in _tree(folder)]
            model = {"id": name, "sha": COMMIT, "siblings": siblings}
            return self.reply(200, json.dumps(model).encode())
        if action == "tree":
            return self.reply(200, json.dumps(_tree(folder)).encode())
        if name in self.server.gated:
            return self.reply(401, b"", {"X-Error-Code": "GatedRepo"})
        if not (folder / file).is_file():
            return self.reply(404, b"", {"X-Error-Code": "EntryNotFound"})
        content = (folder / file).read_bytes()
        return self.reply(200, content, {"ETag": hashlib.sha256(content).hexdigest()})

    do_HEAD = do_GET  # noqa: N815

    def reply(self, status, body, headers=None):
        self.send_response(status)
        usual = {"Content-Length": len(body), "X-Repo-Commit": COMMIT}
        for name, value in (usual | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def _tree(folder):
    return [
        {
            "type": "file",
            "path": path.relative_to(folder).as_posix(),
            "size": path.stat().st_size,
            "oid": COMMIT,
        }
        for path in folder.rglob("*")
        if path.is_file()
    ]
