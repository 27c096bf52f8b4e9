"""A batch's webhook and workbook, as public libraries read them."""

import datetime
import io
import json
import queue
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import openpyxl
import pytest
from lists import messy_workbook
from standardwebhooks import Webhook, WebhookVerificationError

SCHEMA = {
    "type": "object",
    "properties": {
        "ceo": {"type": "string"},
        "revenue": {"type": "number"},
        "listed": {"type": "boolean"},
        "founded": {"type": "string", "format": "date"},
        "brands": {"type": "array", "items": {"type": "string"}},
    },
}


@pytest.fixture
def listener():
    """Turns the first webhook away, and keeps them all."""
    heard, statuses = queue.Queue(), iter([503])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.put((self.rfile.read(int(self.headers["Content-Length"])), dict(self.headers)))
            self.send_response(next(statuses, 204))
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", heard
        server.shutdown()


def test_webhooks_verify_and_the_workbook_is_valid_and_typed(serve, listener, tmp_path):
    address, heard = listener
    client = serve(MORATUS_SERVICE_ALLOW=address)
    verifier = Webhook(client.get("/v1/me").json()["webhook_secret"])
    told = {"webhook_url": f"http://{address}/hook", "metadata": {"not": "Çağrı \u2028 🚗"}}
    options = told | {"template": "{Şirket}", "output_schema": SCHEMA}
    file = "Liste\r\n\r\nŞİRKET;Not\r\nTogg;=1+1\r\nKarsan;+90 555\r\n;x\r\n".encode("cp1254")
    sent = {"files": {"file": ("liste.csv", file)}, "data": {"options": json.dumps(options)}}
    batch = client.post("/v1/batches", **sent).raise_for_status().json()

    data = {"id": batch["id"], "status": "completed", "metadata": told["metadata"]}
    for _ in ("refused", "repeated"):
        body, headers = heard.get(timeout=60)
        message = verifier.verify(body, headers)
        assert (message["type"], message["data"]) == ("batch.finished", data)
    with pytest.raises(WebhookVerificationError):
        verifier.verify(body.replace(b"completed", b"cancelled"), headers)
    client.post("/v1/runs", json=told | {"input": "Item"})
    assert verifier.verify(*heard.get(timeout=60))["type"] == "run.finished"

    workbook = client.get(f"/v1/batches/{batch['id']}").json()["results"]["workbook"]
    link = client.get(f"/v1/files/{workbook['id']}").json()["url"]
    saved = tmp_path / "results.xlsx"
    saved.write_bytes(httpx.get(link, trust_env=False).content)
    subprocess.run(["ooxml-validator", saved], check=True, capture_output=True)
    sheet = openpyxl.load_workbook(io.BytesIO(saved.read_bytes())).active
    row = {title.value: cell for title, cell in zip(sheet[1], sheet[2], strict=True)}
    assert (row["Not"].value, row["Not"].data_type) == ("=1+1", "s")
    assert (row["brands"].value, row["brands"].data_type) == ("=1+1; T10X", "s")
    assert [row[name].value for name in ("ceo", "revenue", "listed")] == [None, 1250000, False]
    assert "FALSE" in row["listed"].number_format
    assert row["founded"].value.date() == datetime.date(2018, 6, 25)
    assert sheet.cell(4, row["Error"].column).value == "Row 6: `ŞİRKET` is empty."


def note_active_sheet(path, name):
    """LibreOffice does so only when it has a window."""
    with zipfile.ZipFile(path) as saved:
        parts = {part: saved.read(part) for part in saved.namelist()}
    end = b"</config:config-item-set>"
    item = f'<config:config-item config:name="ActiveTable">{name}</config:config-item>'
    parts["settings.xml"] = parts["settings.xml"].replace(end, item.encode() + end, 1)
    with zipfile.ZipFile(path, "w") as saved:
        for part, content in parts.items():
            saved.writestr(part, content)


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_list_that_libreoffice_saved_is_read_as_it_looks(serve, tmp_path, kind):
    source = tmp_path / "made" / "liste.xlsx"
    source.parent.mkdir()
    messy_workbook().save(source)
    profile = f"-env:UserInstallation=file://{tmp_path}/profile"
    converting = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        kind,
        "--outdir",
        tmp_path,
        source,
    ]
    subprocess.run(converting, check=True, capture_output=True)
    options = {"template": "{Marka} {Şehir} {Posta kodu} {Pay} {Bütçe} {Kuruluş}", "dry_run": True}
    if kind == "ods":
        note_active_sheet(tmp_path / "liste.ods", "Güncel")
    file = (f"liste.{kind}", (tmp_path / f"liste.{kind}").read_bytes())
    sent = {"files": {"file": file}, "data": {"options": json.dumps(options)}}
    read = serve().post("/v1/batches", **sent).raise_for_status().json()
    assert (read["total"], read["bad_rows"]) == (7, 0)
    assert read["items"][1]["input"] == "Tesla İstanbul 06100 18% ₺1,250.00 2018-06-25"
    told = " ".join(warning["message"] for warning in read["warnings"])
    assert all(it in told for it in ('"Eski"', "1 in all: row 7", "Ara Toplam", "Kaynak: CRM")), (
        told
    )
