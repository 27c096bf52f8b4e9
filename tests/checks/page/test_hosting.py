"""The page behind a real nginx, with the manual's own configuration."""

import contextlib
import getpass
import grp
import os
import re
import socket
import subprocess
import time
from pathlib import Path

import docx
import pytest
from playwright.sync_api import expect
from test_chat import QUESTION

MANUAL = Path(__file__).parents[3] / "docs/self-hosting.md"
NAME = "chat.example.org"
KEY = "a-key-from-the-environment"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture
def key():
    return KEY


@pytest.fixture
def nginx(tmp_path):
    """Gives the port of a proxy in front of the port given."""
    certificate = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj"
    subprocess.run(
        ["openssl", *certificate.split(), f"/CN={NAME}"],
        cwd=tmp_path,
        capture_output=True,
        check=True,
    )
    with contextlib.ExitStack() as running:

        def start(upstream, limits=""):
            port = free_port()
            [site] = re.findall("```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)
            site = site.replace("443", f"127.0.0.1:{port}").replace("8080", str(upstream))
            site = site.replace(f"/etc/letsencrypt/live/{NAME}", str(tmp_path))
            kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
            folders = "".join(f"{kind}_temp_path {tmp_path};" for kind in kinds)
            (tmp_path / "nginx.conf").write_text(
                f"user {getpass.getuser()} {grp.getgrgid(os.getgid()).gr_name};"
                f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
                f"http {{ access_log off; {folders} {limits} {site} }}"
            )
            program = Path(os.environ["NGINX_PREFIX"], "bin/nginx")
            proxy = subprocess.Popen([program, "-c", tmp_path / "nginx.conf", "-e", "stderr"])
            running.callback(lambda: (proxy.kill(), proxy.wait()))
            while socket.socket().connect_ex(("127.0.0.1", port)):
                assert proxy.poll() is None
                time.sleep(0.05)
            return port

        yield start


@pytest.fixture
def host(binaries, mock_settings, engine_settings, nginx, tmp_path):
    """Gives the public address, and a way to restart the server."""
    servers = []

    def start(limits=""):
        port = free_port()
        public = f"https://{NAME}:{nginx(port, limits)}"

        def restart():
            for old in servers[-1:]:
                old.terminate()
                assert old.wait() == 0
            flags = [f"--port={port}", f"--public-url={public}", f"--data={tmp_path}/data"]
            settings = mock_settings | engine_settings | {"MORATUS_KEYS": f"me={KEY}"}
            command = [binaries / "moratus", "serve", *flags]
            servers.append(subprocess.Popen(command, env=settings, stdout=subprocess.PIPE))
            assert servers[-1].stdout.readline().startswith(b"listening")

        restart()
        return f"{public}/", restart

    yield start
    servers[-1].kill()
    servers[-1].wait()


def test_the_demo_streams_previews_plays_and_downloads_also_after_a_restart(visit, host):
    public, restart = host()
    tab = visit(390, base=public, ignore_https_errors=True)
    replies = []
    tab.page.on("response", lambda reply: replies.append(reply))

    tab.send("Count")
    expect(tab("article .markdown")).to_contain_text("1 2 3")
    assert "200" not in tab("article .markdown").inner_text()
    tab.ended()
    assert any(reply.url.endswith("/stream") or "/stream?" in reply.url for reply in replies)
    assert not any("wait=" in reply.url for reply in replies)

    tab.ask("Launch our bay tour.")
    tab("#close-panel").click()
    expect(tab(".media img")).to_have_js_property("naturalWidth", 640)
    for player in (tab("video"), tab("audio")):
        expect(player).to_have_js_property("readyState", 4)
        player.evaluate("it => { it.currentTime = 3; it.muted = true; return it.play() }")
        expect(player).to_have_js_property("ended", True)

    tab.ask(QUESTION)
    preview = tab.page.frame_locator("#preview iframe")
    expect(preview.get_by_role("cell", name="30.093")).to_be_visible()
    tab.audit("behind-a-proxy")
    with tab.page.expect_download():
        tab("#download").click()
    file = [reply for reply in replies if "/v1/files/" in reply.url][-1].json()
    links = file["url"], file["preview_url"]
    assert all(reply.url.removeprefix("blob:").startswith(public) for reply in replies)

    restart()
    later = tab.page.context.browser.new_page(ignore_https_errors=True)
    with later.expect_download() as saving:
        later.evaluate("link => { location.href = link }", links[0])
    later.goto(links[1])
    expect(later.get_by_role("cell", name="30.093")).to_be_visible()
    assert saving.value.suggested_filename == "EV pazarı özeti.docx"
    assert "105.315" in docx.Document(saving.value.path()).element.xml
    later.close()


def test_the_page_loads_with_five_requests_and_works_at_a_ceiling_of_ten(browser, host):
    # Over HTTP/2 nginx counts each request, and answers 503 above the limit, as the gateway does.
    public, _ = host("limit_conn_zone $server_name zone=all:1m; limit_conn all 10;")
    with browser.new_context(ignore_https_errors=True, locale="tr-TR") as context:
        page, replies = context.new_page(), []
        page.on("response", lambda reply: replies.append(reply))
        page.goto(f"{public}#key={KEY}", wait_until="networkidle")
        expect(page.locator("#welcome")).to_be_visible()
        assert len(replies) <= 5, [reply.url for reply in replies]
        page.locator("#message").fill(QUESTION)
        page.locator("#send").click()
        preview = page.frame_locator("#preview iframe")
        expect(preview.get_by_role("cell", name="30.093")).to_be_visible()
        expect(page.locator("article")).to_have_attribute("data-status", "completed")
        assert all(reply.ok for reply in replies)
