"""Waits for a condition, never for a fixed time."""

import http.client
import math
import time
from collections.abc import Callable, Sequence

from .api import Api


def wait_until[T](condition: Callable[[], T], what: str = "a condition", seconds: float = 60) -> T:
    """Returns the condition's first true value. A failed HTTP request counts as false."""
    deadline = time.monotonic() + seconds
    while True:
        failure = None
        try:
            if value := condition():
                return value
        except (OSError, http.client.HTTPException) as error:
            failure = error
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}") from failure
        time.sleep(0.05)


def same_weights(first: dict[str, float], second: dict[str, float]) -> bool:
    """Each process adds up the same sums in its own order, so the last digits may differ."""
    return first.keys() == second.keys() and all(
        math.isclose(first[name], second[name], rel_tol=1e-6, abs_tol=1e-12) for name in first
    )


def wait_for_agreement(
    servers: Sequence[Api], rewards: int, model: str = "default", seconds: float = 60
) -> dict[str, float]:
    """Waits until all have learnt exactly `rewards` rewards, and returns their common weights."""
    counts: list[int] = []
    weights: list[dict[str, float]] = []

    def agreed() -> bool:
        counts[:] = [server.rewards(model) for server in servers]
        weights[:] = [server.weights(model) for server in servers]
        return set(counts) == {rewards} and all(same_weights(weights[0], w) for w in weights)

    try:
        wait_until(agreed, f"agreement on {rewards} rewards", seconds)
    except TimeoutError as error:
        error.add_note(f"rewards: {counts}\nweights: {weights}")
        raise
    return weights[0]
