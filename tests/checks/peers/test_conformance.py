"""The official conformance suite's client scenarios. `docs/apps.md` explains those left out."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

SUITE = [os.environ["MCP_NODE"], f"{os.environ['MCP_PACKAGES']}/conformance/dist/index.js"]
PASSING = [
    "initialize",
    "tools_call",
    "sse-retry",
    "auth/metadata-default",
    "auth/metadata-var1",
    "auth/metadata-var2",
    "auth/metadata-var3",
    "auth/scope-from-www-authenticate",
    "auth/scope-from-scopes-supported",
    "auth/scope-omitted-when-undefined",
    "auth/scope-step-up",
    "auth/scope-retry-limit",
    "auth/token-endpoint-auth-basic",
    "auth/token-endpoint-auth-post",
    "auth/token-endpoint-auth-none",
    "auth/pre-registration",
    "auth/resource-mismatch",
    "auth/offline-access-scope",
    "auth/offline-access-not-supported",
    "auth/2025-03-26-oauth-endpoint-fallback",
]
LEFT_OUT = [
    "elicitation-sep1034-client-defaults",
    "auth/2025-03-26-oauth-metadata-backcompat",
    "auth/basic-cimd",
    "auth/client-credentials-jwt",
    "auth/client-credentials-basic",
    "auth/cross-app-access-complete-flow",
]


def test_every_scenario_is_run_or_accounted_for():
    listed = subprocess.check_output([*SUITE, "list", "--client"], text=True)
    assert set(re.findall(r"^\s+- (\S+)", listed, re.MULTILINE)) == {*PASSING, *LEFT_OUT}
    manual = Path(__file__).parents[3].joinpath("docs/apps.md").read_text()
    assert all(f"`{scenario}`" in manual for scenario in LEFT_OUT)


@pytest.mark.parametrize("scenario", PASSING)
def test_scenario(scenario, binaries, mock_settings, tmp_path):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run these by tests/checks/run"
    client = f"{sys.executable} -B {Path(__file__).with_name('conformance_client.py')} {binaries}/moratus"
    # `sse-retry` allows 200 ms, which a busy machine can use up. Only lateness gets another try.
    late = r"(?s)(0 failed, 1 warnings.*slightly|1 failed, 0 warnings.*very) late"
    for _ in range(3):
        done = subprocess.run(
            [*SUITE, "client", "--command", client, "--scenario", scenario, "--timeout", "90000"],
            cwd=tmp_path,
            env=os.environ | {"MOCK_SETTINGS": json.dumps(mock_settings)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if scenario != "sse-retry" or not re.search(late, done.stdout):
            break
    assert done.returncode == 0 and "OVERALL: PASSED" in done.stdout, done.stdout
