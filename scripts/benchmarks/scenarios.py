"""Seeded event streams whose true expected rewards are known, so that regret can be scored."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

SITES = 8
ACTIONS = 5
EXPERTS = 16
FEATURES = 8


@dataclass(frozen=True)
class Scenario:
    """Events whose actions are named a0, a1, ..., and the truth that no learner is shown."""

    lines: list[str]  # JSON Lines, each with its newline.
    candidates: Ints  # For each event, the numbers of its actions.
    expected: Floats  # Each candidate's expected reward.
    best: Floats  # The expected reward of the policy that regret is measured against.

    def write(self, path: Path) -> Path:
        with path.open("w") as file:
            file.writelines(self.lines)
        return path

    def regret(self, actions: Sequence[str]) -> Floats:
        """Each event's regret, given the name of the action chosen for it."""
        chosen = self.candidates == np.array([int(name[1:]) for name in actions])[:, None]
        if not chosen.any(axis=1).all():
            raise ValueError("a decision names an action that was not offered")
        return np.asarray(self.best - self.expected[chosen])

    def site(self, number: int) -> Scenario:
        """The events of one site. Sites take turns."""
        own = slice(number, None, SITES)
        return Scenario(self.lines[own], self.candidates[own], self.expected[own], self.best[own])


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-logits)))


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def rewards_json(candidates: Ints, earned: NDArray[np.bool_]) -> list[str]:
    """Each event's `rewards` object."""
    members: list[list[str]] = [[] for _ in range(len(candidates))]
    for event, action in zip(
        earned.nonzero()[0].tolist(), candidates[earned].tolist(), strict=True
    ):
        members[event].append(f'"a{action}":1')
    return ["{" + ",".join(names) + "}" for names in members]


def at_unlike_site(events: int, unlike: int) -> Ints:
    """1 for the events of the first `unlike` sites, and 0 for the rest."""
    return (np.arange(events) % SITES < unlike).astype(np.int64)


def second_half(events: int) -> Ints:
    return (np.arange(events) >= events // 2).astype(np.int64)


def supplied_experts(seed: int, leader: Ints) -> Scenario:
    return with_advice(seed, leader)[0]


def with_advice(seed: int, leader: Ints) -> tuple[Scenario, Ints]:
    """Each event has one good action, and advice from experts who know it more or less often.

    Expert number `leader[t]` knows it most often at event t. Regret is against that expert.
    """
    rng = np.random.default_rng(seed)
    events = np.arange(len(leader))
    good = rng.integers(ACTIONS, size=len(events))
    expected = np.where(np.arange(ACTIONS) == good[:, None], 0.8, 0.2)
    skill = np.where(np.arange(EXPERTS) == leader[:, None], 0.8, rng.uniform(0, 0.4, EXPERTS))
    guesses = rng.integers(ACTIONS, size=skill.shape)
    advice = np.where(rng.random(skill.shape) < skill, good[:, None], guesses)
    template = '"advice":{' + ",".join(f'"e{i}":"a%d"' for i in range(EXPERTS)) + "}"
    fields = [template % tuple(row) for row in advice.tolist()]
    best = expected[events, advice[events, leader]]
    return _fixed_actions(rng, fields, expected, best), advice


def contextual(seed: int, world: Ints) -> Scenario:
    """Rewards follow a logistic model of the context, with other weights in each `world`."""
    rng = np.random.default_rng(seed)
    weights = rng.normal(size=(2, FEATURES, ACTIONS)) * 1.5 / np.sqrt(FEATURES)
    context = rng.normal(size=(len(world), FEATURES)).round(3)
    expected = sigmoid((context @ weights)[world, np.arange(len(world))] - 1)
    template = '"context":{' + ",".join(f'"x{i}":%g' for i in range(FEATURES)) + "}"
    fields = [template % tuple(row) for row in context.tolist()]
    return _fixed_actions(rng, fields, expected, expected.max(axis=1))


def _fixed_actions(
    rng: np.random.Generator, fields: list[str], expected: Floats, best: Floats
) -> Scenario:
    candidates = np.broadcast_to(np.arange(ACTIONS), expected.shape)
    rewards = rewards_json(candidates, rng.random(expected.shape) < expected)
    actions = compact([f"a{number}" for number in range(ACTIONS)])
    lines = [
        f'{{{field},"actions":{actions},"rewards":{earned},"site":"s{event % SITES}"}}\n'
        for event, (field, earned) in enumerate(zip(fields, rewards, strict=True))
    ]
    return Scenario(lines, candidates, expected, best)
