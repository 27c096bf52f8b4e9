"""Charts in answers, and the choice of a template."""

import json
import os
from pathlib import Path

from playwright.sync_api import expect

TEMPLATE = Path(os.environ["MORATUS_TEST_DATA"], "office/templates/unhcr.docx")
LABELS = ["<img src=x>", "Ege", "İç Anadolu", "Güneydoğu Anadolu"]
SALES = {"name": "Satış", "values": [291775, 65600, None, -12000]}
RENTALS = {"name": "Kiralama", "values": [91775, 35600, 20000, 4000]}
MARGIN = {"name": "Marj", "values": [12.5, 8, 9, 3], "type": "line", "axis": "secondary"}
CHARTS = [
    {"type": "bar", "series": [SALES, MARGIN]},
    {"type": "bar", "series": [SALES, RENTALS], "stacked": True, "horizontal": True},
    {"type": "pie", "series": [RENTALS]},
    {"type": "radar", "series": [RENTALS]},
]


def test_a_chart_in_an_answer_is_drawn_and_a_broken_one_stays_code(visit):
    charts = (json.dumps(it | {"title": "Bölgeler", "labels": LABELS}) for it in CHARTS)
    tab = visit(390)
    turn = tab.ask("Item one\n\n" + "\n\n".join(f"```chart\n{it}\n```" for it in charts))
    expect(turn.locator("figure.chart")).to_have_count(3)
    expect(turn.locator(".markdown pre")).to_contain_text("radar")
    first = turn.locator("figure.chart").first
    first.locator("summary").click()
    expect(first.locator("table")).to_contain_text("291.775")
    expect(first.locator("table")).to_contain_text(LABELS[0])
    # Just before twelve o'clock is the last slice.
    last = turn.locator("svg.pie path").last
    assert last.evaluate("it => it.isPointInFill(new DOMPoint(-0.01, -0.9))")
    expect(last).to_have_css("stroke", "none")
    tab.audit("charts")


def test_a_pie_of_percentages_that_are_no_whole_is_drawn_as_bars(visit):
    tab = visit()
    for values, pies in (([40, 35], 0), ([60, 40], 1)):
        series = [{"name": "Pay (%)", "values": values}]
        chart = json.dumps({"type": "pie", "labels": ["A", "B"], "series": series})
        turn = tab.ask(f"Item one\n\n```chart\n{chart}\n```")
        expect(turn.locator("figure.chart")).to_have_count(1)
        expect(turn.locator("svg.pie")).to_have_count(pies)


def test_a_chosen_template_goes_with_each_message_until_it_is_removed(visit, server):
    tab = visit(390)
    tab("#attach").click()
    tab.audit("origins")
    assert tab("#origins").evaluate("it => it.scrollWidth <= it.clientWidth")
    with tab.page.expect_file_chooser() as chooser:
        tab("#from-template").click()
    chooser.value.set_files(TEMPLATE)
    expect(tab("#templates")).to_contain_text("unhcr")
    tab.page.reload()
    expect(tab("#templates")).to_contain_text("unhcr")
    tab.audit("template")

    def sent():
        with tab.page.expect_request(
            lambda it: it.method == "POST" and "/v1/runs" in it.url
        ) as request:
            tab.ask("Item one")
        return request.value.post_data_json.get("templates")

    assert [server.get(f"/v1/files/{id}").json()["name"] for id in sent()] == ["unhcr.docx"]
    tab.button("unhcr.docx").click()
    assert not sent()
