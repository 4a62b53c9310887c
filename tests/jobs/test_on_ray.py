import json
import os
import socket

import numpy as np
import pytest

from card_agents.jobs import storage
from card_agents.multiagent.ranking import slow_pairs
from card_agents.multiagent.ranking.pair_job import slow_decisions
from card_agents.runs.run import Run
from tests.sweeps.helpers import check_sockets, own_ray_folders, run_python_on_loopback, tiny_config

pytest.importorskip("ray")
from ray.cluster_utils import Cluster

from card_agents.jobs import cluster, instance

NODE = {"node_ip_address": instance.LOOPBACK, "resources": instance.NO_TPUS}


@pytest.fixture(scope="module")
def nodes():
    """A head that runs no jobs, and a second node that runs them all."""
    with own_ray_folders(), instance.on_loopback():
        nodes = Cluster()
        try:
            nodes.add_node(num_cpus=0, include_dashboard=False, **NODE)
            nodes.add_node(num_cpus=1, **NODE)
            yield nodes
        finally:
            nodes.shutdown()


@pytest.mark.slow
def test_a_local_instance_stays_on_loopback_and_gives_the_figures_of_eval(run_cli, tmp_path):
    asked = "golf", "--agent", "random", "--agent", "heuristic", "--games", 5000, "--json"
    output = run_python_on_loopback(
        "-m", "card_agents", "sweep", *asked, "--cpus", 2, "--out", tmp_path
    )
    assert len(list(tmp_path.glob("parts/*/*/result.json"))) == 6
    assert json.loads(output) == json.loads(run_cli("eval", *asked)[1])


@pytest.mark.slow
def test_a_killed_node_loses_no_finished_run_and_its_own_is_resumed(
    nodes, run_cli, tmp_path, monkeypatch
):
    asked = "sweep", tiny_config(tmp_path), "--seeds", 2, "--json", "--out"
    out, at_the_kill = tmp_path / "cluster", {}

    def kill_in_the_second_run(folder):
        if not at_the_kill and list(out.rglob(storage.RESULT)) and not storage.is_finished(folder):
            assert {"gcs_server", "raylet"} <= check_sockets(os.getpid())
            (finished,) = out.rglob(storage.RESULT)
            at_the_kill.update(lost=folder, curve=(folder / "curve.csv").read_text())
            at_the_kill.update(kept=finished.parent, files=storage.read_files(finished.parent))
            nodes.remove_node(*nodes.worker_nodes, allow_graceful=False)
            nodes.add_node(num_cpus=1, **NODE)
        return storage.is_finished(folder)

    with monkeypatch.context() as patch:
        patch.setattr(cluster, "is_finished", kill_in_the_second_run)
        status, output, errors = run_cli(*asked, out, "--address", nodes.address)
    assert status == 0, errors
    assert f"{at_the_kill['lost'].name} lost its worker" in errors
    assert storage.read_files(at_the_kill["kept"]) == at_the_kill["files"]
    # The curve holds seconds, so a run that had started again would have other first rows.
    curve = (at_the_kill["lost"] / "curve.csv").read_text()
    assert curve.startswith(at_the_kill["curve"])
    assert 1 < at_the_kill["curve"].count("\n") < curve.count("\n")

    assert output == run_cli(*asked, tmp_path / "serial", "--serial")[1]
    for name in ("runs/default/seed-0", "runs/default/seed-1"):
        spread, serial = Run(out / name), Run(tmp_path / "serial" / name)
        np.testing.assert_equal(spread.latest().arrays, serial.latest().arrays)
        assert len(spread.checkpoints()) == len(serial.checkpoints())
        for mine, theirs in zip(spread.curve(), serial.curve(), strict=True):
            assert mine | {"seconds": 0} == theirs | {"seconds": 0}

    # A relative path means nothing to the workers, so the network has to travel.
    monkeypatch.chdir(out)
    trained = "golf", "--agent", "runs/default/seed-0", "--games", 300, "--json"
    there = run_cli("sweep", *trained, "--out", "more", "--address", nodes.address)[1]
    assert json.loads(there) == json.loads(run_cli("eval", *trained)[1])


