"""Writes a node's directory, a coordinator's and a checkpoint, with what they should hold.

Usage: stored_fixtures.py ARCHIVE stopped|killed
"""

import json
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from generated import LABELS, labelled_rows
from harness import Cluster, wait_for_agreement

CONFIG = """
[models.default]
[models.unmerged]
[models.plain]
experts = [{ kind = "supplied" }, { kind = "constant" }]
"""
MODELS = ["default", "plain"]
REWARDS = 2


def write(cluster, folder, ending):
    coordinator = cluster.coordinator(config=CONFIG)
    node = cluster.node(coordinator)
    expected = {}
    for model in MODELS:
        wait_for_agreement(cluster.servers, 0, model)
        for context, label in labelled_rows(REWARDS, seed=0):
            decision = node.decide(model, context=context, actions=LABELS, advice={"guess": "oak"})
            node.reward(decision["id"], int(decision["action"] == label), model).ok()
        node.decide(model, id="pending", actions=LABELS)
        expected[model] = wait_for_agreement(cluster.servers, REWARDS, model)
    coordinator.command("checkpoint", "create", "stored")
    coordinator.command("checkpoint", "export", "stored", folder / "checkpoint")
    coordinator.stop(ending)
    # After a kill the reward is in RocksDB's log alone, and the last decision in the spool alone.
    node.reward(node.decide("unmerged", id="rewarded", actions=LABELS)["id"], 1, "unmerged").ok()
    node.decide("unmerged", id="pending", actions=LABELS)
    node.stop(ending)
    (folder / "weights.json").write_text(json.dumps(expected, indent=2) + "\n")
    for server in cluster.servers:
        # Keys and tokens stay behind, and so do RocksDB's notes on the machine.
        unneeded = shutil.ignore_patterns("LOCK", "OPTIONS*")
        shutil.copytree(server.data / "db", folder / server.role / "db", ignore=unneeded)
    shutil.copy(node.data / "spool", folder / "node")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Cluster(Path(scratch)) as servers:
        stored = Path(scratch) / "stored"
        stored.mkdir()
        write(servers, stored, signal.SIGKILL if sys.argv[2] == "killed" else signal.SIGTERM)
        shutil.make_archive(sys.argv[1], "xztar", stored)
