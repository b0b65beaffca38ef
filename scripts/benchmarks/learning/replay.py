"""fedbandit as a learner."""

import json
from pathlib import Path

from harness import fedbandit

from ..tables import LABEL


def play(events: Path, seed: int, *flags: object) -> list[str]:
    """The action that `fedbandit replay` chooses for each event."""
    decisions = events.with_name("decisions.jsonl")
    label = ["--label", LABEL] if events.suffix == ".csv" else []
    fedbandit(
        "replay", events, *label, "--seed", seed, "--decisions", decisions, *flags, timeout=None
    )
    with decisions.open() as lines:
        return [decision["action"] for decision in json.loads(f"[{','.join(lines)}]")]
