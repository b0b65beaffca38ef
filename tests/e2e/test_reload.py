"""SIGHUP has a server read its tokens and its certificate again."""

import itertools
import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from harness import PROGRAM, Api, fedbandit, run, wait_for_agreement, wait_until
from surroundings import mounting, write_certificate


@contextmanager
def traffic(client):
    """Decides and rewards meanwhile, on a new connection each time, and fails if a request does.

    Yields a function that waits for a few more events.
    """
    done = threading.Event()
    events = []

    def play():
        for _ in itertools.takewhile(lambda _: not done.is_set(), range(100_000)):
            events.append(client.reward(client.decide(actions=["a", "b"])["id"]).ok())

    def flow():
        wanted = len(events) + 5
        wait_until(lambda: len(events) >= wanted or playing.done(), "traffic")

    with ThreadPoolExecutor() as pool:
        playing = pool.submit(play)
        try:
            flow()
            yield flow
            flow()
        finally:
            done.set()
        playing.result()


def replace(file, text):
    draft = file.with_suffix(".new")
    draft.write_text(text)
    draft.replace(file)


def tls_node(cluster, certificate, key):
    return cluster.node(tls_cert=certificate, tls_key=key)


def test_tokens_rotate_with_no_failed_request(cluster, tmp_path):
    served, held = tmp_path / "served", tmp_path / "held"
    for file in (served, held):
        file.write_text("old\n")
    node = cluster.node(client_token_file=served)

    with traffic(Api(node.http, held)) as flow:
        replace(served, "old\r\nnew\r\n")
        node.reload()
        flow()
        replace(held, "new\n")
        flow()
        replace(served, "new\n")
        node.reload()

    assert node.request("GET", "/v1/status", headers={"Authorization": "Bearer old"}).status == 401


def test_the_admin_and_join_tokens_are_reloaded_and_members_stay(cluster, coordinator, tmp_path):
    member = cluster.node(coordinator)
    old_admin = Api(
        coordinator.http, shutil.copy(coordinator.data / "admin-token", tmp_path / "old")
    )
    wait_until(lambda: coordinator.get("/v1/status").ok()["nodes"])
    for kind in ("admin", "join"):
        replace(coordinator.data / f"{kind}-token", f"new-{kind}")

    coordinator.reload()

    assert old_admin.request("PUT", "/v1/checkpoints/x").status == 401
    coordinator.command("checkpoint", "create", "x")
    for node in (member, cluster.node(coordinator)):
        node.reward(node.decide(actions=["a"])["id"]).ok()
    wait_for_agreement(cluster.servers, 2)


def test_a_certificate_rotates_with_no_failed_request(cluster, tmp_path, table):
    old, new = write_certificate(tmp_path / "old"), write_certificate(tmp_path / "new")
    node = tls_node(cluster, *old)
    node.ca_file.write_text(old[0].read_text() + new[0].read_text())

    with traffic(node), closing(node.connect()) as kept:
        kept.connect()
        for target, source in zip(old, new, strict=True):
            shutil.copy(source, target)
        node.reload()
        kept.request("GET", "/readyz")
        assert kept.getresponse().status == 200

    assert Api(node.http, ca_file=new[0]).is_ready()
    fedbandit("stream", table(5), "--label", "label", "--to", node.listen, "--tls-ca", new[0])


def test_unfit_files_change_nothing_and_the_log_says_why(cluster, tmp_path):
    certificate, key = write_certificate(tmp_path / "served")
    node = tls_node(cluster, certificate, key)
    admin = Api(node.http, shutil.copy(node.data / "admin-token", tmp_path / "admin"), node.ca_file)
    shutil.copy(write_certificate(tmp_path / "other")[1], key)
    (node.data / "admin-token").write_text("")

    node.reload()

    admin.request("PUT", "/v1/checkpoints/x").ok()
    assert "kept the old tokens" in node.log
    assert "is empty" in node.log
    assert "kept the old certificate" in node.log
    node.command("status", "--check")


def test_tokens_from_pipes_are_read_once_and_stay(cluster, tmp_path):
    pipes = {f"{kind}_token_file": tmp_path / kind for kind in ("admin", "join")}
    for pipe in pipes.values():
        os.mkfifo(pipe)
    coordinator = cluster.coordinator(start=False, **pipes).start(wait=False)
    for pipe in pipes.values():
        pipe.write_text(f"piped-{pipe.name}")
    wait_until(coordinator.is_ready)
    copy = tmp_path / "copy"
    copy.write_text("piped-join")

    coordinator.reload()

    coordinator.request(
        "PUT", "/v1/checkpoints/x", headers={"Authorization": "Bearer piped-admin"}
    ).ok()
    node = cluster.node(coordinator, join_token_file=copy)
    wait_until(lambda: coordinator.get("/v1/status").ok()["nodes"], f"{node.name} to enrol")
    coordinator.command("status", "--check")


def test_a_second_line_in_the_join_token_is_refused_by_name(cluster, coordinator, tmp_path):
    file = coordinator.data / "join-token"
    first = shutil.copy(file, tmp_path / "first")
    replace(file, file.read_text() + "second\n")

    coordinator.reload()

    cluster.node(coordinator, join_token_file=first)
    wait_until(lambda: coordinator.get("/v1/status").ok()["nodes"], "the node to enrol")
    assert "holds only one token" in coordinator.log


def test_a_hangup_while_starting_does_not_kill(cluster, tmp_path):
    config = tmp_path / "slow.toml"
    os.mkfifo(config)
    node = cluster.node(start=False)
    node.flags["config"] = config
    node.start(wait=False)

    with config.open("w") as pipe:
        node.process.send_signal(signal.SIGHUP)
        pipe.write("[models.default]\n")

    wait_until(lambda: "reloaded the tokens" in node.log or not node.is_running)
    assert node.is_ready()


@pytest.mark.parametrize(("days", "warns"), [(13, True), (15, False)])
def test_a_certificate_that_expires_soon_is_warned_of(cluster, tmp_path, days, warns):
    node = tls_node(cluster, *write_certificate(tmp_path / "served", days))

    expiry = datetime.fromisoformat(node.get("/v1/status").ok()["certificate_expires_at"])
    assert abs(expiry - datetime.now(UTC) - timedelta(days)) < timedelta(hours=1)
    assert ("replace it and send this process SIGHUP" in node.log) == warns
    assert f"valid until {expiry:%F}" in node.command("status").stdout
    [metric] = (
        line
        for line in node.get("/metrics").body.splitlines()
        if line.startswith(b"fedbandit_certificate")
    )
    assert float(metric.split()[1]) == pytest.approx(days * 86_400, abs=3600)


def test_the_health_check_passes_whatever_name_the_certificate_has(cluster, tmp_path):
    certificate, key = write_certificate(tmp_path / "served", names="DNS:bandit.example.com")
    node = cluster.node(start=False, tls_cert=certificate, tls_key=key).start(wait=False)
    node.ca_file = None

    wait_until(lambda: node.command("status", "--check", check=False).returncode == 0)

    assert "mismatch" in node.command("status", "--tls-ca", certificate, check=False).stderr


def test_tls_trusts_the_systems_authorities(cluster, tmp_path):
    node = tls_node(cluster, *write_certificate(tmp_path / "served"))
    unset = ["env", "--unset=SSL_CERT_FILE", "--unset=SSL_CERT_DIR"]
    check = [*unset, PROGRAM, "status", "--at", node.http, "--tls"]

    assert "not trusted" in run(*check, check=False).stderr
    run(*mounting(node.ca_file, "/etc/ssl/certs/ca-certificates.crt"), *check)
