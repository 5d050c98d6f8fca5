"""A real MediaWiki on loopback, with SQLite and no way to call out."""

import os
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

PHP = [
    "php",
    "-d", "allow_url_fopen=0",
    "-d", "disable_functions=curl_exec,curl_multi_exec,fsockopen,stream_socket_client,mail",
]  # fmt: skip
SETTINGS = """
$wgPingback = $wgUseInstantCommons = $wgEnableEmail = $wgUseImageMagick = false;
$wgEnableUploads = true;
$wgUploadDirectory = __DIR__ . '/site/images';
$wgUploadPath = '/images';
$wgCacheDirectory = __DIR__ . '/cache';
"""


class Wiki:
    """The code in `source` is only read. All else lies in `folder`."""

    def __init__(self, source, folder):
        self.source, self.folder = source, folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.server_port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.server_port}"
        (folder / "site" / "images").mkdir(parents=True)
        (folder / "site" / "w").symlink_to(source)
        settings = folder / "LocalSettings.php"
        self.environment = {"PATH": os.environ["PATH"], "MW_CONFIG_FILE": str(settings)}
        self.maintain(
            "install",
            *("--dbtype=sqlite", f"--dbpath={folder / 'data'}", f"--confpath={folder}"),
            *(f"--server={self.url}", "--scriptpath=/w", f"--pass={secrets.token_hex()}"),
            *("Photos", "Admin"),
        )
        settings.write_text(settings.read_text() + SETTINGS)

    def maintain(self, script, *arguments):
        command = [*PHP, self.source / "maintenance" / f"{script}.php", *arguments]
        subprocess.run(command, env=self.environment, check=True)

    def upload(self, photos):
        """Add photos, given as file, name and description. A known name gets a new revision."""
        batch = self.folder / secrets.token_hex(4)
        batch.mkdir()
        for file, name, description in photos:
            shutil.copyfile(file, batch / f"{name}.jpg")
            (batch / f"{name}.txt").write_text(description, "utf-8")
        self.maintain("importImages", "--overwrite", "--comment-ext=txt", batch)

    @contextmanager
    def running(self):
        command = [*PHP, "-S", f"127.0.0.1:{self.server_port}", "-t", self.folder / "site"]
        log = self.folder / "server.log"
        with log.open("wb") as file:
            server = subprocess.Popen(command, env=self.environment, stderr=file)
        try:
            while "started" not in log.read_text():
                assert server.poll() is None, log.read_text()
                time.sleep(0.05)
            yield self
        finally:
            server.terminate()
            server.wait()
