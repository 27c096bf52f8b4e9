"""`moratus deploy` and the real SAM make a stack in ministack, whose packages are then run."""

import json
import os
import socket
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import boto3
import httpx
import pytest
import stacks

ROOT = Path(__file__).resolve().parents[3]
# ministack provides the services. Its own way of running functions is switched off.
MINISTACK = """
from ministack import app
from ministack.services import eventbridge, lambda_svc
lambda_svc._ensure_poller = eventbridge.start_scheduler = lambda: None
app.main()
"""


@pytest.fixture(scope="session")
def endpoint(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder = tmp_path_factory.mktemp("ministack")
    settings = {
        "BIND_HOST": "127.0.0.1",
        "MINISTACK_HOST": "127.0.0.1",
        "GATEWAY_PORT": str(port),
        "IOT_MTLS_ENABLED": "0",
        "SFTP_ENABLED": "0",
        "AWS_EC2_METADATA_DISABLED": "true",
        "DOCKER_HOST": f"unix://{folder}/none",
        "TMPDIR": str(folder),
        "LOG_LEVEL": "WARNING",
    }
    command = [os.environ["MINISTACK_PYTHON"], "-c", MINISTACK]
    with subprocess.Popen(command, env=settings, cwd=folder) as ministack:
        while socket.socket().connect_ex(("127.0.0.1", port)):
            assert ministack.poll() is None
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
        ministack.kill()


@pytest.fixture(scope="session")
def aws(endpoint):
    return lambda service: boto3.client(service, endpoint_url=endpoint)


@pytest.fixture(scope="session")
def source(binaries, tmp_path_factory):
    """The folder to deploy from, and the flags for it. Only `tests/checks/release` builds in earnest."""
    if os.environ.get("MORATUS_RELEASE"):
        return ROOT, []
    folder = tmp_path_factory.mktemp("source")
    stacks.package(ROOT / "template.yaml", binaries, folder)
    return folder, ["--no-build"]


@pytest.fixture(scope="session")
def moratus(binaries, endpoint, source, sam_settings):
    def run(*arguments, succeeds=True, program=binaries / "moratus", cwd=source[0], **settings):
        done = subprocess.run(
            [program, *arguments],
            cwd=cwd,
            env=os.environ | sam_settings | {"AWS_ENDPOINT_URL": endpoint} | settings,
            capture_output=True,
            text=True,
            check=False,
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        run.said = done.stdout + done.stderr
        return done.stdout if succeeds else done.stderr

    return run


@pytest.fixture(scope="session")
def mock_parameters(aws, mock_settings, engine_settings, mock_apps):
    parameters = {}
    settings = mock_settings | engine_settings
    settings["MORATUS_SERVICE_ALLOW"] += f",{mock_apps.allow}"
    settings["MORATUS_APPS"] = json.dumps({"wiki": {"url": mock_apps.token}})
    settings["MORATUS_APPS_KEY"] = f"wiki={mock_apps.secret}"
    for name, value in settings.items():
        if name.endswith("_KEY"):
            value = aws("secretsmanager").create_secret(Name=name, SecretString=value)["ARN"]
            name += "_SECRET"
        parameters[name.removeprefix("MORATUS_").title().replace("_", "")] = value
    return parameters


@pytest.fixture(scope="session")
def stack(aws, endpoint, moratus, source, mock_parameters, session_issuer, tmp_path_factory):
    parameters = mock_parameters | {
        "ModelOptions": json.dumps({"user": 'two "quoted" words, a \\ and a \\\' too'}),
        "EventOwners": "analyst,sales",
        "LeaseSeconds": "4",
        "StreamSeconds": "3",
        "OidcIssuer": session_issuer.name,
        "OidcClientId": session_issuer.client,
        "CorsOrigins": "https://app.example",
        "Log": "trace",
    }
    deploy = ["deploy", *source[1]]
    given = (f"{name}={value}" for name, value in parameters.items())
    printed = moratus(*deploy, "--tag=Cost centre=R and D", "--tag=team=ai", *given)
    printed = dict(line.split(": ") for line in printed.splitlines())

    with stacks.running("moratus", aws, endpoint, tmp_path_factory) as running:
        yield SimpleNamespace(
            **vars(running),
            deploy=deploy,
            parameters=parameters,
            printed=printed,
            key=printed["API key"],
            session_issuer=session_issuer,
        )


@pytest.fixture
def client(stack):
    headers = {"Authorization": f"Bearer {stack.key}"}
    return httpx.Client(base_url=stack.address, headers=headers, timeout=60, trust_env=False)
