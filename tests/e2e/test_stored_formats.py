"""What an earlier build stored still opens. scripts/make-fixtures wrote these."""

import json
import shutil

import pytest
from harness import ROOT, same_weights
from stored_fixtures import MODELS, REWARDS


@pytest.fixture(params=["format-1", "format-1-killed"])
def stored(request, tmp_path):
    shutil.unpack_archive(ROOT / f"tests/fixtures/{request.param}.tar.xz", tmp_path / "stored")
    return tmp_path / "stored"


def assert_holds_the_fixture(server, stored):
    weights = json.loads((stored / "weights.json").read_text())
    for model in MODELS:
        assert server.rewards(model) == REWARDS
        assert same_weights(server.weights(model), weights[model])


@pytest.fixture
def opened(cluster, stored):
    def open_copy(role):
        server = getattr(cluster, role)(start=False)
        shutil.copytree(stored / role, server.data)
        return server.start()

    return open_copy


def test_a_stored_node_has_its_weights_and_pending_decisions(opened, stored):
    node = opened("node")
    assert_holds_the_fixture(node, stored)
    for model in MODELS:
        assert node.reward("pending", model=model).ok() == {"status": "applied"}


@pytest.mark.parametrize("stored", ["format-1-killed"], indirect=True)
def test_a_killed_node_has_what_only_its_logs_held(opened):
    node = opened("node")

    assert node.reward("rewarded", model="unmerged").ok() == {"status": "duplicate"}
    assert node.reward("pending", model="unmerged").ok() == {"status": "applied"}
    assert (node.model("unmerged")["decisions"], node.rewards("unmerged")) == (2, 2)


def test_a_stored_coordinator_has_its_weights_members_and_checkpoints(opened, stored):
    coordinator = opened("coordinator")
    assert_holds_the_fixture(coordinator, stored)
    assert [node["name"] for node in coordinator.get("/v1/status").ok()["nodes"]] == ["node1"]
    coordinator.admin.post("/v1/checkpoints/stored/restore", {}).ok()
    assert_holds_the_fixture(coordinator, stored)


def test_a_stored_checkpoint_restores(node, stored):
    node.command("checkpoint", "import", stored / "checkpoint")
    node.admin.post("/v1/checkpoints/stored/restore", {}).ok()
    assert_holds_the_fixture(node, stored)


def test_a_newer_checkpoint_is_refused_by_name(node, stored, tmp_path):
    newer = tmp_path / "newer"
    newer.write_bytes((stored / "checkpoint").read_bytes().replace(b" 01\n", b" 02\n", 1))
    result = node.command("checkpoint", "import", newer, check=False)
    assert result.returncode != 0
    assert "02" in result.stderr
    assert "newer fedbandit" in result.stderr
