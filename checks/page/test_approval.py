"""No present tool asks for approval, so the API's replies are stood in for in the browser."""

import pytest
from playwright.sync_api import expect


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
