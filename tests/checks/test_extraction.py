"""The article-extraction benchmark's 181 pages, read through the product."""

import gzip
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from reading import read, whole_text

DATA = Path(os.environ["MORATUS_TEST_DATA"])


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        file = DATA / "aeb/html" / f"{Path(self.path).name}.html.gz"
        if not file.exists():
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(gzip.decompress(file.read_bytes()))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_main_content_scores_at_least_0_97(serve, site, tmp_path):
    client, truth = serve(MORATUS_WEB_ALLOW=site), DATA / "aeb/ground-truth.json"
    ids, texts = list(json.loads(truth.read_text("utf-8"))), {}
    for start in range(0, len(ids), 5):
        group = ids[start : start + 5]
        chat, pages = read(client, urls=[f"http://{site}/{id}" for id in group])
        texts |= {id: whole_text(client, chat, page) for id, page in zip(group, pages)}

    (tmp_path / "texts.json").write_text(json.dumps(texts))
    scorer = [DATA.parent / "score-extraction", truth, tmp_path / "texts.json"]
    scores = subprocess.check_output(scorer, text=True)
    print(scores)
    assert len(texts) == 181 and float(scores.split()[-1]) >= 0.97
