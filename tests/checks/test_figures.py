"""True and misplaced claims about TAT-QA's annual reports, each read as a page and cited in a document."""

import json
import os
import re
import subprocess
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import docx
import httpx
import pytest
from reading import call_tool, read, upload

DATA = Path(os.environ["MORATUS_TEST_DATA"])


@pytest.fixture
def cases():
    command = [DATA.parent / "figure-claims", DATA / "tatqa/tatqa_dataset_dev.json"]
    return [json.loads(line) for line in subprocess.check_output(command).splitlines()]


@pytest.fixture
def site(cases):
    class Pages(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path[1:].isdigit():
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(cases[int(self.path[1:])]["html"].encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def written(client, chat, markdown):
    result = call_tool(client, chat, "create_document", {"title": "Claims", "markdown": markdown})[
        1
    ]
    route = f"/v1/files/{result['files'][0]['id']}"
    return route, client.get(f"{route}/figures?limit=100").json()["items"]


def test_misplaced_claims_are_flagged_and_true_ones_supported(serve, site, cases):
    client, counts = (
        serve(MORATUS_WEB_ALLOW=site, MORATUS_MAX_WRITES_PER_MINUTE="100000"),
        Counter(),
    )
    for number, case in enumerate(cases):
        chat, _ = read(client, urls=[f"http://{site}/{number}"])
        for claim in case["claims"]:
            _, figures = written(
                client, chat, re.sub(r"([^\w\s])", r"\\\1", claim["text"]) + "[^1]"
            )
            own = [it["status"] for it in figures if claim["figure"] in it["text"]][-1:]
            judged = [it["status"] for it in figures] if claim["kind"] == "true" else own
            counts[claim["kind"]] += 1
            counts[claim["kind"], "flagged"] += bool({"misplaced", "unsupported"} & set(judged))
            counts[claim["kind"], "supported"] += own == ["supported"]
    rate = {key: count / counts[key[0]] for key, count in counts.items() if isinstance(key, tuple)}
    print(counts, rate)
    assert rate["wrong_column", "flagged"] >= 0.9 and rate["wrong_row", "flagged"] >= 0.75
    assert rate["true", "flagged"] <= 0.02 and rate["true", "supported"] >= 0.7
    assert max(rate["wrong_column", "supported"], rate["wrong_row", "supported"]) < 0.05


def test_a_real_pdf_s_cell_is_quoted_and_cited_by_name_and_page(serve, tmp_path):
    client, pdf = serve(), DATA / "pdf/nics-background-checks-2015-11.pdf"
    chat, _ = call_tool(
        client, None, "read_file", {"file_id": upload(client, "checks.pdf", pdf.read_bytes())}
    )
    route, figures = written(
        client, chat, "Alabama had 23,022 handgun checks. Alaska had 23,022 handgun checks.[^1]"
    )
    assert [(it["status"], it["page"]) for it in figures] == [("supported", 1), ("misplaced", 1)]
    assert re.fullmatch(r"Alabama \|.*Handgun.*\| 23,022", figures[0]["quote"])
    (tmp_path / "a.docx").write_bytes(
        httpx.get(client.get(route).json()["url"], trust_env=False).content
    )
    parts = docx.Document(tmp_path / "a.docx").part.package.parts
    notes = next(it.blob.decode() for it in parts if it.partname.endswith("footnotes.xml"))
    assert "checks.pdf, p. 1" in re.sub("<[^>]+>", "", notes)
