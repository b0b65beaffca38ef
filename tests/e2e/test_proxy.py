"""A default node behind a real nginx, through which every stranger looks like a local caller."""

import re

import pytest
from harness import Api
from surroundings import nginx

PUBLIC = {"Host": "bandit.example.com"}


@pytest.fixture(params=["", "include /etc/nginx/proxy_params;"], ids=["plain", "proxy_params"])
def proxy(request, node, tmp_path):
    with nginx(tmp_path, node.http, request.param) as address:
        yield address


def admin_routes(server):
    return [
        (method.upper(), re.sub(r"{\w+}", "saved", path))
        for path, item in server.get("/openapi.json").ok()["paths"].items()
        for method, operation in item.items()
        if operation.get("security") == [{"adminToken": []}]
    ]


def test_no_admin_route_answers_without_its_token(node, proxy):
    node.decide(context={"user": "a-private-name"}, actions=["a"])
    node.command("checkpoint", "create", "saved")
    routes = admin_routes(node)
    assert {("GET", "/v1/log"), ("POST", "/v1/checkpoints/saved/restore")} < set(routes)

    for caller in (Api(proxy), Api(proxy, node.data / "client-token")):
        for headers in (PUBLIC, {"Host": "localhost"}, {"Authorization": "Bearer guess"}):
            statuses = {
                caller.request(method, path, headers=headers).status for method, path in routes
            }
            assert statuses <= {401, 403}

    log = Api(proxy, node.data / "admin-token").request("GET", "/v1/log", headers=PUBLIC)
    assert b"a-private-name" in log.body
    assert [saved["name"] for saved in node.get("/v1/checkpoints").ok()["checkpoints"]] == ["saved"]


@pytest.mark.parametrize("token", ["client-token", "admin-token"])
def test_decisions_flow_with_a_token(node, proxy, token):
    client = Api(proxy, node.data / token)

    def post(call, body):
        return client.request("POST", f"/v1/models/default/{call}", body, PUBLIC).ok()

    for _ in range(20):
        post("reward", {"id": post("decide", {"actions": ["a", "b"]})["id"], "reward": 1})

    assert node.rewards() == 20
    for path in ("/", "/readyz"):
        assert Api(proxy).request("GET", path, headers=PUBLIC).status == 200
