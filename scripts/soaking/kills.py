"""Kills nodes and the coordinator at random, while clients record what they were told."""

import http.client
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Event

from harness import Cluster, Reply, Server, wait_for_agreement

CONFIG = '[models.default]\nexperts = [{ kind = "supplied" }]'
REQUEST = {"advice": {"left": "a", "right": "b"}}


@dataclass
class Client:
    """Rewards every decision that it is given, some of them twice, and most a while later."""

    node: Server
    rng: random.Random
    answers: dict[str, list[str]] = field(default_factory=dict)

    def run(self, stop: Event) -> None:
        waiting: list[str] = []
        while not stop.is_set():
            waiting.append(self._insist("decide", REQUEST).ok()["id"])
            if len(waiting) > 10:
                self._reward(waiting.pop(self.rng.randrange(len(waiting))))
            if self.answers and self.rng.random() < 0.1:
                self._reward(next(reversed(self.answers)))
        for decision in waiting:
            self._reward(decision)

    def _reward(self, decision: str) -> None:
        reply = self._insist("reward", {"id": decision, "reward": self.rng.random()})
        self.answers.setdefault(decision, []).append(reply.ok()["status"])

    def _insist(self, route: str, body: object) -> Reply:
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            with suppress(OSError, http.client.HTTPException):
                return self.node.post(f"/v1/models/default/{route}", body)
            time.sleep(0.02)
        raise TimeoutError(f"{self.node} did not come back")


@dataclass(frozen=True)
class Outcome:
    answers: dict[str, list[str]]  # What each decision's rewards were told.
    kills: Counter[str]
    seconds_to_agree: float  # From the last restart.


def kill_under_load(cluster: Cluster, kills: int, seed: int = 0) -> Outcome:
    """Raises an error if a decision or a reward is lost, or a reward counts twice."""
    rng = random.Random(seed)
    coordinator = cluster.coordinator(config=CONFIG)
    nodes = [cluster.node(coordinator, config=CONFIG) for _ in range(2)]
    clients = [Client(node, random.Random(rng.random())) for node in nodes]
    killed: Counter[str] = Counter()
    stop = Event()
    with ThreadPoolExecutor(len(clients)) as pool:
        running = [pool.submit(client.run, stop) for client in clients]
        try:
            for _ in range(kills):
                time.sleep(rng.uniform(0, 0.1))
                victim = rng.choice(cluster.servers)
                victim.kill()
                killed[victim.role] += 1
                restarted = time.monotonic()
                victim.start()
        finally:
            stop.set()
        for future in running:
            future.result()

    answers = {decision: told for client in clients for decision, told in client.answers.items()}
    # A first answer may be "duplicate", where a kill swallowed the one before it.
    if twice := [decision for decision, told in answers.items() if "applied" in told[1:]]:
        raise AssertionError(f"applied again after they were acknowledged: {twice}")
    wait_for_agreement(cluster.servers, len(answers))
    return Outcome(answers, killed, time.monotonic() - restarted)
