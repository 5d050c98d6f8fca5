import json
import multiprocessing
import os
import pickle
import signal
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

import zlavi


@given(st.lists(st.text()), st.lists(st.text()))
def test_each_key_is_computed_once(first, second):
    shelf, computed = zlavi.Cache().shelf("test", None, int), []

    def lengths(keys):
        computed.extend(keys)
        return ({key: len(key)} for key in reversed(keys))

    for keys in (first, second):
        assert shelf.through(keys, lengths) == [len(key) for key in keys]
    assert sorted(computed) == sorted({*first, *second})


def test_producers_do_not_see_each_others_values(tmp_path):
    zlavi.Cache(tmp_path).shelf("test", ["model", "fp32"], int).put({"key": 1})
    assert zlavi.Cache(tmp_path).shelf("test", ["model", "fp32"], int).get(["key"]) == {"key": 1}
    assert zlavi.Cache(tmp_path).shelf("test", ["model", "bf16"], int).get(["key"]) == {}


def execute(folder, statement):
    with closing(sqlite3.connect(folder / "cache.sqlite")) as database, database:
        database.execute(statement)


def test_a_damaged_value_is_computed_again(tmp_path):
    shelf = zlavi.Cache(tmp_path).shelf("test", None, int)
    shelf.put({"key": 1})
    execute(tmp_path, "UPDATE entries SET value = x'05'")
    assert shelf.through(["key"], lambda _: [{"key": 2}]) == [2]


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    execute(tmp_path, "PRAGMA user_version = 2")
    with pytest.raises(zlavi.StorageError, match="format 2"):
        zlavi.Cache(tmp_path).usage()


def test_a_full_disk_is_explained(tmp_path):
    cache = zlavi.Cache(tmp_path)
    with cache.transaction() as database:
        database.execute("PRAGMA max_page_count = 4")
    with pytest.raises(zlavi.StorageError, match="disk is full"):
        cache.shelf("test", None, bytes).put({"key": bytes(100_000)})


def test_pruning_takes_only_what_was_asked(tmp_path):
    cache = zlavi.Cache(tmp_path)
    cache.shelf("old", None, int).put({"a": 1})
    execute(tmp_path, "UPDATE entries SET stored = stored - 10 * 86400")
    for kind in ("new", "other"):
        cache.shelf(kind, None, int).put({"a": 1})
    assert cache.prune(older_than_days=5) == 1
    assert cache.prune("other") == 1
    assert list(cache.usage()) == ["new"]


@pytest.mark.parametrize("existing", [[], ["cache.sqlite", "cache.sqlite-wal"]])
def test_the_files_are_private_in_an_open_folder(tmp_path, existing):
    tmp_path.chmod(0o755)
    for name in existing:
        (tmp_path / name).touch(0o644)
    cache = zlavi.Cache(tmp_path)
    cache.shelf("test", None, int).put({"key": 1})
    for ending in ("", "-wal", "-shm"):
        assert (tmp_path / f"cache.sqlite{ending}").stat().st_mode & 0o777 == 0o600
    assert tmp_path.stat().st_mode & 0o777 == 0o755


@pytest.mark.parametrize("on_disk", [True, False])
def test_a_used_cache_is_pickled_as_its_path(tmp_path, on_disk):
    cache = zlavi.Cache(tmp_path if on_disk else None)
    cache.shelf("test", None, int).put({"key": 1})
    copy = pickle.loads(pickle.dumps(cache))
    assert copy.path == cache.path
    assert copy.shelf("test", None, int).get(["key"]) == ({"key": 1} if on_disk else {})


@contextmanager
def forked(work):
    """Run `work` in a forked child during the block, and require that it succeeds."""
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    try:
        yield
        child.join(20)
        assert child.exitcode == 0
    finally:
        child.kill()


needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")


@needs_fork
def test_a_childs_values_last_when_its_parent_leaves_the_cache(tmp_path):
    shelves = [zlavi.Cache(tmp_path).shelf("test", None, int)]
    shelves[0].put({"parent": 1})
    started, left = multiprocessing.Event(), multiprocessing.Event()

    def write():
        shelves[0].put({"early": 2})
        started.set()
        left.wait()
        shelves[0].put({"late": 3})

    with forked(write):
        assert started.wait(20)
        assert shelves.pop().get(["early"]) == {"early": 2}
        left.set()
    found = zlavi.Cache(tmp_path).shelf("test", None, int).get(["parent", "early", "late"])
    assert found == {"parent": 1, "early": 2, "late": 3}


@needs_fork
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_fork_waits_for_another_threads_transaction(tmp_path):
    cache, begun = zlavi.Cache(tmp_path), threading.Event()

    def write_slowly():
        with cache.transaction() as database:
            database.execute("INSERT INTO entries VALUES (x'00', 'slow', 0, 0, x'00')")
            begun.set()
            time.sleep(0.2)

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write_slowly)
        assert begun.wait(20)
        with forked(lambda: cache.shelf("child", None, int).put({"key": 1})):
            writing.result()
    assert set(cache.usage()) == {"slow", "child"}


@needs_fork
def test_a_child_leaves_its_parents_temporary_cache_alone():
    shelf = zlavi.Cache().shelf("test", None, bytes)
    values = {
        number: bytes([number]) * 200_000 for number in range(60)
    }  # Enough to reach the disk.
    shelf.put(values)
    with forked(lambda: shelf.put(dict.fromkeys(range(60), b"x" * 300_000))):
        pass
    assert shelf.get(values) == values


@pytest.fixture
def solve(tmp_path, cli):
    source = tmp_path / "in.txt"
    source.write_text("".join(f"{'red' if n % 3 else 'blue'} {n}\n" for n in range(1, 1301)))
    fixed = "--task plain --label red --label blue --scorer overlap --imaginer none --json"
    return lambda *more: cli("solve", "--input", source, *fixed.split(), *more)


def test_a_killed_run_resumes_with_the_same_answers(solve, tmp_path):
    resumed, whole = tmp_path / "resumed.jsonl", tmp_path / "whole.jsonl"
    assert solve("--set", "overlap.die_at=1100", "--output", resumed).returncode == -signal.SIGKILL
    assert not resumed.exists()
    counts = json.loads(solve("--output", resumed).stdout)["counts"]
    assert counts["scored by overlap"] < 300
    solve("--no-cache", "--output", whole)
    assert resumed.read_text() == whole.read_text()


def test_runs_can_share_a_new_cache(solve, tmp_path):
    outputs = [tmp_path / f"{number}.jsonl" for number in range(3)]
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda output: solve("--output", output), outputs))
    assert [run.returncode for run in runs] == [0] * 3, [run.stderr for run in runs]
    assert len({output.read_text() for output in outputs}) == 1


def test_a_damaged_cache_is_explained_and_can_be_cleared(solve, cli, cache_dir):
    (cache_dir / "cache.sqlite").write_bytes(b"not a database" * 100)
    assert "zlavi cache clear" in solve().stderr
    assert cli("cache", "clear").returncode == 0
    assert solve().returncode == 0
    assert json.loads(cli("cache", "--json").stdout)["kinds"]["scores"]["entries"] >= 1300
