"""scripts/environment makes the same environment with micromamba and without it."""

import hashlib
import io
import json
import os
import shutil
import sys
import tarfile
from pathlib import Path

import pytest
from harness import ROOT, run

PLACEHOLDER = "/opt/anaconda1anaconda2anaconda3"


def write_package(folder, name, version, depends=()):
    """Writes a package whose one file names its version and its folder. Returns its record."""
    index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": depends}
    index |= {"subdir": "noarch", "noarch": "generic"}
    text = f"{version} in {PLACEHOLDER}"
    path = {"_path": f"share/{name}", "path_type": "hardlink", "size_in_bytes": len(text)}
    path |= {"sha256": hashlib.sha256(text.encode()).hexdigest()}
    path |= {"file_mode": "text", "prefix_placeholder": PLACEHOLDER}
    files = {
        "info/index.json": json.dumps(index),
        "info/paths.json": json.dumps({"paths": [path], "paths_version": 1}),
        "info/licenses/LICENSE": f"{name} is free",
        f"share/{name}": text,
    }
    archive = folder / f"{name}-{version}-0.tar.bz2"
    with tarfile.open(archive, "w:bz2") as tar:
        for member, content in files.items():
            entry = tarfile.TarInfo(member)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content.encode()))
    data = archive.read_bytes()
    return archive.name, index | {"size": len(data), "sha256": hashlib.sha256(data).hexdigest()}


@pytest.fixture
def channel(tmp_path):
    folder = tmp_path / "channel" / "noarch"
    folder.mkdir(parents=True)
    records = [
        write_package(folder, "tool", "1.0", ["library"]),
        write_package(folder, "tool", "2.0", ["library"]),
        write_package(folder, "library", "3.0"),
    ]
    (folder / "repodata.json").write_text(json.dumps({"packages": dict(records)}))
    return folder.parent


def path_without_micromamba(folder):
    folder.mkdir()
    for program in Path("/usr/bin").iterdir():
        if program.name not in ("micromamba", "python3"):
            (folder / program.name).symlink_to(program)
    (folder / "python3").symlink_to(Path(sys.executable).resolve())
    return str(folder)


@pytest.mark.parametrize("installer", ["micromamba", "rattler"])
def test_the_pinned_versions_are_installed_once(channel, tmp_path, installer):
    if installer == "micromamba" and not shutil.which("micromamba"):
        pytest.skip("micromamba is not on the PATH")
    path = (
        path_without_micromamba(tmp_path / "bin") if installer == "rattler" else os.environ["PATH"]
    )
    caches = {name: str(tmp_path / name) for name in ("MAMBA_ROOT_PREFIX", "RATTLER_CACHE_DIR")}
    env = {"PATH": path, "FEDBANDIT_CHANNEL": str(channel)} | caches
    file, prefix = tmp_path / "environment.yml", tmp_path / "env"

    def install(version):
        file.write_text(f"channels:\n  - unused\ndependencies:\n  - tool={version}  # Pinned.\n")
        result = run(ROOT / "scripts/environment", file, prefix, env=env)
        assert result.stdout == f"{prefix}\n"
        assert (prefix / "share/tool").read_text() == f"{version} in {prefix}"
        return result

    install("1.0")
    assert (prefix / "share/library").exists()
    assert (prefix / "licences/library/LICENSE").read_text() == "library is free"
    assert install("1.0").stderr == ""
    install("2.0")
