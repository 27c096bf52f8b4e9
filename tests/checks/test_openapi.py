"""The server against its own OpenAPI file."""

import os
import subprocess

import jsonschema
import pytest
from test_providers import finish

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "negative_data_rejection",
    "ignored_auth",
    "use_after_free",
]


@pytest.fixture
def client(serve, mock_apps):
    # A generated request gets one step and no tool time to speak of, so no wait is long.
    return serve(
        MORATUS_STREAM_SECONDS="1", MORATUS_MAX_STEPS="1", MORATUS_SERVICE_ALLOW=mock_apps.allow
    )


# An address that was made up would be looked up, so each becomes that of the mock app.
HOOKS = """
import schemathesis

@schemathesis.hook
def before_call(context, case, kwargs):
    for name in ("url", "webhook_url"):
        if isinstance(case.body, dict) and isinstance(case.body.get(name), str):
            case.body[name] = {url!r} + "?" * (len(case.body[name]) > 2048) * 2048
"""


# A file's `size` past its maximum is 413, which Schemathesis does not expect by itself.
SETTINGS = """
[[operations]]
include-name = "POST /v1/files"
checks.negative_data_rejection.expected-statuses = [400, 401, 403, 404, 405, 406, 409, 413, 415, 422, 428, 429]
"""


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_departure(client, mock_apps, tmp_path):
    (tmp_path / "hooks.py").write_text(HOOKS.format(url=mock_apps.token))
    (tmp_path / "schemathesis.toml").write_text(SETTINGS)
    done = subprocess.run(
        [
            *("schemathesis", "run", f"{client.base_url}/openapi.json", f"--url={client.base_url}"),
            f"--header=Authorization: {client.headers['Authorization']}",
            f"--checks={','.join(CHECKS)}",
            *("--seed=1", "--max-examples=40", "--generation-database=none", "--no-color"),
            "--request-timeout=40",
        ],
        cwd=tmp_path,
        env=os.environ | {"SCHEMATHESIS_HOOKS": "hooks", "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    print(done.stdout)
    assert done.returncode == 0, done.stderr


def closed(schema):
    """A field that the file does not name is an error, except in what is free by nature."""
    if isinstance(schema, list):
        return [closed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    rest = {name: closed(value) for name, value in schema.items()}
    return rest | ({"unevaluatedProperties": False} if "properties" in schema else {})


def test_whole_runs_have_only_the_fields_that_the_file_names(serve, mock_apps):
    client = serve(
        MORATUS_SERVICE_ALLOW=mock_apps.allow,
        MORATUS_LEASE_SECONDS="2",
        MORATUS_APPROVAL_SECONDS="1",
    )
    components = {"schemas": closed(client.get("/openapi.json").json()["components"]["schemas"])}

    def check(name, value):
        jsonschema.validate(
            value, {"$ref": f"#/components/schemas/{name}", "components": components}
        )

    app = {"url": mock_apps.token, "token": mock_apps.secret}
    check("App", client.put("/v1/apps/mail", json=app).json())
    kinds = set()
    reply = 'Use mail__reply {"result": {"content": [], "structuredContent": {"a": 1}}}'
    for question in ("Araştır", "Think", "Fail", "Refuse", "Hostile", "Mail", reply):
        run = finish(client, input=question)
        check("Run", run)
        for event in client.get(f"/v1/runs/{run['id']}/events").json()["events"]:
            check("Event", event)
            kinds.add(event["type"])
            if event["type"] == "tool_result":
                whole = client.get(f"/v1/runs/{run['id']}/calls/{event['call_id']}").json()
                check("ToolResult", whole["result"])
    assert len(kinds) >= 6
    with pytest.raises(jsonschema.ValidationError):
        check("Run", run | {"surprise": 1})
