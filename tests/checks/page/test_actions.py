"""Nothing is done as the wrong person or to the wrong thing, and nothing is dropped unsaid."""

import re

import pytest
from playwright.sync_api import expect

OTHER_KEY = "the-key-of-someone-else"


@pytest.fixture
def server(serve):
    return serve(MORATUS_KEYS=f"you={OTHER_KEY}")


def chats(server, **headers):
    return server.get("/v1/conversations", headers=headers).json()["items"]


def go_offline(tab):
    """Only changes fail, so that the page can still be loaded."""
    tab.page.route(
        "**/v1/**",
        lambda route: route.continue_() if route.request.method == "GET" else route.abort(),
    )


def go_online(tab):
    tab.page.unroute_all(behavior="wait")
    tab.page.evaluate("dispatchEvent(new Event('online'))")
    expect(tab("#pending")).to_be_empty()
    tab.forgive("net::ERR_")


@pytest.mark.parametrize("ending", ["sign-out", "withdrawn key", "link"])
def test_the_next_person_gets_no_draft_and_sends_no_message(visit, server, width, ending):
    tab = visit(width, locale="en-GB")
    expect(tab("#account")).to_have_text("Signed in as me")
    go_offline(tab)
    tab.send("Item private question")
    tab("#message").fill("private draft")
    tab.sees("#pending", "private question")

    first = type(tab)(tab.page.context.new_page())
    go_offline(first)
    first.page.goto(
        f"{server.base_url}#key={OTHER_KEY}" if ending == "link" else str(server.base_url)
    )
    if ending == "sign-out":
        first.sidebar().locator("#sign-out").click()
        first("#confirm").click()
    elif ending == "withdrawn key":
        expect(first("#app")).to_be_visible()
        first.page.evaluate("localStorage.setItem('key', 'withdrawn'); location.reload()")
    expect(first("#sign-in")).to_be_visible()
    first.page.unroute_all(behavior="wait")
    first("#key").fill(OTHER_KEY)
    first("#with-key").click()
    expect(first("#account")).to_have_text("Signed in as you")

    tab.page.unroute_all(behavior="ignoreErrors")
    tab.page.wait_for_timeout(500)
    tab.page.reload()
    expect(tab("#account")).to_have_text("Signed in as you")
    expect(tab("#message")).to_have_value("")
    tab.ask("Item mine")
    assert [chat["title"] for chat in chats(server, Authorization=f"Bearer {OTHER_KEY}")] == [
        "Item mine"
    ]
    assert "private" not in tab.page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    tab.forgive("Failed to load resource")


def test_a_double_click_on_send_gives_one_whole_answer(visit, width):
    tab = visit(width)
    tab("#message").fill("Table")
    tab("#send").dblclick(delay=60)
    tab.ended()


def test_the_delete_dialog_names_its_chat_and_closes_on_back(visit, server, width):
    tab = visit(width, locale="en-GB")
    for title in ("Item one", "Item two"):
        tab.sidebar().locator("#new-chat").click()
        expect(tab("#welcome")).to_be_visible()
        tab.ask(title)
    tab("#delete").click()
    expect(tab("#confirm-title")).to_have_text("Delete “Item two”?")
    tab.page.go_back()
    expect(tab("#confirm-dialog")).to_be_hidden()
    expect(tab("#title")).to_have_text("Item one")
    assert len(chats(server)) == 2


def test_a_stop_a_rename_and_a_delete_are_done_after_a_reload(visit, server, width):
    server.post("/v1/runs", json={"input": "Item doomed"})
    tab = visit(width, locale="en-GB")
    tab.send("Hang on")
    expect(tab("article .markdown")).to_be_visible()
    go_offline(tab)
    tab("#stop").click()
    tab("#rename").click()
    tab("#new-title").fill("Renamed")
    tab.page.keyboard.press("Enter")
    tab.sidebar().get_by_role("link", name="Item doomed").click()
    tab("#delete").click()
    tab("#confirm").click()
    tab.page.reload()
    expect(tab("#pending p")).to_have_text(
        [
            f"Not done yet: {it}"
            for it in ("stopping “Hang on”", "renaming “Hang on”", "deleting “Item doomed”")
        ]
    )
    tab.audit("not-done-yet")
    go_online(tab)
    assert [(chat["title"], chat["activity"]) for chat in chats(server)] == [("Renamed", "idle")]


