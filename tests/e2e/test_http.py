"""The answers and statuses of the HTTP interface."""

import pytest
from harness import wait_until

DECIDE = "/v1/models/default/decide"
REWARD = "/v1/models/default/reward"


def test_a_decision_is_repeatable_and_its_first_reward_wins(node):
    request = {
        "id": "visit-1",
        "context": {"hour": 9, "device": "phone", "embedding": [0.1, 0.7]},
        "actions": ["a", {"id": "b", "features": {"price": 3.5}}],
        "advice": {"ranker": "a", "editor": {"a": 0.25, "b": 0.75}},
    }
    decision = node.decide(**request)

    assert decision.keys() >= {"id", "action", "probability", "node", "expires_at"}
    assert (decision["id"], decision["node"]) == ("visit-1", node.name)
    assert decision["action"] in ("a", "b")
    assert 0 < decision["probability"] <= 1
    assert node.decide(**request) == decision
    assert node.reward("visit-1", 1).ok() == {"status": "applied"}
    assert node.reward("visit-1", 0).ok() == {"status": "duplicate"}
    assert (node.model()["decisions"], node.rewards()) == (1, 1)
    assert node.weights().keys() >= {"ranker", "editor"}


def test_actions_filter_the_advice(node):
    decision = node.decide(actions=["a"], advice={"ranker": {"a": 0.1, "b": 0.9}})
    assert (decision["action"], decision["probability"]) == ("a", pytest.approx(1))
    assert node.decide(advice={"ranker": "b"})["action"] == "b"


def test_a_cancelled_decision_earns_no_reward(node):
    decision = node.decide(actions=["a", "b"])
    assert node.post(REWARD, {"id": decision["id"], "cancel": True}).ok() == {"status": "applied"}
    assert node.reward(decision["id"]).ok() == {"status": "duplicate"}
    assert node.rewards() == 0


def test_full_feedback_teaches_every_expert(cluster):
    node = cluster.node(
        config="""
        [models.default]
        full_feedback = true
        actions = ["a", "b"]
        experts = [{ kind = "constant" }]
        """
    )
    for _ in range(50):
        node.post(REWARD, {"id": node.decide()["id"], "rewards": {"a": 0, "b": 1}}).ok()
    assert max(node.weights().values()) > 0.9
    assert sum(node.decide()["action"] == "b" for _ in range(40)) > 25


def test_bad_requests_name_the_field_and_lose_nothing(node):
    pending = node.decide(actions=["a", "b"])["id"]
    cases = [
        (DECIDE, b'{"actions": [', 400, "JSON"),
        (DECIDE, {}, 400, "action"),
        (DECIDE, {"actions": "a"}, 400, "actions"),
        (DECIDE, {"actions": ["a"], "context": 7}, 400, "context"),
        (DECIDE, {"actions": ["a"], "advice": {"ranker": {"a": -1}}}, 400, "ranker"),
        ("/v1/models/absent/decide", {"actions": ["a"]}, 404, "absent"),
        (REWARD, {"reward": 1}, 400, "id"),
        (REWARD, {"id": pending}, 400, "reward"),
        (REWARD, {"id": pending, "reward": 2}, 400, "reward_range"),
        (REWARD, {"id": pending, "rewards": {"a": 1}}, 400, "full_feedback"),
        (REWARD, {"id": "never-made", "reward": 1}, 404, "never-made"),
        ("/v1/nowhere", {}, 404, "nowhere"),
    ]
    for path, body, status, named in cases:
        reply = node.post(path, body)
        assert (reply.status, named in reply.message) == (status, True), (body, reply.body)
        assert reply.json["error"]["code"]

    assert node.reward(pending).ok() == {"status": "applied"}
    assert node.model()["decisions"] == 1


def test_a_reward_after_the_window_is_gone(cluster):
    node = cluster.node(config='[models.default]\nreward_window = "1s"')
    decision = node.decide(actions=["a", "b"])

    # A reward out of range is refused while the window is open, so asking changes nothing.
    wait_until(lambda: node.reward(decision["id"], 2).status != 400, "the window to close")

    assert node.reward(decision["id"]).status == 410
    assert node.rewards() == 0


def test_a_reward_at_the_wrong_node_names_the_owner(cluster, coordinator):
    owner, other = cluster.node(coordinator), cluster.node(coordinator)
    decision = owner.decide(actions=["a", "b"])

    reply = other.reward(decision["id"])

    assert reply.status == 421
    assert owner.name in reply.message
    assert owner.reward(decision["id"]).ok() == {"status": "applied"}


@pytest.mark.parametrize("role", ["node", "coordinator"])
def test_every_server_describes_itself(request, role):
    server = request.getfixturevalue(role)
    for path in ("/", "/healthz", "/readyz", "/metrics", "/v1/status"):
        assert server.get(path).status == 200, path
    assert "/v1/models/{model}" in server.get("/openapi.json").ok()["paths"]

    server.command("status", "--check")
    server.stop()
    assert server.command("status", "--check", check=False).returncode == 1


def test_an_id_of_one_model_is_unknown_to_another(cluster):
    node = cluster.node(config="[models.ads]\n[models.news]\n")
    ad = node.decide("ads", actions=["a"])
    story = node.decide("news", actions=["a"])
    assert ad["id"] != story["id"]
    assert node.reward(ad["id"], model="news").status == 404


def test_null_stands_for_a_field_left_out_of_a_reward(node):
    body = {"id": node.decide(actions=["a"])["id"], "reward": 1, "rewards": None, "cancel": None}
    assert node.post("/v1/models/default/reward", body).json == {"status": "applied"}


def test_an_id_of_another_model_is_not_taken_for_a_late_one(cluster):
    node = cluster.node(config="[limits]\npending_decisions = 1\n[models.ads]\n[models.news]\n")
    ad = node.decide("ads", actions=["a"])
    stories = []
    for _ in range(2):
        stories.append(node.decide("news", actions=["a"])["id"])
        node.reward(stories[-1], model="news").ok()
    assert node.reward(stories[0], model="news").status == 410
    assert node.reward(ad["id"], model="news").status == 404
