"""The client that the conformance suite starts: a deployment, driven as a user would drive it."""

import json
import os
import sys
import tempfile
from pathlib import Path

import httpx
from deployment import Deployment

LISTENING = "0A"
ARGUMENTS = {"app__add_numbers": {"a": 5, "b": 3}}
# A user who is asked to sign in again and again gives up.
SIGN_INS = 3


def suites_ports():
    """In this namespace, only the suite and the mocks are listening."""
    tables = (Path("/proc/net", name) for name in ("tcp", "tcp6"))
    lines = (line for table in tables if table.exists() for line in table.read_text().splitlines())
    return {int(row[1].split(":")[1], 16) for row in map(str.split, lines) if row[3] == LISTENING}


def sign_in(moratus, client):
    back = "http://localhost:3000/callback"
    begun = moratus.send("POST", "apps/app/authorization", redirect_uri=back, **client)
    returned_to = httpx.get(begun["authorization_url"], trust_env=False).headers["location"]
    moratus.send("PUT", "apps/app/authorization", returned_to=returned_to)


def use(moratus, url, client):
    moratus.send("PUT", "apps/app", url=url, approval="never")
    for _ in range(SIGN_INS):
        [app] = moratus.send("GET", "apps")["items"]
        if app["status"] == "sign_in_needed":
            sign_in(moratus, client)
            [app] = moratus.send("GET", "apps")["items"]
        names = [tool["name"] for tool in app["tools"]]
        errors = [moratus.call(name, **ARGUMENTS.get(name, {}))["error"] for name in names]
        print(app, errors)
        if app["status"] != "sign_in_needed" and not any(errors):
            return
    sys.exit("the app could not be used")


if __name__ == "__main__":
    program, settings, url = sys.argv[1], json.loads(os.environ["MOCK_SETTINGS"]), sys.argv[-1]
    context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
    client = {name: context[name] for name in ("client_id", "client_secret") if name in context}
    settings["MORATUS_SERVICE_ALLOW"] = ",".join(f"localhost:{port}" for port in suites_ports())
    with tempfile.TemporaryDirectory() as data:
        moratus = Deployment(program, data, settings)
        try:
            use(moratus, url, client)
        finally:
            moratus.kill()
