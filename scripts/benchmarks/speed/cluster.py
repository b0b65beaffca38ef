"""What merging costs, and what a node costs while it has nothing to do."""

import json
import re
import resource
import subprocess
import time
from collections.abc import Callable
from statistics import median

from harness import CommandError, Server, run

from .. import report
from ..job import Job
from ..processes import cpu_seconds, megabytes
from ..report import Figure
from .load import fresh_cluster, milliseconds_to_start, node_target, pid_of, program
from .shapes import CANDIDATES, FIXED, Shape

ROUNDS = 5
# Small policies, as each node is sent the bank when it joins. Merges do not depend on their size.
FLEET = Shape(actions=2, features=2, events=200, as_array=True, bank=1_024)


def coordinator(job: Job) -> str:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    few, many = _fleet(job, 100), _fleet(job, 1_000)
    cost = [fleet["cpu"] * 1e6 / fleet["merges"] for fleet in (few, many)]
    rows = [
        Figure("Merges a second from 1,000 nodes", many["merges"] / many["seconds"], at_least=950),
        Figure("Cores used", many["cpu"] / many["seconds"], at_most=0.5),
        Figure("CPU µs a merge", cost[1], ("with 100 nodes", cost[0]), at_most=1.1),
        Figure("kB sent a merge, 1,024 experts", many["bytes_up"] / 1e3),
        Figure("kB received a merge, 1,024 experts", many["bytes_down"] / 1e3),
    ]
    for name, shape in (("fixed actions", FIXED), ("candidates", CANDIDATES)):
        rows.append(
            Figure(f"kB sent a merge, default experts, {name}", _busy_bytes(job, shape) / 1e3)
        )
    return report.figures(rows)


def idle(job: Job) -> str:
    with fresh_cluster(job) as cluster:
        ready = median(milliseconds_to_start(cluster.node(start=False)) for _ in range(job.repeats))
    with fresh_cluster(job) as cluster:
        hub = cluster.coordinator()
        node = cluster.node(hub)
        memory = megabytes(pid_of(node))
        node_target(node).load(FIXED.write_events(job.scratch / "events.jsonl"), 0.5, depth=64)
        time.sleep(2)
        cpu = _per_second(lambda: cpu_seconds(pid_of(node)))
        sent = _per_second(lambda: _bytes_sent_to(hub))
        memory_after = megabytes(pid_of(node))
    return report.figures(
        [
            Figure("Milliseconds until a new node is ready", ready, at_most=200),
            Figure("Memory of a new node, MB", memory, at_most=64),
            Figure("Memory after a burst of load, MB", memory_after),
            Figure("Percent of a core, idle after that burst", cpu * 100, at_most=0.5),
            Figure("Bytes sent a second, idle after that burst", sent, at_most=200),
        ]
    )


def _fleet(job: Job, nodes: int) -> dict[str, float]:
    """The result of bench_fleet, with the coordinator's CPU seconds once all nodes had joined."""
    with fresh_cluster(job) as cluster:
        hub = cluster.coordinator(FLEET.config(job.scratch))
        flags = {
            "config": hub.flags["config"],
            "coordinator": hub.listen,
            "join-token-file": hub.data / "join-token",
            "keys": cluster.directory,
            "nodes": nodes,
            "rounds": ROUNDS,
        }
        events = FLEET.write_events(job.scratch / "events.jsonl")
        command = [str(program("fleet")), str(events), *(f"--{k}={v}" for k, v in flags.items())]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as fleet:
            assert fleet.stdout is not None
            marks = [(line, cpu_seconds(pid_of(hub))) for line in fleet.stdout]
        if fleet.returncode != 0:
            raise CommandError(f"bench_fleet failed\n{hub.log}")
    (_, before), (result, after) = marks
    return dict(json.loads(result), cpu=after - before)


def _busy_bytes(job: Job, shape: Shape) -> float:
    """A second's traffic, which is one merge once the count has stopped growing quickly."""
    events = shape.write_events(job.scratch / "events.jsonl")
    with fresh_cluster(job) as cluster:
        hub = cluster.coordinator()
        node = node_target(cluster.node(hub))
        rate = node.load(events, 1, depth=64).events / 100
        time.sleep(1.5)
        return _per_second(
            lambda: _bytes_sent_to(hub), lambda seconds: node.load(events, seconds, rate=rate)
        )


def _per_second(
    counter: Callable[[], float], spend: Callable[[float], object] = time.sleep
) -> float:
    before, start = counter(), time.monotonic()
    spend(ROUNDS)
    return (counter() - before) / (time.monotonic() - start)


def _bytes_sent_to(hub: Server) -> int:
    """By its one node, as TCP counts them: with TLS, and without packet headers."""
    sockets = run("ss", "-Htin", "state", "established", "dst", hub.listen).stdout
    (sent,) = re.findall(r"bytes_acked:(\d+)", sockets)
    return int(sent)
