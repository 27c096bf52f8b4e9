"""What a user does on the chat page, in Chromium, at a phone's width and a laptop's."""

import re

import docx
import pytest
from playwright.sync_api import expect

QUESTION = "Türkiye'deki elektrikli araç pazarını araştırıp kısa bir Word özeti hazırlar mısın?"
ROWS = [
    "Web araması tamamlandı web_search · 12 kaynak",
    "Sayfalar okundu read_webpage · 6 sayfa",
    "Doküman hazır create_document · EV pazarı özeti.docx",
]
KEPT_KEY = "localStorage.getItem('key')"
both_widths = pytest.mark.parametrize("width", [390, 1280])


@both_widths
def test_the_demo(visit, width):
    tab = visit(width)
    expect(tab.page.get_by_placeholder("Mesajınızı yazın")).to_be_visible()
    tab.audit("empty")
    tab("#ideas button").first.click()
    expect(tab("#message")).to_have_value(QUESTION)
    tab("#send").click()
    turn = tab.ended()
    expect(turn.locator(".row .line")).to_have_text(ROWS)

    expect(tab("#file-name")).to_have_text("EV pazarı özeti.docx")
    preview = tab.page.frame_locator("#preview iframe")
    expect(preview.get_by_role("cell", name="30.093")).to_be_visible()
    tab.audit("document")
    with tab.page.expect_download() as saving:
        tab("#download").click()
    assert saving.value.suggested_filename == "EV pazarı özeti.docx"
    assert "105.315" in docx.Document(saving.value.path()).element.xml

    tab("#close-panel").click()
    with tab.page.expect_popup() as opening:
        turn.locator("a.citation").click()
    assert opening.value.url.endswith("/haber/1")
    opening.value.close()
    tab.audit("answer")
    turn.locator("summary").first.click()
    expect(turn.locator(".row .sources li")).to_have_count(12)
    expect(turn.locator(".row pre")).to_contain_text('"max_results": 12')
    tab.audit("open-row")
    expect(turn.locator("summary").first).to_be_in_viewport()


@both_widths
def test_an_edit_is_a_new_version_with_its_warning(visit, width):
    tab = visit(width)
    tab.ask(QUESTION)
    tab("#close-panel").click()
    turn = tab.ask("Edit the interval")
    preview = tab.page.frame_locator("#preview iframe").locator("body")
    expect(preview).to_contain_text("her 37 günde bir")
    expect(tab("#versions option")).to_have_text(["Sürüm 1 · DOCX", "Sürüm 2 · DOCX"])
    tab.audit("versions")
    tab("#versions").select_option(index=0)
    expect(preview).to_contain_text("üç ayda bir")
    tab.page.reload()
    expect(preview).to_contain_text("üç ayda bir")
    tab("#close-panel").click()
    expect(turn.locator(".warnings")).to_contain_text("“4.812”: Bu sayı")
    tab.audit("warning")


@both_widths
def test_stop_ends_a_reply_or_a_tool_and_the_chat_goes_on(visit, width):
    tab = visit(width, locale="en-GB")
    tab.send("Hang on")
    expect(tab("article .markdown")).to_have_text("Starting to think.")
    tab("#stop").click()
    expect(tab.ended("cancelled")).to_contain_text("Stopped.")
    tab.send("Wait for the search")
    expect(tab(".row[data-state=running] .i-spinner")).to_be_visible()
    tab.audit("running")
    tab("#stop").click()
    expect(tab.ended("cancelled", 2).locator(".row")).to_have_attribute("data-state", "cancelled")
    tab.audit("stopped")
    expect(tab.ask("Table of brands").locator("table")).to_be_visible()


@both_widths
def test_a_failed_tool_and_a_failed_run_say_why(visit, width):
    tab = visit(width, locale="en-GB")
    turn = tab.ask("Fail to search")
    expect(turn.locator(".row[data-state=failed]")).to_have_count(2)
    for summary in turn.locator("summary").all():
        summary.click()
    expect(turn.locator(".failure")).to_contain_text(["outside service", "incomplete or wrong"])
    tab.audit("failed-tool")
    expect(tab.ask("Refuse this", "failed")).to_contain_text("out of credit")
    tab.audit("failed-run")
    tab.page.get_by_role("button", name="Try again").click()
    tab.ended("failed", 3)


