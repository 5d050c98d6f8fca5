"""The README's and the manual's examples, on the real default models."""

import shlex
import shutil

import pytest
from click.testing import CliRunner

from zlavi.cli.main import main

# Commands with these need a service, a model or files that a test cannot have, or take minutes.
NOT_RUN = (
    "--task",
    "gallery:",
    "index:",
    "--preset",
    "synthesis",
    "--scorer",
    "--vision",
)


@pytest.fixture(autouse=True)
def in_a_copy_of_the_examples(root, tmp_path, monkeypatch):
    shutil.copytree(root / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def run(line):
    done = CliRunner().invoke(main, shlex.split(line, comments=True)[1:], catch_exceptions=False)
    assert done.exit_code == 0, (line, done.output)
    return done.stdout


@pytest.mark.parametrize("page", ["../README.md", "data.md", "solving.md", "runs.md", "cache.md"])
def test_a_pages_examples_run(code_blocks, page):
    lines = "".join(code_blocks(page, "sh")).replace("\\\n", "").splitlines()
    commands = [line.rpartition("&& ")[2] for line in lines]
    runnable = [
        one for one in commands if one.startswith("zlavi ") and not any(map(one.count, NOT_RUN))
    ]
    assert runnable
    for command in runnable:
        run(command)
    for block in code_blocks(page, "python"):
        exec(compile(block, page, "exec"), {})


def test_the_report_examples_run(code_blocks, shared_data, monkeypatch, tmp_path):
    monkeypatch.setenv("ZLAVI_DATA_DIR", str(shared_data / "benchmarks"))
    for line in "".join(code_blocks("reports.md", "sh")).splitlines():
        run(line.replace("--limit 200", "--limit 10"))
    assert "OpenMoji" in (tmp_path / "situation.html").read_text("utf-8")
    assert list((tmp_path / "figures").glob("*.png"))
