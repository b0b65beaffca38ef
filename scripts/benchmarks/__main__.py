"""Runs the chosen sections of a benchmark and prints their results as Markdown."""

import argparse
import signal
import tempfile
from pathlib import Path

from harness import ROOT

from . import learning, report, speed
from .job import Job

BENCHMARKS = {"learning": learning, "speed": speed}
OUTPUT = ROOT / "build" / "bench"
PAGE = ROOT / "docs" / "benchmarks.md"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench")
    commands = parser.add_subparsers(dest="benchmark", required=True)
    for name, benchmark in BENCHMARKS.items():
        command = commands.add_parser(name, help=benchmark.__doc__, description=benchmark.__doc__)
        command.add_argument("folder", type=Path, help="holds CSV files with a `label` column")
        sections = list(benchmark.SECTIONS)
        command.add_argument(
            "--only", nargs="+", choices=sections, default=sections, help="the sections to run"
        )
        command.add_argument(
            "--repeats",
            type=int,
            choices=range(1, 101),
            default=3,
            metavar="N",
            help="seeds to average, or timed runs to take the median of (default: 3)",
        )
        command.add_argument("--docs", action="store_true", help=f"also update docs/{PAGE.name}")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    # Unwinds as Ctrl-C does, so that no server is left running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    name = arguments.benchmark
    OUTPUT.mkdir(parents=True, exist_ok=True)
    plots = (PAGE.parent if arguments.docs else OUTPUT) / "plots"
    with (OUTPUT / f"{name}.md").open("w") as saved:

        def publish(place: str, text: str) -> None:
            for file in (None, saved):
                print(f"## {place.capitalize()}\n\n{text}\n", file=file, flush=True)
            if arguments.docs:
                report.fill_in(PAGE, f"{name}: {place}", text)

        publish("machine", f"{report.machine()} Repeats: {arguments.repeats}.")
        for section in arguments.only:
            # Not in /tmp, which may be memory: a node's journal should meet a real disk.
            with tempfile.TemporaryDirectory(dir=OUTPUT) as scratch:
                job = Job(arguments.folder, Path(scratch), plots, arguments.repeats)
                publish(section, BENCHMARKS[name].SECTIONS[section](job))


main()
