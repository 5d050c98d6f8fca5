"""The examples of docs/plugin-reference.md, as one plugin."""

import importlib
import sys
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import zlavi
from zlavi import testing


@pytest.fixture
def examples(code_blocks, tmp_path, monkeypatch):
    source = "\n\n".join(code_blocks("plugin-reference.md", "python"))
    (tmp_path / "reference_examples.py").write_text(source, "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("reference_examples")
    del sys.modules["reference_examples"]


def test_the_examples_keep_their_contracts(examples):
    testing.check_plugin(examples)
    testing.check_task(examples.Typos())
    testing.check_imaginer(examples.Tints())
    testing.check_scorer(examples.Spelling())
    testing.check_fuser(examples.Mean())
    testing.check_learner(examples.BaseRates())


def test_the_examples_solve_together(examples, tmp_path):
    registry = zlavi.Registry()
    registry.add(examples)
    solver = zlavi.Solver(
        registry=registry,
        scorers="spelling",
        imaginers="none",
        fuser="mean:4",
        options={"mean": {"sharpness": 3}},
    )
    result = solver.solve(task="typos", save=tmp_path / "run")
    assert result.metrics["accuracy"] == 100
    assert result.config.fuser_options == {"sharpness": 4}
    assert CliRunner().invoke(examples.count, [str(tmp_path / "run")]).output == "1\n"
    assert list(examples.Background().map(lambda: abs, [-2, 1])) == [2, 1]


def test_the_example_format_is_read_and_written(examples, tmp_path):
    registry = zlavi.Registry.installed()
    registry.add(examples)
    solver = zlavi.Solver(registry=registry, scorers="spelling", imaginers="none", fuser="mean")
    given, written = tmp_path / "in.xml", tmp_path / "out.xml"
    given.write_text('<rows><row text="bananna" shop="A &amp; B"/></rows>')
    solver.solve(given, ["cherry", "banana"], output=written)
    (row,) = ElementTree.parse(written).getroot()
    assert (row.get("shop"), row.get("answer")) == ("A & B", "banana")
