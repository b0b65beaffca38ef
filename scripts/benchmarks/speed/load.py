"""The servers under load, and the one generator that loads them all."""

import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from harness import ROOT, Cluster, CommandError, Server, free_port, run, wait_until

from .. import vw
from ..job import Job
from ..processes import cpu_seconds

SECONDS = 2.0
# Lets a server finish the work that it put off, so that it is counted.
SETTLE_SECONDS = 0.1


@dataclass(frozen=True)
class Load:
    events: float
    seconds: float
    mean_reward: float
    p50: float  # Of decide requests, in microseconds.
    p99: float
    cpu: float  # The server's seconds.

    @property
    def per_second(self) -> float:
        return self.events / self.seconds

    @property
    def per_cpu_second(self) -> float:
        return self.events / self.cpu


@dataclass(frozen=True)
class Target:
    protocol: str
    port: int
    pid: int
    prefix: tuple[str, ...] = ()  # Runs a client where it can reach the port.

    def load(self, events: Path, seconds: float = SECONDS, **pattern: object) -> Load:
        """`pattern` holds further flags of bench_load."""
        flags = {"protocol": self.protocol, "port": self.port, "seconds": seconds} | pattern
        before = cpu_seconds(self.pid)
        result = run(
            *self.prefix, program("load"), events, *(f"--{k}={v}" for k, v in flags.items())
        )
        time.sleep(SETTLE_SECONDS)
        return Load(**json.loads(result.stdout), cpu=cpu_seconds(self.pid) - before)


def measure(targets: Sequence[Target], events: Path, repeats: int, **pattern: object) -> list[Load]:
    """After a warm-up the targets take turns, so that a change in the machine's speed hits all."""
    for target in targets:
        target.load(events, SECONDS / 4, **pattern)
    rounds = [
        [target.load(events, SECONDS, **pattern) for target in targets] for _ in range(repeats)
    ]
    return [_typical(runs) for runs in zip(*rounds, strict=True)]


def _typical(runs: Sequence[Load]) -> Load:
    """The run of median cost, with the median latencies of all runs."""
    middle = sorted(runs, key=lambda load: load.per_cpu_second)[len(runs) // 2]
    return replace(middle, p50=median(r.p50 for r in runs), p99=median(r.p99 for r in runs))


def program(name: str) -> Path:
    return ROOT / "build" / "tests" / f"bench_{name}"


def pid_of(server: Server) -> int:
    assert server.process is not None
    return server.process.pid


def node_target(node: Server, protocol: str = "stream") -> Target:
    address = node.listen if protocol == "stream" else node.http
    return Target(protocol, int(address.rpartition(":")[2]), pid_of(node))


def milliseconds_to_start(server: Server) -> float:
    start = time.perf_counter()
    server.start(wait=False)
    while not server.is_ready():
        if not server.is_running or time.perf_counter() - start > 60:
            raise CommandError(f"{server.name} did not start\n{server.log}")
        time.sleep(0.002)
    return (time.perf_counter() - start) * 1e3


@contextmanager
def fresh_cluster(job: Job) -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory(dir=job.scratch) as folder, Cluster(Path(folder)) as cluster:
        yield cluster


@contextmanager
def vw_daemon(*, candidates: bool, actions: int) -> Iterator[Target]:
    """The daemon binds every interface, so it gets a network namespace that has only loopback."""
    port = free_port()
    learner = ["--cb_explore_adf", "-q", "UA"] if candidates else ["--cb_explore", actions]
    daemon = ["--daemon", "--foreground", "--num_children", 1, "--passes", 1, "--port", port]
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c"]
    script = 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"'
    with _running(*isolated, script, "sh", *vw.COMMAND, *learner, *daemon) as parent:
        children = Path(f"/proc/{parent}/task/{parent}/children")
        inside = ("nsenter", f"--target={parent}", "--user", "--net", "--preserve-credentials")
        wait_until(lambda: _is_listening(port, *inside), "VW's daemon to listen")
        worker = int(wait_until(children.read_text, "VW's daemon to fork"))
        yield Target("vw-candidates" if candidates else "vw", port, worker, inside)


@contextmanager
def empty_http() -> Iterator[Target]:
    port = free_port()
    with _running(program("empty_http"), port) as pid:
        wait_until(lambda: _is_listening(port), "the empty server to listen")
        yield Target("http", port, pid)


def _is_listening(port: int, *prefix: str) -> bool:
    return bool(run(*prefix, "ss", "-Hltn", f"sport = :{port}", check=False).stdout)


@contextmanager
def _running(*command: object) -> Iterator[int]:
    """Yields the id of a new process, and afterwards ends it with its children."""
    with subprocess.Popen([str(word) for word in command], process_group=0) as process:
        try:
            yield process.pid
        finally:
            os.killpg(process.pid, signal.SIGKILL)
