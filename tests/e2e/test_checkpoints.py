"""Saving, restoring and moving what a cluster has learnt."""

import pytest
from generated import LABELS
from harness import same_weights, wait_for_agreement, wait_until

TWO_MODELS = """
merge_interval = "100ms"
[models.default]
[models.other]
"""


@pytest.fixture
def learn(cluster, table):
    """`learn(rows, total)` streams new rows, and returns the weights that all servers reach."""

    def stream(rows, total, model="default"):
        cluster.stream(table(rows), "--label", "label", "--model", model)
        running = [server for server in cluster.servers if server.is_running]
        return wait_for_agreement(running, total, model)

    return stream


def listing(server):
    return server.command("checkpoint", "list").stdout


def test_a_restore_reaches_every_node_even_one_that_was_down(cluster, coordinator, learn):
    first, _, absent = (cluster.node(coordinator) for _ in range(3))
    saved = learn(900, 900)
    coordinator.command("checkpoint", "create", "good")
    assert not same_weights(learn(900, 1800), saved)
    earlier = first.decide(actions=LABELS)
    absent.reward(absent.decide(actions=LABELS)["id"]).ok()
    absent.kill()

    coordinator.command("checkpoint", "restore", "good")
    absent.start()

    assert same_weights(wait_for_agreement(cluster.servers, 900), saved)
    assert first.reward(earlier["id"]).status == 410
    learn(300, 1200)


def test_restoring_one_model_leaves_the_other_alone(cluster, learn):
    coordinator = cluster.coordinator(config=TWO_MODELS)
    node = cluster.node(coordinator)
    wait_until(lambda: node.model("other"), "the definitions")
    learn(300, 300)
    saved = learn(300, 300, "other")
    coordinator.command("checkpoint", "create", "early")
    latest = learn(300, 600)
    learn(300, 600, "other")

    coordinator.command("checkpoint", "restore", "early", "--model", "other")

    assert same_weights(wait_for_agreement(cluster.servers, 300, "other"), saved)
    assert same_weights(wait_for_agreement(cluster.servers, 600), latest)


def test_an_exported_checkpoint_starts_another_cluster(cluster, coordinator, learn, tmp_path):
    cluster.node(coordinator)
    saved = learn(600, 600)
    file = tmp_path / "moved.checkpoint"
    coordinator.command("checkpoint", "create", "moved")
    coordinator.command("checkpoint", "export", "moved", file)
    coordinator.command("checkpoint", "delete", "moved")
    assert "moved" not in listing(coordinator)
    assert "moved" in coordinator.command("checkpoint", "restore", "moved", check=False).stderr

    second = cluster.coordinator()
    node = cluster.node(second)
    second.command("checkpoint", "import", file)
    assert "moved" in listing(second)
    second.command("checkpoint", "restore", "moved")

    assert same_weights(wait_for_agreement([second, node], 600), saved)


def test_a_node_alone_has_its_own_checkpoints(node, learn):
    saved = learn(500, 500)
    node.command("checkpoint", "create", "mine")
    learn(500, 1000)
    node.restart()

    node.command("checkpoint", "restore", "mine")
    node.kill()

    assert same_weights(node.start().weights(), saved)
    assert node.rewards() == 500


def test_a_restore_can_be_undone(cluster, coordinator, learn):
    def names():
        return {saved["name"] for saved in coordinator.get("/v1/checkpoints").ok()["checkpoints"]}

    cluster.node(coordinator)
    learn(300, 300)
    coordinator.command("checkpoint", "create", "early")
    present = learn(300, 600)
    before = names()
    coordinator.command("checkpoint", "restore", "early")
    wait_for_agreement(cluster.servers, 300)

    (undo,) = names() - before
    coordinator.command("checkpoint", "restore", undo)

    assert same_weights(wait_for_agreement(cluster.servers, 600), present)


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda whole: b"", id="empty"),
        pytest.param(lambda whole: whole[: len(whole) // 2], id="cut short"),
        pytest.param(
            lambda whole: whole[:-99] + bytes([whole[-99] ^ 1]) + whole[-98:], id="one bit"
        ),
        pytest.param(lambda whole: b"x0,label\n1,ash\n" * 9, id="another kind of file"),
    ],
)
def test_a_damaged_checkpoint_file_is_refused_and_changes_nothing(node, learn, tmp_path, damage):
    weights = learn(200, 200)
    file = tmp_path / "file"
    node.command("checkpoint", "create", "fragile")
    node.command("checkpoint", "export", "fragile", file)
    node.command("checkpoint", "delete", "fragile")
    file.write_bytes(damage(file.read_bytes()))

    result = node.command("checkpoint", "import", file, check=False)

    assert result.returncode == 1
    assert "checkpoint" in result.stderr
    assert "fragile" not in listing(node)
    assert node.weights() == weights
