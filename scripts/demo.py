"""Runs a coordinator and three nodes on loopback, and shows them learning."""

import argparse
import json
import random
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import Cluster, CommandError, Server, same_weights, wait_for_agreement

TOPICS = ["cars", "food", "games", "music", "sport", "travel"]
VISITS = 10_000
BAR_WIDTH = 36


def write_visits(path: Path) -> None:
    """Visitors click most on ads about their interest, and in the format that suits the device."""
    rng = random.Random(1)
    ads = [
        {"topic": topic, "format": format_} for topic in TOPICS for format_ in ("banner", "video")
    ]
    with path.open("w") as file:
        for _ in range(VISITS):
            interest, device = rng.choice(TOPICS), rng.choice(["phone", "laptop"])
            suited = "video" if device == "phone" else "banner"
            offered = {f"{ad['topic']}-{ad['format']}": ad for ad in rng.sample(ads, 8)}
            chances = {
                name: 0.02 + 0.3 * (ad["topic"] == interest) + 0.06 * (ad["format"] == suited)
                for name, ad in offered.items()
            }
            visit = {
                "context": {"interest": interest, "device": device, "hour": rng.randrange(24)},
                "actions": [{"id": name, "features": ad} for name, ad in offered.items()],
                "advice": {"highest-bid": rng.choice(list(offered))},
                "rewards": {name: 1 for name, chance in chances.items() if rng.random() < chance},
            }
            print(json.dumps(visit), file=file)


def step(title: str) -> None:
    print(f"\n\033[1m{title}\033[0m" if sys.stdout.isatty() else f"\n{title}", flush=True)


def bar(label: str, value: float, longest: float, fill: str = "█") -> None:
    length = round(BAR_WIDTH * value / longest) if longest > 0 else 0
    print(f"   {label:<26} {value:.3f}  {fill * length}")


def show_rewards(summary: Any) -> None:
    by_chance = summary["uniform_reward"]
    longest = max(by_chance or 0, *(stretch["mean_reward"] for stretch in summary["curve"]))
    print(f"   {'':<26} mean reward")
    if by_chance is not None:
        bar("random choice", by_chance, longest, "░")
    seen = 0
    for stretch in summary["curve"]:
        bar(f"events {seen + 1:,} to {seen + stretch['events']:,}", stretch["mean_reward"], longest)
        seen += stretch["events"]
    if by_chance:
        print(
            f"   That ends at {summary['curve'][-1]['mean_reward'] / by_chance:.1f} times random."
        )


def show_experts(weights: dict[str, float]) -> None:
    print(f"   {'heaviest experts':<26} weight")
    for name in sorted(weights, key=weights.__getitem__, reverse=True)[:4]:
        bar(json.dumps(name, ensure_ascii=False)[1:-1], weights[name], 1)


def undo_a_mishap(cluster: Cluster, coordinator: Server, rewards: int) -> None:
    saved = coordinator.weights()
    coordinator.command("checkpoint", "create", "good")
    print(f"   Saved the checkpoint 'good', with {rewards:,} rewards.")

    for node in cluster.nodes * 100:
        decision = node.decide(actions=["a", "b"], advice={"faulty-client": "a"})
        node.reward(decision["id"], int(decision["action"] == "a")).ok()
    wait_for_agreement(cluster.servers, rewards + 300)
    print(f"   A faulty client reported nonsense, and all four now count {rewards + 300:,}.")

    coordinator.command("checkpoint", "restore", "good")
    if not same_weights(wait_for_agreement(cluster.servers, rewards), saved):
        raise CommandError("the restored weights differ from the saved ones")
    print(f"   Restored 'good': all four are back at {rewards:,} rewards and the saved weights.")


def show(cluster: Cluster, options: argparse.Namespace) -> None:
    step("1. Start a coordinator and three nodes")
    coordinator = cluster.coordinator()
    for _ in range(3):
        cluster.node(coordinator)
    for server in cluster.servers:
        print(f"   {server.role if server is coordinator else server.name:<26} {server.http}")

    events = options.file or cluster.directory / "visits.jsonl"
    if options.file:
        step(f"2. Stream {events} to the nodes, which see only the chosen action's reward")
    else:
        step(f"2. Choose one of 8 ads for each of {VISITS:,} visitors; a click earns 1")
        write_visits(events)
    label = ["--label", options.label] if options.label else []
    summary = cluster.stream(events, *label, timeout=None)
    if not summary["events"]:
        raise CommandError(f"{events} has no rewards: give --label, or a `rewards` field")
    show_rewards(summary)

    step("3. Merge: all four servers reach the same weights")
    show_experts(wait_for_agreement(cluster.servers, summary["events"]))

    step("4. Go back to a checkpoint")
    undo_a_mishap(cluster, coordinator, summary["events"])

    step(f"Dashboard: http://{coordinator.http}/")
    if not options.stay:
        print("   The cluster stops here. With --stay it runs until Ctrl-C.")
        return
    print("   Ask for a decision, or press Ctrl-C to stop and clean up:")
    decide = f"http://{cluster.nodes[0].http}/v1/models/default/decide"
    print(f"""   curl -d '{{"actions": ["a", "b"]}}' {decide}""", flush=True)
    signal.pause()


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="your own CSV or JSON Lines file")
    parser.add_argument("--label", metavar="COLUMN", help="the CSV column with the right action")
    parser.add_argument("--stay", action="store_true", help="keep running until Ctrl-C")
    options = parser.parse_args()
    for how in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(how, lambda number, _: sys.exit(128 + number))

    try:
        with (
            tempfile.TemporaryDirectory(prefix="fedbandit-demo-") as directory,
            Cluster(Path(directory)) as cluster,
        ):
            show(cluster, options)
    except (CommandError, TimeoutError) as error:
        sys.exit(str(error).strip())


if __name__ == "__main__":
    main()
