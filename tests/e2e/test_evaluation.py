"""`log export` and `evaluate`."""

import json
import random
from datetime import UTC, datetime

import pytest
import vowpalwabbit
from generated import json_lines, logged_csv
from harness import fedbandit, wait_until

REQUEST = {
    "context": {"hour": 9, "_label": "text", "tags": ["x", "y"], "vector": [1, None], "gap": None},
    "actions": ["a", {"id": "b", "features": {"price": 3.5}}],
    "advice": {"editor": {"a": 0.25, "b": 0.75}},
}


def export(node, *flags):
    return [json.loads(line) for line in node.command("log", "export", *flags).stdout.splitlines()]


def evaluate(*arguments, **options):
    report = json.loads(fedbandit("evaluate", *arguments, "--json", **options).stdout)
    return report | {policy["name"]: policy for policy in report["policies"]}


def covers(estimate, truth):
    return estimate["low"] <= truth <= estimate["high"]


def test_an_export_says_what_came_of_each_decision(cluster):
    node = cluster.node(
        config="""
        models.default = { default_reward = 0.25 }
        models.brief = { reward_window = "100ms" }
        models.skipping = { reward_window = "100ms", default_reward = "skip" }
        models.full = { full_feedback = true }
        """
    )
    decided = node.decide(id="rewarded", **REQUEST)
    for model, name in [("default", "pending"), ("default", "cancelled"), ("full", "every")]:
        node.decide(model, id=name, **REQUEST)
    node.decide("brief", id="defaulted", **REQUEST)
    node.decide("skipping", id="unrewarded", **REQUEST)
    rank = {"actions": [{"id": "a"}], "eventId": "inactive", "deferActivation": True}
    node.post("/personalizer/v1.0/rank", rank).ok()
    node.reward("inactive", 1).ok()
    node.reward("rewarded", 0.5).ok()
    node.post("/v1/models/default/reward", {"id": "cancelled", "cancel": True}).ok()
    node.post("/v1/models/full/reward", {"id": "every", "rewards": {"a": 1, "b": 1}}).ok()
    wait_until(lambda: export(node, "--model", "skipping")[0]["status"] != "pending")
    node.restart()

    log = export(node)

    assert [(line["id"], line["status"], line["reward"]) for line in log] == [
        ("rewarded", "rewarded", 0.5),
        ("pending", "pending", 0.25),
        ("cancelled", "cancelled", None),
        ("every", "rewarded", 1),
        ("defaulted", "defaulted", 0),
        ("unrewarded", "unrewarded", None),
        ("inactive", "inactive", None),
    ]
    first = log[0]
    assert (first["context"], first["advice"]) == (REQUEST["context"], REQUEST["advice"])
    assert sorted(first["actions"], key=str) == REQUEST["actions"]
    assert (first["action"], first["probability"]) == (decided["action"], decided["probability"])
    assert sum(first["probabilities"]) == pytest.approx(1)
    assert first["experts"]["editor"] == REQUEST["advice"]["editor"][first["action"]]
    assert log[3]["rewards"] == {"a": 1, "b": 1}

    mixed = fedbandit("evaluate", "-", stdin=json_lines(log), check=False)
    assert mixed.returncode != 0 and "--from-model" in mixed.stderr
    report = evaluate("-", "--from-model", "default", stdin=json_lines(log))
    assert (report["events"], report["pending"], report["left_out"]) == (2, 1, 2)
    assert report["logged"]["ips"]["value"] == 0.375


def test_an_export_can_be_limited_in_time(node, coordinator):
    def decide(name):
        node.decide(id=name, actions=["a"])
        time = export(node)[-1]["time"]
        wait_until(lambda: (datetime.now(UTC) - datetime.fromisoformat(time)).microseconds > 2000)
        return time

    _, second, third = map(decide, ["first", "second", "third"])

    assert [line["id"] for line in export(node, "--from", second, "--to", third)] == ["second"]
    assert len(export(node, "--from", "1h")) == 3
    assert export(node, "--to", "2001-01-01") == []
    for server, flags, named in [
        (node, ["--from", "soon"], "from"),
        (node, ["--model", "missing"], "missing"),
        (coordinator, [], "only nodes"),
    ]:
        refused = server.command("log", "export", *flags, check=False)
        assert refused.returncode != 0 and named in refused.stderr and not refused.stdout


