"""Runs one soak and prints what it measured."""

import argparse
import tempfile
from pathlib import Path

from harness import Cluster

from .growth import Footprint, restart_with_pending, restarts_under_load
from .kills import kill_under_load


def describe(used: Footprint) -> str:
    return f"{used.peak_memory_mb:.0f} MB of memory, {used.disk_mb:.1f} MB in {used.files} files"


def soak(cluster: Cluster, options: argparse.Namespace) -> None:
    if options.soak == "kills":
        outcome = kill_under_load(cluster, options.kills, options.seed)
        print(f"kills: {dict(outcome.kills)}")
        print(f"{len(outcome.answers)} rewards, none lost and none counted twice")
        print(f"all agreed {outcome.seconds_to_agree:.1f} s after the last restart")
    elif options.soak == "growth":
        for done, node, coordinator in restarts_under_load(
            cluster, options.events, options.restarts
        ):
            print(f"{done}: node {describe(node)}; coordinator {describe(coordinator)}", flush=True)
    else:
        before, seconds, after = restart_with_pending(cluster, options.decisions)
        print(f"before the kill: {describe(before)}")
        print(f"ready after {seconds:.1f} s: {describe(after)}")


def main() -> None:
    parser = argparse.ArgumentParser("scripts/soak", description=__doc__)
    soaks = parser.add_subparsers(dest="soak", required=True)
    kills = soaks.add_parser("kills", help="kill -9 nodes and the coordinator under load")
    kills.add_argument("--kills", type=int, default=500)
    kills.add_argument("--seed", type=int, default=0)
    growth = soaks.add_parser("growth", help="memory and disk over many events and restarts")
    growth.add_argument("--events", type=int, default=20_000_000)
    growth.add_argument("--restarts", type=int, default=1000)
    pending = soaks.add_parser("pending", help="restart a node with many pending decisions")
    pending.add_argument("--decisions", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder)) as cluster:
        soak(cluster, options)


main()