@both_widths
def test_markdown_in_the_dark(visit, width):
    tab = visit(width, locale="en-GB", color_scheme="dark")
    turn = tab.ask("Table of brands")
    expect(turn.locator(".markdown h3")).to_have_text("Charging in brief")
    expect(turn.locator(".markdown")).to_contain_text("R&D spending > 5%")
    expect(turn.locator("ol ul li")).to_have_text(["at home", "on the road"])
    expect(turn.locator(".cited li")).to_have_count(2)
    tab.audit("markdown-dark")
    recalled = tab.ask("Recall it").locator("a.citation")
    expect(recalled).to_have_attribute("href", re.compile("/haber/2$"))


@both_widths
def test_chats_are_listed_renamed_and_deleted(visit, server, width):
    for number in range(45):
        server.post("/v1/runs", json={"input": f"Recall {number}"}).raise_for_status()
    tab = visit(width)
    if width < 500:
        tab("#show-chats").click()
    expect(tab("#chats a")).to_have_count(40)
    tab.audit("chats")
    tab.page.get_by_role("button", name="Daha fazla göster").click()
    tab.page.get_by_role("link", name="Recall 0", exact=True).click()
    expect(tab(".question p")).to_have_text("Recall 0")
    tab("#rename").click()
    tab("#new-title").fill("Şarj notları")
    tab.audit("rename")
    tab.page.keyboard.press("Enter")
    expect(tab("#title")).to_have_text("Şarj notları")
    tab("#delete").click()
    tab.audit("delete")
    tab("#confirm").click()
    expect(tab("#welcome")).to_be_visible()
    expect(tab("#chats")).not_to_contain_text("Şarj notları")
    assert len(server.get("/v1/conversations?limit=100").json()["items"]) == 44


@both_widths
def test_signing_in_and_out(visit, key, width):
    tab = visit(width, signed_in=False)
    tab("#key").fill("not-the-right-key-at-all")
    tab.page.keyboard.press("Enter")
    expect(tab("#sign-in-error")).to_have_text("Bu anahtar geçerli değil.")
    tab.forgive("401")
    tab.audit("sign-in")
    tab("#sign-in [data-action=language]").click()
    expect(tab("html")).to_have_attribute("lang", "en")
    tab.page.get_by_label("API key").fill(f" {key} ")
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_placeholder("Write your message")).to_be_visible()
    if width < 500:
        tab("#show-chats").click()
    tab("#sign-out").click()
    expect(tab("#sign-in")).to_be_visible()
    assert tab.page.evaluate(KEPT_KEY) is None and key not in tab.page.url


def test_a_link_does_not_swap_the_key_unasked(visit, server, key):
    tab = visit()
    assert key not in tab.page.url
    tab.page.goto(f"{server.base_url}#key=the-key-of-someone-else")
    expect(tab("#sign-in")).to_be_visible()
    assert tab.page.evaluate(KEPT_KEY) == key


def test_the_keyboard_alone_does_the_demo_and_a_screen_reader_is_told(visit):
    tab = visit()
    keys = tab.page.keyboard
    keys.type("Araştır")
    keys.press("Shift+Enter")
    keys.type("lütfen")
    keys.press("Enter")
    expect(tab.ended().locator(".question p")).to_have_js_property("innerText", "Araştır\nlütfen")
    expect(tab("#announcer")).to_contain_text(re.compile("Doküman hazır.*Özet hazır"))
    keys.press("Escape")
    expect(tab("#panel")).to_be_hidden()
    for _ in range(15):
        if not tab(".file .open:focus").count():
            keys.press("Shift+Tab")
    keys.press("Enter")
    expect(tab("#panel")).to_be_focused()
    keys.press("Escape")
    expect(tab(".file .open")).to_be_focused()


def test_the_chosen_theme_is_kept(visit):
    tab = visit()
    background = "getComputedStyle(document.documentElement).backgroundColor"
    light = tab.page.evaluate(background)
    tab("#theme").click()
    tab.page.reload()
    tab.ask(QUESTION)
    assert tab.page.evaluate(background) != light
    expect(tab.page.frame_locator("#preview iframe").locator("table")).to_be_visible()
    tab.audit("document-dark")
