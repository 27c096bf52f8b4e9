"""Checked figures in an answer, on a card and in a preview."""

from playwright.sync_api import expect

COUNTS = "7 sayı denetlendi · 2 şüpheli · 1 atıfsız"


def test_each_figure_of_an_answer_and_a_preview_opens_its_quote(visit, width):
    tab = visit(width)
    turn = tab.ask("Markalar kaç araç sattı?")
    preview = tab.page.frame_locator("#preview iframe")
    expect(preview.locator(".figure.doubtful")).to_have_text(["30.093", "62.000"])
    preview.locator(".figure.doubtful").first.click()
    expect(preview.locator(".evidence:visible")).to_contain_text("Togg 30.093 adetle ilk sırada")
    tab.audit("preview-evidence")
    tab("#close-panel").click()

    expect(turn.locator(".file .figure-counts")).to_have_text(COUNTS)
    expect(turn.locator(".ending .figure-counts")).to_have_text(COUNTS)
    tab.page.reload()
    marks = tab(".markdown .figure")
    expect(marks).to_have_count(8)
    assert marks.evaluate_all("all => all.map(it => `${it.textContent} ${it.dataset.status}`)") == [
        "105.315 supported",
        "30.093 supported",
        "%28,6 calculated",
        "11.534 supported",
        "%11,0 calculated",
        "30.093 misplaced",
        "62.000 unsupported",
        "1 milyon uncited",
    ]
    tab.audit("figures")
    marks.nth(5).click()
    tab.sees("#evidence", "başka bir şey için")
    expect(tab("#evidence a")).to_have_text("Elektrikli araç haberi 1")
    tab.audit("figure-evidence")
    tab.page.keyboard.press("Escape")
    expect(marks.nth(5)).to_be_focused()
    marks.nth(2).click()
    tab.sees("#evidence", "30.093 / 105.315")


def test_an_answer_that_could_not_be_checked_says_so(visit):
    tab = visit()
    expect(tab.ask("Tangled").locator(".ending .warnings")).to_contain_text("denetlenemedi")
    tab.audit("unchecked")
