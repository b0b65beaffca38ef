"""Learns which page each device prefers, over HTTP and with the standard library alone.

Usage: python3 examples/over_http.py [HOST:PORT]
"""

import http.client
import json
import random
import sys
from typing import Any

LIKES = {"phone": "news", "laptop": "sport"}  # Stands in for your users.


class Client:
    def __init__(self, model: str = "default") -> None:
        self.model = model
        self.connection = http.client.HTTPConnection(
            sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:7481", timeout=10
        )

    def call(self, verb: str, **body: object) -> Any:
        headers = {"Content-Type": "application/json"}
        path = f"/v1/models/{self.model}/{verb}"
        self.connection.request("POST", path, json.dumps(body).encode(), headers)
        answer = json.load(self.connection.getresponse())
        if "error" in answer:
            raise RuntimeError(answer["error"]["message"])
        return answer


def main() -> None:
    client = Client()
    clicks = []
    for device in random.Random(1).choices(list(LIKES), k=500):
        decision = client.call("decide", context={"device": device}, actions=["news", "sport"])
        clicks.append(decision["action"] == LIKES[device])
        if clicks[-1]:  # A decision that gets no reward counts as 0.
            client.call("reward", id=decision["id"], reward=1)
    print(f"{sum(clicks[-100:])} of the last 100 visitors clicked")


if __name__ == "__main__":
    main()
