"""Measures a node's memory and disk over many events and restarts."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harness import PROGRAM, Cluster, Server, wait_for_agreement

from .kills import CONFIG, REQUEST

SMALL_LIMITS = "checkpoint_keep = 5\n[limits]\nlog_bytes = 32_000_000\npending_decisions = 50_000\n"


@dataclass(frozen=True)
class Footprint:
    peak_memory_mb: float
    disk_mb: float
    files: int


def footprint(server: Server) -> Footprint:
    assert server.process
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    sizes = []
    for file in (server.data / "db").iterdir():
        with suppress(FileNotFoundError):  # A compaction may remove it meanwhile.
            sizes.append(file.stat().st_size)
    peak_kb = int(status.split("VmHWM:")[1].split()[0])
    return Footprint(peak_kb / 1e3, sum(sizes) / 1e6, len(sizes))


def restarts_under_load(
    cluster: Cluster, events: int, restarts: int
) -> Iterator[tuple[int, Footprint, Footprint]]:
    """Ten times over: the restarts so far, and the footprints of the node and the coordinator."""
    each = events // restarts
    file = cluster.directory / "events.jsonl"
    file.write_text((json.dumps(REQUEST | {"rewards": {"a": 1}}) + "\n") * each)
    coordinator = cluster.coordinator(config=SMALL_LIMITS + CONFIG)
    node = cluster.node(coordinator, config=SMALL_LIMITS + CONFIG)
    for done in range(1, restarts + 1):
        cluster.stream(file)
        if done % max(restarts // 10, 1) == 0:
            yield done, footprint(node), footprint(coordinator)
        node.stop() if done % 2 else node.kill()
        node.start()
    wait_for_agreement(cluster.servers, each * restarts)


def restart_with_pending(cluster: Cluster, decisions: int) -> tuple[Footprint, float, Footprint]:
    """The footprint before a kill, the seconds until the node is ready again, and the one after."""
    node = cluster.node(config=CONFIG)
    file = cluster.directory / "unrewarded.jsonl"
    with file.open("w") as lines:
        lines.writelines(json.dumps(REQUEST | {"id": f"id-{i}"}) + "\n" for i in range(decisions))
    subprocess.run(
        [PROGRAM, "stream", file, "--to", node.listen], stdout=subprocess.DEVNULL, check=True
    )
    before = footprint(node)
    node.kill()
    began = time.monotonic()
    node.start()
    seconds = time.monotonic() - began
    assert node.get("/v1/status").ok()["pending_decisions"] == decisions
    assert node.reward("id-0").ok() == {"status": "applied"}
    return before, seconds, footprint(node)
