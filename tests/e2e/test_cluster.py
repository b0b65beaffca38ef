"""The main job: nodes learn, merge and restart."""

import json
import signal

import pytest
from generated import LABELS, json_lines, labelled_jsonl, labelled_rows
from harness import fedbandit, same_weights, wait_for_agreement, wait_until

LABEL = ("--label", "label")


def test_three_nodes_learn_a_file_about_as_well_as_one_process(cluster, coordinator, table):
    for _ in range(3):
        cluster.node(coordinator)
    events = table(9000)

    streamed = cluster.stream(events, *LABEL)
    replayed = json.loads(fedbandit("replay", events, *LABEL, "--json").stdout)

    assert streamed["events"] == replayed["events"] == 9000
    assert streamed["mean_reward"] > 0.85
    assert streamed["mean_reward"] == pytest.approx(replayed["mean_reward"], abs=0.03)
    weights = wait_for_agreement(cluster.servers, 9000)
    assert sum(weights.values()) == pytest.approx(1)
    status = coordinator.command("status").stdout
    assert all(node.name in status for node in cluster.nodes)


def test_a_new_node_starts_from_what_the_cluster_knows(cluster, coordinator, table):
    cluster.node(coordinator)
    cluster.stream(table(3000), *LABEL)

    newcomer = cluster.node(coordinator)
    wait_for_agreement(cluster.servers, 3000)

    right = 0
    for context, label in labelled_rows(100, seed=99):
        decision = newcomer.decide(context=context, actions=LABELS)
        right += decision["action"] == label
        # Cancelled, so that the newcomer learns nothing of its own.
        newcomer.post("/v1/models/default/reward", {"id": decision["id"], "cancel": True}).ok()
    assert right > 75


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_syncs_and_exits_zero(cluster, table, how):
    coordinator = cluster.coordinator(config='merge_interval = "1h"')
    node = cluster.node(coordinator)
    cluster.stream(table(1000), *LABEL)
    # Too little growth to prompt a merge, so only the shutdown can deliver it.
    node.reward(node.decide(actions=LABELS)["id"]).ok()

    assert node.stop(how) == 0
    assert coordinator.rewards() == 1001
    assert coordinator.stop(how) == 0
    assert coordinator.start().rewards() == 1001


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_restart_changes_no_weight_and_keeps_open_decisions(cluster, node, table, how):
    cluster.stream(table(1000), *LABEL)
    decision = node.decide(context={"x0": 1}, actions=LABELS)
    before = node.weights()

    node.stop(how)
    node.start()

    assert same_weights(node.weights(), before)
    assert node.reward(decision["id"]).ok() == {"status": "applied"}
    assert node.rewards() == 1001


def test_a_restart_halfway_gives_the_same_weights_as_none(cluster):
    def play(node, lines):
        fedbandit("stream", "-", "--to", node.listen, "--in-flight", 1, stdin="".join(lines))

    lines = labelled_jsonl(2000).splitlines(keepends=True)
    straight, interrupted = (cluster.node(name="twin", seed=7) for _ in range(2))

    play(straight, lines)
    play(interrupted, lines[:1000])
    interrupted.restart()
    play(interrupted, lines[1000:])

    assert interrupted.rewards() == 2000
    assert interrupted.weights() == straight.weights()


def test_events_without_rewards_print_decisions_and_rewards_pass_through(node):
    lines = json_lines([{"id": "first", "actions": LABELS}, {"id": "first", "reward": 1}])

    printed = fedbandit("stream", "-", "--to", node.listen, stdin=lines).stdout

    decision = json.loads(printed.splitlines()[0])
    assert decision["id"] == "first"
    assert decision["action"] in LABELS
    assert node.rewards() == 1


@pytest.mark.parametrize("alone", [True, False])
def test_idle_names_make_room_for_new_ones(cluster, alone):
    config = """
        merge_interval = "50ms"
        checkpoint_interval = "100ms"
        name_expiry = "1s"
        limits = { named_experts = 6 }
        models.default = { reward_window = "1s", experts = [{ kind = "supplied" }] }
    """
    coordinator = None if alone else cluster.coordinator(config=config)
    node = cluster.node(coordinator, config=config)
    rewards = 0

    def play(*experts):
        nonlocal rewards
        decision = node.decide(advice=dict.fromkeys(experts, "a"))
        rewards += node.reward(decision["id"]).status == 200
        return set(node.weights())

    assert len(play("steady", *"uvwxy")) == 6
    wait_until(lambda: "newcomer" in play("steady", "newcomer"), "the newcomer's own weight")

    weights = wait_for_agreement(cluster.servers, rewards)
    assert "steady" in weights
    assert len(weights.keys() & set("uvwxy")) < 3
    for server in cluster.servers:
        server.restart()
    assert wait_for_agreement(cluster.servers, rewards).keys() <= weights.keys()
