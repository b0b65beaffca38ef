"""The tarball and the Debian package, on systems that have none of their libraries."""

import json
import re
import secrets
import shutil
import tarfile
from contextlib import contextmanager

import pytest
from containers import base_image
from harness import ROOT, run, wait_until

pytestmark = pytest.mark.packages

BUILD = ROOT / "build"
GLIBC = r"(ld-linux-x86-64|lib(c|dl|m|pthread|rt|nss_files))\.so\.\d+"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    run(ROOT / "scripts/package", timeout=None)
    folder = tmp_path_factory.mktemp("moved here")
    shutil.unpack_archive(BUILD / "fedbandit.tar.gz", folder)
    return folder / "fedbandit"


@contextmanager
def container(image, *command):
    """Yields its id. It has no network but its own loopback."""
    name = run("docker", "run", "--detach", "--network=none", image, *command).stdout.strip()
    try:
        yield name
    finally:
        run("docker", "rm", "--force", name)


def assert_runs_a_cluster(box, program, events):
    """A coordinator must be running in the container, with /hub as its data."""

    def inside(*arguments, **options):
        return run("docker", "exec", "--interactive", box, program, *arguments, **options)

    def rewards(port):
        result = inside("status", "--json", f"--at=localhost:{port}", check=False)
        return result.returncode == 0 and json.loads(result.stdout)["models"][0]["rewards"]

    for n in (1, 2):
        ports = [f"--listen=127.0.0.1:740{n}", f"--http=127.0.0.1:748{n}"]
        joining = ["--coordinator=localhost:7400", "--join-token-file=/hub/join-token"]
        run(
            "docker", "exec", "--detach", box, program, "node", f"--data=/node{n}", *ports, *joining
        )
        wait_until(lambda n=n: rewards(f"748{n}") is not False, "a node to start")
    run("docker", "cp", events, f"{box}:/events.csv")

    nodes = "--to=localhost:7401,localhost:7402"
    summary = json.loads(inside("stream", "/events.csv", "--label=label", nodes, "--json").stdout)

    assert summary["mean_reward"] > 0.75
    wait_until(
        lambda: {rewards(port) for port in (7480, 7481, 7482)} == {summary["events"]}, "merges"
    )
    inside("checkpoint", "create", "good", "--at=localhost:7480")


def test_the_tarball_loads_nothing_from_outside_but_glibc(unpacked):
    listing = run("ldd", unpacked / "bin/fedbandit").stdout
    outside = [
        name
        for name, path in re.findall(r"(\S+) => (.*) \(", listing)
        if not path.startswith(str(unpacked))
    ]

    assert "not found" not in listing
    assert "libc.so.6" in outside
    assert [name for name in outside if not re.fullmatch(GLIBC, name)] == []
    for file in [unpacked / "bin/fedbandit", *unpacked.glob("lib/fedbandit/*")]:
        paths = run(BUILD / "env/bin/patchelf", "--print-rpath", file).stdout.strip().split(":")
        assert all(path.startswith("$ORIGIN") for path in paths if path), file
    assert (unpacked / "share/doc/fedbandit/licences/openssl/LICENSE.txt").exists()


@pytest.mark.containers
def test_the_tarball_runs_a_cluster_on_glibc_2_28_alone(docker, unpacked, table, tmp_path):
    glibc = BUILD / "env/x86_64-conda-linux-gnu/sysroot/lib64"
    assert (glibc / "libc.so.6").resolve().name == "libc-2.28.so"
    with tarfile.open(tmp_path / "root.tar", "w", dereference=True) as root:
        for library in glibc.iterdir():
            if re.fullmatch(GLIBC, library.name):
                root.add(library, f"lib64/{library.name}")
        root.add(unpacked, "opt/anywhere")
    image, program = f"fedbandit-test-glibc:{secrets.token_hex(4)}", "/opt/anywhere/bin/fedbandit"
    run("docker", "import", tmp_path / "root.tar", image)

    try:
        with container(image, program, "coordinator", "--data=/hub") as box:
            assert_runs_a_cluster(box, program, table(2000))
    finally:
        run("docker", "image", "rm", image)


@pytest.mark.containers
def test_the_debian_package_runs_a_cluster_and_a_purge_leaves_nothing(docker, unpacked, table):
    with container(base_image(), "sleep", "600") as box:

        def shell(script):
            return run("docker", "exec", box, "sh", "-ec", script).stdout

        run("docker", "cp", BUILD / "fedbandit.deb", f"{box}:/package.deb")
        shell("dpkg --install /package.deb")
        run("docker", "exec", "--detach", box, "fedbandit", "coordinator", "--data=/hub")
        assert_runs_a_cluster(box, "fedbandit", table(2000))

        shell("cp -r /node1 /var/lib/fedbandit-node; ln -s /hub /var/lib/fedbandit-coordinator")
        shell("touch /etc/default/fedbandit-node; dpkg --remove fedbandit")
        assert "admin-token" in shell("ls /var/lib/fedbandit-node")
        shell("dpkg --purge fedbandit")
        assert shell("find /etc /usr /var/lib -name '*fedbandit*'; ls /hub") == ""
