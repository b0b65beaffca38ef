"""Tokens are generated at the first start, and guard every admin route and every open port."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import PROGRAM, Api, fedbandit, free_port, run, wait_for_agreement, wait_until
from surroundings import mounting, write_certificate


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


def test_a_client_token_that_is_given_is_enforced_on_loopback(cluster, table, tmp_path):
    token_file = tmp_path / "given"
    token_file.write_text("a-token-of-my-own\n")
    node = cluster.node(client_token_file=token_file)
    command = ["stream", table(20), "--label", "label", "--to", node.listen]

    assert node.post("/v1/models/default/decide", {"actions": ["a"]}).status == 401
    assert "token" in fedbandit(*command, check=False).stderr
    fedbandit(*command, "--token-file", token_file)

    assert Api(node.http, token_file).rewards() == 20


def test_commands_find_the_token_only_of_their_own_users_server(node, tmp_path):
    by_name = node.http.replace("127.0.0.1", "localhost")
    fedbandit("checkpoint", "create", "mine", "--at", by_name)

    theirs = node.command("log", "export", env={"XDG_STATE_HOME": str(tmp_path)}, check=False)

    assert theirs.returncode != 0
    assert "admin-token in the server's data directory: pass --token-file" in theirs.stderr


def test_a_dead_servers_token_is_not_sent_to_whoever_takes_its_port(node):
    node.kill()
    host, port = node.http.split(":")
    with socket.create_server((host, int(port))) as successor, ThreadPoolExecutor() as pool:
        pool.submit(node.command, "log", "export", check=False)
        with successor.accept()[0] as caller:
            request = caller.recv(4096)

    assert request.startswith(b"GET /v1/log")
    assert b"Authorization" not in request


def test_a_found_token_goes_to_no_other_address_of_the_name(cluster, tmp_path):
    certificate, key = write_certificate(tmp_path / "served", names="DNS:two.test")
    port = free_port()
    node = cluster.node(start=False, http=f"127.0.0.2:{port}", tls_cert=certificate, tls_key=key)
    node.start(wait=False)
    wait_until(lambda: fedbandit("status", "--check", f"--at=127.0.0.2:{port}", check=False).stdout)
    hosts = tmp_path / "hosts"
    hosts.write_text("127.0.0.1 two.test\n127.0.0.2 two.test\n")
    command = [*mounting(hosts, "/etc/hosts"), PROGRAM, "log", "export", f"--at=two.test:{port}"]

    with socket.create_server(("127.0.0.1", port)) as other:
        run(*command, "--tls-ca", certificate)

        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


@pytest.mark.parametrize("exists", [False, True])
def test_an_exported_checkpoint_is_private(node, tmp_path, exists):
    file = tmp_path / "exported"
    if exists:
        file.write_bytes(bytes(1_000_000))
        file.chmod(0o644)
    node.command("checkpoint", "create", "saved")

    node.command("checkpoint", "export", "saved", file)

    assert file.stat().st_mode & 0o777 == 0o600
    node.command("checkpoint", "import", file, "--name", "copy")


def test_revoking_holds_across_restarts_when_the_join_token_is_read_only(cluster, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("first-secret")
    coordinator = cluster.coordinator(start=False, join_token_file=secret)
    coordinator.launcher = mounting(secret, secret)
    coordinator.start()

    def joins(token):
        token_file = tmp_path / f"token{len(cluster.nodes)}"
        token_file.write_text(token)
        node = cluster.node(coordinator, join_token_file=token_file)
        wait_until(lambda: node.get("/v1/status").ok()["link"]["state"] != "connecting")
        return node.get("/v1/status").ok()["link"]["state"] == "merging"

    assert joins("first-secret")
    own_file = coordinator.data / "join-token"
    assert str(own_file) in coordinator.command("revoke", "node1").stdout
    coordinator.kill()
    coordinator.start()
    own_token = own_file.read_text()
    assert not joins("first-secret")
    assert joins(own_token)

    # A new secret takes over, and when that is retired too no earlier token comes back.
    secret.write_text("second-secret")
    coordinator.reload()
    assert joins("second-secret")
    coordinator.command("revoke", "node3")
    coordinator.restart()
    assert not any(map(joins, ["first-secret", "second-secret", own_token]))
    assert joins(own_file.read_text())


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
