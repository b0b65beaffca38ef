"""Runs each file in examples/ against a fresh node."""

import json
import sys

import pytest
from harness import ROOT, run

EXAMPLES = ROOT / "examples"


def test_curl_makes_a_decision_and_rewards_it(node):
    decision, reward = map(json.loads, run(EXAMPLES / "curl.sh", node.http).stdout.splitlines())

    assert decision["action"] in ("news", "sport")
    assert reward == {"status": "applied"}
    assert node.rewards() == 1


@pytest.mark.parametrize(("script", "port"), [("over_http", "http"), ("over_stream", "listen")])
def test_the_python_loops_learn_the_preference(node, script, port):
    output = run(sys.executable, EXAMPLES / f"{script}.py", getattr(node, port)).stdout

    assert int(output.split()[0]) >= 90


def test_routing_finds_the_cheapest_model_that_is_good_enough(node):
    output = run(sys.executable, EXAMPLES / "route_models.py", node.http).stdout

    routes = {line.split()[0]: line.split()[-1] for line in output.splitlines()}
    assert routes == {"chat": "small", "code": "coder", "proof": "large"}
    assert {"always-large", "by-length", "by-topic"} < node.weights().keys()
