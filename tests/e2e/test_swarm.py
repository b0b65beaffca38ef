"""The Swarm stack, deployed as the manual says on a swarm of one machine."""

import os
import secrets

import pytest
from harness import ROOT, Api, fedbandit, run, wait_for_agreement, wait_until
from surroundings import write_certificate

pytestmark = [pytest.mark.containers, pytest.mark.packages]


@pytest.fixture
def swarm(docker):
    if not os.environ.get("FEDBANDIT_TEST_SWARM"):
        pytest.skip("set FEDBANDIT_TEST_SWARM=1 to make the Docker engine a swarm for a while")
    if run("docker", "info", "--format={{.Swarm.LocalNodeState}}").stdout.strip() != "inactive":
        pytest.skip("the Docker engine is in a swarm of its own")
    run("docker", "swarm", "init", "--advertise-addr=127.0.0.1", "--listen-addr=127.0.0.1:2377")
    yield
    run("docker", "swarm", "leave", "--force")


@pytest.fixture
def stack(swarm, image, tmp_path):
    name = f"fedbandit-test-{secrets.token_hex(4)}"
    write_certificate(tmp_path)
    for kind in ("join", "client", "admin"):
        (tmp_path / f"{kind}-token").write_text(secrets.token_hex(32))
    for file in tmp_path.iterdir():
        run("docker", "secret", "create", f"fedbandit-{file.name}", file)
    machine = run("docker", "node", "inspect", "self", "--format={{.ID}}").stdout.strip()
    run("docker", "node", "update", "--label-add=fedbandit=coordinator", machine)
    file = f"--compose-file={ROOT}/deploy/swarm-stack.yml"
    run(
        "docker",
        "stack",
        "deploy",
        "--resolve-image=never",
        file,
        name,
        env={"FEDBANDIT_IMAGE": image},
    )
    yield name
    print(run("docker", "stack", "ps", "--no-trunc", name).stdout)
    run("docker", "stack", "rm", name)
    wait_until(lambda: not tasks(name, "--all"), "the stack to stop")
    run("docker", "volume", "rm", f"{name}_node", f"{name}_coordinator")


def tasks(stack, *flags):
    return run("docker", "ps", "--quiet", f"--filter=name={stack}", *flags).stdout.split()


def test_the_stack_is_healthy_encrypted_and_keeps_a_revoked_token_out(stack, tmp_path, table):
    certificate = tmp_path / "tls-cert"
    node = Api("127.0.0.1:7481", tmp_path / "client-token", certificate)
    coordinator = Api("127.0.0.1:7480", tmp_path / "admin-token", certificate)
    wait_until(lambda: len(tasks(stack, "--filter=health=healthy")) == 2, "two healthy tasks", 120)

    flags = ["--to", "127.0.0.1:7401", "--token-file", node.token_file, "--tls-ca", certificate]
    fedbandit("stream", table(300), "--label", "label", *flags)
    wait_for_agreement([node, coordinator], 300)
    assert not Api(node.http).is_ready()
    assert not Api(coordinator.http).is_ready()

    [member] = coordinator.get("/v1/status").ok()["nodes"]
    assert "/data/join-token" in coordinator.command("revoke", member["name"]).stdout
    run("docker", "service", "update", "--force", f"{stack}_coordinator")
    [task] = tasks(f"{stack}_coordinator")
    assert "the join token is in /data/join-token" in run("docker", "logs", task).stderr
