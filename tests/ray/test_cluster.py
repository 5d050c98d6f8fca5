"""A cluster of two nodes on loopback, each with one core, a pretend GPU and its own cache."""

import importlib
import json
import platform
from functools import partial
from itertools import count, takewhile
from types import SimpleNamespace

import pytest
from ray.cluster_utils import Cluster

import zlavi
from zlavi_ray.connection import connected, loopback_only
from zlavi_ray.executor import RayExecutor
from zlavi_ray.stream import JOBS_PER_WORKER

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:ray")

LABELS = ["red", "green", "blue"]
TEXTS = [f"{LABELS[number % 3]} thing {number}" for number in range(4000)]


@pytest.fixture(scope="module")
def cluster(sandbox, tmp_path_factory):
    caches = [tmp_path_factory.mktemp("node") for _ in range(2)]
    sandbox.setenv("RAY_health_check_initial_delay_ms", "0")  # To notice a lost node sooner.
    sandbox.setenv("RAY_health_check_period_ms", "500")
    with loopback_only():
        nodes = Cluster()
        try:
            for cache in caches:
                sandbox.setenv("ZLAVI_CACHE_DIR", str(cache))
                nodes.add_node(num_cpus=1, num_gpus=1, dashboard_agent_listen_port=0)
            with connected(nodes.address):
                yield SimpleNamespace(address=nodes.address, caches=caches, nodes=nodes)
        finally:
            nodes.shutdown()


@pytest.fixture
def echo(cluster):
    return importlib.import_module("ray_toys").Echo


def test_synthesis_gives_the_answers_and_pictures_of_one_process(cluster, toy_solver, tmp_path):
    settings = {"vision": "eye", "candidates": 1, "on_demand": False}
    settings["imaginers"] = f"swatches:{tmp_path}"
    texts = [text if number % 20 == 0 else "a thing" for number, text in enumerate(TEXTS)]
    spread, alone = (
        toy_solver(executor=executor, **settings).solve(texts, LABELS, task="plain", explain=True)
        for executor in ("ray", None)
    )
    assert spread.answers == alone.answers
    assert spread.pictures == alone.pictures
    assert len(spread.pictures) == len(set(texts))
    head, other = cluster.caches
    assert [*head.rglob("*.sqlite"), *other.rglob("*.sqlite")] == [
        head / "cache.sqlite",
        other / "nodes" / platform.node() / "cache.sqlite",
    ]


def test_a_killed_worker_loses_and_repeats_no_row(cluster, cli, tmp_path):
    texts = [*TEXTS[:2500], "fatal", *TEXTS[2500:]]
    source, marker = tmp_path / "texts.jsonl", tmp_path / "killed"
    source.write_text("\n".join(json.dumps({"text": text}) for text in texts))

    def solve(output, *options):
        arguments = ["--input", source, "--task", "plain", "--imaginer", "none", "--json"]
        arguments += ["--scorer", "overlap", "--scorer", f"fragile:{marker}", "--no-cache"]
        arguments += [f"--label={label}" for label in LABELS]
        done = cli("solve", *arguments, "--output", tmp_path / output, *options)
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout)["items"] == len(texts)
        return (tmp_path / output).read_text().splitlines()

    spread = solve("spread.jsonl", "--executor", f"ray:{cluster.address}")
    assert marker.exists()
    assert len(spread) == len(texts)
    assert spread == solve("alone.jsonl")


def test_a_stream_is_read_lazily_by_one_lasting_worker_on_each_gpu(echo, tmp_path):
    read = []
    jobs = (read.append(number) or number for number in range(80))
    results = []
    for result in RayExecutor().map(partial(echo, tmp_path), jobs):
        assert len(read) - len(results) <= 2 * JOBS_PER_WORKER
        results.append(result)
    numbers, instances, nodes, gpus = zip(*results, strict=True)
    assert list(numbers) == list(range(80))
    assert len(set(instances)) == len(set(nodes)) == 2
    assert {len(ids) for ids in gpus} == {1}


def test_a_workers_error_and_notices_arrive_as_they_were(echo, caplog):
    with pytest.raises(zlavi.StorageError, match=r"^The disk is full\.$"):
        list(RayExecutor(workers=1).map(echo, [1, zlavi.StorageError("The disk is full."), 2]))
    assert "On a worker: about to fail" in caplog.messages


def test_a_job_that_kills_every_worker_ends_the_run(echo):
    with pytest.raises(zlavi.UnavailableError, match="3 Ray workers died on the same batch"):
        list(RayExecutor(workers=1).map(echo, ["die"]))


def test_one_cache_folder_for_all_nodes_is_refused(echo, tmp_path):
    executor = RayExecutor().within(zlavi.Context(zlavi.Settings(cache_dir=str(tmp_path))))
    with pytest.raises(zlavi.InputError, match="set ZLAVI_CACHE_DIR on each node"):
        list(executor.map(echo, count()))


def test_a_worker_that_cannot_start_ends_the_run(echo):
    class Unknown:
        def __reduce__(self):
            return importlib.import_module, ("a_plugin_that_the_node_lacks",)

    with pytest.raises(zlavi.UnavailableError, match=r"cannot start.*a_plugin_that_the_node_lacks"):
        list(RayExecutor(workers=1).map(Unknown(), [1]))


def test_the_nodes_that_are_left_finish_the_jobs_of_a_lost_one(cluster, echo, caplog):
    doomed = cluster.nodes.add_node(num_cpus=1, num_gpus=1, dashboard_agent_listen_port=0)
    jobs = takewhile(lambda _: not caplog.messages, count())
    read, numbers = [], []
    for number, _, node, _ in RayExecutor().map(echo, (read.append(job) or job for job in jobs)):
        numbers.append(number)
        if node == doomed.node_id and doomed.any_processes_alive():
            cluster.nodes.remove_node(doomed, allow_graceful=False)
    assert not doomed.any_processes_alive()
    assert numbers == read
    assert caplog.messages == ["A Ray worker was lost. Another takes its job."]


def test_losing_the_only_node_with_room_ends_the_run(cluster, echo):
    doomed = cluster.nodes.add_node(num_cpus=2, dashboard_agent_listen_port=0)
    results = RayExecutor(cpus=2, gpus=0).map(echo, count())
    next(results)
    cluster.nodes.remove_node(doomed, allow_graceful=False)
    with pytest.raises(zlavi.InputError, match="room for 0 workers"):
        list(results)


def test_no_jobs_give_no_results(echo):
    assert list(RayExecutor().map(echo, [])) == []
