import json
import os
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest

import zlavi


def install(folder, name, source):
    about = folder / f"{name}-1.0.dist-info"
    about.mkdir()
    (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(f"[zlavi]\n{name} = {name}\n")
    (folder / f"{name}.py").write_text(source)


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{os.environ['PYTHONPATH']}")
    return tmp_path


BROKEN = {
    "crashes": ("import no_such_module", "no_such_module"),
    "exits": ("raise SystemExit(3)", "SystemExit"),
    "misspelt": ("import zlavi\n@zlavi.hookimpl\ndef zlavi_scorer(): return []", "zlavi_scorer"),
    "wrong": ("import zlavi\n@zlavi.hookimpl\ndef zlavi_scorers(): return [1]", "zlavi.Factory"),
    "future": ("ZLAVI_API = 2", "plugin API 2"),
}
SOLVE = [
    "solve",
    "red",
    "--label",
    "red",
    "--label",
    "blue",
    "--task",
    "plain",
    "--imaginer",
    "none",
]


def test_broken_plugins_are_named_and_stop_nothing(site, cli):
    for name, (source, _) in BROKEN.items():
        install(site, name, source)
    done = cli(*SOLVE, "--scorer", "overlap", "--json")
    assert json.loads(done.stdout)["answers"][0]["answer"] == "red"
    for name, (_, cause) in BROKEN.items():
        assert any(name in line and cause in line for line in done.stderr.splitlines())


def test_a_name_claimed_twice_is_reported_and_both_stay_usable(site, cli):
    source = "import zlavi, zlavi_toy\n@zlavi.hookimpl\ndef zlavi_scorers():\n"
    install(site, "rival", source + "    return [zlavi.Factory('overlap', zlavi_toy.Overlap)]")
    (problem,) = json.loads(cli("plugins", "--json").stdout)["problems"]
    assert "rival/overlap" in problem
    assert "zlavi-toy/overlap" in problem
    assert cli(*SOLVE, "--scorer", "overlap").returncode == 1
    assert cli(*SOLVE, "--scorer", "rival/overlap").returncode == 0


def test_an_unknown_name_lists_the_valid_ones():
    with pytest.raises(zlavi.InputError, match="Unknown fuser 'papr'.*calibrated, .*paper"):
        zlavi.Registry.installed().find("fuser", "papr")


def test_a_known_name_points_to_its_package():
    with pytest.raises(zlavi.UnavailableError, match="zlavi-diffusion"):
        zlavi.Registry().find("imaginer", "synthesis")


@dataclass
class Typed(zlavi.Imaginer):
    size: int = 1
    sharp: bool = False
    folder: Path = Path()


def build(spec, **options):
    registry = zlavi.Registry()
    factory = zlavi.Factory("typed", Typed, argument="size")
    registry.add(SimpleNamespace(zlavi_imaginers=zlavi.hookimpl(lambda: [factory])))
    context = zlavi.Context(zlavi.Settings(options={"typed": options}))
    return registry.build("imaginer", spec, zlavi.Imaginer, context)


def test_options_are_converted_from_text():
    assert build("typed:7", sharp="true", folder="a/b") == Typed(7, True, Path("a/b"))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"size": "big"}, "Expected `int`.*size"), ({"colour": 1}, "no option 'colour'.*size, sharp")],
)
def test_a_bad_option_is_explained(options, message):
    with pytest.raises(zlavi.InputError, match=message):
        build("typed", **options)
