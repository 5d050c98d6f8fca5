import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import loopback_hub
import zlavi

TOY_PLUGIN = Path(__file__).parent / "toy"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def cache_dir(tmp_path_factory, monkeypatch):
    """Every test starts with an empty cache, and child processes find the toy plugin."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("ZLAVI_CACHE_DIR", str(folder))
    monkeypatch.delenv("ZLAVI_DATA_DIR", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(TOY_PLUGIN))
    return folder


@pytest.fixture(scope="session")
def shared_data():
    """The benchmarks, published scores, tuning sets and photos, which are not in the repository."""
    folder = os.environ.get("ZLAVI_TEST_DATA")
    if not folder:
        pytest.skip("set ZLAVI_TEST_DATA to the folder of reference data")
    return Path(folder).resolve()


@pytest.fixture
def toy_solver():
    """Make a solver that needs no model."""
    return lambda **settings: zlavi.Solver(**{"scorers": "overlap", "imaginers": "none"} | settings)


@pytest.fixture
def cli():
    """Run the real command in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "zlavi", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture
def toy_registry():
    """The installed plugins, and a way to add a test's own components to them."""

    def add(hook, *factories):
        registry = zlavi.Registry.installed()
        registry.add(SimpleNamespace(**{hook: zlavi.hookimpl(lambda: factories)}))
        return registry

    return add


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def code_blocks(root):
    """The fenced blocks in one language of a page under docs/."""

    def read(page, language):
        text = (root / "docs" / page).read_text("utf-8")
        return re.findall(rf"^```{language}\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)

    return read


@pytest.fixture
def hub(tmp_path_factory, monkeypatch):
    """A model hub on a loopback port, in place of the real one, and an empty cache for it."""
    with loopback_hub.serving(tmp_path_factory.mktemp("hub"), monkeypatch) as running:
        yield running
