"""Azure Personalizer's API, through Microsoft's own clients and by hand."""

import random

import pytest
from azure.ai.personalizer import PersonalizerClient as NewerClient
from azure.cognitiveservices.personalizer import PersonalizerClient, models
from azure.core.credentials import AzureKeyCredential
from harness import ROOT, wait_until
from msrest.authentication import CognitiveServicesCredentials

V1 = "/personalizer/v1.0"
FOODS = {
    "pasta": [{"taste": "salty", "spice": 2}, {"cuisine": "italian"}],
    "ice cream": [{"taste": "sweet", "spice": 0}, {"cold": True}],
    "juice": [{"taste": "sweet", "spice": 0}, {"drink": True}],
    "salad": [{"taste": "salty", "spice": 1}, {"cold": True}],
}
ACTIONS = [{"id": name, "features": features} for name, features in FOODS.items()]
LIKES = {"morning": "juice", "noon": "salad", "evening": "pasta"}


@pytest.fixture
def loop(cluster):
    return cluster.node(config=(ROOT / "examples/personalizer.toml").read_text())


def older_client(node, key="unused on loopback"):
    client = PersonalizerClient(f"http://{node.http}", CognitiveServicesCredentials(key))

    def rank(context):
        actions = [models.RankableAction(**action) for action in ACTIONS]
        answer = client.rank(models.RankRequest(actions=actions, context_features=context))
        return answer.event_id, answer.reward_action_id

    return rank, lambda event, value: client.events.reward(event_id=event, value=value)


def newer_client(node):
    client = NewerClient(f"http://{node.http}/", AzureKeyCredential("unused on loopback"))

    def rank(context):
        answer = client.rank({"actions": ACTIONS, "contextFeatures": context})
        return answer["eventId"], answer["rewardActionId"]

    return rank, lambda event, value: client.reward(event, {"value": value})


@pytest.mark.parametrize("connect", [older_client, newer_client])
def test_microsofts_clients_learn_a_preference_within_600_events(loop, connect):
    rank, reward = connect(loop)
    rng = random.Random(1)
    hits = []
    for time in rng.choices(list(LIKES), k=600):
        event, food = rank([{"time": time}, {"weather": rng.choice(["sun", "rain"])}])
        hits.append(food == LIKES[time])
        reward(event, float(hits[-1]))

    assert sum(hits[-100:]) >= 90
    assert loop.rewards() == 600


@pytest.mark.parametrize("root", [V1, "/personalizer/v1.1-preview.3", "/personalizer"])
def test_the_ranking_runs_from_the_chosen_action_to_the_excluded(loop, root):
    request = {"actions": ACTIONS, "excludedActions": ["pasta", "not on offer"], "eventId": "a/b"}
    reply = loop.post(f"{root}/rank?api-version=2022-09-01-preview", request)

    assert reply.status == 201
    ranking = reply.json["ranking"]
    assert reply.json["eventId"] == "a/b"
    assert ranking[0]["id"] == reply.json["rewardActionId"] != "pasta"
    assert ranking[-1] == {"id": "pasta", "probability": 0}
    assert sorted(entry["id"] for entry in ranking) == sorted(FOODS)
    assert sum(entry["probability"] for entry in ranking) == pytest.approx(1)
    assert loop.post(f"{root}/rank", request).json == reply.json
    for _ in range(2):
        rewarded = loop.post(f"{root}/events/a%2Fb/reward", {"value": -1})
        assert (rewarded.status, rewarded.body) == (204, b"")
    assert (loop.rewards(), loop.model()["mean_reward"]) == (1, -1)


def test_a_deferred_event_is_learnt_only_once_it_is_activated(loop):
    for event in ("shown", "never shown"):
        loop.post(f"{V1}/rank", {"actions": ACTIONS, "eventId": event, "deferActivation": True})
        assert (
            loop.post(f"{V1}/events/{event.replace(' ', '%20')}/reward", {"value": 1}).status == 204
        )
    assert loop.model()["decisions"] == 0

    loop.restart()
    assert loop.post(f"{V1}/events/shown/activate", None).status == 204

    assert (loop.model()["decisions"], loop.rewards()) == (1, 1)