@pytest.mark.slow
def test_a_job_that_fails_or_keeps_killing_its_worker_stops_no_other(nodes, tmp_path):
    class Job:
        cpus = 1

        def __init__(self, name):
            self.name = name

        def run(self, folder, on_checkpoint):
            if self.name == "crashes":
                os._exit(1)
            if self.name == "raises":
                raise ValueError("no such card")
            (folder / "result.json").write_text("{}")

    jobs = [Job("crashes"), Job("raises"), Job("works")]
    with instance.joined(nodes.address):
        endings = {job.name: error for job, error in cluster.run_on_ray(jobs, tmp_path)}
    assert type(endings["crashes"]).__name__ == "WorkerCrashedError"
    assert str(endings["raises"]) == "no such card"
    assert endings["works"] is None
    assert [path.name for path in tmp_path.iterdir()] == ["works"]


def test_an_address_without_a_cluster_is_refused_at_once(run_cli, tmp_path):
    asked = "sweep", "golf", "--agent", "random", "--out", tmp_path, "--address"
    with socket.socket() as silent:
        silent.bind((instance.LOOPBACK, 0))
        status, _, errors = run_cli(*asked, f"{instance.LOOPBACK}:{silent.getsockname()[1]}")
    assert status == 2
    assert "no Ray cluster answers" in errors
    for address in ("", "auto", "127.0.0.1:99999"):
        assert "looks like HOST:6379" in run_cli(*asked, address)[2]


@pytest.mark.slow
def test_a_users_algorithm_travels_to_a_node_that_has_other_files(
    nodes, run_cli, tmp_path, monkeypatch
):
    (tmp_path / "far_helper.py").write_text("AGENT = 'random'")
    (tmp_path / "far.py").write_text(
        "from far_helper import AGENT\n"
        "class Slip(Exception):\n"
        "    def __init__(self, one, two): pass\n"
        "def train(task, seed):\n"
        "    if seed: raise Slip(1, 2)\n"
        "    return AGENT\n"
    )
    monkeypatch.chdir(tmp_path)
    asked = "suite", "--algorithm", "far:train", "--task", "Golf-v0", "--steps", 9, "--seeds", 2
    monkeypatch.setattr("card_agents.suite.report._PLOTS", {})
    here = json.loads(run_cli(*asked, "--json", "--out", "here", "--serial")[1])

    def without_the_files(jobs, out, run=cluster.run_on_ray):
        (tmp_path / "far.py").unlink()
        (tmp_path / "far_helper.py").write_text("AGENT = None")
        for ending in run(jobs, out):
            assert {"gcs_server", "raylet"} <= check_sockets(os.getpid())
            yield ending

    monkeypatch.setattr(cluster, "run_on_ray", without_the_files)
    there = json.loads(run_cli(*asked, "--json", "--out", "there", "--address", nodes.address)[1])
    assert there["by_task"] == here["by_task"] != []
    assert "raise Slip(1, 2)" in there["failures"][0]["traceback"]


@pytest.mark.slow
def test_a_ranking_is_the_same_on_ray_and_its_workers_share_one_limit(
    nodes, run_cli, tmp_path, monkeypatch
):
    agents = "--agent", "random", "--agent", "tests.multiagent.rank_agents:Slow"
    asked = "rank", "go_fish", "-o", "num_players=2", *agents, "--folder"
    here, there = tmp_path / "here", tmp_path / "there"
    run_cli(*asked, here, "--games", 80, "--serial")
    run_cli(*asked, there, "--games", 16, "--serial")  # The trial, to join the cluster only once.

    def decisions(folder):
        return sum(slow_decisions(path.parent) for path in folder.rglob(storage.RESULT))

    tried = decisions(there)
    limit = (decisions(here) - tried) * 2 // 3
    monkeypatch.setattr(slow_pairs, "slow_decisions", lambda _: 1)  # The trial's games were short.
    with pytest.warns(UserWarning, match="reached the limit"):
        run_cli(*asked, there, "--games", 80, "--address", nodes.address, "--max-decisions", limit)
    assert 0 < decisions(there) - tried <= limit
    for path in there.rglob(storage.RESULT):
        serial = storage.read_result(here / path.parent.relative_to(there))
        np.testing.assert_equal(storage.read_result(path.parent).returns, serial.returns)
