"""Rows that no present tool makes: media, measured progress and an approval.

The API's replies are stood in for in the browser, in their documented shapes.
"""

import subprocess
from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect

MEDIA = {
    "sunset.png": ("image/png", "gradients=s=960x540:c0=0xf6a04d:c1=0x3b2f77:seed=1", "-frames:v"),
    "waves.webm": ("video/webm", "gradients=s=640x360:c0=0x2d8fa8:c1=0x0b2545:seed=1", "-t"),
    "theme.mp3": ("audio/mpeg", "sine", "-t"),
}


def row(name, state, label, **more):
    fields = {"name": name, "state": state, "label": label, "detail": ""}
    return {"type": "tool", "call_id": name} | fields | more


def show(tab, status, items):
    """Opens a chat of one run with these items, which then never changes."""
    run = {"id": "r", "conversation_id": "c", "status": status, "cursor": 5, "items": items}
    run |= {"input": "Get the launch ready.", "sources": [], "stop_reason": None, "error": None}
    replies = {
        "conversations/c": {"id": "c", "title": "Launch"},
        "conversations/c/runs": {"items": [run], "next": None},
        "runs/r": run,
    }
    for path, reply in replies.items():
        tab.page.route(f"**/v1/{path}", lambda route, _, reply=reply: route.fulfill(json=reply))
    held = []
    tab.page.route("**/v1/runs/r/*?after=*", lambda route: held.append(route))
    tab.page.evaluate("location.hash = '#chat=c'")
    expect(tab("#title")).to_have_text("Launch")


@pytest.mark.parametrize("width", [390, 1280])
def test_media_play_in_place_and_progress_is_a_bar(visit, server, tmp_path, width):
    tab, items = visit(width, locale="en-GB"), []
    bucket = server.get("/").headers["content-security-policy"].split("media-src ")[1].split(";")[0]
    tab.page.route(
        f"{bucket}/*",
        lambda route: route.fulfill(path=tmp_path / urlparse(route.request.url).path[1:]),
    )
    for name, (media_type, source, length) in MEDIA.items():
        making = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, length, "1", name]
        subprocess.run(making, cwd=tmp_path, check=True)
        size = (tmp_path / name).stat().st_size
        file = {"id": name, "name": name, "media_type": media_type, "size": size}
        signed = file | {"url": f"{bucket}/{name}"}
        tab.page.route(f"**/files/{name}", lambda route, _, json=signed: route.fulfill(json=json))
        items.append(row(f"make_{media_type[:5]}", "done", "Ready", files=[file]))
    show(tab, "running", [*items, row("make_more", "running", "Rendering", progress=0.4)])

    expect(tab(".media img")).to_have_js_property("naturalWidth", 960)
    for player in ("video", "audio"):
        tab(player).evaluate("player => { player.muted = true; return player.play() }")
        expect(tab(player)).to_have_js_property("ended", True)
    expect(tab("progress")).to_have_js_property("value", 0.4)
    expect(tab("#panel")).to_be_hidden()
    tab.audit("media")


@pytest.mark.parametrize("width, choice", [(390, "Deny"), (1280, "Approve")])
def test_an_approval_shows_the_exact_call_and_sends_the_choice(visit, width, choice):
    tab = visit(width, locale="en-GB")
    arguments = {"to": "team@example.com\u202e", "body": "<b>We launch on Monday.</b>"}
    waiting = row("mail__send", "waiting", "Waiting for your approval", arguments=arguments)
    show(tab, "waiting", [waiting | {"expires_at": "2030-01-02T09:00:00Z"}])
    expect(tab(".approval pre")).to_contain_text('"to": "team@example.com\\u202e"')
    expect(tab(".approval pre")).to_contain_text("<b>We launch on Monday.</b>")
    tab.audit("approval")
    address = "**/v1/runs/r/calls/mail__send/approval"
    tab.page.route(address, lambda route: route.fulfill(json={}))
    with tab.page.expect_request(address) as sent:
        tab.page.get_by_role("button", name=choice).click()
    assert sent.value.post_data_json == {"approve": choice == "Approve"}
    expect(tab.page.get_by_role("button", name=choice)).to_be_disabled()
