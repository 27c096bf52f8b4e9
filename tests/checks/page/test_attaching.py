"""Files that go with a message."""

import os
from pathlib import Path

from playwright.sync_api import expect

FILES = Path(os.environ["MORATUS_TEST_DATA"], "office/files")
NOTE = {"name": "<b>not</b>.txt", "mimeType": "text/plain", "buffer": b"Mersin: 810"}
HAND_OVER = """(target, kind) => {
  const data = new DataTransfer();
  data.items.add(new File(["Samsun: 365"], `${kind}.txt`));
  const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
  target.dispatchEvent(new (kind === "drop" ? DragEvent : ClipboardEvent)(kind, options));
}"""


def uploaded(tab, count):
    expect(tab("#attachments li")).to_have_count(count)
    expect(tab("#attachments progress")).to_have_count(0)


def test_a_file_is_attached_cited_opened_picked_again_and_deleted(visit, width):
    tab = visit(width)
    tab("#attach").click()
    expect(tab("#earlier-files")).to_have_text("Henüz dosyanız yok.")
    expect(tab("#from-camera")).to_be_visible(visible=width < 500)
    with tab.page.expect_file_chooser() as chooser:
        tab("#from-device").click()
    chooser.value.set_files(FILES / "ducks.ods")
    uploaded(tab, 1)
    tab.page.reload()
    uploaded(tab, 1)
    tab.audit("attached")
    turn = tab.ask("Look")
    expect(turn.locator(".attached")).to_contain_text("ducks.ods")
    expect(tab("#attachments")).to_be_hidden()
    tab.audit("file-cited")
    turn.locator(".citation").click()
    expect(tab("#preview table")).to_contain_text("2019120")
    tab.audit("file-opened")
    with tab.page.expect_download() as download:
        tab("#download").click()
    assert Path(download.value.path()).read_bytes() == (FILES / "ducks.ods").read_bytes()
    tab("#close-panel").click()

    tab("#attach").click()
    tab("#earlier-files .open").click()
    uploaded(tab, 1)
    tab("#attach").click()
    expect(tab("#earlier-files .open")).to_be_visible()
    tab.audit("earlier-files")
    tab.button("Sil: ducks.ods").click()
    tab("#confirm").click()
    expect(tab("#earlier-files li")).to_have_count(0)
    uploaded(tab, 0)


def test_drop_paste_and_camera_attach_and_a_bad_file_says_why(visit):
    tab = visit(390)
    tab("#camera").set_input_files(FILES / "exif-rotated.jpg")
    tab("#scroller").evaluate(HAND_OVER, "drop")
    tab("#message").evaluate(HAND_OVER, "paste")
    tab("#device-files").set_input_files([NOTE, {**NOTE, "name": "boş.pdf", "buffer": b""}])
    uploaded(tab, 5)
    turn = tab.ask("Look")
    expect(turn.locator(".row[data-state=done]")).to_have_count(4)
    expect(turn.locator(".row[data-state=failed]")).to_contain_text("boş.pdf")
    tab.sees(".row .failure", "Dosya boş.")
    tab.audit("bad-file")
    turn.locator(".attached button").first.click()
    expect(tab("#preview img")).to_have_js_property("naturalWidth", 1800)


def test_an_upload_outlasts_a_lost_reply_and_a_dead_link(visit, server):
    tab, held = visit(), []
    tab.page.route("**/v1/files", lambda route: (route.fetch(), route.abort()), times=1)
    tab.page.route("**/incoming?*", lambda route: held.append(route), times=1)
    with tab.page.expect_request("**/incoming?*"):
        tab("#device-files").set_input_files(NOTE)
    expect(tab("#attachments progress")).to_be_visible()
    tab.send("Look")
    tab.sees("#notice", "yüklenmesini bekleyin")
    held[0].abort()
    uploaded(tab, 1)
    tab("#send").click()
    expect(tab.ended().locator(".row")).to_have_attribute("data-state", "done")
    assert server.get("/v1/me").json()["usage"]["upload_bytes"] == len(NOTE["buffer"])
    tab.forgive("ERR_FAILED")


def test_a_file_that_is_too_large_holds_the_message_until_it_is_removed(visit, tmp_path):
    with (tmp_path / "film.mp4").open("wb") as file:
        file.truncate(51 << 20)
    tab = visit()
    tab("#device-files").set_input_files(tmp_path / "film.mp4")
    tab.sees("#attachments", "en fazla 50 MB")
    tab.send("Look")
    tab.sees("#notice", "yüklenemeyen dosyaları kaldırın")
    tab.button("Kaldır: film.mp4").click()
    tab("#send").click()
    tab.ended()
