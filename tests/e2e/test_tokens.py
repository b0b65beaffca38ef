"""Tokens are generated at the first start, and guard every port that is not on loopback."""

import pytest
from harness import Api, fedbandit, wait_for_agreement, wait_until


def expose(server):
    """Starts a server on every interface. The tests still reach it through loopback."""
    for port in ("listen", "http"):
        server.flags[port] = server.flags[port].replace("127.0.0.1", "0.0.0.0")
    return server.start()


@pytest.fixture
def exposed(cluster):
    return expose(cluster.node(start=False))


def test_the_tokens_differ_are_private_and_are_never_logged(cluster):
    coordinator = expose(cluster.coordinator(start=False))
    coordinator.token_file = coordinator.data / "client-token"
    node = cluster.node(coordinator)
    node.reward(node.decide(actions=["a"])["id"]).ok()
    wait_for_agreement(cluster.servers, 1)
    files = [coordinator.data / f"{kind}-token" for kind in ("join", "client", "admin")]
    tokens = [file.read_text().strip() for file in files]
    coordinator.restart()

    assert len(set(tokens)) == 3
    assert [file.read_text().strip() for file in files] == tokens
    assert all(file.stat().st_mode & 0o777 == 0o600 for file in files)
    assert not any(token in coordinator.log + node.log for token in tokens)


def test_http_off_loopback_needs_the_right_token(exposed):
    client = Api(exposed.http, exposed.data / "client-token")
    admin = Api(exposed.http, exposed.data / "admin-token")

    assert exposed.get("/healthz").status == 200
    exposed.command("status", "--check")
    for headers in ({}, {"Authorization": "Bearer wrong"}):
        reply = exposed.request("POST", "/v1/models/default/decide", {"actions": ["a"]}, headers)
        assert reply.status == 401
    assert client.decide(actions=["a"])["action"] == "a"
    assert "admin" in client.command("checkpoint", "create", "x", check=False).stderr
    admin.command("checkpoint", "create", "x")


def test_a_stream_off_loopback_needs_the_token(exposed, table):
    token_file = exposed.data / "client-token"
    command = ["stream", table(20), "--label", "label", "--to", exposed.listen]

    assert "token" in fedbandit(*command, check=False).stderr
    fedbandit(*command, "--token-file", token_file)
    fedbandit(*command, env={"FEDBANDIT_TOKEN_FILE": str(token_file)})

    assert Api(exposed.http, token_file).rewards() == 40


def test_a_node_serves_with_a_wrong_join_token_and_joins_with_the_right_one(
    cluster, coordinator, tmp_path
):
    token_file = tmp_path / "copied-token"
    token_file.write_text("not the join token")
    node = cluster.node(coordinator, join_token_file=token_file)
    node.reward(node.decide(actions=["a"])["id"]).ok()
    wait_until(lambda: "token" in node.command("status").stdout, "the node to tell why")
    assert coordinator.rewards() == 0

    token_file.write_text((coordinator.data / "join-token").read_text())

    wait_for_agreement(cluster.servers, 1)
