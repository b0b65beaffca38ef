"""Routes prompts among language models. The routing rules that you have now become experts, and
compete with those that learn. The language models here are mocks.

Usage: python3 examples/route_models.py [HOST:PORT]
"""

import random
from collections import Counter

from over_http import Client

PRICES = {"small": 0.0, "coder": 0.1, "large": 0.4}  # As a share of a good answer's worth.
GOOD_AT = {"small": {"chat"}, "coder": {"chat", "code"}, "large": {"chat", "code", "proof"}}


def answers_well(model: str, topic: str, chance: random.Random) -> bool:
    """Stands in for calling the model, and for a test or a user judging its answer."""
    return chance.random() < (0.95 if topic in GOOD_AT[model] else 0.1)


def main() -> None:
    client = Client()
    chance = random.Random(1)
    routes: dict[str, list[str]] = {"chat": [], "code": [], "proof": []}
    for topic in chance.choices(list(routes), k=1500):
        words = chance.randint(5, 400)
        decision = client.call(
            "decide",
            context={"topic": topic, "words": words},
            actions=list(PRICES),
            advice={
                "always-large": "large",
                "by-length": "large" if words > 200 else "small",
                "by-topic": "coder" if topic == "code" else {"small": 0.5, "large": 0.5},
            },
        )
        model = decision["action"]
        reward = 1 - PRICES[model] if answers_well(model, topic, chance) else 0
        client.call("reward", id=decision["id"], reward=reward)
        routes[topic].append(model)
    for topic, models in routes.items():
        print(f"{topic} now goes to {Counter(models[-100:]).most_common(1)[0][0]}")


if __name__ == "__main__":
    main()
