"""Ray as `--executor ray` starts it, and what is refused before any worker runs."""

import json
import socket
import subprocess
import sys
import time

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import zlavi
import zlavi_ray
from zlavi.testing import check_plugin
from zlavi_ray.allocation import Allocation
from zlavi_ray.executor import RayExecutor


def test_the_plugin_keeps_its_contract():
    check_plugin(zlavi_ray)


def test_a_private_ray_stays_on_loopback_and_ends_with_the_run(sandbox, cli, monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "1")
    arguments = ["--task", "plain", "--scorer", "sockets", "--imaginer", "none", "--json"]
    done = cli("solve", "text", "--label", "a", "--label", "b", "--executor", "ray", *arguments)
    assert done.returncode == 0, done.stderr
    assert done.stderr == ""
    seen = [name.split(" ", 1) for name in json.loads(done.stdout)["counts"]]
    addresses, programs, statistics, pids = (
        {value for kind, value in seen if kind == wanted}
        for wanted in ("address", "runs", "statistics", "pid")
    )
    assert {"127.0.0.1"} <= addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert {"gcs_server", "raylet"} <= programs
    assert "dashboard.py" not in programs
    assert statistics == {"0"}
    left = [one for one in psutil.process_iter() if str(one.pid) in pids]
    _, alive = psutil.wait_procs(left, timeout=10)
    assert [one for one in alive if one.status() != psutil.STATUS_ZOMBIE] == []


def test_sigterm_ends_a_run_quietly_and_leaves_no_draft(sandbox, cache_dir, tmp_path):
    command = "solve text --label a --label b --task plain --scorer stuck --imaginer none"
    arguments = [*command.split(), "--executor", "ray", "--save", tmp_path / "run"]
    with subprocess.Popen(
        [sys.executable, "-m", "zlavi", *arguments], stderr=subprocess.PIPE
    ) as run:
        while run.poll() is None and not (cache_dir / "scoring").exists():
            time.sleep(0.1)
        run.terminate()
        assert run.communicate()[1] == b""
    assert run.returncode > 0
    assert not any(tmp_path.iterdir())


def test_an_address_where_nothing_listens_fails_at_once():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(zlavi.UnavailableError, match=f"Cannot use Ray at '{address}'"):
            list(RayExecutor(address).map(dict, []))


@pytest.mark.parametrize("address", ["127.0.0.1", "ray://127.0.0.1:0", "127.0.0.1:port"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(zlavi.UnavailableError, match=r"(?i)Cannot use Ray.*: .*port"):
        list(RayExecutor(address).map(dict, []))


@pytest.mark.parametrize(
    ("nodes", "options", "allocation"),
    [
        ([{"CPU": 2}], {}, (1, 2, 0)),
        ([{"CPU": 2}], {"workers": 2}, (2, 1, 0)),
        ([{}, {"CPU": 16}, {"CPU": 8}], {}, (6, 4, 0)),
        ([{"CPU": 4}, {"CPU": 16, "GPU": 8}], {}, (8, 2, 1)),
        ([{"CPU": 16, "GPU": 2}], {"gpus": 0.5}, (4, 4, 0.5)),
        ([{"CPU": 16, "GPU": 2}], {"gpus": 0}, (4, 4, 0)),
    ],
)
def test_workers_fill_the_gpus_or_else_the_cores(nodes, options, allocation):
    assert Allocation.fit(nodes, **options) == allocation


@pytest.mark.parametrize("options", [{"workers": 3}, {"cpus": 4}, {"gpus": 1}])
def test_workers_that_would_never_start_are_refused(options):
    with pytest.raises(zlavi.InputError, match="Ray has room for"):
        Allocation.fit([{"CPU": 2}], **options)


@given(st.lists(st.tuples(st.integers(8, 64), st.integers(1, 8)), min_size=1, max_size=5))
def test_every_gpu_gets_a_worker_that_fits_its_node(nodes):
    allocation = Allocation.fit([{"CPU": cpus, "GPU": gpus} for cpus, gpus in nodes])
    assert allocation.workers == sum(gpus for _, gpus in nodes)
    assert all(allocation.cpus * gpus <= cpus for cpus, gpus in nodes)
