"""The cost of `replay`, as a whole process from start to exit."""

from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from harness import PROGRAM

from .. import report, vw
from ..job import Job
from ..processes import cpu_seconds_to_run
from ..report import Figure
from ..tables import LABEL
from .shapes import Shape

ROWS = 1_000_000
PREFERRED = ("letter", "satellite", "shuttle")


def replay_seconds(events: Path, *flags: object) -> float:
    label = ["--label", LABEL] if events.suffix == ".csv" else []
    return cpu_seconds_to_run(PROGRAM, "replay", events, *label, *flags)


def against_vw(job: Job) -> str:
    rows = []
    for table in [table for table in job.tables if table.name in PREFERRED] or job.tables:
        csv = table.write(job.scratch / "table.csv")
        header, *lines = csv.read_text().splitlines(keepends=True)
        vw.write_lines([header, *islice(cycle(lines), ROWS)], csv)
        examples = islice(cycle(vw.table_lines(table, standardise=False)), ROWS)
        text = vw.write_lines(examples, job.scratch / "table.vw")
        peer = [*vw.COMMAND, *vw.table_arguments(table), "-d", text]
        rounds = [(replay_seconds(csv), cpu_seconds_to_run(*peer)) for _ in range(job.repeats)]
        ours, theirs = map(median, zip(*rounds, strict=True))
        what = f"Events a CPU second on {table.name}"
        rows.append(Figure(what, ROWS / ours, ("VW", ROWS / theirs), at_least=2))
    return report.figures(rows)


def pool(job: Job) -> str:
    shape = Shape(actions=10, features=5, events=100_000, advisers=8)

    def microseconds(size: int) -> float:
        events = replace(shape, pool=size).write_events(job.scratch / "events.jsonl")
        return median(replay_seconds(events) for _ in range(job.repeats)) * 1e6 / shape.events

    what = "CPU µs an event, with a pool of a million actions"
    return report.figures(
        [Figure(what, microseconds(1_000_000), ("a pool of 100", microseconds(100)), at_most=2)]
    )