def test_features_that_start_with_an_underscore_are_not_kept(loop):
    context = [{"_name": "secret", "user": {"_mail": "secret", "age": 30}}]
    actions = [{"id": "a", "features": [{"_url": "secret", "size": 2}]}]
    loop.post(f"{V1}/rank", {"contextFeatures": context, "actions": actions}).ok()

    log = loop.command("log", "export").stdout

    assert "user.age" in log and "size" in log and "secret" not in log


@pytest.mark.parametrize(
    ("path", "body", "status", "code", "named"),
    [
        ("v1.0/rank", {}, 400, "BadRequest", "actions"),
        ("v1.0/rank", b"{", 400, "BadRequest", "JSON"),
        ("v1.0/rank", {"actions": [{"features": []}]}, 400, "BadRequest", "actions"),
        ("v1.0/rank", {"actions": ACTIONS * 2}, 400, "BadRequest", "twice"),
        ("rank", {"actions": ACTIONS, "excludedActions": [*FOODS]}, 400, "BadRequest", "excluded"),
        ("v1.0/events/known/reward", {}, 400, "BadRequest", "value"),
        ("v1.0/events/known/reward", {"value": 2}, 400, "BadRequest", "reward_range"),
        ("v1.0/events/other/reward", {"value": 1}, 404, "ResourceNotFound", "other"),
        ("v2/rank", {"actions": ACTIONS}, 404, "ResourceNotFound", "version"),
        ("v1.0/evaluations", {}, 404, "ResourceNotFound", "evaluations"),
        ("multislot/rank", {"actions": ACTIONS}, 501, "InternalServerError", "multi-slot"),
        ("v1.1-preview.1/multislot/rank", {}, 501, "InternalServerError", "multi-slot"),
    ],
)
def test_a_refusal_has_that_apis_shape(loop, path, body, status, code, named):
    loop.post(f"{V1}/rank", {"actions": ACTIONS, "eventId": "known"}).ok()

    reply = loop.post(f"/personalizer/{path}", body)

    assert (reply.status, reply.json["error"]["code"]) == (status, code)
    assert named in reply.message
    assert (loop.model()["decisions"], loop.rewards()) == (1, 0)


def test_the_subscription_key_is_the_client_token_and_the_model_can_be_chosen(cluster):
    node = cluster.node(config='personalizer_model = "menu"\n[models.menu]', start=False)
    node.flags["http"] = node.http.replace("127.0.0.1", "0.0.0.0")
    node.start()
    node.token_file = node.data / "client-token"

    with pytest.raises(models.ErrorResponseException) as refused:
        older_client(node, "a wrong key")[0]([])
    older_client(node, node.token_file.read_text().strip())[0]([])

    assert refused.value.response.status_code == 401
    assert node.model("menu")["decisions"] == 1


def test_nodes_take_the_coordinators_choice_of_model_unless_they_have_their_own(cluster):
    coordinator = cluster.coordinator('personalizer_model = "menu"\n[models.menu]\n[models.ads]')
    joined = cluster.node(coordinator)
    own = cluster.node(coordinator, config='personalizer_model = "ads"')
    wait_until(lambda: all(node.get("/v1/status").ok()["link"]["merges"] for node in cluster.nodes))
    coordinator.stop()
    joined.restart()

    for node, model in ((joined, "menu"), (own, "ads")):
        node.post("/personalizer/v1.0/rank", {"actions": [{"id": "a"}]}).ok()
        assert node.model(model)["decisions"] == 1


def test_an_event_ranked_before_the_coordinators_choice_arrived_is_still_rewarded(cluster):
    config = 'personalizer_model = "ads"\n[models.default]\n[models.ads]'
    coordinator = cluster.coordinator(config, start=False)
    node = cluster.node(coordinator)
    node.post("/personalizer/v1.0/rank", {"eventId": "early", "actions": [{"id": "a"}]}).ok()
    coordinator.start()
    wait_until(lambda: node.get("/v1/status").ok()["link"]["merges"])
    node.restart()

    assert node.post("/personalizer/v1.0/events/early/reward", {"value": 1}).status == 204
    assert (node.rewards("default"), node.rewards("ads")) == (1, 0)
