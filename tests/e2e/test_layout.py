"""The parts of the program can include only what docs/architecture.md says that they may."""

import json
import shlex

import pytest
from harness import PROGRAM, ROOT, run

BUILD = PROGRAM.parent
IO_LIBRARIES = [
    "asio",
    "beast",
    "capnp",
    "kj",
    "openssl",
    "prometheus",
    "rocksdb",
    "simdjson",
    "spdlog",
]


def units(prefix):
    """How each file of the targets whose names start so is compiled."""
    found = json.loads((BUILD / "compile_commands.json").read_text())
    return [unit for unit in found if f"CMakeFiles/{prefix}" in unit["output"]]


def can_include(part, header):
    words = shlex.split(units(f"{part}.dir")[0]["command"])
    command = [*words[: words.index("-o")], "-E", "-x", "c++", "-", "-o", "/dev/null"]
    assert (ROOT / header).exists()
    return run(*command, stdin=f"#include <{header}>", check=False).returncode == 0


@pytest.mark.parametrize(
    ("part", "allowed", "forbidden"),
    [
        ("common_config", "common/base/error.h", "learner/request/query.h"),
        ("common_net", "common/config/limits.h", "storage/store.h"),
        ("learner_experts", "learner/request/query.h", "learner/config/config.h"),
        ("learner_merge", "learner/exp4/model.h", "common/wire/message.h"),
        ("learner_merge", "common/base/time.h", "common/json/json_writer.h"),
        ("cli_replay", "learner/merge/ledger.h", "common/net/address.h"),
        ("cli_replay", "learner/merge/replica.h", "storage/store.h"),
        ("service", "storage/store.h", "node/call.h"),
        ("node", "service/model_host.h", "coordinator/membership.h"),
        ("coordinator", "service/model_host.h", "node/call.h"),
    ],
)
def test_a_wrong_include_fails_the_build(part, allowed, forbidden):
    assert can_include(part, allowed)
    assert not can_include(part, forbidden)


def test_the_learner_uses_no_io_library():
    objects = [unit["output"].removeprefix(f"{BUILD}/") for unit in units("learner_")]
    headers = run(ROOT / "build/env/bin/ninja", "-C", BUILD, "-t", "deps", *objects).stdout

    assert "/include/hwy/" in headers
    assert [name for name in IO_LIBRARIES if f"/{name}/" in headers or f"/{name}." in headers] == []
