import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from zlavi.cli.main import main

TOY = ["--task", "plain", "--scorer", "overlap", "--imaginer", "none"]
ASK = ["solve", "red", "--label", "red", "--label", "blue"]


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("command", ["--help", "plugins"])
def test_listing_imports_nothing_heavy(command):
    run = [sys.executable, "-X", "importtime", "-m", "zlavi", command]
    lines = subprocess.run(run, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "zlavi.components.registry" in imported
    assert not imported & {
        "torch",
        "transformers",
        "pandas",
        "matplotlib",
        "ray",
        "requests",
        "PIL",
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["solve"], "Give one of"),
        ([*ASK, *TOY, "--fuser", "paper:2"], "<= 1.0"),
        ([*ASK, *TOY, "--fuser", "calibrated:2"], "takes no argument"),
        ([*ASK, *TOY, "--limit", "0"], "at least 1"),
        ([*ASK, *TOY, "--abstain-below", "50"], "abstain_below"),
        ([*ASK, *TOY, "--set", "overlap"], "NAME.OPTION=VALUE"),
        ([*ASK, *TOY, "--set", "overlop.role=x"], "'overlop'"),
        ([*ASK, *TOY, "--imaginer", "text"], "cannot go with another"),
        ([*ASK, *TOY, "--save", "no/such/folder/run"], "no/such/folder/run"),
        ([*ASK, "--scorer", "none", "--imaginer", "none"], "Nothing would score"),
        (["solve", *TOY], "no data of its own"),
        (["fuse", "no-such-run"], "no-such-run"),
        (["plugins", "nonsense"], "No plugin provides"),
    ],
)
def test_a_mistake_gives_one_message(arguments, message):
    done = invoke(*arguments)
    assert done.exit_code != 0
    assert message in done.stderr
    assert done.stdout == ""


def test_json_holds_the_contract(tmp_path, rows, labels):
    source, names = tmp_path / "rows.jsonl", tmp_path / "labels.txt"
    source.write_text("\n".join(map(json.dumps, rows)))
    names.write_text("\n".join(labels))
    summary = json.loads(
        invoke("solve", "--input", source, "--labels", names, *TOY, "--json").stdout
    )
    assert summary["items"] == 60
    assert summary["metrics"]["accuracy"] == summary["parts"]["overlap"]["accuracy"] >= 80
    assert summary["seconds"].keys() == {"overlap", "total"}
    assert summary["config"]["settings"]["scorers"] == ["overlap"]


def test_markup_and_terminal_codes_stay_text():
    shown = invoke("solve", "[/b] \x1b[2J", "--label", "[red]x", "--label", "[/b]", *TOY).stdout
    assert "[red]x" in shown
    assert "[/b]" in shown
    assert "\x1b" not in shown


def test_no_output_replaces_an_input_or_another_output(tmp_path):
    source = tmp_path / "in.txt"
    source.write_text("red\n")
    (tmp_path / "link.txt").symlink_to(source)
    solve = ["solve", "--input", source, "--label", "red", *TOY]
    for more in (["--output", tmp_path / "link.txt"], ["--save", source], ["--report", source]):
        assert "would replace" in invoke(*solve, *more).stderr
    assert source.read_text() == "red\n"


def test_a_components_options_are_listed():
    (record,) = json.loads(invoke("plugins", "paper", "--json").stdout)["components"]
    assert record["options"] == {"weight": None, "sizes": {}}
