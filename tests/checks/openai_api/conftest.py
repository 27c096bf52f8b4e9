"""A deployment behind a relay, which validates all that any client was sent."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
import openai
import pytest
from openai_shapes import events_in, validate

PASSED_ON = ("content-type", "x-should-retry", "retry-after")


@pytest.fixture
def api(serve, engine_settings, mock_apps):
    allow = f"{engine_settings['MORATUS_SERVICE_ALLOW']},{mock_apps.allow}"
    own = serve(**engine_settings | {"MORATUS_SERVICE_ALLOW": allow})
    own.put("/v1/apps/mail", json={"url": mock_apps.token, "token": mock_apps.secret})
    replies = []

    class Relay(BaseHTTPRequestHandler):
        def body(self):
            if "chunked" not in self.headers.get("transfer-encoding", ""):
                return self.rfile.read(int(self.headers.get("content-length", 0)))
            body = b""
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:size]
            return body

        def relay(self):
            skipped = ("host", "content-length", "transfer-encoding")
            headers = {k: v for k, v in self.headers.items() if k.lower() not in skipped}
            sending = own.stream(self.command, self.path, headers=headers, content=self.body())
            with sending as reply, contextlib.suppress(ConnectionError):
                # The first try of such a request gets through, and its reply is lost.
                if (
                    "x-lose-first" in self.headers
                    and self.headers["x-stainless-retry-count"] == "0"
                ):
                    return
                self.send_response(reply.status_code)
                for name in filter(reply.headers.__contains__, PASSED_ON):
                    self.send_header(name, reply.headers[name])
                self.end_headers()
                pieces = []
                if self.path.startswith("/openai/"):
                    replies.append((reply.headers["content-type"], pieces))
                for piece in reply.iter_bytes():
                    pieces.append(piece)
                    self.wfile.write(piece)

        do_GET = do_POST = do_DELETE = relay

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever).start()
        url = f"http://127.0.0.1:{relay.server_port}/openai/v1"
        yield SimpleNamespace(url=url, key=own.headers["Authorization"].split()[1], own=own)
        relay.shutdown()

    assert replies
    for media_type, pieces in replies:
        body = b"".join(pieces)
        if media_type == "application/json":
            validate(json.loads(body))
        elif media_type == "text/event-stream":
            for event in events_in(body[: body.rfind(b"\n")].decode().split("\n")):
                validate(event)


@pytest.fixture
def client(api, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return openai.OpenAI(base_url=api.url, api_key=api.key, _strict_response_validation=True)


@pytest.fixture
def download():
    return lambda url: httpx.get(url, trust_env=False).raise_for_status().content
