"""Every kind of expert and path, small and large, to expose one far slower than its neighbours."""

import time
from dataclasses import replace
from itertools import pairwise

from harness import Server

from .. import report
from ..job import Job
from .files import replay_seconds
from .load import fresh_cluster, milliseconds_to_start, node_target
from .shapes import CANDIDATES, FIXED, Shape

SECONDS = 0.4
RULE = """[[models.default.experts]]
kind = "rule"
rules = [{ when = { x0 = { above = 0 } }, then = "a0" }]
otherwise = { a1 = 0.5, a2 = 0.5 }"""


def _only(kind: str) -> str:
    return f'experts = [{{ kind = "{kind}" }}]'


# Each is named by its actions and its features.
SHAPES = {
    "learned, 2 by 5": Shape(2, 5, 20_000),
    "learned, 10 by 32": replace(FIXED, events=10_000),
    "learned, 10 by 32, 100 models": replace(FIXED, models=100),
    "learned, 100 by 128": Shape(100, 128, 3_000),
    "learned, 1,000 by 5": Shape(1_000, 5, 2_000),
    "learned, 10 by 1,536": Shape(10, 1_536, 1_000),
    "learned, 10 by an array of 1,536": Shape(10, 1_536, 1_000, as_array=True),
    "learned, 10 candidates": CANDIDATES,
    "learned, 1,000 candidates": replace(CANDIDATES, actions=1_000, pool=10_000, events=100),
    "2 supplied": Shape(10, 5, 10_000, advisers=2, settings=_only("supplied")),
    "1,000 supplied": Shape(10, 5, 500, advisers=1_000, settings=_only("supplied")),
    "10 constant": Shape(10, 5, 10_000, settings=_only("constant")),
    "1,000 constant": Shape(1_000, 5, 2_000, settings=_only("constant")),
    "10 constant, 4,000 partitions": Shape(
        10, 5, 10_000, settings=_only("constant") + '\npartition_by = "x0"'
    ),
    "rule": Shape(10, 5, 10_000, settings=RULE),
    "2 linear, 10 by 32": Shape(10, 32, 10_000, as_array=True, bank=2),
    "1,024 linear, 10 by 32": Shape(10, 32, as_array=True, bank=1_024),
    "100,000 linear, 10 by 32": Shape(10, 32, 500, as_array=True, bank=100_000),
}


def survey(job: Job) -> str:
    events, operations = [], []
    for name, shape in SHAPES.items():
        costs, times = _measure(job, shape)
        events.append([name, *costs])
        operations.append([name, *times])
    paths = ["Replay, CSV", "Replay, JSON Lines", "Stream", "HTTP"]
    steps = ["Start", "Status", "Checkpoint", "Export", "Restore", "Stop", "Start again"]
    return "\n\n".join(
        [
            report.table(["CPU µs an event", "kB of JSON", *paths], events),
            report.table(["Milliseconds", *steps], operations),
        ]
    )


def _measure(job: Job, shape: Shape) -> tuple[list[str | float], list[str | float]]:
    config = shape.config(job.scratch)
    events = shape.write_events(job.scratch / "events.jsonl")
    costs: list[str | float] = [events.stat().st_size / shape.events / 1e3]
    costs += _replay_costs(job, shape, config)
    models = ",".join(shape.model_names)
    with fresh_cluster(job) as cluster:
        node = cluster.node(config=config, start=False)
        start = milliseconds_to_start(node)
        for protocol, width in (("stream", "depth"), ("http", "connections")):
            load = node_target(node, protocol).load(events, SECONDS, models=models, **{width: 64})
            costs.append(1e6 / load.per_cpu_second)
        return costs, [start, *_operate(node)]


def _replay_costs(job: Job, shape: Shape, config: str) -> list[str | float]:
    """Less the cost of a run of one event, which is start-up."""
    if shape.models > 1:
        return ["", ""]
    config_file = job.scratch / "replay.toml"
    config_file.write_text(config)
    first = replace(shape, events=1).write_events(job.scratch / "first.jsonl")
    start_up = replay_seconds(first, "--config", config_file)
    csv = shape.write_csv(job.scratch / "events.csv") if shape.fits_csv else None
    return [
        (replay_seconds(path, "--config", config_file) - start_up) * 1e6 / shape.events
        if path
        else ""
        for path in (csv, job.scratch / "events.jsonl")
    ]


def _operate(node: Server) -> list[float]:
    marks = [time.perf_counter()]
    for command in (
        ["status"],
        ["checkpoint", "create", "timed"],
        ["checkpoint", "export", "timed", str(node.data.with_suffix(".checkpoint"))],
        ["checkpoint", "restore", "timed"],
    ):
        node.command(*command)
        marks.append(time.perf_counter())
    node.stop()
    marks.append(time.perf_counter())
    return [*((end - start) * 1e3 for start, end in pairwise(marks)), milliseconds_to_start(node)]
