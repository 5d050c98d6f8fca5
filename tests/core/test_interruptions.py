"""However a run ends, it leaves no text behind for longer than until the next run."""

import os
import signal
import subprocess
import sys
import tempfile

import pytest

import zlavi

# Every run makes a temporary file as a library would, and sends itself the signal while scoring.
PROGRAM = """
import os, sys, tempfile, zlavi_toy
from zlavi.cli.main import main

def score(self, questions, real=zlavi_toy.Overlap.score):
    tempfile.mkstemp()
    os.kill(os.getpid(), int(sys.argv[1]))
    return real(self, questions)

zlavi_toy.Overlap.score = score
main(sys.argv[2:])
"""
SOLVE = "solve red --task plain --label red --label blue --scorer overlap --imaginer none"


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """The working folder and the temporary one."""
    work, temporary = tmp_path / "work", tmp_path / "temporary"
    work.mkdir()
    temporary.mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    return work, temporary


def contents(folders):
    return [path.name for folder in folders for path in folder.iterdir()]


def heed_signals():
    """The tests themselves may be running in the background, or under nohup."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def solve_until(number, *options, prefix=()):
    command = [*prefix, sys.executable, "-c", PROGRAM, str(int(number)), *SOLVE.split(), *options]
    return subprocess.run(
        command, capture_output=True, text=True, check=False, preexec_fn=heed_signals
    )


@pytest.mark.parametrize(("name", "code"), [("SIGINT", 1), ("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_signal_leaves_only_what_was_there(folders, name, code):
    (folders[0] / "run").write_text("earlier")
    done = solve_until(getattr(signal, name), "--save", "run")
    assert done.returncode == code
    assert "Traceback" not in done.stderr
    assert contents(folders) == ["run"]
    assert (folders[0] / "run").read_text() == "earlier"


def test_a_run_under_nohup_outlives_its_terminal(folders):
    assert solve_until(signal.SIGHUP, "--save", "run", prefix=["nohup"]).returncode == 0
    assert contents(folders) == ["run"]


@pytest.mark.parametrize(
    "option", ["--save", pytest.param("--report", marks=pytest.mark.integration)]
)
def test_any_later_command_removes_what_a_killed_run_left(folders, cli, tmp_path, option):
    assert solve_until(signal.SIGKILL, option, "out").returncode == -signal.SIGKILL
    assert contents(folders)
    assert cli("cache", cwd=tmp_path).returncode == 0
    assert contents(folders) == []


def test_writing_beside_a_dead_draft_removes_it_but_nothing_else(folders, tmp_path, monkeypatch):
    work, _ = folders
    (work / ".zlavi-settings").mkdir()
    solve_until(signal.SIGKILL, "--save", "dead")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))  # As after a reboot.
    with zlavi.atomic_path(work / "first") as first:
        first.write_text("under way")
        with zlavi.atomic_path(work / "second") as second:
            second.touch()
    assert sorted(contents([work])) == [".zlavi-settings", "first", "second"]
    assert (work / "first").read_text() == "under way"


def test_a_drive_with_no_locks_is_written_and_never_swept(folders, monkeypatch):
    def refuse(*_, **__):
        raise OSError("No locks available")

    monkeypatch.setattr("filelock.FileLock.acquire", refuse)
    work, _ = folders
    with zlavi.atomic_path(work / "first") as first, zlavi.atomic_path(work / "second") as second:
        first.touch()
        second.touch()
    assert sorted(contents(folders)) == ["first", "second"]


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_an_output_gets_its_folders_usual_permissions(tmp_path, monkeypatch, platform):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    monkeypatch.setattr("zlavi.storage.scratch.sys", type("sys", (), {"platform": platform}))
    with zlavi.atomic_path(tmp_path / "out") as draft:
        draft.touch()
        # Python on Windows gives a folder made with 0o700 an access list that its files keep.
        usual = (tmp_path / "folder").stat().st_mode & 0o777
        assert draft.parent.stat().st_mode & 0o777 == (usual if platform == "win32" else 0o700)
    assert (tmp_path / "out").stat().st_mode == (tmp_path / "file").stat().st_mode


def test_a_missing_folder_is_named_and_not_made(tmp_path):
    with (
        pytest.raises(zlavi.StorageError, match="no folder"),
        zlavi.atomic_path(tmp_path / "absent" / "out"),
    ):
        pass
    assert not any(tmp_path.iterdir())


def test_a_broken_pipe_is_not_blamed_on_the_file(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with pytest.raises(BrokenPipeError), zlavi.atomic_path(tmp_path / "run"):
        os.write(writer, b"row")
    os.close(writer)
