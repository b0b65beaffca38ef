"""The real programs keep the promises when processes, disks and members fail."""

import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from harness import Cluster, fedbandit, free_port, run, wait_for_agreement, wait_until
from soaking.kills import CONFIG, REQUEST, kill_under_load
from surroundings import mounting

QUICK = 'merge_interval = "20ms"\n' + CONFIG


@pytest.fixture
def coordinator(cluster):
    return cluster.coordinator(config=QUICK)


def teach(node, count):
    """Returns the actions that were chosen, with their probabilities."""
    decisions = []
    for _ in range(count):
        decision = node.decide(**REQUEST)
        node.reward(decision["id"], int(decision["action"] == "a")).ok()
        decisions.append((decision["action"], decision["probability"]))
    return decisions


def link(node):
    return node.get("/v1/status").ok()["link"]


def test_kills_under_load_lose_nothing_and_count_nothing_twice(cluster):
    assert len(kill_under_load(cluster, kills=20).answers) > 20


def test_nodes_that_start_before_the_coordinator_keep_what_they_learnt(cluster):
    coordinator = cluster.coordinator(config=QUICK, start=False)
    nodes = [cluster.node(coordinator, config=CONFIG) for _ in range(2)]
    for node in nodes:
        teach(node, 10)
    nodes[0].restart()
    teach(nodes[0], 5)

    coordinator.start()

    wait_for_agreement(cluster.servers, 25)


@pytest.mark.parametrize("loss", ["old copy", "no disk"])
def test_a_coordinator_that_went_back_shrinks_nothing_and_is_restored_from_a_node(
    cluster, coordinator, tmp_path, loss
):
    first, second = cluster.node(coordinator), cluster.node(coordinator)
    teach(first, 10)
    coordinator.stop()
    shutil.copytree(coordinator.data, tmp_path / "copy")
    coordinator.start()
    teach(second, 10)
    wait_for_agreement(cluster.servers, 20)
    coordinator.kill()
    shutil.rmtree(coordinator.data)
    if loss == "old copy":
        shutil.copytree(tmp_path / "copy", coordinator.data)

    coordinator.start()

    wait_until(lambda: all(link(node)["state"] == "estranged" for node in cluster.nodes))
    teach(first, 5)
    assert (first.rewards(), second.rewards()) == (25, 20)
    first.command("checkpoint", "create", "rescue")
    first.command("checkpoint", "export", "rescue", tmp_path / "rescue")
    coordinator.command("checkpoint", "import", tmp_path / "rescue")
    coordinator.admin.post("/v1/checkpoints/rescue/restore", {}).ok()
    wait_for_agreement(cluster.servers, 25)
    wait_until(lambda: link(second)["state"] == "merging")
    assert "before-join" in second.command("checkpoint", "list").stdout


def test_a_node_that_restarts_five_times_keeps_contributing(cluster, coordinator):
    node = cluster.node(coordinator)
    for run_number in range(1, 6):
        teach(node, 4)
        node.kill()
        node.start()
        wait_for_agreement(cluster.servers, 4 * run_number)


def test_two_nodes_may_share_a_name_and_one_may_be_wiped(cluster, coordinator):
    first, second = (cluster.node(coordinator, name="twin") for _ in range(2))
    teach(first, 5)
    teach(second, 5)
    wait_for_agreement(cluster.servers, 10)

    second.kill()
    shutil.rmtree(second.data)
    teach(second.start(), 5)

    wait_for_agreement(cluster.servers, 15)


def test_a_second_process_is_kept_out_of_a_directory(cluster, node):
    pending = node.decide(**REQUEST)["id"]
    intruder = cluster.node(data=node.data, start=False)

    result = fedbandit(*intruder.arguments, check=False, timeout=30)

    assert result.returncode != 0
    assert "in use by another process" in result.stderr
    assert node.reward(pending).ok() == {"status": "applied"}


def test_a_hundred_idle_merges_change_nothing(cluster, coordinator):
    nodes = [cluster.node(coordinator) for _ in range(2)]
    teach(nodes[0], 20)
    wait_for_agreement(cluster.servers, 20)
    before = [server.weights() for server in cluster.servers]
    merges = max(link(node)["merges"] for node in nodes)

    wait_until(lambda: min(link(node)["merges"] for node in nodes) > merges + 100)

    assert [server.weights() for server in cluster.servers] == before


def test_checkpointing_every_ten_events_changes_no_decision(cluster):
    plain, saving = (cluster.node(name="same", seed=3) for _ in range(2))
    decisions = []
    for number in range(6):
        decisions += teach(saving, 10)
        saving.admin.request("PUT", f"/v1/checkpoints/c{number}").ok()

    assert decisions == teach(plain, 60)


