"""Learns which page each device prefers, over the stream protocol, many calls at a time.

Usage: pip install pycapnp; python3 examples/over_stream.py [HOST:PORT]
"""

import random
import socket
import sys
from pathlib import Path
from typing import Any

import capnp  # type: ignore[import-untyped, import-not-found, unused-ignore]

# The package installs the schemas in /usr/share/fedbandit. They import /capnp/c++.capnp, which
# comes with pycapnp.
SCHEMA = capnp.load(
    str(Path(__file__).resolve().parents[1] / "common/wire/stream.capnp"),
    imports=[str(Path(capnp.__file__).parents[1])],
)
LIKES = {"phone": "news", "laptop": "sport"}  # Stands in for your users.


def exchange(connection: socket.socket, calls: list[dict[str, Any]]) -> list[Any]:
    """Writes every call before it reads an answer. The answers come in the same order."""
    connection.sendall(b"".join(SCHEMA.Call.new_message(**call).to_bytes() for call in calls))
    answers = [SCHEMA.Answer.read(connection) for _ in calls]
    for answer in answers:
        if answer.which() == "error":
            raise RuntimeError(answer.error.message)
    return answers


def decide(device: str) -> dict[str, Any]:
    context = {"categories": f"device\0{device}\0".encode()}
    return {"decide": {"context": context, "actions": [{"id": "news"}, {"id": "sport"}]}}


def main() -> None:
    host, port = (sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:7401").rsplit(":", 1)
    visitors = random.Random(1)
    clicks = []
    with socket.create_connection((host, int(port))) as connection:
        for _ in range(50):
            devices = visitors.choices(list(LIKES), k=20)
            answers = exchange(connection, [decide(device) for device in devices])
            rewards = []
            for device, answer in zip(devices, answers, strict=True):
                clicks.append(answer.decided.action == LIKES[device])
                feedback = {"reward": float(clicks[-1])}
                rewards.append({"reward": {"id": answer.decided.id, "feedback": feedback}})
            exchange(connection, rewards)
    print(f"{sum(clicks[-100:])} of the last 100 visitors clicked")


if __name__ == "__main__":
    main()
