"""The switch for deep research, and the rows that open to a researcher's own."""

from playwright.sync_api import expect


def switch(tab):
    return tab.page.get_by_role("switch")


def test_a_researcher_opens_to_its_live_rows_and_then_its_notes(visit, server, width):
    tab = visit(width, locale="en-GB")
    switch(tab).click()
    expect(switch(tab)).to_be_checked()
    tab.audit("deep-switch")
    tab.send("Investigate 1 3 fail")
    expect(switch(tab)).not_to_be_checked()
    first = tab(".items > .row").first
    expect(first).to_contain_text("Topic 1")
    first.locator("summary").click()
    expect(first.locator(".steps .label")).to_have_text(["Web search complete", "Pages read"])
    turn = tab.ended()
    expect(first.locator(".body .markdown")).to_contain_text("Togg 30.093")
    expect(first.locator(".body .citation")).to_have_count(1)
    expect(turn.locator(".cited li")).to_have_count(2)
    expect(turn.locator(".outcome .failure")).to_have_text("This question could not be researched.")
    first.locator(".steps summary").last.click()
    expect(first.locator(".steps .sources li")).to_have_count(3)
    first.scroll_into_view_if_needed()
    tab.audit("researchers")

    tab.button("Answer again").click()
    expect(tab(".arrows")).to_be_visible()
    tab.ended()
    tab.ask("Recall")
    chat = server.get("/v1/conversations").json()["items"][0]["id"]
    runs = server.get(f"/v1/conversations/{chat}/runs").json()["items"]
    assert [it["depth"] for it in runs] == ["normal", "deep", "deep"]


def test_stop_works_with_five_researchers_open(visit):
    tab = visit()
    switch(tab).click()
    tab.send("Investigate hang hang hang hang hang")
    rows = tab(".items > .row")
    expect(rows.last).to_contain_text("Topic hang")
    expect(tab('.items > .row[data-state="running"]')).to_have_count(5)
    for row in rows.all():
        row.locator("summary").click()
    expect(tab(".steps .label")).to_have_text(["Web'de aranıyor"] * 5)
    tab.audit("researchers-running")
    tab("#stop").click()
    tab.ended("cancelled")
    expect(tab('.items > .row[data-state="cancelled"]')).to_have_count(5)


def test_an_end_users_token_has_no_switch(visit, server):
    token = server.post("/v1/tokens", json={"user": "u1"}).json()["token"]
    tab = visit(signed_in=False)
    tab("#key").fill(token)
    tab("#with-key").click()
    expect(tab("#message")).to_be_visible()
    expect(tab("#deep")).to_be_hidden()
