"""Runs a command to its end."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("FEDBANDIT_PROGRAM", ROOT / "build" / "fedbandit")).resolve()

Result = subprocess.CompletedProcess[str]


class CommandError(Exception):
    """A program failed. The message holds what it wrote."""


def environment(variables: dict[str, str] | None = None) -> dict[str, str]:
    """Our environment with `variables`, less any FEDBANDIT_* setting meant for other servers."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("FEDBANDIT_")}
    return kept | (variables or {})


def run(
    *command: object,
    check: bool = True,
    stdin: str = "",
    env: dict[str, str] | None = None,
    timeout: float | None = 120,
) -> Result:
    words = [str(word) for word in command]
    result = subprocess.run(
        words, input=stdin, env=environment(env), timeout=timeout, capture_output=True, text=True
    )
    if check and result.returncode != 0:
        raise CommandError(
            f"{shlex.join(words)} exited with {result.returncode}\n{result.stdout}{result.stderr}"
        )
    return result


def fedbandit(*arguments: object, **options: Any) -> Result:
    """Runs the program under test, with the options of `run`."""
    return run(PROGRAM, *arguments, **options)


def stream(events: Path, addresses: Iterable[str], *flags: object, **options: Any) -> Any:
    """Streams a file to nodes and returns the summary."""
    result = fedbandit("stream", events, "--to", ",".join(addresses), "--json", *flags, **options)
    return json.loads(result.stdout)
