"""How large a model grows when every event brings a new user and a new action."""

import subprocess
import time
from collections.abc import Iterator

import numpy as np
from harness import PROGRAM, CommandError
from harness.program import environment

from .. import processes, report
from ..job import Job
from ..report import Figure

EVENTS = 1_000_000
START_SECONDS = 0.5


def size(job: Job) -> str:
    """The events come through a pipe, so the process can be measured before the first of them."""
    command = [str(PROGRAM), "replay", "-", "--json"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment()
    ) as replay:
        assert replay.stdin is not None
        time.sleep(START_SECONDS)
        idle = processes.megabytes(replay.pid)
        replay.stdin.writelines(_events(job.seeds[0]))
        replay.stdin.flush()
        peak = processes.megabytes(replay.pid, peak=True)
        replay.communicate()
    if replay.returncode != 0:
        raise CommandError(f"replay exited with {replay.returncode}")
    what = "Growth of memory with a million users and a million actions, MB"
    return report.figures([Figure(what, peak - idle, at_most=64)])


def _events(seed: int) -> Iterator[str]:
    """Each action is offered twice, in neighbouring events."""
    clicks = np.random.default_rng(seed).random(EVENTS) < 0.1
    for n, clicked in enumerate(clicks.tolist()):
        actions = ",".join(
            f'{{"id":"a{a}","features":{{"topic":"t{a % 20}"}}}}' for a in (n, n + 1)
        )
        yield (
            f'{{"context":{{"user":"u{n}","hour":{n % 24}}},"actions":[{actions}],'
            f'"rewards":{{"a{n}":{clicked:d}}}}}\n'
        )
