import contextlib
import os
import shutil
import socket
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

# No name resolves but to loopback, so the browser reaches nothing else.
OFFLINE = [
    "--host-resolver-rules=MAP chat.example.org 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-quic",
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


class Tab:
    """A page, with what a user does on it and what its console complained of."""

    def __init__(self, page):
        self.page, self.complaints = page, []
        page.on("console", lambda line: line.type == "error" and self.complaints.append(line.text))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))

    def __call__(self, selector):
        return self.page.locator(selector)

    def send(self, text):
        self("#message").fill(text)
        self("#send").click()

    def ended(self, status="completed", turns=1):
        expect(self("article")).to_have_count(turns)
        expect(self("article").last).to_have_attribute("data-status", status)
        expect(self("#stop")).to_be_hidden()
        return self("article").last

    def ask(self, text, status="completed"):
        expect(self("#turns")).to_have_attribute("aria-busy", "false")
        turns = self("article").count() + 1
        self.send(text)
        return self.ended(status, turns)

    def sidebar(self):
        if not self("#sidebar").is_visible():
            self("#show-chats").click()
        return self("#sidebar")

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def sees(self, selector, text):
        """It is in the window, and nothing covers it."""
        found = self(selector).filter(has_text=text).first
        expect(found).to_be_in_viewport()
        found.hover(trial=True)

    def forgive(self, sign):
        """Chromium logs each request that fails, also where a test made it fail."""
        assert any(sign in line for line in self.complaints), self.complaints
        self.complaints[:] = [line for line in self.complaints if sign not in line]

    def audit(self, state):
        """Runs axe, and saves a picture if MORATUS_SCREENSHOTS names a folder."""
        page = self.page
        page.wait_for_timeout(400)
        if folder := os.environ.get("MORATUS_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{state}-{page.viewport_size['width']}.png")
        page.evaluate(Path(os.environ["AXE_SCRIPT"]).read_text() + ";0")
        found = page.evaluate("axe.run({iframes: false, preload: false})")["violations"]
        faults = [(each["id"], [node["html"] for node in each["nodes"]]) for each in found]
        assert not faults, f"{state}: {faults}"
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), state


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture(params=[390, 1280])
def width(request):
    return request.param


@pytest.fixture
def key(server):
    return server.headers["Authorization"].split()[1]


@pytest.fixture
def visit(browser, server, key):
    """Opens the page. The test fails if the console shows an error."""
    tabs = []

    def open_tab(width=1280, base=server.base_url, signed_in=True, locale="tr-TR", **options):
        is_phone = width < 500
        context = browser.new_context(
            viewport={"width": width, "height": 844 if is_phone else 800},
            has_touch=is_phone,
            is_mobile=is_phone,
            locale=locale,
            **options,
        )
        tabs.append(Tab(context.new_page()))
        tabs[-1].page.goto(f"{base}#key={key}" if signed_in else str(base))
        expect(tabs[-1]("#welcome" if signed_in else "#sign-in")).to_be_visible()
        return tabs[-1]

    yield open_tab
    complaints = [line for tab in tabs for line in tab.complaints]
    for tab in tabs:
        tab.page.context.close()
    assert not complaints


class Cable:
    """Carries connections to a port until it is cut."""

    def __init__(self, port):
        self.port, self.ends, self.is_cut = port, [], False
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.base = f"http://127.0.0.1:{self.listener.getsockname()[1]}/"
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while near := self.listener.accept()[0]:
                if self.is_cut:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self.port))
                self.ends += [near, far]
                for pair in ((near, far), (far, near)):
                    threading.Thread(target=self.carry, args=pair, daemon=True).start()

    def carry(self, source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def cut(self):
        self.is_cut = True
        for end in self.ends:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def cable(server):
    cable = Cable(server.base_url.port)
    yield cable
    cable.listener.close()
