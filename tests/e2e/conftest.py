"""Fixtures for the end-to-end tests. The harness that runs the programs is scripts/harness."""

import itertools

import pytest
from containers import build_image, compose_command
from generated import labelled_csv
from harness import Cluster, run


@pytest.fixture
def cluster(tmp_path):
    """An empty cluster. A test that fails shows each server's log."""
    with Cluster(tmp_path) as cluster:
        yield cluster
    for server in cluster.servers:
        print(f"--- {server.name} ---\n{server.log[-4000:]}")


@pytest.fixture
def node(cluster):
    """A node that stands alone, with the default configuration."""
    return cluster.node()


@pytest.fixture
def coordinator(cluster):
    """A coordinator that merges often. Join it with `cluster.node(coordinator)`."""
    return cluster.coordinator(config='merge_interval = "100ms"')


@pytest.fixture
def table(tmp_path):
    """`table(rows)` writes a new CSV file of one learnable problem, for `--label label`."""
    seeds = itertools.count()

    def write(rows):
        seed = next(seeds)
        path = tmp_path / f"table{seed}.csv"
        path.write_text(labelled_csv(rows, seed))
        return path

    return write


@pytest.fixture(scope="session")
def docker():
    if not compose_command():
        pytest.skip("the container tests need a running Docker engine and Compose")


@pytest.fixture(scope="session")
def image(docker):
    image = build_image()
    yield image
    run("docker", "image", "rm", "--no-prune", image)  # Its layers speed up the next build.
