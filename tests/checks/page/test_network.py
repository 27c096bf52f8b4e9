"""The chat page through reloads and a failing network: nothing is missing or doubled."""

import re

import pytest
from playwright.sync_api import expect

COUNTED = " ".join(map(str, range(1, 201)))


def assert_is_the_whole_demo(tab, server):
    turn = tab.ended()
    expect(turn.locator(".row[data-state=done] code")).to_have_text(
        ["web_search", "read_webpage", "create_document"]
    )
    expect(turn.locator(".markdown")).to_have_text(
        [
            "Tamam. Önce güncel kaynakları tarayacağım, sonra kısa bir Word özeti hazırlayacağım.",
            "Özet hazır. 2024'te 105.315 elektrikli otomobil satıldı.1",
        ]
    )
    expect(turn.locator(".file .name bdi")).to_have_text("EV pazarı özeti.docx")
    assert len(server.get("/v1/conversations").json()["items"]) == 1


def test_a_reload_in_the_middle_of_the_demo(visit, server):
    tab = visit()
    tab.send("Araştır")
    expect(tab(".row")).not_to_have_count(0)
    tab("#message").fill("yarım kalan")
    tab.page.reload()
    assert_is_the_whole_demo(tab, server)
    expect(tab("#message")).to_have_value("yarım kalan")


@pytest.mark.parametrize("width", [390, 1280])
def test_a_dropped_connection_in_the_middle_of_the_demo(visit, server, cable, width):
    tab = visit(width, base=cable.base)
    tab.send("Araştır")
    expect(tab(".row")).not_to_have_count(0)
    cable.cut()
    expect(tab("#connection")).to_have_text("Yeniden bağlanılıyor…")
    expect(tab("article")).to_have_attribute("data-status", "running")
    tab.audit("reconnecting")
    cable.is_cut = False
    assert_is_the_whole_demo(tab, server)
    expect(tab("#connection")).to_be_empty()
    tab.forgive("net::ERR_")


def test_a_sentence_survives_a_cut_a_reload_and_going_offline(visit, cable):
    tab = visit(base=cable.base)
    tab.send("Count")
    text = tab("article .markdown")
    expect(text).to_contain_text(" 10 ")
    cable.cut()
    expect(tab("#connection")).not_to_be_empty()
    cable.is_cut = False
    expect(tab("#connection")).to_be_empty()
    tab.page.reload()
    expect(text).to_contain_text(" 60 ")
    tab.page.context.set_offline(True)
    expect(tab("#connection")).not_to_be_empty()
    tab.page.context.set_offline(False)
    tab.ended()
    expect(text).to_have_text(COUNTED)
    tab.forgive("net::ERR_")


@pytest.mark.parametrize("stream", ["refused", "buffered"])
def test_it_polls_where_no_stream_can_be_had(visit, stream):
    tab, held = visit(), []
    answer = held.append if stream == "buffered" else lambda route: route.abort()
    tab.page.route("**/stream?*", lambda route: answer(route))
    with tab.page.expect_request("**/events?*wait=*"):
        tab.send("Count")
    tab.ended()
    expect(tab("article .markdown")).to_have_text(COUNTED)
    if stream == "refused":
        tab.forgive("net::ERR_")


def test_a_screen_reader_hears_of_calls_that_ended_between_two_polls(visit):
    tab = visit()

    def after_the_run(route):
        address = route.request.url.split("/events")[0]
        while route.fetch(url=address).json()["status"] == "running":
            tab.page.wait_for_timeout(200)
        route.continue_()

    tab.page.route("**/stream?*", lambda route: route.abort())
    tab.page.route("**/events?*", after_the_run)
    tab.ask("Araştır")
    expect(tab("#announcer")).to_contain_text(re.compile("Sayfalar okundu.*Doküman hazır"))
    tab.page.reload()
    tab.ended()
    expect(tab("#announcer")).to_be_empty()
    tab.forgive("net::ERR_")


def test_a_message_whose_reply_is_lost_starts_one_run(visit, server):
    tab = visit()

    def lose_reply(route):
        route.fetch()
        route.abort()

    tab.page.route("**/v1/runs", lose_reply)
    tab.send("Araştır")
    expect(tab("#connection")).not_to_be_empty()
    tab.page.unroute_all(behavior="wait")
    tab.page.reload()
    assert_is_the_whole_demo(tab, server)
    tab.forgive("net::ERR_")


def test_a_refused_message_returns_to_the_box(visit, serve):
    strict = serve(MORATUS_MAX_ACTIVE_RUNS="1")
    strict.post("/v1/runs", json={"input": "Hang"}).raise_for_status()
    tab = visit(base=strict.base_url)
    tab.send("Bir şey daha")
    expect(tab("#notice")).to_contain_text("çok fazla istek")
    expect(tab("#message")).to_have_value("Bir şey daha")
    tab.audit("refused")
    tab.forgive("429")
