"""What `fedbandit stream` does beyond playing a labelled file."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import PROGRAM, fedbandit, free_port
from harness.program import environment
from surroundings import write_certificate

ASK = {"actions": ["a", "b"]}
EVENT = ASK | {"rewards": {"a": 1}}


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def stream(nodes, text, *flags, **options):
    addresses = ",".join(node.listen for node in nodes)
    return fedbandit("stream", "-", "--to", addresses, *flags, stdin=text, **options)


@pytest.fixture
def pair(cluster):
    return [cluster.node(), cluster.node()]


def test_a_pipe_is_answered_line_by_line(pair):
    command = [PROGRAM, "stream", "-", "--to", ",".join(node.listen for node in pair)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment()) as child:
        for turn in range(6):
            print(json.dumps(ASK), file=child.stdin, flush=True)
            decision = json.loads(child.stdout.readline())
            assert decision["node"] == pair[turn % 2].name
            print(json.dumps({"id": decision["id"], "reward": 1}), file=child.stdin, flush=True)
    assert child.returncode == 0
    assert [node.rewards() for node in pair] == [3, 3]


def test_decisions_keep_the_files_order_and_sites_keep_their_node(pair):
    asks = [ASK | {"id": str(i), "site": "rare" if i % 7 else "usual"} for i in range(3000)]
    decisions = [json.loads(line) for line in stream(pair, lines(*asks)).stdout.splitlines()]
    assert [decision["id"] for decision in decisions] == [ask["id"] for ask in asks]
    assert len({(a["site"], d["node"]) for a, d in zip(asks, decisions, strict=True)}) == 2


def test_a_reward_line_finds_its_node_and_a_stray_one_stops_nothing(pair):
    ids = ["stray", pair[1].decide(**ASK)["id"], pair[1].decide(id="chosen", **ASK)["id"]]
    result = stream(pair, lines(*({"id": id, "reward": 1} for id in ids)), check=False)
    assert result.returncode != 0
    assert "line 1" in result.stderr
    assert "1 of 3" in result.stderr
    assert pair[1].rewards() == 2


def test_a_refusal_names_the_line_and_the_node_and_leaves_no_decision_unrewarded(node):
    wild = ASK | {"rewards": {"a": 7, "b": 7}}
    result = stream([node], lines(EVENT, EVENT, wild), check=False)
    assert result.returncode != 0
    assert f"line 3: {node.listen}: reward is 7" in result.stderr

    result = stream([node], lines(*[EVENT] * 2000) + "{broken\n", check=False)
    assert "line 2001" in result.stderr
    assert node.rewards() == 2002


def test_a_full_feedback_model_gets_the_reward_of_each_offered_action(cluster):
    config = '[models.default]\nfull_feedback = true\nexperts = [{ kind = "constant" }]'
    node = cluster.node(config=config)
    stream([node], lines(*[ASK | {"rewards": {"a": 1, "not offered": 1}}] * 200))
    assert node.rewards() == 200
    assert node.weights()["a"] > 0.9


def test_a_wrong_target_is_explained(node):
    def complaint(address, *flags):
        result = fedbandit("stream", "-", "--to", address, *flags, stdin=lines(ASK), check=False)
        assert result.returncode != 0
        return result.stderr

    assert "nothing is listening" in complaint(f"127.0.0.1:{free_port()}")
    assert "--listen" in complaint(node.http)
    assert "TLS" in complaint(node.listen, "--tls")
    assert "missing" in complaint(node.listen, "--model", "missing")


def test_a_stream_goes_over_tls(cluster, tmp_path):
    certificate, key = write_certificate(tmp_path / "served")
    node = cluster.node(tls_cert=certificate, tls_key=key)
    trust = ["--tls-ca", certificate]
    summary = json.loads(stream([node], lines(*[EVENT] * 1000), "--json", *trust).stdout)
    assert summary["events"] == 1000
    assert "--tls" in stream([node], lines(EVENT), check=False).stderr


def test_a_restore_does_not_end_a_stream(node):
    node.command("checkpoint", "create", "empty")
    with ThreadPoolExecutor() as pool:
        streaming = pool.submit(stream, [node], lines(*[EVENT] * 3000), "--json")
        while not streaming.done():
            node.command("checkpoint", "restore", "empty")
    assert json.loads(streaming.result().stdout)["events"] == 3000
    assert node.rewards() < 3000
