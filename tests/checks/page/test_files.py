"""Documents and media: their warnings and versions are in view, and their links keep working."""

import json
import re

import pytest
from playwright.sync_api import expect
from test_chat import QUESTION

LINK = re.compile(r"/files/chat_")


@pytest.fixture
def server(serve, engine_settings):
    return serve(**engine_settings)


def test_a_warning_comes_first_and_an_old_version_says_so(visit, width):
    tab = visit(width, locale="en-GB")
    tab.ask(QUESTION)
    bookmark = tab.page.url
    tab("#close-panel").click()
    tab.ask("Edit the interval")
    tab.sees("#file-notes", "No cited source has this figure")
    tab.audit("panel-warning")
    tab.page.keyboard.press("Escape")
    expect(tab(".replaced:visible")).to_have_count(1)
    expect(tab(".outcome").last.locator("> *").first).to_have_class("warnings")

    later = visit(width, locale="en-GB")
    later.page.goto(bookmark)
    later.sees("#file-notes", "Replaced by a newer version")
    preview = later.page.frame_locator("#preview iframe").locator("body")
    expect(preview).to_contain_text("üç ayda bir")
    later.audit("old-version")
    assert later.page.url == bookmark
    later.button("Open the newest").click()
    expect(preview).to_contain_text("her 37 günde bir")
    later.page.go_back()
    expect(later("#panel")).to_be_hidden()


def test_a_document_opens_by_itself_only_when_new_and_when_no_other_is_being_read(
    visit, server, width
):
    tab = visit(width, locale="en-GB")
    tab.ask(QUESTION)
    expect(tab("#file-name")).to_have_text("EV pazarı özeti.docx")
    reading = tab.page.url
    chat = server.get("/v1/conversations").json()["items"][0]["id"]
    # The page asks for the sources after a run's end, so the panel may be closed before it is done.
    held = []
    tab.page.route(
        re.compile(r"/v1/runs/run_\w+_2$"),
        lambda route: (
            held.append(route) if "prefer" in route.request.headers else route.continue_()
        ),
    )
    tab("#message").evaluate("box => { box.value = 'Correct it'; box.form.requestSubmit() }")
    expect(tab(".file .name bdi")).to_have_text(
        ["EV pazarı özeti.docx", "Sales.docx", "Sales.docx"]
    )
    expect(tab("article").last).to_have_attribute("data-status", "completed")
    expect(tab(".file").nth(1).locator(".replaced")).not_to_have_attribute("hidden", "")
    assert tab.page.url == reading
    tab.page.go_back()
    expect(tab("#panel")).to_be_hidden()
    while not held:
        tab.page.wait_for_timeout(50)
    with tab.page.expect_request(re.compile(r"/v1/conversations(\?|$)")):
        held.pop().continue_()
    expect(tab("#panel")).to_be_hidden()

    later = visit(width)
    later.page.goto(f"{server.base_url}#/chat={chat}")
    later.ended(turns=2)
    expect(later("#panel")).to_be_hidden()


def test_a_failed_preview_or_download_is_told_and_can_be_tried_again(visit, width):
    tab = visit(width, locale="en-GB")
    tab.page.route(LINK, lambda route: route.fulfill(status=503, body="<Error>SlowDown</Error>"))
    tab.ask(QUESTION)
    tab.sees("#preview", "The preview could not be loaded.")
    tab("#download").click()
    expect(tab("#download")).to_have_attribute("aria-busy", "true")
    tab.sees("#notice", "The file could not be downloaded.")
    tab.audit("file-failed")
    tab.page.unroute_all(behavior="wait")
    with tab.page.expect_download() as saving:
        tab("#notice button").click()
    assert saving.value.suggested_filename == "EV pazarı özeti.docx"
    expect(tab("#notice")).to_be_empty()
    tab("#preview button").click()
    expect(tab.page.frame_locator("#preview iframe").locator("table")).to_be_visible()
    tab.page.context.set_offline(True)
    tab.sees("#connection", "Reconnecting")
    tab.complaints[:] = [line for line in tab.complaints if "ERR_INTERNET" not in line]
    tab.forgive("503")


def test_media_outlast_a_failed_request_and_an_expired_link(visit, width):
    tab, seen, expired = visit(width, locale="en-GB"), set(), set()

    def answer(route):
        url = route.request.url
        key, is_first = url.split("?")[0], url.split("?")[0] not in seen
        seen.update([key, url])
        route.fulfill(status=503) if is_first or url in expired else route.continue_()

    tab.page.route(re.compile(r"/files/chat_.*attachment"), answer)
    tab.ask("Launch our bay tour.")
    tab("#close-panel").click()
    expect(tab(".media img")).to_have_js_property("naturalWidth", 640)
    for player in (tab("video"), tab("audio")):
        expect(player).to_have_js_property("readyState", 4)
    tab(".picture").click()
    assert tab("#picture-dialog img").bounding_box()["width"] == width
    tab.audit("picture")
    tab.page.keyboard.press("Escape")

    tab.page.wait_for_timeout(1000)
    expired.update(seen)
    tab.page.clock.set_fixed_time(tab.page.evaluate("Date.now()") / 1000 + 16 * 60)
    tab("video").evaluate(
        """it => {
            window.playedFrom = [];
            it.addEventListener("playing", () => playedFrom.push(it.currentTime));
            [it.currentTime, it.muted] = [3, true];
            it.play().catch(() => {});
        }"""
    )
    expect(tab("video")).to_have_js_property("ended", True)
    assert tab("video").get_attribute("src") not in expired
    assert min(tab.page.evaluate("playedFrom")) > 2.5
    tab.forgive("503")


def test_a_charts_words_can_be_read(visit, width):
    tab = visit(width)
    chart = {
        "type": "bar",
        "labels": ["2023", "2024"],
        "series": [{"name": "Adet", "values": [6, 9]}],
    }
    document = {"title": "Satış", "markdown": f"```chart\n{json.dumps(chart)}\n```"}
    tab.ask(f"Use create_document {json.dumps(document)}")
    words = tab.page.frame_locator("#preview iframe").locator("svg text")
    expect(words.first).to_be_attached()
    sizes = "all => all.map(it => parseFloat(getComputedStyle(it).fontSize) * it.getScreenCTM().a)"
    assert min(words.evaluate_all(sizes)) >= 10
