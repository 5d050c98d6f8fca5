"""Checks, builds and test matrices. docs/development.md describes the sessions."""

import json
import os
import platform
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nox

nox.options.default_venv_backend = "uv"
nox.options.sessions = ["lint", "tests"]

ROOT = Path(__file__).parent
FOLDERS = {path.name: path for path in [ROOT / "zlavi-core", *sorted(ROOT.glob("zlavi-plugins/*"))]}
TEST_TOOLS = {
    "zlavi-core": "pandas",
    "zlavi-learn": "pandas scikit-learn tokenizers<1",
    "zlavi-ray": "psutil",
    "zlavi-recall": "trustme",
    "zlavi-report": "selenium",
    "zlavi-tables": "odfpy pandas xlwt",
}
"""What a distribution's tests need beside pytest and hypothesis."""
GENERATORS = ["diffusion", "dalle_mini"]
EXAMPLE = ["solve", "The river burst its banks after days of rain"]
EXAMPLE += ["--label", "sport", "--label", "weather", "--label", "cooking"]


def _each(name: str, values: list[str]) -> Callable[[Any], Any]:
    return nox.parametrize(name, values, ids=values)


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, types and the import contracts."""
    _install_everything(session)
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests with everything installed."""
    _install_everything(session)
    session.run("pytest", *session.posargs)


@nox.session
def wheels(session: nox.Session) -> None:
    """Build the wheels of the core and the plugins into dist/."""
    _build_wheels(session)


@nox.session
@_each("installer", ["pip", "uv"])
@_each("source", ["wheels", "git"])
def installs(session: nox.Session, source: str, installer: str) -> None:
    """Install as a user would, in a clean environment elsewhere, and run the README's example."""
    if source == "git":
        wanted = [f"git+{ROOT.as_uri()}"]
    else:  # Ray is an extra of the root project, so it is left out here too.
        wanted = [str(one) for one in _build_wheels(session) if "zlavi_ray" not in one.name]
    with tempfile.TemporaryDirectory() as folder, session.chdir(folder):
        programs = Path(folder, "env", "Scripts" if platform.system() == "Windows" else "bin")
        python = programs / "python"
        session.run("python", "-m", "venv", "env")
        if installer == "pip":
            command = [python, "-m", "pip", "install", "--no-compile", "-vv"]
        else:
            command = ["uv", "pip", "install", "--python", python, "-v"]
        log = session.run(*command, *wanted, *session.posargs, silent=True, external=True)
        # Both installers log the address of each project's page in the index.
        looked_up = set(re.findall(r"https?://\S+/([\w.-]+)/(?=\s)", str(log)))
        if "click" not in looked_up:
            session.error("The installer's log shows no look-ups, so it proves nothing.")
        if ours := sorted(name for name in looked_up if name.startswith("zlavi")):
            session.error(f"Looked up in an index: {', '.join(ours)}")
        clean = {"ZLAVI_CACHE_DIR": str(Path(folder, "cache")), "PYTHONPATH": None}
        zlavi = programs / "zlavi"
        session.run(zlavi, *EXAMPLE, env=clean, external=True)
        session.run(zlavi, *EXAMPLE, "--output", "answer.jsonl", env=clean, external=True)
        if json.loads(Path("answer.jsonl").read_bytes())["answer"] != "weather":
            session.error("The example's answer is not weather.")


@nox.session
@_each("name", list(FOLDERS))
def plugin(session: nox.Session, name: str) -> None:
    """Test one distribution with only the dependencies that it declares."""
    _test_alone(session, [name], "highest", *session.posargs)


@nox.session(python=["3.11", "3.12", "3.13"])
@nox.parametrize("resolution", ["lowest-direct", "highest"], ids=["lowest", "newest"])
def python(session: nox.Session, resolution: str) -> None:
    """Test some distributions, by default all, on their oldest or newest dependencies."""
    _test_alone(session, session.posargs or list(FOLDERS), resolution)


@nox.session
@_each("backend", ["clip", "open_clip", *GENERATORS])
@_each("precision", ["fp32", "bf16", "fp16"])
@_each("device", ["cpu", "cuda", "mps"])
def backends(session: nox.Session, device: str, precision: str, backend: str) -> None:
    """Test one vision back end or generator on a device, in a precision."""
    if device == "cuda" and not shutil.which("nvidia-smi"):
        session.skip("This machine has no NVIDIA GPU")
    if device == "mps" and (platform.system(), platform.machine()) != ("Darwin", "arm64"):
        session.skip("This machine has no Apple GPU")
    _install_everything(session)
    chosen = "clip and not open_clip" if backend == "clip" else backend
    env = {"ZLAVI_TEST_DEVICE": device, "ZLAVI_TEST_PRECISION": precision}
    session.run("pytest", "tests/backends", "-k", chosen, *session.posargs, env=env)


@nox.session
def live_generators(session: nox.Session) -> None:
    """Download the generators' real weights, and draw with them."""
    _install_everything(session)
    session.run("pytest", "tests/synthesis", "-m", "live", *session.posargs)


@nox.session
def live_services(session: nox.Session) -> None:
    """Search the real picture services."""
    _install_everything(session)
    session.run("pytest", "tests/recall", "-m", "live", *session.posargs)