def test_what_was_not_done_offline_is_listed_until_it_is_done(visit, server):
    tab = visit(locale="en-GB")
    tab.ask("Item one")
    # No action grows old enough to be listed for its age.
    tab.page.clock.set_fixed_time(tab.page.evaluate("Date.now()") / 1000)
    tab.page.context.set_offline(True)
    held = []
    tab.page.route(
        "**/v1/conversations/*",
        lambda route: held.append(route) if route.request.method == "PATCH" else route.fallback(),
    )
    tab("#rename").click()
    tab("#new-title").fill("Renamed")
    tab.page.keyboard.press("Enter")
    expect(tab("#pending")).to_contain_text("renaming")
    tab.page.context.set_offline(False)
    expect(tab("#connection")).to_be_empty()
    expect(tab("#pending")).to_contain_text("renaming")
    while not held:
        tab.page.wait_for_timeout(50)
    held[0].continue_()
    expect(tab("#pending")).to_be_empty()
    assert [chat["title"] for chat in chats(server)] == ["Renamed"]
    # The list of chats may have been on its way as the network went.
    tab.complaints[:] = [line for line in tab.complaints if "ERR_INTERNET" not in line]


def test_a_new_chat_is_never_drawn_as_loading(visit):
    tab = visit()
    tab.page.add_init_script("""
        window.articles = 0;
        const count = () => articles += document.querySelectorAll("article").length;
        new MutationObserver(count).observe(document, {childList: true, subtree: true});
    """)
    tab.page.reload()
    expect(tab("#welcome")).to_be_visible()
    assert tab.page.evaluate("articles") == 0


@pytest.mark.parametrize("arrives", [False, True])
def test_a_question_that_is_stopped_offline_is_never_answered(visit, server, width, arrives):
    tab = visit(width)
    tab.page.route("**/v1/runs", lambda route: (arrives and route.fetch(), route.abort()))
    tab.send("Hang on")
    expect(tab("#connection")).not_to_be_empty()
    tab("#stop").click()
    go_offline(tab)
    tab.page.reload()
    tab.sees("#pending", "durdurma")
    go_online(tab)
    if arrives:
        tab.ended("cancelled")
    else:
        expect(tab("#message")).to_have_value("Hang on")
        assert chats(server) == []
    tab.forgive("409" if arrives else "400")


def test_an_unsent_new_chat_stays_in_view_and_is_sent_to_no_other(visit, server, width):
    server.post("/v1/runs", json={"input": "Item older"})
    tab = visit(width, locale="en-GB")
    go_offline(tab)
    tab.send("Item unsent")
    tab.sidebar().get_by_role("link", name="Item older").click()
    tab.ended()
    tab.page.reload()
    expect(tab.sidebar().locator("h2").first).to_have_text("Not sent yet")
    tab.audit("unsent")
    tab.page.get_by_role("link", name="Item unsent").click()
    expect(tab(".unsent .question p")).to_have_text("Item unsent")
    go_online(tab)
    expect(tab.ended()).to_contain_text("On Item unsent")
    assert f"chat={chats(server)[0]['id']}" in tab.page.url and len(chats(server)) == 2


def test_a_turn_from_another_device_is_shown_in_its_place(visit, server, width):
    tab = visit(width)
    tab.ask("Item 1")
    other = visit(width)
    other.page.goto(tab.page.url)
    other.ended()
    other.ask("Item 2")
    tab.page.evaluate("""() => {
        window.orders = new Set();
        const note = () => orders.add([...document.querySelectorAll("article[data-status] .question p")].map(p => p.textContent.at(-1)).join(""));
        new MutationObserver(note).observe(document.body, {childList: true, subtree: true});
    }""")
    tab.send("Item 3")
    tab.ended(turns=3)
    assert {"123"} <= set(tab.page.evaluate("[...orders]")) <= {"1", "12", "123"}


def test_chats_are_searched_grouped_by_date_and_marked_while_they_run(visit, server, width):
    for question in ("Item Şarj ağı", "Hang about İzmir"):
        server.post("/v1/runs", json={"input": question})
    tab = visit(width, locale="en-GB")
    expect(tab.sidebar().locator(".mark")).to_have_count(1)
    expect(tab.sidebar().locator(".mark")).to_have_attribute("title", "Working")
    tab("#search").fill("SARJ agi")
    expect(tab("#chats a")).to_have_text(["Item Şarj ağı"])
    tab.audit("search")
    tab("#search").fill("nothing")
    expect(tab("#chats")).to_have_text("No chat has these words.")
    now = tab.page.evaluate("Date.now()") / 1000
    for days, period in (
        (1, "Yesterday"),
        (3, "The last seven days"),
        (40, re.compile(r"\w+ 20\d\d")),
    ):
        tab.page.clock.set_fixed_time(now + days * 86400)
        tab("#search").fill("izmir" if days == 3 else "")
        expect(tab("#chats h2")).to_have_text(period)
