"""A bad file is refused with the place and the cause."""

import pytest
from generated import labelled_csv, npy
from harness import fedbandit, wait_until

BANK = """
[models.default]
actions = ["a", "b"]
experts = [{ kind = "linear", weights = "bank.npy", features = "x" }]
"""


def refusal(*arguments):
    result = fedbandit(*arguments, check=False, timeout=30)
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr


@pytest.mark.parametrize("role", ["node", "coordinator"])
@pytest.mark.parametrize(
    ("config", "named"),
    [
        ("\n[models.default", "line 2"),
        ('merge_interval = "soon"', "merge_interval"),
        ('[models.default]\nalgoritm = "exp4"', "algoritm"),
        ("[models.default]\nreward_range = [1, 0]", "reward_range"),
        ('[models.default]\nexperts = [{ kind = "oracle" }]', "oracle"),
        (BANK, "bank.npy"),
    ],
)
def test_a_bad_configuration_stops_the_start(cluster, role, config, named):
    server = getattr(cluster, role)(config=config, start=False)
    assert named in refusal(*server.arguments).replace(str(cluster.directory), "")


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(b"1,2,3\n" * 40, id="not NumPy"),
        pytest.param(npy((2, 2, 3), [0] * 11), id="cut short"),
        pytest.param(npy((4, 3), [0] * 12), id="two dimensions"),
        pytest.param(npy((2, 3, 2), [0] * 12), id="too many actions"),
        pytest.param(npy((2, 2, 3), [float("nan")] * 12), id="not finite"),
    ],
)
def test_a_bad_bank_is_not_applied(node, tmp_path, content):
    (tmp_path / "bank.npy").write_bytes(content)
    (tmp_path / "bank.toml").write_text(BANK)
    before = node.model()

    message = refusal("model", "apply", tmp_path / "bank.toml", "--at", node.http)

    assert "bank.toml: line 4: models.default.experts[0]" in message
    assert node.model() == before


def test_a_good_bank_travels_to_the_nodes(cluster, coordinator, tmp_path):
    node = cluster.node(coordinator)
    (tmp_path / "bank.npy").write_bytes(npy((1, 2, 2), [1, 0, 0, 1]))
    (tmp_path / "bank.toml").write_text(BANK)

    coordinator.command("model", "apply", tmp_path / "bank.toml")

    wait_until(lambda: node.decide(context={"x": [0, 1]}), "the new definition")
    assert node.decide(context={"x": [0, 1]})["action"] == "b"
    assert node.decide(context={"x": [1, 0]})["action"] == "a"


@pytest.mark.parametrize(
    ("name", "content", "flags", "named"),
    [
        (
            "ragged.csv",
            labelled_csv(50) + "1,2,3,clay,oak,extra\n",
            ["--label", "label"],
            "line 52",
        ),
        ("table.csv", labelled_csv(50), ["--label", "species"], "species"),
        ("events.jsonl", '{"actions": ["a"], "rewards": {"a": 1}}\n{"actions": 5}\n', [], "line 2"),
    ],
    ids=["ragged row", "no such label", "bad line"],
)
def test_a_bad_event_file_is_refused_by_line(node, tmp_path, name, content, flags, named):
    file = tmp_path / name
    file.write_text(content)

    for command in (["replay", file], ["stream", file, "--to", node.listen]):
        assert named in refusal(*command, *flags).replace(str(tmp_path), "")
    assert node.is_ready()
