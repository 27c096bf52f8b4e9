"""Connecting apps, and approving their calls."""

import json
import re
import socket

import pytest
from playwright.sync_api import expect


@pytest.fixture
def server(serve, mock_apps):
    return serve(MORATUS_SERVICE_ALLOW=mock_apps.allow)


def open_apps(tab):
    tab.sidebar().locator("#show-apps").click()


def connect(tab, name, url, token=""):
    expect(tab("#connect")).not_to_have_attribute("aria-busy", "true")
    for field, value in {"name": name, "url": url, "token": token}.items():
        tab(f"#app-{field}").fill(value)
    tab("#connect [type=submit]").click()


@pytest.mark.parametrize("width, locale", [(390, "tr-TR"), (1280, "en-GB")])
def test_apps_are_connected_by_token_and_by_sign_in_and_removed(
    visit, server, mock_apps, width, locale
):
    tab = visit(width, locale=locale)
    tab.ask("Table")
    place = tab.page.url
    open_apps(tab)
    connect(tab, "inner", str(server.base_url))
    tab.sees("#notice", "public" if width > 500 else "açılamıyor")
    tab.forgive("400")
    connect(tab, "mail", mock_apps.token, mock_apps.secret)
    expect(tab("#apps .connected")).to_have_count(1)
    expect(tab("#app-token")).to_have_value("")
    with tab.page.expect_request("**/authorize?*"):
        connect(tab, "notes", mock_apps.oauth)
    expect(tab("#apps .connected")).to_have_count(2)
    assert tab.page.url == place
    tab("#apps summary").first.click()
    expect(tab("#apps details").first).to_contain_text("mail__send")
    tab.audit("apps")

    with tab.page.expect_response("**/v1/apps?*"):
        tab("#apps select").first.select_option("never")
    tab.button(re.compile("(Remove|Kaldır): notes")).click()
    tab("#confirm").click()
    expect(tab("#apps > li")).to_have_count(1)
    [app] = server.get("/v1/apps").json()["items"]
    assert (app["name"], app["approval"], app["status"]) == ("mail", "never", "connected")


@pytest.mark.parametrize(
    "width, choice, end", [(390, "Deny", "It was not sent."), (1280, "Approve", "Sent.")]
)
def test_an_approval_shows_the_exact_call_and_outlasts_a_reload(
    visit, server, mock_apps, width, choice, end
):
    server.put("/v1/apps/mail", json={"url": mock_apps.token, "token": mock_apps.secret})
    tab = visit(width, locale="en-GB")
    tab.send("Mail the team about the launch.")
    expect(tab(".approval dd").first).to_have_text("team@example.com\\u202e")
    tab.page.reload()
    expect(tab(".approval dl")).to_contain_text("<b>We launch on Monday.</b>")
    tab.audit("approval")
    tab.page.get_by_role("button", name=choice).click()
    expect(tab.ended()).to_contain_text(end)
    tab(".row summary").click()
    expect(tab(".row .body")).to_contain_text(
        "Did send" if choice == "Approve" else "not carried out"
    )
    tab.audit("answered")


def test_an_approval_shows_the_digits_that_are_sent_and_none_are_rounded(visit, server, mock_apps):
    server.put("/v1/apps/mail", json={"url": mock_apps.token, "token": mock_apps.secret})
    tab = visit(390, locale="en-GB")
    tab.send('Use mail__send {"to": "1234567890123456789", "copies": 1234567890123456789}')
    for _ in ("streamed", "reloaded"):
        expect(tab(".approval dd bdi")).to_have_text("1234567890123456789")
        expect(tab(".approval dd code")).to_have_text("1234567890123456789")
        tab.page.reload()
    tab.page.get_by_role("button", name="Approve").click()
    tab.ended()
    tab(".row summary").click()
    expect(tab(".row .body")).to_contain_text('"copies":1234567890123456789}')

    turn = tab.ask('Use mail__send {"to": "a", "copies": 12345678901234567890123}')
    expect(turn.locator(".row")).to_have_attribute("data-state", "failed")
    expect(turn.locator(".markdown")).to_contain_text("cannot be sent unchanged")


