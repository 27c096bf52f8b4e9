"""The whole job of a batch, from a messy Turkish workbook to its results."""

import io
import os
import shutil
import subprocess

import openpyxl
from lists import messy_workbook
from playwright.sync_api import expect

DROP = """bytes => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], "Rakipler.xlsx"));
  const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
  document.getElementById("choose-list").dispatchEvent(drop);
}"""


def downloaded(tab, folder, name):
    with tab.page.expect_download() as download:
        tab.button("Excel dosyası").click()
    download.value.save_as(folder / name)
    subprocess.run(["ooxml-validator", folder / name], check=True, capture_output=True)
    if pictures := os.environ.get("MORATUS_SCREENSHOTS"):
        shutil.copy(folder / name, pictures)
    return openpyxl.load_workbook(folder / name)


def test_a_sheet_is_dropped_tried_run_retried_compared_and_scheduled(
    visit, server, width, tmp_path
):
    tab, saved = visit(width, timezone_id="Europe/Istanbul"), io.BytesIO()
    messy_workbook().save(saved)
    tab.sidebar().locator("#show-batches").click()
    tab.page.evaluate(DROP, list(saved.getvalue()))
    for words, column in [("Araştır: ", "Marka"), (", ", "Şehir"), (", bütçe ", "Bütçe")]:
        tab("#batch-template").press_sequentially(words)
        tab("#batch-columns").get_by_role("button", name=column).click()
    expect(tab("#batch-preview")).to_contain_text("Araştır: Tesla, İstanbul, bütçe ₺1.250,00")
    expect(tab("#batch-preview")).to_contain_text("Gizli ya da filtrelenmiş 1 satır")
    for name, kind in [("Satış adedi", "Sayı"), ("Şarj ağı", "Metin")]:
        tab.button("Alan ekle").click()
        tab.page.keyboard.type(name)
        tab("#batch-fields select").last.select_option(label=kind)
    expect(tab("#attachments li")).to_have_count(0)
    tab.audit("batch-setup")

    tab.button("5 satır dene").click()
    state, items = tab("#batch-state"), tab("#batch-items > li")
    expect(state).to_contain_text("tahmin: 7 satır")
    expect(state.locator(".state")).to_have_text("Tamamlandı")
    expect(items.locator(".state")).to_have_text(
        ["Tamamlandı", "Tamamlandı", "Uyarı var", "Başarısız", "Tamamlandı"]
    )
    expect(items.first).to_contain_text("30.093")
    tab.audit("batch-trial")
    items.first.get_by_role("button").click()
    expect(tab.ended()).to_contain_text("satışlarına bakıldı")

    tab.sidebar().locator("#show-batches").click()
    tab("#batch-actions").get_by_role("button", name="Tümünü çalıştır").click()
    expect(state).to_contain_text("7 / 7 · Başarısız: 1")
    tab.button("Başarısızları yeniden dene").click()
    expect(state).to_contain_text("1 / 1")
    results = downloaded(tab, tmp_path, "sonuç.xlsx")["Sonuçlar"]
    row = {title.value: cell for title, cell in zip(results[1], results[3], strict=True)}
    assert [row[it].value for it in ("Şehir", "Posta kodu", "Satış adedi")] == [
        "İstanbul",
        6100,
        11534,
    ]
    assert (results.max_row, row["Posta kodu"].number_format) == (8, "00000")
    assert (results["A7"].value, results["A7"].data_type) == ("=BMC", "s")

    tab.button("Yeniden çalıştır ve karşılaştır").click()
    expect(state).to_contain_text("7 / 7 · Başarısız: 1 · Değişen değer: 0")
    assert downloaded(tab, tmp_path, "fark.xlsx").active.title == "Değişiklikler"
    tab("#schedule").get_by_role("button").click()
    expect(tab("#batch-schedule")).to_contain_text("07:00")
    (schedule,) = server.get("/v1/schedules").json()["items"]
    assert (schedule["cron"], schedule["timezone"]) == ("0 7 * * 1", "Europe/Istanbul")
    tab.audit("batch-scheduled")
    tab.button("Geri").click()
    expect(tab("#earlier-batches li")).to_have_count(4)
    tab("#schedules").scroll_into_view_if_needed()
    tab.audit("batch-list")
    tab("#schedules").get_by_role("button", name="Zamanlamayı kaldır").click()
    expect(tab("#schedules")).to_be_empty()