def test_vowpal_wabbit_and_evaluate_read_the_same_events_in_dsjson(cluster, node, table, tmp_path):
    streamed = cluster.stream(table(2000), "--label", "label")
    node.reward(node.decide(**REQUEST)["id"], 0).ok()
    node.post("/v1/models/default/reward", {"id": node.decide(**REQUEST)["id"], "cancel": True})
    for name in ("dsjson", "jsonl"):
        (tmp_path / name).write_text(node.command("log", "export", "--format", name).stdout)

    arguments = ["--dsjson", "--cb_explore_adf", "-q", "ci", "--strict_parse"]
    vw = vowpalwabbit.Workspace(
        arg_list=[*arguments, "-d", str(tmp_path / "dsjson")], enable_logging=True
    )
    vw.finish()

    assert "number of examples = 2001\n" in "".join(line.strip() + "\n" for line in vw.get_log())
    ours, theirs = evaluate(tmp_path / "jsonl"), evaluate(tmp_path / "dsjson")
    assert (ours["logged"], ours["uniform"]) == (theirs["logged"], theirs["uniform"])
    assert ours["logged"]["ips"]["value"] * 2001 == pytest.approx(streamed["mean_reward"] * 2000)
    assert covers(ours["uniform"]["snips"], 1 / 3)
    assert any(name.startswith("learned/") for name in ours)


def test_a_proposal_and_its_experts_are_judged_on_a_logged_csv(tmp_path):
    (tmp_path / "log.csv").write_text(logged_csv(4000))
    (tmp_path / "proposal.toml").write_text(
        """[models.default]
        experts = [{ kind = "learned" }, { kind = "constant" }]"""
    )
    arguments = [tmp_path / "log.csv", "--config", tmp_path / "proposal.toml"]

    report = evaluate(*arguments)

    for estimator in ("ips", "snips", "doubly_robust"):
        assert covers(report["uniform"][estimator], 1 / 3)
        assert covers(report["elm"][estimator], 1 / 3)
        assert report["proposed"][estimator]["low"] > 0.7
    assert "would have earned more" in fedbandit("evaluate", *arguments).stdout


def test_a_proposal_cannot_look_ahead(tmp_path):
    """The rewards are noise and each visitor is new, so only peeking could beat chance."""
    rng = random.Random(1)
    rows = (f"v{i},{rng.choice('ab')},{rng.randint(0, 1)},0.5\n" for i in range(4000))
    (tmp_path / "log.csv").write_text("visitor,shown,click,p\n" + "".join(rows))
    (tmp_path / "proposal.toml").write_text("")
    columns = ["--action", "shown", "--reward", "click", "--propensity", "p"]

    report = evaluate(tmp_path / "log.csv", *columns, "--config", tmp_path / "proposal.toml")

    assert report["proposed"]["snips"]["value"] == pytest.approx(0.5, abs=0.04)


def test_a_proposal_keeps_to_the_advice_that_the_log_can_judge(tmp_path):
    (tmp_path / "proposal.toml").write_text('models.default.experts = [{ kind = "constant" }]')
    event = {"actions": ["a", "b"], "action": "a", "probability": 1}
    log = json_lines(event | {"reward": int(i % 5 > 0)} for i in range(2000))

    report = evaluate("-", "--config", tmp_path / "proposal.toml", stdin=log)

    assert report["proposed"]["ips"]["value"] > 0.75


def test_evaluate_says_when_the_log_cannot_tell():
    event = {"actions": ["a", "b"], "action": "a", "probability": 1, "reward": 1}
    log = json_lines(
        event | {"advice": {"same": "a", "untried": "b"} | ({"rare": "a"} if i < 5 else {})}
        for i in range(200)
    )

    report = evaluate("-", stdin=log)

    assert [report[name]["reliability"] for name in ("same", "untried", "rare")] == [
        "sound",
        "advice not tried",
        "too few decisions",
    ]
    assert report["untried"]["doubly_robust"]["low"] == 0
    assert "cannot tell: advice not tried" in fedbandit("evaluate", "-", stdin=log).stdout


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "no event"),
        ("action,reward\na,1\n", "--propensity"),
        ("action,reward,propensity\na,1,0.5\nb,1,0\n", "line 3"),
        ("action,reward,propensity\na,1,50\n", "at most 1"),
        ("action,reward,propensity\na,much,0.5\n", "much"),
        ('{"actions": ["a"], "rewards": {"a": 1}}\n', "action: missing"),
        ('{"actions": ["a"], "action": "b", "probability": 1, "reward": 1}\n', "not on offer"),
        ('{"c": {"_multi": [{}]}, "_labelIndex": 1}\n', "_labelIndex"),
    ],
)
def test_a_bad_log_is_refused_with_the_reason(tmp_path, text, named):
    (tmp_path / "log").write_text(text)

    result = fedbandit("evaluate", tmp_path / "log", check=False)

    assert result.returncode != 0 and named in result.stderr and not result.stdout