def test_two_checkpoints_at_once_and_a_kill_leave_whole_ones(cluster):
    node = cluster.node(config=CONFIG)
    teach(node, 10)
    with ThreadPoolExecutor(2) as pool:
        attempts = {
            name: pool.submit(node.admin.request, "PUT", f"/v1/checkpoints/{name}") for name in "ab"
        }
        attempts["a"].result().ok()
        node.kill()
    acknowledged = {name for name, attempt in attempts.items() if not attempt.exception()}

    node.start()

    listed = {entry["name"] for entry in node.get("/v1/checkpoints").ok()["checkpoints"]}
    assert acknowledged <= listed
    for name in listed:
        teach(node, 1)
        node.admin.post(f"/v1/checkpoints/{name}/restore", {}).ok()
        assert node.rewards() == 10


def test_no_reward_or_advice_makes_a_number_infinite(node):
    pending = node.decide(**REQUEST)["id"]
    for reward in ["null", '"NaN"', "NaN", "1e999", "-1e999"]:
        body = f'{{"id": "{pending}", "reward": {reward}}}'.encode()
        assert node.post("/v1/models/default/reward", body).status == 400, reward

    for advice in [{"a": 0, "b": 0}, {"c": 1}, {"a": 1e308, "b": 1e308}]:
        decision = node.decide(actions=["a", "b"], advice={"odd": advice})
        assert 0 < decision["probability"] <= 1
        node.reward(decision["id"]).ok()
    excluded = {"actions": [{"id": "a", "features": []}], "excludedActions": ["a"]}
    assert node.post("/personalizer/v1.0/rank", excluded).status == 400

    assert node.reward(pending).ok() == {"status": "applied"}
    assert sum(node.weights().values()) == pytest.approx(1)


def test_downtime_does_not_use_up_the_window(cluster):
    node = cluster.node(config=CONFIG + '\nreward_window = "3s"')
    pending = node.decide(**REQUEST)["id"]
    node.kill()
    time.sleep(3.1)

    assert node.start().reward(pending).ok() == {"status": "applied"}


def test_a_revoked_node_is_shut_out_for_good_and_the_others_are_not(cluster, coordinator, tmp_path):
    old_token = shutil.copy(coordinator.data / "join-token", tmp_path / "old-token")
    kept, revoked = (cluster.node(coordinator, join_token_file=old_token) for _ in range(2))
    wait_until(lambda: all(link(node)["state"] == "merging" for node in cluster.nodes))

    coordinator.command("revoke", revoked.name)
    coordinator.restart()

    teach(revoked, 3)
    teach(kept, 5)
    wait_until(lambda: "revoked" in link(revoked).get("problem", ""))
    # With a new key it still has only the token that the revocation replaced.
    revoked.stop()
    (revoked.data / "identity.pem").unlink()
    revoked.start()
    wait_until(lambda: link(revoked)["state"] == "refused")
    wait_for_agreement([coordinator, kept], 5)


@pytest.mark.parametrize("drops_packets", [True, False], ids=["drops", "accepts"])
def test_a_silent_first_address_does_not_block_the_second(cluster, tmp_path, drops_packets):
    port = free_port()
    coordinator = cluster.coordinator(listen=f"127.0.0.2:{port}")
    hosts = tmp_path / "hosts"
    hosts.write_text("127.0.0.1 hub.test\n127.0.0.2 hub.test\n")
    node = cluster.node(coordinator, start=False, coordinator=f"hub.test:{port}")
    node.launcher = mounting(hosts, "/etc/hosts")
    assert run(*node.launcher, "getent", "ahosts", "hub.test").stdout.startswith("127.0.0.1")

    with socket.create_server(("127.0.0.1", port), backlog=0) as silent, socket.socket() as filler:
        if drops_packets:  # The kernel ignores callers while the queue is full.
            filler.connect(silent.getsockname())
        node.start()
        wait_until(lambda: link(node)["state"] != "connecting")

        assert link(node)["state"] == "merging"
        assert "going on alone" not in node.log


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "small"
    folder.mkdir()
    mounted = run("mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", folder, check=False)
    if mounted.returncode != 0:
        pytest.skip(f"a small tmpfs cannot be mounted here: {mounted.stderr.strip()}")
    yield folder
    run("umount", folder)


def test_a_full_disk_refuses_writes_loses_nothing_and_recovers(small_disk, tmp_path):
    with Cluster(tmp_path) as cluster:
        node = cluster.node(config=CONFIG, data=small_disk / "node")
        pending = [node.decide(**REQUEST)["id"] for _ in range(200)]
        ballast = small_disk / "ballast"
        with suppress(OSError):
            ballast.write_bytes(bytes(100 << 20))

        replies = {decision: node.reward(decision) for decision in pending}

        assert replies[pending[-1]].status == 503
        assert "space" in replies[pending[-1]].message
        assert node.post("/v1/models/default/decide", REQUEST).status == 503
        assert (node.get("/readyz").status, node.get("/healthz").status) == (503, 200)

        ballast.unlink()
        wait_until(node.is_ready, "the node to resume")
        teach(node, 1)
        node.kill()
        node.start()
        for decision, reply in replies.items():
            status = node.reward(decision).ok()["status"]
            assert status == "duplicate" or reply.status == 503
        assert node.rewards() == len(pending) + 1
