"""The metrics count what happened, and Prometheus accepts them and the alert rules."""

import json
import re
import subprocess
from urllib.parse import urlencode

import pytest
from harness import ROOT, Api, free_port, run, wait_for_agreement, wait_until
from surroundings import write_certificate

RULES = ROOT / "deploy/prometheus/alerts.yml"


def scrape(server):
    reply = server.get("/metrics")
    assert reply.status == 200
    lines = (line for line in reply.body.decode().splitlines() if not line.startswith("#"))
    return {
        name.removeprefix("fedbandit_"): float(value)
        for name, value in (line.rsplit(" ", 1) for line in lines)
    }


@pytest.fixture
def prometheus(cluster, coordinator, tmp_path):
    """A Prometheus that scrapes a coordinator and two nodes, with the shipped rules."""
    cluster.node(coordinator)
    cluster.node(coordinator)
    job = {
        "job_name": "fedbandit",
        "static_configs": [{"targets": [server.http for server in cluster.servers]}],
    }
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(RULES)],
        "scrape_configs": [job],
    }
    (tmp_path / "prometheus.yml").write_text(json.dumps(config))
    api = Api(f"127.0.0.1:{free_port()}")
    command = ["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=series"]
    with subprocess.Popen([*command, f"--web.listen-address={api.http}"], cwd=tmp_path) as process:
        yield api
        process.kill()


def test_a_node_counts_decisions_and_each_outcome_of_a_reward(node):
    ids = [node.decide(actions=["a", "b"])["id"] for _ in range(5)]
    for decision_id in (ids[0], ids[1], ids[1], "never-decided"):
        node.reward(decision_id)
    node.post("/v1/models/made-up/decide", {"actions": ["a"]})

    metrics = scrape(node)
    assert metrics['decisions_total{model="default"}'] == 5
    assert metrics['pending_decisions{model="default"}'] == 3
    for outcome, count in {"applied": 2, "duplicate": 1, "late": 0, "unknown": 1}.items():
        assert metrics[f'rewards_total{{model="default",outcome="{outcome}"}}'] == count
    assert metrics['decide_duration_seconds_bucket{le="+Inf"}'] == 5
    assert metrics["reward_duration_seconds_count"] == 3
    assert metrics["reward_duration_seconds_sum"] > 0
    assert not any("made-up" in name for name in metrics)


def test_the_coordinator_knows_of_late_rewards_even_after_the_node_restarts(cluster):
    config = 'merge_interval = "100ms"\n[models.default]\nreward_window = "1s"'
    coordinator = cluster.coordinator(config=config)
    node = cluster.node(coordinator)
    wait_until(lambda: node.model()["definition"] == coordinator.model()["definition"])
    decision = node.decide(actions=["a"])
    wait_until(lambda: scrape(node)['pending_decisions{model="default"}'] == 0, "the window's end")

    assert node.reward(decision["id"]).status == 410
    assert scrape(node)['rewards_total{model="default",outcome="late"}'] == 1
    node.restart()

    wait_until(lambda: [server.model()["late_rewards"] for server in cluster.servers] == [1, 1])


def test_promtool_accepts_the_metrics_and_the_rules_that_use_them(cluster, coordinator, tmp_path):
    certificate, key = write_certificate(tmp_path / "served")
    node = cluster.node(coordinator, tls_cert=certificate, tls_key=key)
    node.reward(node.decide(actions=["a"])["id"]).ok()
    wait_for_agreement(cluster.servers, 1)
    coordinator.command("checkpoint", "create", "one")

    run("promtool", "check", "rules", RULES)
    for server in cluster.servers:
        run("promtool", "check", "metrics", stdin=server.get("/metrics").body.decode())
    served = {name.split("{")[0] for server in cluster.servers for name in scrape(server)}
    assert set(re.findall(r"fedbandit_(\w+)", RULES.read_text())) <= served
    documented = (ROOT / "docs/monitoring.md").read_text()
    for name in served:
        assert f"`{re.sub('_(bucket|count|sum)$', '', name)}`" in documented


def test_prometheus_scrapes_a_cluster_and_notices_a_lost_node(cluster, prometheus, table):
    def values(query):
        found = prometheus.get(f"/api/v1/query?{urlencode({'query': query})}").ok()
        return [float(series["value"][1]) for series in found["data"]["result"]]

    cluster.stream(table(200), "--label", "label")
    wait_until(lambda: values("up") == [1, 1, 1], "every target to be scraped")
    wait_until(lambda: values("sum(fedbandit_decisions_total)") == [200], "the decisions")
    wait_until(lambda: values("fedbandit_cluster_rewards") == [200] * 3, "the merges")
    assert min(values("fedbandit_merge_bytes_total")) > 0

    cluster.nodes[0].kill()

    wait_until(lambda: values('fedbandit_nodes{state="offline"}') == [1], "the node to be missed")
    assert max(values("fedbandit_merge_lag_seconds")) > 2
    for alert in ("FedbanditDown", "FedbanditNodesMissing"):
        wait_until(lambda alert=alert: values(f'ALERTS{{alertname="{alert}"}}') == [1], alert)
