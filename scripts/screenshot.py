"""Take docs/report.png: the default solver on model-written, model-labelled texts, in review."""

import tempfile
from pathlib import Path

import headless
import zlavi
from zlavi_report.page import render

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
WIDTH = 1280
TEXTS = {
    "sports": [
        "The goalkeeper tipped the last penalty over the bar.",
        "She ran the last mile of the marathon in six minutes.",
        "Rain stopped play on the second day of the match.",
        "He served three aces to take the set.",
    ],
    "cooking": [
        "Fold the egg whites in gently, then bake for twenty minutes.",
        "Fry the onions in butter until they turn golden.",
        "Our tomatoes are ripe, so it is soup all week.",
        "Slice the bread while it is still warm.",
    ],
    "gardening": [
        "Plant tulip bulbs before the ground freezes.",
        "The roses need pruning in early spring.",
        "Snails have eaten every one of my lettuces.",
    ],
    "pets": [
        "The puppy dug up all of the daffodils.",
        "Our cat sleeps in the laundry basket.",
        "The parrot has learnt to sing along with the radio.",
    ],
    "music": [
        "The trumpet solo brought the crowd to its feet.",
        "I practise scales on the piano every morning.",
        "New strings made the old guitar sound young.",
    ],
    "travel": [
        "The night train reaches Lisbon at dawn.",
        "Our flight was grounded by a snowstorm.",
        "We pitched the tent by a mountain lake.",
        "Pack your passport and a light suitcase.",
    ],
    "weather": [
        "Thunder and hail are expected this evening.",
        "Thick fog will clear by noon.",
        "Tomorrow will be hot and dry, with a light breeze.",
    ],
}
_BELOW_FIRST_ROW = """
    scrollTo(0, 0);
    return Math.ceil(document.querySelector("article").getBoundingClientRect().bottom) + 8;
"""


def main() -> None:
    """Show the overview, and the first row in review order with its right label marked."""
    right = {text: label for label, texts in TEXTS.items() for text in texts}
    run = zlavi.Solver().solve(list(right), list(TEXTS), explain=True)
    with tempfile.TemporaryDirectory() as folder, headless.chromium() as browser:
        page = Path(folder, "report.html")
        page.write_text(render(run), "utf-8")
        headless.set_screen(browser, WIDTH, 2000)
        browser.get(page.as_uri())
        browser.find_element("css selector", "header .review").click()
        label = right[browser.find_element("css selector", ".text").text]
        browser.find_element("xpath", f"//article[1]//button[.//bdi='{label}']").click()
        headless.set_screen(browser, WIDTH, browser.execute_script(_BELOW_FIRST_ROW))
        browser.save_screenshot(PICTURE)


if __name__ == "__main__":
    main()