def test_removing_and_replacing_an_app_are_asked_about_first(visit, server, mock_apps, width):
    for name in ("mail", "notes"):
        wish = {"url": mock_apps.token, "token": mock_apps.secret, "approval": "never"}
        server.put(f"/v1/apps/{name}", json=wish)
    tab = visit(width, locale="en-GB")
    open_apps(tab)
    tab.button("Remove: mail").dblclick()
    expect(tab("#confirm-title")).to_have_text("Remove “mail”?")
    tab("#confirm").dblclick()
    expect(tab("#apps h3")).to_have_text(["notes"])
    expect(tab("#confirm-dialog")).to_be_hidden()

    connect(tab, "notes", mock_apps.token, mock_apps.secret)
    expect(tab("#confirm-title")).to_have_text("Replace “notes”?")
    tab.audit("replace-app")
    tab("#confirm").click()
    expect(tab("#apps select")).to_have_value("writes")


def test_a_hanging_app_hides_no_other_and_a_wrong_token_can_be_mended(
    visit, serve, mock_apps, width
):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        slow = f"http://127.0.0.1:{silent.getsockname()[1]}/mcp"
        offered = json.dumps({"slow": {"url": slow}, "wiki": {"url": mock_apps.token}})
        server = serve(MORATUS_APPS=offered, MORATUS_SERVICE_ALLOW=mock_apps.allow)
        server.put("/v1/apps/mail", json={"url": mock_apps.token, "token": "a-wrong-token"})
        tab = visit(width, base=server.base_url, locale="en-GB")
        open_apps(tab)
        expect(tab("#apps h3")).to_have_text(["mail", "slow", "wiki"])
        expect(tab("#apps .state").nth(1)).to_have_text("Checking…")
        tab("#app-name").fill("typed")
        expect(tab("#apps .state")).to_have_text(
            ["Token refused", "Cannot be reached", "Sign-in needed"]
        )
    expect(tab("#app-name")).to_have_value("typed")
    tab.audit("apps-in-trouble")
    refusal = {"error": {"code": "sign_in_failed", "message": "It needs a `client_id`."}}
    tab.page.route("**/authorization", lambda route: route.fulfill(status=400, json=refusal))
    tab.button("Sign in: wiki").click()
    tab.sees("#notice", "Enter a token for it instead")
    tab.forgive("400")
    for name in ("mail", "wiki"):
        tab.page.get_by_label(f"Enter a token: {name}").fill(mock_apps.secret)
        tab.page.keyboard.press("Enter")
    expect(tab("#apps .connected")).to_have_count(2)
    expect(tab("#notice")).to_be_empty()


def test_an_approval_reads_as_text_is_marked_in_the_list_and_takes_a_reason(
    visit, server, mock_apps, width
):
    server.put("/v1/apps/mail", json={"url": mock_apps.token, "token": mock_apps.secret})
    tab = visit(width, locale="en-GB")
    tab.send('Use mail__send {"to": "a", "body": "Dear all,\\nWe launch."}')
    expect(tab(".approval dt")).to_have_text(["to", "body"])
    assert tab(".approval dd").last.inner_text() == "Dear all,\nWe launch."
    assert tab(".row").inner_text().count("send") == 1
    expect(tab("#chats .mark")).to_have_attribute("title", "Waits for you")
    tab("#message").fill("No, wait")
    tab("#composer").evaluate("form => form.requestSubmit()")
    tab.sees("#notice", "First approve or deny")
    tab(".approval input").fill("Not before Friday")
    tab.button("Deny").click()
    expect(tab.ended().locator(".markdown")).to_contain_text("Not before Friday")
    expect(tab("#notice")).to_be_empty()
    expect(tab("#chats .mark")).to_have_count(0)
