"""Headless Chromium, for the report's tests, benchmark and screenshot."""

import os
import shutil

from selenium import webdriver

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --hide-scrollbars"
)


def installed() -> bool:
    """Whether the browser and its driver are on PATH."""
    return all(map(shutil.which, ("chromium", "chromedriver")))


def chromium() -> webdriver.Chrome:
    """A browser that keeps its console's messages, to be closed by `with`."""
    if not installed():
        raise SystemExit("This needs chromium and chromedriver on PATH.")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.arguments.extend(_FLAGS.split())
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def set_screen(browser: webdriver.Chrome, width: int, height: int, scheme: str = "light") -> None:
    """Give the page this many pixels, and a light or dark theme."""
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    theme = {"name": "prefers-color-scheme", "value": scheme}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [theme]})
