"""Connecting apps, and approving their calls."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def server(serve, mock_apps):
    return serve(MORATUS_SERVICE_ALLOW=mock_apps.allow)


def open_apps(tab):
    if not tab("#show-apps").is_visible():
        tab("#show-chats").click()
    tab("#show-apps").click()


def connect(tab, name, url, token=""):
    expect(tab("#apps-dialog")).not_to_have_attribute("aria-busy", "true")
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
    expect(tab("#apps-error")).to_contain_text("public" if width > 500 else "açılamaz")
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
    tab("#apps > li").last.locator("button").click()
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
    expect(tab(".approval pre")).to_contain_text('"to": "team@example.com\\u202e"')
    tab.page.reload()
    expect(tab(".approval pre")).to_contain_text("<b>We launch on Monday.</b>")
    tab.audit("approval")
    tab.page.get_by_role("button", name=choice).click()
    expect(tab.ended()).to_contain_text(end)
    tab(".row summary").click()
    expect(tab(".row .body")).to_contain_text("Did send" if choice == "Approve" else "not run")
    tab.audit("answered")


def test_an_approval_shows_the_digits_that_are_sent_and_none_are_rounded(visit, server, mock_apps):
    server.put("/v1/apps/mail", json={"url": mock_apps.token, "token": mock_apps.secret})
    tab = visit(390, locale="en-GB")
    tab.send('Use mail__send {"to": "1234567890123456789", "copies": 1234567890123456789}')
    for _ in ("streamed", "reloaded"):
        expect(tab(".approval pre")).to_contain_text('"to": "1234567890123456789"')
        expect(tab(".approval pre")).to_contain_text('"copies": 1234567890123456789')
        tab.page.reload()
    tab.page.get_by_role("button", name="Approve").click()
    tab.ended()
    tab(".row summary").click()
    expect(tab(".row .body")).to_contain_text('"copies":1234567890123456789}')

    turn = tab.ask('Use mail__send {"to": "a", "copies": 12345678901234567890123}')
    expect(turn.locator(".row")).to_have_attribute("data-state", "failed")
    expect(turn.locator(".markdown")).to_contain_text("cannot be sent unchanged")
