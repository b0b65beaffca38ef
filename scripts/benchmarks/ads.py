"""The advertising scenario: campaigns that come and go, changing candidates and rare clicks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .scenarios import Floats, Ints, Scenario, compact, rewards_json, sigmoid

EVENTS = 150_000
POOL = 400
CANDIDATES = 12
CLICK_RATE = 0.01  # Of an ad chosen at random.
TOPICS = 10
ADVERTISERS = 40
REGIONS = 8
DEVICES = 3
FORMATS = 3


@dataclass(frozen=True)
class Population:
    """Columns of features, for users or for ads."""

    categories: dict[str, Ints]
    numbers: dict[str, Floats]

    def json(self) -> list[str]:
        members = [f'"{name}":"{name[0]}%d"' for name in self.categories]
        members += [f'"{name}":%g' for name in self.numbers]
        return self.format("{" + ",".join(members) + "}")

    def format(self, template: str) -> list[str]:
        """Fills `template` with each row's categories and then its numbers."""
        columns = [column.tolist() for column in (self.categories | self.numbers).values()]
        return [template % row for row in zip(*columns, strict=True)]


@dataclass(frozen=True)
class Ads:
    scenario: Scenario
    users: Population  # One for each event.
    pool: Population
    clicked: NDArray[np.bool_]  # Whether each candidate would be clicked.


def standardised(values: Floats) -> Floats:
    return (values - float(values.mean())) / float(values.std())


def generate(seed: int, events: int = EVENTS, pool_size: int = POOL) -> Ads:
    rng = np.random.default_rng(seed)
    users, pool = _users(rng, events), _pool(rng, pool_size)
    candidates = _candidates(rng, events, pool_size)
    logits = _appeal(rng, pool)[candidates] + _eagerness(rng, users)[:, None]
    logits += _affinity(rng, users, pool, candidates)
    expected = sigmoid(logits + np.log(CLICK_RATE / np.exp(logits).mean()))
    clicked = rng.random(expected.shape) < expected

    actions = [f'{{"id":{compact(f"a{i}")},"features":{ad}}}' for i, ad in enumerate(pool.json())]
    offers = (",".join([actions[ad] for ad in row]) for row in candidates.tolist())
    lines = [
        f'{{"context":{user},"actions":[{offer}],"rewards":{rewards}}}\n'
        for user, offer, rewards in zip(
            users.json(), offers, rewards_json(candidates, clicked), strict=True
        )
    ]
    return Ads(Scenario(lines, candidates, expected, expected.max(axis=1)), users, pool, clicked)


def _uneven(rng: np.random.Generator, values: int, size: int) -> Ints:
    """A category whose first values are the most common."""
    shares = 1 / np.arange(2, values + 2)
    return rng.choice(values, size, p=shares / shares.sum())


def _users(rng: np.random.Generator, size: int) -> Population:
    return Population(
        {
            "interest": _uneven(rng, TOPICS, size),
            "device": _uneven(rng, DEVICES, size),
            "region": _uneven(rng, REGIONS, size),
        },
        {
            "age": (18 + rng.gamma(3, 7, size)).round(),
            "hour": rng.integers(24, size=size).astype(np.float64),
            "visits": rng.lognormal(1, 1, size).round(),
        },
    )


def _pool(rng: np.random.Generator, size: int) -> Population:
    return Population(
        {
            "topic": _uneven(rng, TOPICS, size),
            "format": _uneven(rng, FORMATS, size),
            "brand": _uneven(rng, ADVERTISERS, size),
        },
        {"price": rng.lognormal(3, 0.8, size).round(2), "rating": rng.uniform(2, 5, size).round(1)},
    )


def _candidates(rng: np.random.Generator, events: int, pool_size: int) -> Ints:
    """Each ad runs for half of the stream, and a request draws from those that are running."""
    periods = 100
    start = rng.integers(periods // -2, periods, pool_size)
    drawn = []
    for period, part in enumerate(np.array_split(np.arange(events), periods)):
        running = np.flatnonzero((start <= period) & (period < start + periods // 2))
        order = rng.random((len(part), len(running))).argpartition(CANDIDATES, axis=1)
        drawn.append(running[rng.permuted(order[:, :CANDIDATES], axis=1)])
    return np.concatenate(drawn)


def _appeal(rng: np.random.Generator, pool: Population) -> Floats:
    """Each ad's effect on the log-odds: partly from its features and partly its own."""
    appeal = 0.3 * standardised(pool.numbers["rating"])
    appeal -= 0.2 * standardised(np.log(pool.numbers["price"]))
    for values in pool.categories.values():
        appeal += rng.normal(0, 0.3, values.max() + 1)[values]
    return appeal + rng.normal(0, 0.3, len(appeal))


def _eagerness(rng: np.random.Generator, users: Population) -> Floats:
    """Each user's effect, which is the same for every ad and so only adds noise."""
    eagerness = 0.2 * standardised(np.log1p(users.numbers["visits"]))
    eagerness += 0.2 * np.sin(users.numbers["hour"] * np.pi / 12)
    return eagerness + rng.normal(0, 0.2, REGIONS)[users.categories["region"]]


def _affinity(
    rng: np.random.Generator, users: Population, pool: Population, candidates: Ints
) -> Floats:
    """How well each candidate suits its user."""
    user = {name: values[:, None] for name, values in users.categories.items()}
    ad = {name: values[candidates] for name, values in pool.categories.items()}
    age = standardised(users.numbers["age"])[:, None]
    taste = rng.normal(0, 0.3, (TOPICS, TOPICS)) + np.eye(TOPICS)
    affinity: Floats = taste[user["interest"], ad["topic"]]
    affinity += rng.normal(0, 0.3, (DEVICES, FORMATS))[user["device"], ad["format"]]
    affinity += age * rng.normal(0, 0.2, TOPICS)[ad["topic"]]
    return affinity + 0.2 * age * standardised(np.log(pool.numbers["price"]))[candidates]
