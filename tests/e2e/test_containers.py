"""The image and the compose files, on a real Docker engine."""

import json
import secrets

import pytest
from containers import Project
from generated import labelled_jsonl
from harness import Api, fedbandit, run, same_weights, stream, wait_for_agreement, wait_until

pytestmark = [pytest.mark.containers, pytest.mark.packages]

NODES = ["node1", "node2", "node3"]
SERVERS = ["coordinator", *NODES]


class ComposeCluster(Project):
    """The cluster of docker-compose.yml, reached through its published ports."""

    def start(self):
        self.up()
        self.client_token = self.fetch("coordinator", "/tokens/client/token")
        self.clients = {name: Api(self.http(name), self.client_token) for name in SERVERS}

    def stream(self, table, nodes=NODES):
        flags = ["--label", "label", "--token-file", self.client_token]
        return stream(table, map(self.listen, nodes), *flags)

    def agree(self, rewards, servers=SERVERS):
        return wait_for_agreement([self.clients[name] for name in servers], rewards)

    def admin(self, *arguments):
        return self.execute("coordinator", "fedbandit", *arguments, "--at", "127.0.0.1:7480")


def stream_inside(project, service, events):
    """Streams from within the container, which works whatever networks it is on."""
    command = ["fedbandit", "stream", "-", "--to", "127.0.0.1:7400"]
    project.execute(service, *command, stdin=labelled_jsonl(events))


@pytest.fixture
def compose(image, tmp_path):
    with ComposeCluster("docker-compose.yml", image, tmp_path, SERVERS) as cluster:
        cluster.start()
        yield cluster


@pytest.fixture
def wan():
    """A network that stands for the link between two sites. Ask for it before its users."""
    network = f"fedbandit-test-wan-{secrets.token_hex(4)}"
    run("docker", "network", "create", "--internal", network)
    yield network
    run("docker", "network", "rm", network)


def test_a_restored_checkpoint_is_on_every_node_after_down_and_up(compose, table):
    events = table(3000)
    streamed = compose.stream(events)
    replayed = json.loads(fedbandit("replay", events, "--label", "label", "--json").stdout)
    assert streamed["mean_reward"] > 0.75
    assert streamed["mean_reward"] == pytest.approx(replayed["mean_reward"], abs=0.05)
    saved = compose.agree(3000)
    compose.admin("checkpoint", "create", "good")

    compose.stream(table(900))
    assert not same_weights(compose.agree(3900), saved)
    compose.admin("checkpoint", "restore", "good")
    compose.compose("down")
    compose.up()

    assert same_weights(compose.agree(3000), saved)


def test_the_defaults_are_safe_and_a_client_needs_only_docker(compose, table):
    for name in SERVERS:
        wait_until(lambda name=name: compose.inspect(name, ".State.Health.Status") == "healthy")
        assert compose.execute(name, "id", "--user").stdout.strip() != "0"
        assert Api(compose.http(name)).get("/v1/models/default").status == 401
    assert (
        compose.clients["coordinator"].command("checkpoint", "create", "x", check=False).returncode
    )

    client = ["run", "--rm", "-T"]
    visible = compose.compose(
        *client, "--entrypoint=find", "client", "/data", "/tokens", "-type", "f"
    )
    assert visible.stdout.split() == ["/tokens/client/token"]

    events = table(300)
    events.chmod(0o644)
    addresses = ",".join(f"{name}:7400" for name in NODES)
    command = ["stream", "/events.csv", "--label", "label", "--to", addresses]
    compose.compose(*client, f"--volume={events}:/events.csv:ro", "client", *command)
    compose.agree(300)


def test_the_cluster_outlives_a_partition_a_pause_and_rolling_restarts(compose, table):
    compose.stream(table(300))
    compose.agree(300)

    network, node3 = f"{compose.name}_default", compose.container("node3")
    run("docker", "network", "disconnect", network, node3)
    stream_inside(compose, "node3", 100)
    compose.stream(table(200), ["node1", "node2"])
    compose.agree(500, ["coordinator", "node1", "node2"])
    run("docker", "network", "connect", "--alias=node3", network, node3)
    compose.agree(600)

    run("docker", "pause", node3)
    try:
        compose.stream(table(200), ["node1", "node2"])
        compose.agree(800, ["coordinator", "node1", "node2"])
    finally:
        run("docker", "unpause", node3)
    compose.agree(800)

    for name in SERVERS:
        run("docker", "stop", compose.container(name))
        assert compose.inspect(name, ".State.ExitCode") == "0"
        compose.stream(table(100), [node for node in NODES if node != name])
        run("docker", "start", compose.container(name))
        compose.wait_until_ready(name)
    compose.agree(1200)


def test_a_remote_site_learns_alone_then_joins(image, wan, compose, table, tmp_path):
    variables = {"SITE": "lisbon", "COORDINATOR": "headquarters:7400"}
    with Project("deploy/site/docker-compose.yml", image, tmp_path, ["node"], **variables) as site:
        site.up()
        remote = Api(site.http("node"), site.fetch("node", "/data/client-token"))
        stream_inside(site, "node", 200)
        compose.stream(table(300))
        compose.agree(300)
        assert remote.rewards() == 200

        coordinator = compose.container("coordinator")
        run("docker", "network", "connect", "--alias=headquarters", wan, coordinator)
        run("docker", "network", "connect", wan, site.container("node"))
        token = compose.fetch("coordinator", "/tokens/join/token").read_text()
        site.execute("node", "install", "-m", "600", "/dev/stdin", "/data/join-token", stdin=token)

        wait_for_agreement([remote, *compose.clients.values()], 500)
        assert "lisbon" in compose.admin("status").stdout
