"""The document, figure or draft that the page shows is the one that is meant."""

import json
import re

import pytest
from playwright.sync_api import expect
from test_attaching import NOTE, uploaded
from test_dialect import PAGE


def echoed(tab, markdown):
    """The answer repeats it, with a file as source 1."""
    tab("#device-files").set_input_files(NOTE)
    uploaded(tab, 1)
    return tab.ask(f"Item one\n\n{markdown}")


def chart(kind, name, values):
    series = [{"name": name, "values": values}]
    written = {"type": kind, "labels": list("ABC"[: len(values)]), "series": series}
    return f"```chart\n{json.dumps(written)}\n```"


def test_the_panel_keeps_no_document_of_an_answer_that_was_replaced(visit):
    tab = visit(locale="en-GB")
    turn = tab.ask("Correct it")
    expect(tab("#panel")).to_be_visible()
    turn.get_by_role("button", name="Answer again").click()
    expect(tab(".arrows")).to_have_text("2 / 2")
    cards = tab.ended().locator(".file .open")
    expect(cards).to_have_count(2)
    made = cards.evaluate_all("all => all.map(it => it.dataset.file)")
    expect(tab.page).to_have_url(re.compile(f"file=({'|'.join(made)})$"))


def test_a_document_that_a_later_turn_makes_again_replaces_the_open_one(visit):
    tab = visit(locale="en-GB")
    tab.ask("Correct it")
    tab(".file .open").last.click()
    tab.ask("Correct it")
    expect(tab(".replaced:visible")).to_have_count(3)
    expect(tab("#file-notes")).to_contain_text("Replaced by a newer version")


@pytest.mark.parametrize(
    "rows",
    [("1 | 40", "2 | 2"), ("Q3 | 7", "Q4 | 4")],
)
def test_a_mark_is_on_the_value_and_not_on_its_rows_label(visit, rows):
    table = "| When | Stores |\n|---|---|\n" + "".join(f"| {row}[^1] |\n" for row in rows)
    turn = echoed(visit(), table)
    expect(turn.locator("td:last-child .figure")).to_have_count(2)
    expect(turn.locator("td:first-child .figure")).to_have_count(0)


def test_the_evidence_names_a_figure_as_the_answer_shows_it(visit):
    text = "Margin was -3.2% on 15-20 stores, or -$410.[^1]\n\n"
    tab = visit()
    turn = echoed(tab, text + chart("bar", "Price", [4.125, -7.5]))
    expect(turn.locator("button.figure")).to_have_count(6)
    for at, title in enumerate(["-3.2%", "15", "20", "-$410", "4,125", "-7,5"]):
        turn.locator("button.figure").nth(at).dispatch_event("click")
        expect(tab("#figure-title")).to_have_text(title)
        tab.page.keyboard.press("Escape")
        expect(tab("#figure-dialog")).to_be_hidden()


def test_another_tab_wipes_no_draft(visit):
    tab = visit()
    other = type(tab)(tab.page.context.new_page())
    other.page.goto(tab.page.url)
    expect(other("#turns")).to_have_attribute("aria-busy", "false")
    tab("#device-files").set_input_files(NOTE)
    uploaded(tab, 1)
    tab("#message").fill("A long draft")
    other.ask("Item one")
    tab.page.reload()
    expect(tab("#message")).to_have_value("A long draft")
    uploaded(tab, 1)


@pytest.mark.parametrize("values", [[49.6, 40, 7.6], [99.6, 0.3, 0.1]])
def test_a_pie_of_percentages_gives_them_as_written(visit, values):
    turn = visit(locale="en-GB").ask("Item one\n\n" + chart("pie", "Share (%)", values))
    told = [f"{label} {value}%" for label, value in zip("ABC", values, strict=True)]
    expect(turn.locator(".legend span")).to_have_text(told)


def test_a_number_is_not_cut_short_and_keeps_all_its_digits(visit):
    page = visit().page
    page.route(
        "**/source/**",
        lambda route: route.fulfill(path=PAGE / route.request.url.split("/source/")[1]),
    )
    shown = page.evaluate("""async () => {
        const {shortened} = await import("/source/js/core/dom.js");
        const {parseJson, printValue} = await import("/source/js/core/json.js");
        return [shortened("Sold 1,250,000 cars", 10), printValue(parseJson("9007199254740993"))];
    }""")
    assert shown == ["Sold …", "9007199254740993"]
