"""The user is told what happened, in their own language."""

import json
import re
import subprocess
from pathlib import Path

from playwright.sync_api import expect

CODES = set(
    re.findall(
        r"^\| (?:\d+ )?`(\w+)`",
        (Path(__file__).parents[3] / "docs/errors.md").read_text(),
        re.MULTILINE,
    )
)
ENGLISH = re.compile(
    r"MORATUS_|\b(the|is|was|not|of|and|for|this|be|must|has|check)\b", re.IGNORECASE
)
# What a user would read: not a call's own arguments, its name, or the scripted model's echo.
SAID = ".row .label, .row .detail bdi, .problem, .badge, .caption, .ending > :not(.cited), #notices"


def assert_is_turkish(tab):
    said = tab(SAID).all_text_contents()
    assert not [text for text in said if ENGLISH.search(text) or "_" in text]


def shown_codes(tab):
    return set(tab(".problem").evaluate_all("all => all.map(it => it.dataset.code)"))


def test_real_failures_and_warnings_are_told_in_turkish(
    visit, serve, engine_settings, mock_settings, width
):
    server, site = serve(**engine_settings), mock_settings["MORATUS_SEARCH_URL"].rstrip("/")
    faulty = "Bir[^a] [iki](javascript:x) \u0007\n\n| a |\n|---|\n| 1 | 2 |\n\n[^b]: not"
    calls = [
        ("nothing", {}),
        ("web_search", {"max_results": 99}),
        ("web_search", {"query": "outage"}),
        ("read_webpage", {"urls": ["http://10.0.0.1/"]}),
        ("read_webpage", {"urls": [f"{site}/haber/1", *(f"{site}/yok/{n}" for n in range(4))]}),
        ("create_document", {"title": "Bir", "markdown": "Kaynak[^77]"}),
        ("create_document", {"title": "Bir", "markdown": "Söz.\n\n" * 400, "max_pages": 1}),
        ("create_document", {"title": "Bir", "markdown": faulty, "format": "xlsx", "max_pages": 1}),
        ("edit_document", {"file_id": "file_1", "edits": [{"find": "a", "replace": "b"}]}),
        ("generate_image", {"prompt": "Filtered"}),
        ("generate_image", {"prompt": "Script"}),
    ]
    tab = visit(width, base=server.base_url)
    for name, arguments in calls:
        if tab.ask(f"Use {name} {json.dumps(arguments)}").locator(".file").count():
            tab("#close-panel").click()
    tab.ask("Refuse", "failed")
    tab("details").evaluate_all("all => all.forEach(it => { it.open = true })")
    expect(tab(".row pre")).to_have_count(len(calls))
    assert len(shown_codes(tab)) >= 14, shown_codes(tab)
    assert_is_turkish(tab)
    partial = tab(".row").filter(has_text="1/5 sayfa")
    expect(partial.locator("summary > svg").first).to_have_class("i-alert")
    tab.audit("failures")


def test_every_code_is_told_in_turkish_wherever_it_can_stand(visit, binaries, width):
    words = json.loads(subprocess.check_output([binaries / "testkit", "words", *CODES]))
    tab = visit(width)
    tab.ask("Item one")

    def with_every_code(route):
        page = route.fetch().json()
        [run] = page["items"]
        chain = [run]
        for each in words["errors"]:
            failed = {"id": each["code"], "status": "failed", "error": each}
            chain.insert(0, run | failed | {"parent_run_id": chain[0]["id"]})
        row = {
            "type": "tool",
            "call_id": "a",
            "name": "a",
            "state": "done",
            "label": "Hazır",
            "detail": "",
        }
        run["items"] = [row | {"warnings": words["warnings"]}]
        route.fulfill(json=page | {"items": chain})

    tab.page.route("**/conversations/*/runs", with_every_code)
    tab.page.reload()
    tab.ended("failed", len(words["errors"]) + 1)
    assert shown_codes(tab) == CODES
    assert_is_turkish(tab)

    refusals = [each for each in words["errors"] if each["code"] != "unauthorized"]
    for error in refusals[: None if width > 500 else 3]:
        tab.page.route(
            "**/v1/runs",
            lambda route, _, error=error: route.fulfill(status=400, json={"error": error}),
            times=1,
        )
        tab("#message").evaluate("box => { box.value = 'Bir'; box.form.requestSubmit() }")
        expect(tab("#notice span")).to_have_text(
            f"Yapılamadı: “Bir” mesajını gönderme. {error['user_message']}"
        )
    tab.forgive("400")


def test_a_silent_model_is_waited_for_in_words(visit, width):
    tab = visit(width)
    tab.page.clock.install()
    tab.send("Silent")
    expect(tab("article[data-status=running] .working")).to_be_visible()
    tab.page.clock.run_for(15_100)
    tab.sees(".ending", "Model hâlâ bekleniyor")


def test_a_stopped_turn_can_be_copied_and_tried_again_and_a_copy_has_all_of_a_turn(visit, width):
    tab = visit(width, locale="en-GB", permissions=["clipboard-read", "clipboard-write"])
    tab.ask("Think twice")
    tab.button("Copy the answer").click()
    expect(tab("#announcer")).to_contain_text("Copied")
    copied = tab.page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("And another.\n\nFound.[^1]\n\n[^1]: http")
    tab.send("Hang on")
    expect(tab("article").last).to_contain_text("Starting to think.")
    tab("#stop").click()
    stopped = tab.ended("cancelled", 2)
    expect(stopped.locator(".ending").get_by_role("button")).to_have_count(2)
    stopped.get_by_role("button", name="Try again").click()
    expect(tab("article[data-status=running]")).to_contain_text("Hang on")


def test_a_long_question_is_folded_its_title_can_be_kept_and_the_box_is_one_key_away(visit, width):
    tab = visit(width, locale="en-GB")
    question = tab.ask("Recall " + "a long question " * 200 + "END").locator(".question")
    expect(question).not_to_contain_text("END")
    tab.audit("folded")
    tab.button("Show all").click()
    expect(question).to_contain_text("END")
    tab("#rename").click()
    with tab.page.expect_response(lambda reply: reply.request.method == "PATCH" and reply.ok):
        tab.page.keyboard.press("Enter")
    assert tab("#app button").first.get_attribute("id") == "skip"
    tab("#skip").focus()
    tab.sees("#skip", "Go to the message box")
    tab.page.keyboard.press("Enter")
    expect(tab("#message")).to_be_focused()
