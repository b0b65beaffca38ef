"""A client of one server's HTTP port."""

import http.client
import json
import ssl
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .program import Result, fedbandit


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    headers: http.client.HTTPMessage

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def message(self) -> str:
        """The text of an error reply."""
        return str(self.json["error"]["message"])

    def ok(self) -> Any:
        """The JSON of a reply that must have succeeded."""
        if self.status >= 300:
            raise http.client.HTTPException(f"{self.status} {self.body!r}")
        return self.json


class Api:
    def __init__(
        self, http_address: str, token_file: Path | None = None, ca_file: Path | None = None
    ) -> None:
        """With `ca_file` it speaks TLS, and trusts that certificate."""
        self.http = http_address
        self.token_file = token_file
        self.ca_file = ca_file

    def connect(self) -> http.client.HTTPConnection:
        if not self.ca_file:
            return http.client.HTTPConnection(self.http, timeout=30)
        context = ssl.create_default_context(cafile=self.ca_file)
        return http.client.HTTPSConnection(self.http, timeout=30, context=context)

    def request(
        self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None
    ) -> Reply:
        """Sends `body` as it is if it is bytes, and otherwise as JSON."""
        usual = {} if body is None else {"Content-Type": "application/json"}
        if self.token_file:
            usual["Authorization"] = f"Bearer {self.token_file.read_text().split()[0]}"
        payload = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with closing(self.connect()) as connection:
            connection.request(method, path, payload, usual | (headers or {}))
            response = connection.getresponse()
            return Reply(response.status, response.read(), response.headers)

    def get(self, path: str) -> Reply:
        return self.request("GET", path)

    def post(self, path: str, body: object) -> Reply:
        return self.request("POST", path, body)

    def is_ready(self) -> bool:
        try:
            return self.get("/readyz").status == 200
        except OSError, http.client.HTTPException:
            return False

    def decide(self, model: str = "default", **request: object) -> Any:
        """The decision for a request that must succeed."""
        return self.post(f"/v1/models/{model}/decide", request).ok()

    def reward(self, decision_id: str, reward: float = 1, model: str = "default") -> Reply:
        return self.post(f"/v1/models/{model}/reward", {"id": decision_id, "reward": reward})

    def model(self, model: str = "default") -> Any:
        return self.get(f"/v1/models/{model}").ok()

    def rewards(self, model: str = "default") -> int:
        return int(self.model(model)["rewards"])

    def weights(self, model: str = "default") -> dict[str, float]:
        return {expert["name"]: expert["weight"] for expert in self.model(model)["experts"]}

    def command(self, *arguments: object, **options: Any) -> Result:
        """Runs `fedbandit ARGUMENTS --at` this server."""
        token = ["--token-file", self.token_file] if self.token_file else []
        tls = ["--tls-ca", self.ca_file] if self.ca_file else []
        return fedbandit(*arguments, "--at", self.http, *token, *tls, **options)
