"""The page, in one headless Chromium that all tests share."""

import csv

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import headless
from zlavi_report.page import render


@pytest.fixture(scope="session")
def browser():
    if not headless.installed():
        pytest.skip("needs chromium and chromedriver on PATH")
    with headless.chromium() as browser:
        yield browser


class Page:
    def __init__(self, browser, folder):
        self.browser, self.folder, self.path = browser, folder, folder / "page.html"

    def open(self, run, address=""):
        self.path.write_text(render(run), "utf-8")
        self.browser.get("about:blank")
        self.browser.get(self.path.as_uri() + address)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def click(self, selector):
        self.find(selector).click()

    def choose(self, selector, value):
        Select(self.find(selector)).select_by_value(value)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def each(self, selector, attribute="textContent"):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e[arguments[1]])"
        return self.browser.execute_script(script, selector, attribute)

    def lines(self, selector):
        """The text of each element as it is shown, on one line."""
        return [" ".join(text.split()) for text in self.each(selector, "innerText")]

    def wait_for(self, condition):
        return WebDriverWait(self.browser, 20, poll_frequency=0.02).until(lambda _: condition())

    @property
    def ids(self):
        return self.each(".id")

    @property
    def focused_id(self):
        (id_,) = self.each("article:focus-within .id")
        return id_

    def ids_with(self, checkbox):
        self.click(checkbox)
        ids = self.ids
        self.click(checkbox)
        return ids

    def download(self):
        saving = {"behavior": "allow", "downloadPath": str(self.folder)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", saving)
        path = self.folder / "examples.csv"
        self.click("#download")
        self.wait_for(lambda: path.exists() and path.stat().st_size)
        return path

    def downloaded_cells(self):
        with self.download().open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))


@pytest.fixture
def page(browser, tmp_path):
    headless.set_screen(browser, 1280, 900)
    yield Page(browser, tmp_path)
    browser.execute_script("localStorage.clear()")
    assert browser.get_log("browser") == [], "a script failed, or the policy blocked something"
