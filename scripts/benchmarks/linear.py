"""A whole EXP4 step over a bank of linear policies, beside the same step in NumPy."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from harness import ROOT
from numpy.typing import NDArray

from .job import Job
from .report import Figure, figures

Floats = NDArray[np.float32]

PROGRAM = ROOT / "build" / "tests" / "bench_linear_bank"
ACTIONS, FEATURES = 10, 32
RATE = np.float32(0.001)
ROUNDS, ROUND_SECONDS = 100, 0.002


class NumpyExp4:
    """Plain EXP4 in float32, taking a batch in slices of `rows` that stay in the cache.

    It draws an expert and follows it, so it needs the probability of one action only. Experts lie
    on the last axis, which makes the maximum over actions elementwise and far faster than argmax.
    """

    def __init__(self, weights: Floats, batch: int, rows: int) -> None:
        self.matrix = np.ascontiguousarray(weights.transpose(2, 1, 0).reshape(FEATURES, -1))
        self.scores = np.empty((rows, ACTIONS, len(weights)), np.float32)
        self.flat_scores = self.scores.reshape(rows, -1)
        self.best = np.empty((rows, len(weights)), np.float32)
        self.agree = np.empty_like(self.best)
        self.log_weights = np.zeros(len(weights), np.float32)
        self.random = np.random.default_rng(1)
        self.contexts = self.random.standard_normal((16, batch // rows, rows, FEATURES), np.float32)
        self.rows = np.arange(rows)
        self.batch = batch
        self.batches = 0

    def play_batch(self) -> None:
        self.batches += 1
        p = np.exp(self.log_weights - self.log_weights.max())
        cumulative = p.cumsum()
        mass = cumulative[-1]
        for x in self.contexts[self.batches % len(self.contexts)]:
            np.matmul(x, self.matrix, out=self.flat_scores)
            np.maximum.reduce(self.scores, axis=1, out=self.best)
            if self.batch == 1:
                self.learn_one(x[0], p, cumulative.searchsorted(mass * self.random.random()), mass)
                continue
            experts = cumulative.searchsorted(mass * self.random.random(len(x), np.float32))
            actions = self.scores[self.rows, :, experts].argmax(axis=1)
            np.equal(self.scores[self.rows, actions], self.best, out=self.agree)
            steps = (x[self.rows, actions] <= 0) * (RATE * mass) / (self.agree @ p)
            self.log_weights -= steps @ self.agree

    def learn_one(self, x: Floats, p: Floats, expert: np.intp, mass: np.float32) -> None:
        action = self.scores[0, :, expert].argmax()
        agree = np.equal(self.scores[0, action], self.best[0], out=self.agree[0])
        self.log_weights -= (x[action] <= 0) * RATE * mass / (agree @ p) * agree

    def microseconds_a_step(self) -> float:
        before, start = self.batches, time.perf_counter()
        while time.perf_counter() - start < ROUND_SECONDS:
            self.play_batch()
        return (time.perf_counter() - start) * 1e6 / ((self.batches - before) * self.batch)


def save_bank(folder: Path, members: int) -> Path:
    path = folder / f"bank-{members}.npy"
    shape = (members, ACTIONS, FEATURES)
    np.save(path, np.random.default_rng(members).standard_normal(shape, np.float32))
    return path


def theirs(bank: Path, batch: int) -> float:
    """The fastest round of the fastest slicing."""
    peers = [
        NumpyExp4(np.load(bank), batch, rows) for rows in {min(batch, n) for n in (16, 32, 64)}
    ]
    return min(peer.microseconds_a_step() for peer in peers for _ in range(ROUNDS))


def ours(bank: Path, batch: int, threads: int = 1, rounds: int = ROUNDS) -> float:
    output = subprocess.check_output([PROGRAM, bank, str(batch), str(threads), str(rounds)])
    return float(json.loads(output)["microseconds"])


def measure(scratch: Path) -> str:
    bank = save_bank(scratch, 1024)
    steps = {batch: 1e6 / ours(bank, batch) for batch in (1, 64)}
    rows = [
        Figure(
            f"Steps a second, 1,024 experts x 10 actions x 32 features, batch {batch}",
            rate,
            ("NumPy", 1e6 / theirs(bank, batch)),
            at_least=3,
        )
        for batch, rate in steps.items()
    ]
    two = 1e6 / ours(bank, 64, threads=2)
    rows.append(Figure("The same on two threads", two, ("one thread", steps[64]), at_least=1.7))
    each = {
        members: 1e3 * ours(save_bank(scratch, members), 64, rounds=30) / members
        for members in (1000, 10_000, 100_000)
    }
    base = ("1,000 experts", each.pop(1000))
    rows += [
        Figure(f"Nanoseconds an expert, {members:,} experts, batch 64", cost, base, at_most=1.5)
        for members, cost in each.items()
    ]
    return figures(rows)


def section(job: Job) -> str:
    """OpenBLAS reads its settings when NumPy is loaded, so this runs in a process of its own."""
    environment = {name: value for name, value in os.environ.items() if "OPENBLAS" not in name}
    environment["OPENBLAS_NUM_THREADS"] = "1"
    command = [sys.executable, "-m", __name__, str(job.scratch)]
    return subprocess.check_output(command, env=environment, text=True).strip()


if __name__ == "__main__":
    print(measure(Path(sys.argv[1])))