@nox.session
def mediawiki(session: nox.Session) -> None:
    """Recall pictures from Debian's MediaWiki, on loopback."""
    if not shutil.which("apt-get"):
        session.skip("This needs Debian")
    _install_everything(session)
    root = [] if os.geteuid() == 0 else ["sudo"]
    php = [f"php-{part}" for part in ("cli", "gd", "intl", "mbstring", "sqlite3", "xml")]
    session.run(*root, "apt-get", "update", "-qq", external=True)
    session.run(*root, "apt-get", "install", "-yqq", "--no-install-recommends", *php, external=True)
    with tempfile.TemporaryDirectory() as folder:
        # Only unpacked, because installing the package would start Apache on every interface.
        with session.chdir(folder):
            session.run("apt-get", "download", "mediawiki", "mediawiki-classes", external=True)
            for package in Path().glob("*.deb"):
                session.run("dpkg-deb", "--extract", package, ".", external=True)
        env = {"ZLAVI_TEST_MEDIAWIKI": f"{folder}/usr/share/mediawiki"}
        session.run("pytest", "tests/recall/test_mediawiki.py", *session.posargs, env=env)


@nox.session
def pictograms(session: nox.Session) -> None:
    """Embed the built-in pictograms."""
    _run_script(session, "scripts/embed_pictograms.py")


@nox.session
def fit(session: nox.Session) -> None:
    """Fit the fusion constants."""
    _run_script(session, "scripts/fit.py")


@nox.session
def evaluate(session: nox.Session) -> None:
    """Measure accuracy."""
    _run_script(session, "scripts/evaluate.py")


@nox.session
def benchmark(session: nox.Session) -> None:
    """Measure speed, beside the peers."""
    _install_everything(session, "lm_eval>=0.4.13", "setfit>=1.2", "model2vec[train]>=0.13")
    session.run("python", "-m", "benchmarks", *session.posargs)


def _install_everything(session: nox.Session, *more: str) -> None:
    if session.venv_backend != "none":
        session.install("-r", "requirements-dev.txt", *more)


def _run_script(session: nox.Session, script: str) -> None:
    _install_everything(session)
    session.run("python", script, *session.posargs)


def _build_wheels(session: nox.Session) -> list[Path]:
    """The root project is left out: its wheel would point into this checkout."""
    dist = ROOT / "dist"
    for stale in dist.glob("zlavi_*.whl"):
        stale.unlink()
    for folder in FOLDERS.values():
        session.run("uv", "build", "--quiet", "--wheel", "--out-dir", dist, folder)
    return sorted(dist.glob("zlavi_*.whl"))


def _test_alone(session: nox.Session, names: list[str], resolution: str, *arguments: str) -> None:
    """Install distributions with their extras, and run their own tests."""
    paths = {name: str(FOLDERS[name]) for one in names for name in _with_our_dependencies(one)}
    for name in names:
        if extras := _project(name).get("optional-dependencies"):
            paths[name] += f"[{','.join(extras)}]"
    # A release older than this Python would be compiled, so the oldest with a wheel is taken.
    binary = ["--only-binary=:all:", *(f"--no-binary={one}" for one in [*paths, "min-dalle"])]
    session.install("--resolution", resolution, *binary, *paths.values())
    tools = (tool for one in names for tool in TEST_TOOLS.get(one, "").split())
    session.install("pytest", "hypothesis", *tools)
    # Tests read, word and fuse their rows with these plugins. The data sets' downloader is left
    # out, since its dependencies would hide undeclared ones.
    session.install("emoji", *_third_party("zlavi-tables"))
    session.install(
        "--no-deps", *(FOLDERS[f"zlavi-{one}"] for one in ("tables", "tasks", "fusion"))
    )
    folders = dict.fromkeys(folder for name in names for folder in _test_folders(name))
    absent = [one for one in GENERATORS if f"zlavi-{one.replace('_', '-')}" not in names]
    session.run(
        "pytest",
        *folders,
        *(f"--ignore-glob=tests/synthesis/test_{generator}*.py" for generator in absent),
        *(["--ignore=tests/synthesis/test_both_generators.py"] if absent else []),
        *("-m", "not live and not integration", *arguments),
    )


def _test_folders(name: str) -> list[str]:
    special = {
        "zlavi-diffusion": ["synthesis"],
        "zlavi-dalle-mini": ["synthesis"],
    }
    return [f"tests/{folder}" for folder in special.get(name, [name.removeprefix("zlavi-")])]


def _with_our_dependencies(name: str) -> list[str]:
    """Ours are always installed by path, so that no index is asked for them."""
    ours = re.findall(r"\bzlavi-[\w-]+", " ".join(_project(name)["dependencies"]))
    return [name, *(found for one in ours for found in _with_our_dependencies(one))]


def _third_party(name: str) -> list[str]:
    return [one for one in _project(name)["dependencies"] if not one.startswith("zlavi-")]


def _project(name: str) -> dict[str, Any]:
    project: dict[str, Any] = nox.project.load_toml(FOLDERS[name] / "pyproject.toml")["project"]
    return project
