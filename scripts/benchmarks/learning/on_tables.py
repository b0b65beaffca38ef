"""Loss on labelled tables: the share of wrong choices, seeing only whether each was right."""

import math
from statistics import geometric_mean

import numpy as np

from .. import plots, report, tables, vw
from ..job import Job
from ..report import Figure
from ..scenarios import Floats
from ..tables import Table
from .replay import play

OURS, FOUR_NODES, DEFAULT, TUNED = "fedbandit", "fedbandit, 4 nodes", "VW default", "VW tuned"

# VW 9.10's least loss over 37 settings, by a file's name and rows. A grid is too slow to rerun.
RECORDED_BEST = {
    ("credit", 4_454): 0.214,
    ("dna", 3_186): 0.090,
    ("letter", 20_000): 0.500,
    ("satellite", 6_435): 0.161,
    ("shuttle", 58_000): 0.040,
    ("spam", 4_601): 0.091,
}
RECOVERY_WINDOW = 200
RECOVERY_MARGIN = 0.05


def given(job: Job) -> str:
    panels = {table.name: _curves(job, table) for table in job.tables}
    rows = [Figure("Loss, geometric mean", *_against(panels, DEFAULT))]
    rows += [Figure("Loss, geometric mean", *_against(panels, TUNED), at_most=0.5)]
    for table in job.tables:
        if best := RECORDED_BEST.get((table.name, len(table.rows))):
            loss, other = panels[table.name][OURS].mean(), ("VW's best of 37, recorded", best)
            rows.append(Figure(f"Loss on {table.name}", loss, other, at_most=1.05))
    for name, curves in panels.items():
        loss, other = curves[FOUR_NODES].mean(), ("1 node", curves[OURS].mean())
        rows.append(Figure(f"Loss of 4 nodes on {name}", loss, other, at_most=1.1))
    plot = plots.draw(job.plots / "tables.svg", "loss", panels, cumulative=False)
    return "\n\n".join([_losses_table(panels), report.figures(rows), plot])


def generated(job: Job) -> str:
    return _losses_table(
        {table.name: _curves(job, table) for table in tables.generate(job.seeds[0])}
    )


def relabelled(job: Job) -> str:
    rows, panels = [], {}
    for table in job.tables:
        losses, half = _losses(job, table.relabelled_halfway()), len(table.rows) // 2
        earlier = losses[half * 3 // 4 : half].mean()
        first, again = (
            _events_to(earlier + RECOVERY_MARGIN, part) for part in np.split(losses, [half])
        )
        what = f"Events to get back near a loss of {earlier:.3f} on {table.name}"
        rows.append(Figure(what, again, ("at first", first), at_most=2))
        panels[table.name] = {OURS: losses}
    plot = plots.draw(job.plots / "relabelled.svg", "loss", panels, cumulative=False)
    return f"{report.figures(rows)}\n\n{plot}"


def _losses(job: Job, table: Table, *flags: object) -> Floats:
    """Our loss at each event, averaged over the seeds."""
    path = table.write(job.scratch / "table.csv")
    return np.asarray(np.mean([table.losses(play(path, seed, *flags)) for seed in job.seeds], 0))


def _curves(job: Job, table: Table) -> plots.Curves:
    return {
        OURS: _losses(job, table),
        FOUR_NODES: _losses(job, table, "--nodes", 4),
        DEFAULT: table.losses(vw.play_table(table, job.scratch, tuned=False)),
        TUNED: table.losses(vw.play_table(table, job.scratch, tuned=True)),
    }


def _against(panels: dict[str, plots.Curves], other: str) -> tuple[float, tuple[str, float]]:
    def mean(learner: str) -> float:
        return geometric_mean(curves[learner].mean() for curves in panels.values())

    return mean(OURS), (other, mean(other))


def _losses_table(panels: dict[str, plots.Curves]) -> str:
    rows = [
        [
            name,
            *(f"{losses.mean():.4f}" for losses in curves.values()),
            f"{curves[OURS].mean() / curves[TUNED].mean():.2f}",
        ]
        for name, curves in panels.items()
    ]
    return report.table(["Table", OURS, FOUR_NODES, DEFAULT, TUNED, "Ours over tuned"], rows)


def _events_to(level: float, losses: Floats) -> float:
    """How many events pass until the mean loss of the latest ones is down to `level`."""
    recent = np.convolve(losses, np.ones(RECOVERY_WINDOW), "valid") / RECOVERY_WINDOW
    reached = np.flatnonzero(recent <= level)
    return float(reached[0] + RECOVERY_WINDOW) if len(reached) else math.inf
