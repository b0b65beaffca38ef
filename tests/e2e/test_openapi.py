"""Holds service/openapi.json to the servers. Each serves one operation for every route that it has,
empty where that file has none, and each operation is called here and checked against its schemas.
"""

import json
from fnmatch import fnmatch

import pytest
from harness import ROOT, wait_for_agreement, wait_until
from jsonschema import Draft202012Validator

SOURCE = json.loads((ROOT / "service/openapi.json").read_text())
CONFIG = """
merge_interval = "100ms"
[models.default]
baseline = "editor"
"""
REQUEST = {
    "id": "one",
    "context": {"hour": 9},
    "actions": ["a", {"id": "b", "features": {"price": 3.5}}],
    "advice": {"ranker": "a", "editor": {"a": 0.25, "b": 0.75}},
}


def operations(document):
    return {
        (method.upper(), path): operation
        for path, item in document["paths"].items()
        for method, operation in item.items()
    }


def validate(value, content, media_type="application/json"):
    schema = content[media_type]["schema"] | {"components": SOURCE["components"]}
    Draft202012Validator(schema).validate(value)


class Described:
    """Calls a server by operationId, and checks both sides against the server's own document."""

    def __init__(self, server):
        self.server = server
        self.operations = operations(server.get("/openapi.json").ok())
        self.routes = {op.get("operationId", key): key for key, op in self.operations.items()}
        self.uncalled = set(self.routes)

    def __call__(self, operation_id, body=None, query="", fails=None, **parameters):
        method, path = self.routes[operation_id]
        operation = self.operations[method, path]
        if isinstance(body, dict):
            validate(body, operation["requestBody"]["content"])
        target = path.format(**{"model": "default"} | parameters) + query
        reply = self.server.admin.request(method, target, body)

        assert reply.status == fails if fails else reply.status < 300, reply.body
        response = operation["responses"].get(str(reply.status))
        response = response or operation["responses"]["default" if fails else str(reply.status)]
        if "$ref" in response:
            response = SOURCE["components"]["responses"][response["$ref"].rsplit("/", 1)[1]]
        if content := response.get("content"):
            media_type = reply.headers.get_content_type()
            assert any(fnmatch(media_type, pattern) for pattern in content)
            if media_type == "application/json":
                validate(reply.json, content)
        self.uncalled.discard(operation_id)
        return reply


def call_serving_routes(call):
    call("decide", REQUEST)
    call("reward", {"id": "one", "reward": 1})
    call("reward", {"id": "other", "cancel": True}, fails=404)
    for suffix in ("", "Unversioned"):
        event = call(f"rank{suffix}", {"actions": [{"id": "a"}]}, version="v1.0").json["eventId"]
        call(f"activateEvent{suffix}", version="v1.0", eventId=event)
        call(f"rewardEvent{suffix}", {"value": 1}, version="v1.0", eventId=event)
    call("rankSlots", version="v1.1-preview.1", fails=501)
    call("exportLog")


def call_shared_routes(call):
    for name in ("getHealth", "getReadiness", "getStatus", "getMetrics", "getOpenApi"):
        call(name)
    call("getDashboard")
    call("getDashboardFile", file="main.js")
    call("getDashboardFile", file="missing.js", fails=404)
    assert "lift" in call("getModel").json
    call("getModel", query="?experts=many", fails=400)
    wait_until(lambda: any(s["figures"]["experts"] for s in call("getHistory").json["samples"]))
    call("getHistory", model="missing", fails=404)

    call("createCheckpoint", name="first")
    exported = call("exportCheckpoint", name="first").body
    call("importCheckpoint", exported, query="?name=copy")
    call("listCheckpoints")
    call("applyModels", exported, query="?dry_run=true")
    call("restoreCheckpoint", name="copy")
    call("deleteCheckpoint", name="copy")


def test_the_routes_of_the_two_roles_are_exactly_those_described(coordinator, node):
    served = Described(coordinator).operations | Described(node).operations

    assert served.keys() == operations(SOURCE).keys()
    assert len({operation["operationId"] for operation in served.values()}) == len(served)
    for schema in SOURCE["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)


def test_every_route_of_a_node_answers_as_described(cluster):
    call = Described(cluster.node(config=CONFIG))

    call_serving_routes(call)
    call_shared_routes(call)

    assert not call.uncalled


def test_every_route_of_a_coordinator_answers_as_described(cluster):
    call = Described(cluster.coordinator(config=CONFIG))
    node = Described(cluster.node(call.server))
    wait_until(lambda: node("getStatus").json["link"]["state"] == "merging")
    node("decide", REQUEST)
    node("reward", {"id": "one", "reward": 1})
    wait_for_agreement(cluster.servers, 1)

    call_shared_routes(call)
    call("revokeNode", node=node.server.name)

    assert not call.uncalled


@pytest.mark.parametrize("role", ["node", "coordinator"])
def test_a_route_needs_the_token_that_it_names(cluster, role):
    server = getattr(cluster, role)(start=False)
    server.flags["http"] = server.http.replace("127.0.0.1", "0.0.0.0")
    server.start()
    client = {"Authorization": f"Bearer {(server.data / 'client-token').read_text().strip()}"}
    described = Described(server).operations

    assert "security" in described["GET", "/metrics"]
    for (method, path), operation in described.items():
        tokens = {name for option in operation.get("security", []) for name in option}
        target = path.replace("{", "").replace("}", "")
        assert (server.request(method, target).status == 401) == bool(tokens), path
        forbidden = server.request(method, target, headers=client).status == 403
        assert forbidden == (tokens == {"adminToken"}), path
