"""A node with its journal on, beside other servers under the same load."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median

from .. import report
from ..job import Job
from ..report import Figure
from .load import SECONDS, Load, Target, empty_http, fresh_cluster, measure, node_target, vw_daemon
from .shapes import CANDIDATES, FIXED, Shape

WORKLOADS = {"fixed actions": FIXED, "candidates": CANDIDATES}
IN_FLIGHT = 64
PEAK_IN_FLIGHT = 1_024
REQUESTS = "Requests a server CPU second"
DAEMON = "VW's daemon"


def stream(job: Job) -> str:
    rows = []
    for name, shape in WORKLOADS.items():
        ours, theirs = _beside_daemon(job, shape, IN_FLIGHT)
        what = f"Events a server CPU second, {name}"
        rows.append(Figure(what, ours.per_cpu_second, (DAEMON, theirs.per_cpu_second), at_least=5))
        ours, theirs = _beside_daemon(job, shape, PEAK_IN_FLIGHT)
        what = f"The same with {PEAK_IN_FLIGHT:,} in flight"
        rows.append(Figure(what, ours.per_cpu_second, (DAEMON, theirs.per_cpu_second)))
    return report.figures(rows)


def latency(job: Job) -> str:
    rows = []
    for name, shape in WORKLOADS.items():
        ours, theirs = _beside_daemon(job, shape, 1)
        target = 0.5 if shape.action_features else 1
        rows += [
            Figure(f"p50 in µs, one in flight, {name}", ours.p50, (DAEMON, theirs.p50)),
            Figure(
                f"p99 in µs, one in flight, {name}", ours.p99, (DAEMON, theirs.p99), at_most=target
            ),
        ]
    for name, shape in WORKLOADS.items():
        events = shape.write_events(job.scratch / "events.jsonl")
        with fresh_cluster(job) as cluster:
            node = node_target(cluster.node(cluster.coordinator('checkpoint_interval = "1s"')))
            rate = measure([node], events, 1, depth=PEAK_IN_FLIGHT)[0].per_second / 2
            [paced] = measure([node], events, job.repeats, rate=rate)
        what = f"p99 in µs at half of peak load ({rate:,.0f} events a second), {name}"
        rows.append(Figure(what, paced.p99, at_most=1_000))
    return report.figures(rows)


def http(job: Job) -> str:
    with fresh_cluster(job) as cluster, empty_http() as empty:
        ours, ceiling = _requests(job, node_target(cluster.node(), "http"), empty)
    return report.figures([Figure(REQUESTS, ours, ("empty Beast handler", ceiling), at_least=0.6)])


def personalizer(job: Job) -> str:
    with fresh_cluster(job) as cluster:
        nodes = [node_target(cluster.node(), routes) for routes in ("personalizer", "http")]
        adapter, native = _requests(job, *nodes)
    return report.figures([Figure(REQUESTS, adapter, ("native routes", native), at_least=0.8)])


def threads(job: Job) -> str:
    """Rates are by the wall clock here, and the load generator shares the two cores."""
    rows = []
    with _on_two_cores():
        for bank in (16_384, 1_024):
            shape = Shape(actions=10, features=32, events=1_000, as_array=True, bank=bank)
            one, two = (_total_rate(job, shape, nodes=1, threads=count) for count in (1, 2))
            what = f"Events a second, {bank:,} linear experts, a node with 2 threads"
            rows.append(Figure(what, two, ("1 thread", one), at_least=1.2))
        four = _total_rate(job, shape, nodes=4, threads=2)
    what = "The same in all, from 4 such nodes on 2 cores"
    return report.figures([*rows, Figure(what, four, ("1 node", two), at_least=0.8)])


def _beside_daemon(job: Job, shape: Shape, depth: int) -> list[Load]:
    events = shape.write_events(job.scratch / "events.jsonl")
    with (
        fresh_cluster(job) as cluster,
        vw_daemon(candidates=shape.action_features > 0, actions=shape.actions) as daemon,
    ):
        return measure([node_target(cluster.node()), daemon], events, job.repeats, depth=depth)


def _requests(job: Job, *servers: Target) -> list[float]:
    events = FIXED.write_events(job.scratch / "events.jsonl")
    loads = measure(servers, events, job.repeats, connections=IN_FLIGHT)
    return [2 * load.per_cpu_second for load in loads]


def _total_rate(job: Job, shape: Shape, nodes: int, threads: int) -> float:
    events = shape.write_events(job.scratch / "events.jsonl")
    config = shape.config(job.scratch)

    def rate(target: Target) -> float:
        return target.load(events, SECONDS, depth=4 * IN_FLIGHT).per_second

    with fresh_cluster(job) as cluster, ThreadPoolExecutor(nodes) as clients:
        targets = [node_target(cluster.node(config=config, threads=threads)) for _ in range(nodes)]
        return median(sum(clients.map(rate, targets)) for _ in range(job.repeats))


@contextmanager
def _on_two_cores() -> Iterator[None]:
    """Holds for the processes started meanwhile."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
