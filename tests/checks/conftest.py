import json
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlencode, urlsplit

import httpx
import pytest
from issuer import Issuer
from reading import read, whole_text

KEY = "a-key-for-these-checks"


@pytest.fixture(scope="session")
def binaries():
    metadata = subprocess.check_output(["cargo", "metadata", "--format-version=1", "--no-deps"])
    return Path(json.loads(metadata)["target_directory"], "debug")


@pytest.fixture(scope="session")
def mocks(binaries):
    pipe = subprocess.PIPE
    with subprocess.Popen([binaries / "testkit", "mocks"], stdin=pipe, stdout=pipe) as mocks:
        yield [json.loads(mocks.stdout.readline()) for _ in range(3)]


@pytest.fixture(scope="session")
def mock_settings(mocks):
    """Settings that point a deployment at the demo's scripted model and sites."""
    return mocks[0]


@pytest.fixture(scope="session")
def engine_settings(mocks):
    """Further settings, which offer the media tools: video on Replicate's mock, the rest on fal's."""
    return mocks[1]


@pytest.fixture(scope="session")
def mock_apps(mocks):
    """The addresses of an app that wants a token and one that wants OAuth, and their allow list."""
    allow = ",".join(httpx.URL(url).netloc.decode() for url in mocks[2].values())
    return SimpleNamespace(**mocks[2], secret="the-apps-secret-token", allow=allow)


@pytest.fixture(scope="session")
def sam_settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sam")
    # SAM asks PyPI for a newer version unless its settings say that it did so this week.
    (folder / "metadata.json").write_text(json.dumps({"lastVersionCheck": time.time()}))
    return {"SAM_CLI_TELEMETRY": "0", "__SAM_CLI_APP_DIR": str(folder)}


@pytest.fixture(scope="session")
def session_issuer():
    return Issuer()


@pytest.fixture
def serve(binaries, mock_settings, tmp_path):
    """Starts `moratus serve` with extra settings, and gives a client of it."""
    servers = []

    def start(**settings):
        data = tmp_path / f"data{len(servers)}"
        command = [binaries / "moratus", "serve", "--port=0", "--data", data, f"--key=me={KEY}"]
        servers.append(
            subprocess.Popen(command, env=mock_settings | settings, stdout=subprocess.PIPE)
        )
        base = servers[-1].stdout.readline().decode().split()[-1]
        headers = {"Authorization": f"Bearer {KEY}"}
        return httpx.Client(base_url=base, headers=headers, timeout=60, trust_env=False)

    yield start
    for server in servers:
        server.kill()
        server.wait()


@pytest.fixture
def linked(serve):
    """A client, and `link`, which serves a file under the media type given."""
    served = []

    class Files(BaseHTTPRequestHandler):
        def do_GET(self):
            query = parse_qs(urlsplit(self.path).query)
            if not query:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Type", query["type"][0])
            self.end_headers()
            self.wfile.write(served[int(query["file"][0])].read_bytes())

        def log_message(self, *arguments):
            pass

    def link(file, media_type):
        served.append(file)
        return f"http://{site}/download?" + urlencode({"file": len(served) - 1, "type": media_type})

    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever).start()
        site = f"127.0.0.1:{server.server_port}"
        yield SimpleNamespace(client=serve(MORATUS_WEB_ALLOW=site), link=link)
        server.shutdown()


@pytest.fixture
def text_of(linked):
    """Reads a file by its link."""

    def text_of(file, media_type="application/octet-stream", whole=True):
        chat, [page] = read(linked.client, urls=[linked.link(file, media_type)])
        if "error" in page:
            return "{code}: {message}".format(**page["error"])
        return whole_text(linked.client, chat, page) if whole else page["text"]

    return text_of
