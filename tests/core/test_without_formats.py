"""The core with a one-file plugin, and no file format."""

import pytest

import zlavi
import zlavi_toy

LABELS = ["cat", "dog"]


@pytest.fixture
def solver():
    registry = zlavi.Registry()
    registry.add(zlavi_toy)
    installed = zlavi.Registry.installed().entries
    registry.entries += [entry for entry in installed if entry.package == "zlavi-core"]
    return zlavi.Solver(registry=registry, scorers="overlap", imaginers="none", fuser="paper")


def test_python_objects_are_solved(solver):
    result = solver.solve(["a dog", {"text": "a cat"}], LABELS, task="plain")
    assert [answer.answer for answer in result.answers] == ["dog", "cat"]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "-", "no-ending"])
def test_an_input_file_names_the_plugin_to_install(solver, tmp_path, name):
    with pytest.raises(zlavi.UnavailableError, match="zlavi-tables"):
        solver.solve(tmp_path / name, LABELS, task="plain")


def test_an_output_file_names_the_plugin_to_install(solver, tmp_path):
    with pytest.raises(zlavi.UnavailableError, match="zlavi-tables"):
        solver.solve("a cat", LABELS, task="plain", output=tmp_path / "a.csv")
