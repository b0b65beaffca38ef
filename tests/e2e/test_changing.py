"""`model apply`, the shadow and frozen modes, and `model warm-start`."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from generated import LABELS, labelled_rows, logged_csv
from harness import wait_for_agreement, wait_until


def rules(*actions, settings=""):
    """A model with one expert for each action, which is named after it and always advises it."""
    experts = (f'{{ kind = "rule", name = "{a}", rules = [], otherwise = "{a}" }}' for a in actions)
    return f"""merge_interval = "100ms"
        [models.default]
        actions = ["good", "poor", "spare"]
        experts = [{", ".join(experts)}]
        {settings}"""


@pytest.fixture
def apply(tmp_path):
    def send(server, config, *flags, **options):
        (tmp_path / "models.toml").write_text(config)
        return server.command("model", "apply", tmp_path / "models.toml", *flags, **options)

    return send


def play(node, events):
    """Rewards the action `good`, and returns the decisions."""
    decisions = []
    for _ in range(events):
        decisions.append(node.decide())
        node.reward(decisions[-1]["id"], int(decisions[-1]["action"] == "good")).ok()
    return decisions


def estimates(server):
    return {expert["name"]: expert["estimate"] for expert in server.model()["experts"]}


def checkpoints(server, kind):
    listed = server.get("/v1/checkpoints").ok()["checkpoints"]
    return [checkpoint["name"] for checkpoint in listed if checkpoint["kind"] == kind]


def accuracy(node):
    rows = list(labelled_rows(100, seed=99))
    # Only the model's first answers are judged, so each is taken back.
    hits = 0
    for context, label in rows:
        decision = node.decide(context=context, actions=LABELS)
        node.post("/v1/models/default/reward", {"id": decision["id"], "cancel": True}).ok()
        hits += decision["action"] == label
    return hits / len(rows)


def test_a_dry_run_lists_the_changes_and_makes_none(cluster, apply):
    node = cluster.node(config=rules("good", "poor"))
    play(node, 20)
    before = node.model()

    listed = apply(node, rules("good", "spare"), "--dry-run").stdout

    assert '"good": kept' in listed and '"spare": added' in listed and '"poor": dropped' in listed
    assert node.model() == before
    assert checkpoints(node, "safety") == []


def test_unchanged_experts_keep_their_learning_and_a_dropped_one_can_come_back(cluster, apply):
    node = cluster.node(config=rules("good", "poor"))
    play(node, 100)
    before, weights = estimates(node), node.weights()

    apply(node, rules("good", "poor", "spare"))
    assert estimates(node).items() > before.items()
    assert checkpoints(node, "safety") == []

    undo = apply(node, rules("good")).stdout
    [saved] = checkpoints(node, "safety")
    assert saved in undo
    assert estimates(node) == {"good": before["good"]}

    node.command("checkpoint", "restore", saved)
    apply(node, rules("good", "poor"))
    assert node.weights() == pytest.approx(weights)


def test_a_pending_decision_settles_under_the_definition_that_made_it(cluster, apply):
    node = cluster.node(config=rules("good", "poor", settings="default_reward = 0.5"))
    pending = node.decide()["id"]

    apply(node, rules("good", settings='default_reward = 0\nreward_window = "100ms"'))
    late = node.decide()["id"]
    wait_until(lambda: node.reward(late, 2).status == 410, "the new, short window to close")

    assert node.reward(pending, 1).status == 200
    assert node.model()["mean_reward"] == pytest.approx((1 + 0) / 2)

    pending = node.decide(id="under the old range")["id"]
    apply(node, rules("good", settings="reward_range = [0, 10]"))
    assert node.reward(pending, 5).status in (400, 410)
    assert node.reward(node.decide()["id"], 5).status == 200


def test_adding_and_removing_an_expert_under_load_loses_nothing(cluster, apply):
    coordinator = cluster.coordinator(config=rules("good", "poor"))
    nodes = [cluster.node(coordinator) for _ in range(2)]
    stop = threading.Event()

    def load(node):
        """Keeps ten decisions pending, so that some straddle each change."""
        pending, rewarded = [], 0
        while not stop.is_set() or pending:
            if not stop.is_set():
                pending.append(node.decide()["id"])
            if len(pending) > 10 or stop.is_set():
                assert node.reward(pending.pop(0)).ok() == {"status": "applied"}
                rewarded += 1
        return rewarded

    def change_to(*experts):
        apply(coordinator, rules(*experts))
        wait_until(lambda: all(node.weights().keys() == set(experts) for node in nodes))
        seen = coordinator.rewards()
        wait_until(lambda: coordinator.rewards() > seen + 50)

    with ThreadPoolExecutor() as pool:
        loads = [pool.submit(load, node) for node in nodes * 2]
        try:
            for _ in range(3):
                change_to("good", "poor", "spare")
                change_to("good", "poor")
        finally:
            stop.set()

    wait_for_agreement(cluster.servers, sum(load.result() for load in loads))


def test_shadow_mode_answers_with_the_baseline_and_admits_what_it_cannot_learn(cluster, apply):
    node = cluster.node(config=rules("good", "poor", settings='mode = "shadow"\nbaseline = "poor"'))

    decisions = play(node, 100)

    assert {(d["action"], d["probability"]) for d in decisions} == {("poor", 1)}
    reliability = {name: estimate["reliability"] for name, estimate in estimates(node).items()}
    assert reliability == {"poor": "sound", "good": "advice not tried"}

    apply(node, rules("good", "poor", settings='baseline = "poor"'))
    assert node.rewards() == 100
    assert sum(d["action"] == "good" for d in play(node, 200)[-50:]) > 40


def test_frozen_mode_serves_and_counts_but_does_not_learn(cluster, apply):
    node = cluster.node(config=rules("good", "poor"))
    play(node, 10)
    apply(node, rules("good", "poor", settings='mode = "frozen"'))
    weights = node.weights()

    play(node, 100)

    assert (node.weights(), node.rewards()) == (weights, 110)
    apply(node, rules("good", "poor"))
    play(node, 100)
    assert node.weights()["good"] > weights["good"]


@pytest.mark.parametrize("mode", ["live", "frozen"])
def test_a_warm_start_reaches_every_node_before_its_first_request(cluster, tmp_path, mode):
    (tmp_path / "log.csv").write_text(logged_csv(3000))
    coordinator = cluster.coordinator(f'merge_interval = "100ms"\nmodels.default.mode = "{mode}"')
    node = cluster.node(coordinator)

    refused = node.command("model", "warm-start", tmp_path / "log.csv", check=False)
    assert refused.returncode != 0 and "coordinator" in refused.stderr
    coordinator.command("model", "warm-start", tmp_path / "log.csv")

    wait_for_agreement(cluster.servers, 3000)
    assert accuracy(node) >= 0.8


def test_a_warm_start_neither_counts_twice_nor_drops_learning_unasked(cluster, node, table):
    cluster.stream(table(1000), "--label", "label")
    log = node.command("log", "export").stdout
    fresh = cluster.node()

    broken = fresh.command("model", "warm-start", "-", stdin=log + "{", check=False)
    assert "line 1001" in broken.stderr
    assert (fresh.model()["decisions"], checkpoints(fresh, "named")) == (0, [])

    fresh.command("model", "warm-start", "-", stdin=log)
    again = fresh.command("model", "warm-start", "-", stdin=log, check=False)
    assert again.returncode != 0 and "--replace" in again.stderr
    assert fresh.model()["decisions"] == 1000
    assert accuracy(fresh) >= 0.8

    undo = fresh.command("model", "warm-start", "-", "--replace", stdin=log).stdout
    assert fresh.model()["decisions"] == 1000
    assert checkpoints(fresh, "safety")[-1] in undo
    rewards = [json.loads(line)["reward"] for line in log.splitlines()]
    assert fresh.model()["mean_reward"] == pytest.approx(sum(rewards) / 1000)
