"""Model-free parts for Ray's workers, which cannot import a test file."""

import contextlib
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import ray
from PIL import Image

import zlavi


def wait_for_two(folder):
    """Otherwise the first worker to start could take all of a test's short jobs."""
    Path(folder, str(os.getpid())).touch()
    while len(list(Path(folder).iterdir())) < 2:
        time.sleep(0.05)


@dataclass
class Swatches(zlavi.Generator):
    """Draws the colour that the seed spells, once two processes have come to `meeting`."""

    meeting: str = ""

    def draw(self, prompts):
        wait_for_two(self.meeting)
        images = (Image.new("RGB", (8, 8), prompt.seed % 2**24) for prompt in prompts)
        return [zlavi.Picture.from_image(image, "swatch") for image in images]


@dataclass
class Channels(zlavi.Scorer):
    """Scores three options by the red, green and blue of the text's first picture."""

    imaginer: zlavi.Imaginer
    caches_itself = True
    card = zlavi.Card(role="pictures", scale="cosine", parameters=1, spread=0.3)

    def score(self, questions):
        pictures = (self.imaginer.picture(one.pictures[0]) for (one,) in self.explain(questions))
        return [[level / 255 for level in one.open().getpixel((0, 0))] for one in pictures]

    def explain(self, questions):
        texts = [question.text for question in questions]
        return [
            [zlavi.Imagination(text, self.imaginer.name, ids[:1], [1.0], [1.0])]
            for text, ids in zip(texts, self.imaginer.picture_ids(texts), strict=True)
        ]


class Eye(zlavi.Vision):
    def scorers(self, imaginers, *, text):
        return [Channels(imaginers[0])]

    def imagine(self, text, imaginers):
        return []


@dataclass
class Fragile(zlavi.Scorer):
    """Kills its process at the row "fatal", unless `marker` shows that it already has."""

    marker: str = ""

    def score(self, questions):
        if any(one.text == "fatal" for one in questions) and not Path(self.marker).exists():
            Path(self.marker).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return [[len(one.text + option) % 3 for option in one.options] for one in questions]


class Stuck(zlavi.Scorer):
    """Makes the file "scoring" in the cache's folder, and never finishes."""

    def score(self, questions):
        (self.context.settings.cache_folder / "scoring").touch()
        time.sleep(600)


class Sockets(zlavi.Scorer):
    """Counts the addresses, and the programs, of the Ray that it runs in."""

    def score(self, questions):
        raylet = next(one for one in psutil.Process().parents() if one.name() == "raylet")
        for process in [raylet.parent(), *raylet.parent().children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                ends = [end for one in process.net_connections() for end in (one.laddr, one.raddr)]
                self.context.counts.update(f"address {end.ip}" for end in ends if end)
                self.context.counts.update(f"runs {Path(x).name}" for x in process.cmdline()[:3])
                self.context.counts[f"pid {process.pid}"] += 1
        self.context.counts[f"statistics {os.environ['RAY_USAGE_STATS_ENABLED']}"] += 1
        return [[0] * len(one.options) for one in questions]


class Echo:
    """A worker that tells where it runs, and which instance it is."""

    def __init__(self, meeting=None):
        if meeting:
            wait_for_two(meeting)
        self.instance = os.urandom(8)

    def __call__(self, job):
        if job == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if isinstance(job, Exception):
            zlavi.Progress().notice("about to fail")
            raise job
        time.sleep(0.3 * (job % 7 == 0))  # Later jobs overtake this one.
        return job, self.instance, ray.get_runtime_context().get_node_id(), ray.get_gpu_ids()


@zlavi.hookimpl
def zlavi_imaginers():
    return [zlavi.Factory("swatches", Swatches, argument="meeting")]


@zlavi.hookimpl
def zlavi_scorers():
    return [
        zlavi.Factory("eye", Eye),
        zlavi.Factory("fragile", Fragile, argument="marker"),
        zlavi.Factory("stuck", Stuck),
        zlavi.Factory("sockets", Sockets),
    ]
