"""Starts, stops and kills servers that listen on free loopback ports."""

import random
import shutil
import signal
import socket
import subprocess
from pathlib import Path
from typing import Any, Self

from .api import Api
from .program import PROGRAM, CommandError, environment, stream
from .waiting import wait_until

# Below the kernel's range for outgoing connections, so a stopped server's port stays free.
_PORTS = iter(random.SystemRandom().sample(range(10_000, 32_000), 22_000))


def free_port() -> int:
    for port in _PORTS:
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port
    raise OSError("no free port is left")


class Server(Api):
    """A node or a coordinator. It keeps its directory and its ports across restarts."""

    def __init__(self, role: str, data: Path, flags: dict[str, object]) -> None:
        super().__init__(f"127.0.0.1:{free_port()}")
        self.role = role
        self.name = data.name
        self.data = data
        self.listen = f"127.0.0.1:{free_port()}"
        self.log_file = data.with_name(f"{data.name}.log")
        # Read at each start. The key `join_token_file` stands for --join-token-file.
        self.flags = {"data": data, "listen": self.listen, "http": self.http} | flags
        if certificate := flags.get("tls_cert"):
            # A copy, which stays trusted when the server's file is replaced.
            self.ca_file = Path(shutil.copy(str(certificate), data.with_suffix(".trusted")))
        self.launcher: list[str | Path] = []  # A command that execs the one after it.
        self.process: subprocess.Popen[bytes] | None = None

    def __repr__(self) -> str:
        return f"<{self.name} at {self.http}>"

    @property
    def arguments(self) -> list[str]:
        flags = (f"--{name.replace('_', '-')}={value}" for name, value in self.flags.items())
        return [self.role, *flags]

    @property
    def admin(self) -> Api:
        return Api(self.http, self.data / "admin-token", self.ca_file)

    @property
    def log(self) -> str:
        return self.log_file.read_text(errors="replace") if self.log_file.exists() else ""

    @property
    def is_running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def start(self, wait: bool = True) -> Self:
        with self.log_file.open("ab") as log:
            # In a group of its own, the server hears of Ctrl-C only from us.
            self.process = subprocess.Popen(
                [*self.launcher, PROGRAM, *self.arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment(),
                process_group=0,
            )
        if wait:
            wait_until(lambda: not self.is_running or self.is_ready(), f"{self.name} to be ready")
            if not self.is_running:
                raise CommandError(f"{self.name} did not start\n{self.log}")
        return self

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        """Signals the server and returns its exit status."""
        if self.process is None:
            raise CommandError(f"{self.name} was never started")
        self.process.send_signal(how)
        return self.process.wait(timeout=60)

    def reload(self) -> None:
        """Sends SIGHUP, and waits until the server has read its files again."""
        assert self.process is not None
        lines = self.log.count(" tokens")
        self.process.send_signal(signal.SIGHUP)
        wait_until(lambda: self.log.count(" tokens") > lines, f"{self.name} to reload")

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def restart(self) -> None:
        self.stop()
        self.start()


class Cluster:
    """Owns servers that keep their files in `directory`. Leaving the `with` block kills them."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.servers: list[Server] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for server in self.servers:
            if server.is_running:
                server.kill()

    @property
    def nodes(self) -> list[Server]:
        return [server for server in self.servers if server.role == "node"]

    def coordinator(self, config: str | None = None, start: bool = True, **flags: object) -> Server:
        """Adds a coordinator. `config` is TOML text."""
        return self._add("coordinator", config, start, flags)

    def node(
        self,
        joining: Server | None = None,
        config: str | None = None,
        start: bool = True,
        **flags: object,
    ) -> Server:
        """Adds a node, which stands alone unless it is `joining` a coordinator."""
        usual: dict[str, object] = {"name": self._next_name("node")}
        if joining:
            usual |= {"coordinator": joining.listen, "join_token_file": joining.data / "join-token"}
        return self._add("node", config, start, usual | flags)

    def stream(self, events: Path, *flags: object, **options: Any) -> Any:
        """Streams a file to the running nodes and returns the summary."""
        addresses = [node.listen for node in self.nodes if node.is_running]
        return stream(events, addresses, *flags, **options)

    def _next_name(self, role: str) -> str:
        return f"{role}{1 + sum(server.role == role for server in self.servers)}"

    def _add(self, role: str, config: str | None, start: bool, flags: dict[str, object]) -> Server:
        data = self.directory / self._next_name(role)
        if config is not None:
            config_file = data.with_suffix(".toml")
            config_file.write_text(config)
            flags = flags | {"config": config_file}
        server = Server(role, data, flags)
        self.servers.append(server)
        return server.start() if start else server
