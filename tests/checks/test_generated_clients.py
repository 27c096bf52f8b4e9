"""The guide's examples, on clients generated from the server's own OpenAPI file."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
SAID = (
    "Let me look. [Waiting for the app] Order A-17 was shipped on Monday.\n"
    "customer-42 used 240 tokens\n"
)


@pytest.fixture
def run(serve, tmp_path):
    """Runs a command beside the examples, with `$URL` and `$KEY` filled in."""
    server = serve()
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    key = server.headers["Authorization"].split()[1]
    settings = {"URL": str(server.base_url), "KEY": key, "NO_PROXY": "127.0.0.1"}

    def run(command):
        done = subprocess.run(
            command,
            shell=True,
            cwd=tmp_path,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=180,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_python_example_runs(run):
    generate = "generate --url $URL/openapi.json --meta none --output-path moratus"
    run(f"openapi-python-client {generate} --fail-on-warning")
    run("mypy --strict --follow-imports=silent shop.py")
    assert run(f"{sys.executable} shop.py $URL $KEY") == SAID


def test_the_typescript_example_runs(run, tmp_path):
    (tmp_path / "node_modules").symlink_to(os.environ["OPENAPI_PACKAGES"])
    node = "$MCP_NODE node_modules/.bin"
    run(
        f"{node}/openapi-typescript $URL/openapi.json --default-non-nullable=false --output moratus.d.ts"
    )
    run(f"{node}/tsc --strict --noEmit --skipLibCheck --module nodenext --target es2022 shop.mts")
    assert run("$MCP_NODE shop.mts $URL $KEY") == SAID
