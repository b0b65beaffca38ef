"""Drives the shipped compose files, each run under a project name and on ports of its own."""

import os
import secrets
import shutil

from harness import ROOT, Api, free_port, run, wait_until


def succeeds(*command):
    return bool(shutil.which(command[0])) and run(*command, check=False).returncode == 0


def compose_command():
    """The words that start Compose, or None if it or its engine is missing."""
    if not succeeds("docker", "info"):
        return None
    choices = [["docker", "compose"], ["docker-compose"]]
    return next((words for words in choices if succeeds(*words, "version")), None)


def base_image():
    return run(ROOT / "scripts/base-image", timeout=None).stdout.strip()


def build_image():
    """Packages the program under test, or compiles it anew if FEDBANDIT_COMPILE_IN_IMAGE is set."""
    flags = ["--force-rm", "--network=host", f"--build-arg=BASE_IMAGE={base_image()}"]
    if not os.environ.get("FEDBANDIT_COMPILE_IN_IMAGE"):
        run(ROOT / "scripts/package", timeout=None)
        flags.append("--build-arg=PREBUILT=1")
    image = f"fedbandit-test:{secrets.token_hex(4)}"
    run("docker", "build", *flags, "--tag", image, ROOT, timeout=None)
    return image


class Project:
    """One compose project. Leaving the `with` block removes all that it made."""

    def __init__(self, file, image, directory, services, **variables):
        self.name = f"fedbandit-test-{secrets.token_hex(4)}"
        self.directory = directory / self.name
        self.directory.mkdir()
        self.services = services
        self.words = [*compose_command(), "--project-name", self.name, "--file", ROOT / file]
        self.env = {"FEDBANDIT_IMAGE": image} | variables
        for service in services:
            for port in ("LISTEN", "HTTP"):
                self.env[f"{service.upper()}_{port}"] = f"127.0.0.1:{free_port()}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        print(self.compose("logs", "--no-color", "--tail=30", check=False).stdout)
        self.compose("down", "--volumes", "--timeout=1")

    def compose(self, *arguments, **options):
        return run(*self.words, *arguments, env=self.env, timeout=300, **options)

    def up(self):
        self.compose("up", "--detach", "--no-build")
        self.wait_until_ready(*self.services)

    def wait_until_ready(self, *services):
        for service in services:
            wait_until(Api(self.http(service)).is_ready, f"{service} to be ready")

    def http(self, service):
        return self.env[f"{service.upper()}_HTTP"]

    def listen(self, service):
        return self.env[f"{service.upper()}_LISTEN"]

    def container(self, service):
        labels = {"project": self.name, "service": service}
        filters = [f"--filter=label=com.docker.compose.{k}={v}" for k, v in labels.items()]
        return run("docker", "ps", "--all", "--quiet", *filters).stdout.strip()

    def inspect(self, service, field):
        template = "{{" + field + "}}"
        return run(
            "docker", "inspect", "--format", template, self.container(service)
        ).stdout.strip()

    def execute(self, service, *command, **options):
        return run("docker", "exec", "--interactive", self.container(service), *command, **options)

    def fetch(self, service, path):
        """Copies a text file out of a container."""
        copy = self.directory / f"{service}{path.replace('/', '-')}"
        copy.write_text(self.execute(service, "cat", path).stdout)
        return copy
