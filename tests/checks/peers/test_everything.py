"""Against the protocol's reference server, `server-everything`."""

import os
import socket
import subprocess
import time

import httpx
import pytest
from deployment import Deployment

PORT = 3001


@pytest.fixture(scope="module")
def moratus(binaries, mock_settings, tmp_path_factory):
    settings = mock_settings | {"MORATUS_SERVICE_ALLOW": f"127.0.0.1:{PORT}"}
    moratus = Deployment(binaries / "moratus", tmp_path_factory.mktemp("data"), settings)
    program = f"{os.environ['MCP_PACKAGES']}/server-everything/dist/index.js"
    # One of its tools returns its environment.
    command = [os.environ["MCP_NODE"], program, "streamableHttp"]
    with subprocess.Popen(command, env={}, stdout=subprocess.DEVNULL) as server:
        while socket.socket().connect_ex(("127.0.0.1", PORT)):
            assert server.poll() is None
            time.sleep(0.1)
        moratus.send("PUT", "apps/ref", url=f"http://127.0.0.1:{PORT}/mcp")
        yield moratus
        server.kill()
    moratus.kill()


def test_list(moratus):
    [app] = moratus.send("GET", "apps")["items"]
    assert (app["status"], app["skipped"]) == ("connected", [])
    asks = {tool["name"]: tool["needs_approval"] for tool in app["tools"]}
    assert not asks["ref__echo"] and asks["ref__toggle-simulated-logging"]
    catalogue = {tool["name"]: tool for tool in moratus.send("GET", "tools?limit=100")["items"]}
    assert len(asks) > 10 and set(asks) < set(catalogue)
    assert catalogue["ref__get-sum"]["input_schema"]["required"] == ["a", "b"]


def test_call(moratus):
    run = moratus.call("ref__get-sum", a=2, b="40")
    assert "42" in moratus.result(run)["content"][0]["text"]
    asked = moratus.send("POST", "runs", input='Use ref__echo {"message": "Merhaba, dünya"}')
    assert "Echo: Merhaba, dünya" in moratus.settled(asked)["items"][-1]["text"]


def test_structured_content(moratus):
    result = moratus.result(moratus.call("ref__get-structured-content", location="Chicago"))
    assert set(result["structured_content"]) == {"temperature", "conditions", "humidity"}
    assert len(result["content"]) == 1


def test_an_image_and_a_resource_become_files(moratus):
    [image] = moratus.call("ref__get-tiny-image")["files"]
    assert (image["name"], image["media_type"]) == ("get-tiny-image.png", "image/png")
    link = moratus.send("GET", f"files/{image['id']}")["url"]
    assert httpx.get(link, trust_env=False).content.startswith(b"\x89PNG")
    [blob] = moratus.call("ref__get-resource-reference", resourceType="Blob", resourceId=2)["files"]
    assert blob["size"] > 0


def test_progress_on_a_long_call(moratus):
    run = moratus.call("ref__trigger-long-running-operation", duration=6, steps=4)
    events = moratus.send("GET", f"runs/{run['id']}/events")["events"]
    shares = [event["row"]["progress"] for event in events if "progress" in event.get("row", {})]
    assert run["status"] == "completed" and shares == sorted(shares) and 0.5 in shares


def test_errors(moratus):
    assert moratus.call("ref__get-sum", a="two")["error"]["code"] == "invalid_arguments"
    error = moratus.call("ref__get-resource-reference", resourceId=0)["error"]
    assert error["code"] == "tool_error" and "resourceId" in error["message"]


def test_a_denial(moratus):
    run = moratus.call("ref__toggle-simulated-logging")
    assert run["status"] == "waiting"
    assert moratus.answer(run, False)["error"]["code"] == "denied"


def test_an_approval_after_a_restart(moratus):
    run = moratus.call("ref__toggle-subscriber-updates")
    moratus.kill()
    moratus.start()
    assert moratus.send("GET", f"runs/{run['id']}") == run and run["status"] == "waiting"
    run = moratus.answer(run, True)
    assert run["status"] == "completed" and "Started" in moratus.result(run)["content"][0]["text"]
