"""How fast a large report opens and filters, in headless Chromium."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image

import zlavi
from benchmarks.tools import Line, data, timed
from scripts import headless
from zlavi_report.page import render

ROWS = 50_000
PICTURES = 2000
PICTURES_PER_ROW = 20
OPEN_SECONDS, FILTER_SECONDS = 3, 0.3

# Each step adds to those before it. A script gives its time once the next frame has been painted.
_STEPS = {
    "Tick Wrong": 'find("#wrong").click()',
    "Tick Unsure": 'find("#unsure").click()',
    "Search for two words": 'edit("#search", "the a")',
    "Choose a label": 'find("#labels button").click()',
    "Clear all filters": 'find("#clear").click()',
    "Search for one letter": 'edit("#search", "e")',
    "Sort into review order": 'edit("#order", "review")',
    "Confirm an answer": 'find(".confirm").click()',
}
_TIMED = """
    const done = arguments[0], find = (selector) => document.querySelector(selector);
    const edit = (selector, value) => Object.assign(find(selector), { value })
      .dispatchEvent(new Event("input", { bubbles: true }));
    const started = performance.now();
    %s;
    requestAnimationFrame(() => setTimeout(() => done((performance.now() - started) / 1000)));
"""


def large_page() -> Iterator[Line]:
    """Real headlines with gold and 42 labels. Scores and pictures are random, for no model runs."""
    seconds, html = timed(render, _large_run())
    with tempfile.TemporaryDirectory() as folder, headless.chromium() as browser:
        page = Path(folder, "report.html")
        page.write_text(html, "utf-8")
        megabytes = page.stat().st_size / 1e6
        yield _line(f"Build {ROWS:,} rows, {megabytes:.0f} MB", seconds, None)
        headless.set_screen(browser, 1280, 900)
        browser.get("about:blank")  # The browser's own start is no part of opening a page.
        loading, _ = timed(browser.get, page.as_uri())
        yield _line("Open", loading + browser.execute_async_script(_TIMED % ""), OPEN_SECONDS)
        for step, script in _STEPS.items():
            yield _line(step, browser.execute_async_script(_TIMED % script), FILTER_SECONDS)


def _line(step: str, seconds: float, goal: float | None) -> Line:
    return {"Step": step, "Seconds": seconds, "Of the goal": seconds / goal if goal else ""}


def _large_run() -> zlavi.Result:
    headlines = data() / "large" / "huffpost_large.jsonl"
    records = msgspec.json.Decoder().decode_lines(headlines.read_bytes())
    labels = tuple(sorted({record["label"] for record in records}))
    random = np.random.default_rng(0)
    pictures = {str(number): _noise(random) for number in range(PICTURES)}
    fits = {id_: random.random(len(labels)).tolist() for id_ in pictures}
    cards = {
        "first": zlavi.Card(),
        "second": zlavi.Card(),
        "pictures": zlavi.Card(role="pictures"),
    }

    def answer(number: int) -> zlavi.Answer:
        record = records[number % len(records)]
        row = zlavi.Row(str(number), record["text"], labels)
        right = labels.index(record["label"])
        shared = random.normal(size=len(labels)) * 2 + 4 * (np.arange(len(labels)) == right)
        scores = {name: (shared + random.normal(size=len(labels))).tolist() for name in cards}
        ids = list(map(str, random.choice(PICTURES, PICTURES_PER_ROW, replace=False)))
        ones = [1.0] * len(ids)
        found = zlavi.Imagination(row.text, "noise", ids, ones, ones, None, [*map(fits.get, ids)])
        return zlavi.Answer(row, zlavi.Gold((right,)), "topic", (), [0.0], scores, [found])

    empty = {
        name: {} for name in ("metrics", "parts", "confusions", "skipped", "counts", "seconds")
    }
    config = zlavi.Config(settings=zlavi.Settings(fuser="paper"), task="auto", scorers=cards)
    answers = list(map(answer, range(ROWS)))
    unfused = zlavi.Result(items=ROWS, config=config, answers=answers, pictures=pictures, **empty)
    return zlavi.fuse(unfused)


def _noise(random: np.random.Generator) -> zlavi.Picture:
    """A thumbnail of about the size of a pictogram's."""
    coarse = Image.fromarray(random.integers(256, size=(20, 20, 3), dtype=np.uint8))
    return zlavi.Picture.from_image(coarse.resize((128, 128))).thumbnail()
