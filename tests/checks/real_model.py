"""Gives the built-in model requests through `moratus ask`, over pages and files on loopback.

Usage: real_model.py MORATUS DATA_FOLDER OUT_FOLDER [REQUEST_NUMBER...]
"""

import gzip
import json
import os
import re
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlparse

import docx

FROM_FILES = (
    "Read {site}/checks.pdf and {site}/imports.xls, and write me a short Word brief on the"
    " firearm background checks in Alabama and Alaska and on Türkiye's imports in 2025."
)
# Each with whether it asks for a file.
REQUESTS = [
    ("Türkiye'deki elektrikli araç pazarını araştırıp kısa bir Word özeti hazırlar mısın?", True),
    ("Türkiye'de kaç şarj soketi var, kaçı hızlı şarj?", False),
    ("Research the WeWork layoffs and write me a short Word brief.", True),
    (FROM_FILES, True),
    ("What were the total imports from ALMANYA over all the years in this workbook?", False),
]
WITH_WORKBOOK = 5
RESULTS = 3
SNIPPET_CHARS = 120


class Page(NamedTuple):
    body: bytes
    title: str
    text: str
    media_type: str = "text/html; charset=utf-8"


def load_pages(data: Path) -> dict[str, Page]:
    """Our Turkish samples, among the real pages of the article extraction benchmark."""
    pages = {}
    for path in (Path(__file__).parent / "samples/site").glob("*.html"):
        title = re.findall(r"<h1>(.*?)</h1>", path.read_text())[0]
        text = " ".join(re.findall(r"<p>(.*?)</p>", path.read_text()))
        pages[path.stem] = Page(path.read_bytes(), title, text)
    for name, truth in json.loads((data / "aeb/ground-truth.json").read_text()).items():
        html = gzip.decompress((data / f"aeb/html/{name}.html.gz").read_bytes())
        titles = re.findall(r"(?s)<title[^>]*>(.*?)</title>", html.decode(errors="replace"))
        pages[name[:6]] = Page(html, "".join(titles[:1]).strip(), truth["articleBody"])
    return pages


def load_files(data: Path, scratch: Path) -> dict[str, Page]:
    """A real PDF and a real workbook, with their text as poppler and LibreOffice read it."""
    pdf = data / "pdf/nics-background-checks-2015-11.pdf"
    workbook = data / "office/files/tuik-imports.xls"
    checks = subprocess.check_output(["pdftotext", "-layout", pdf, "-"], text=True)
    # As UTF-8, with tabs, and with stored values in place of the rounded ones that are shown.
    stored = "csv:Text - txt - csv (StarCalc):9,34,76,1,,0,false,true,false"
    profile = f"-env:UserInstallation={(scratch / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", stored, "--outdir", str(scratch)]
    subprocess.run([*convert, workbook], check=True, stdout=subprocess.DEVNULL)
    imports = (scratch / f"{workbook.stem}.csv").read_text("utf-8")
    untyped = "application/octet-stream"
    return {
        "checks.pdf": Page(pdf.read_bytes(), "NICS firearm background checks", checks, untyped),
        "imports.xls": Page(workbook.read_bytes(), "Imports by countries", imports, untyped),
    }


def search(pages: dict[str, Page], query: str) -> list[str]:
    """Ranks by the query's word stems, each worth less the more pages have it."""
    stems = {word[:5] for word in re.findall(r"\w{3,}", query.lower())}
    scores = dict.fromkeys(pages, 0.0)
    for stem in stems:
        having = [name for name, page in pages.items() if stem in page.text.lower()]
        for name in having:
            scores[name] += (1 + (stem in pages[name].title.lower())) / len(having)
    return sorted(scores, key=scores.__getitem__, reverse=True)[:RESULTS]


def serve(pages: dict[str, Page], opened: list[str]) -> str:
    class Site(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url = urlparse(self.path)
            name = url.path[1:]
            if name == "search":
                results = [
                    {
                        "url": f"http://{self.headers['host']}/{found}",
                        "title": pages[found].title,
                        "content": pages[found].text[:SNIPPET_CHARS],
                    }
                    for found in search(pages, parse_qs(url.query)["q"][0])
                ]
                self.reply("application/json", json.dumps({"results": results}).encode())
            elif name in pages:
                opened.append(name)
                self.reply(pages[name].media_type, pages[name].body)
            else:
                self.send_error(404)

        def reply(self, media_type: str, body: bytes) -> None:
            self.send_response(200)
            self.send_header("content-type", media_type)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"127.0.0.1:{server.server_port}"


def figures(text: str) -> set[str]:
    """Numbers of two or more digits, without separators, outside addresses and citations."""
    text = re.sub(r"https?://\S+|\[\^\d+\]", "", text)
    return {re.sub(r"\D", "", number) for number in re.findall(r"\d[\d.,]*\d", text)}


def main() -> None:
    moratus, data, out = (Path(argument).resolve() for argument in sys.argv[1:4])
    pages, opened = dict[str, Page](), list[str]()
    host = serve(pages, opened)
    site = {"SEARCH": "searxng", "SEARCH_URL": f"http://{host}", "WEB_ALLOW": host}
    settings = os.environ | {f"MORATUS_{name}": value for name, value in site.items()}
    for number in map(int, sys.argv[4:] or "12345"):
        (request, wants_file), folder = REQUESTS[number - 1], out / f"{number}-{int(time.time())}"
        pages.clear()
        pages |= load_files(data, out) if "{site}" in request else load_pages(data)
        request = request.format(site=f"http://{host}")
        opened.clear()
        started = time.monotonic()
        command = [str(moratus), "ask", f"--data={folder}/data", f"--out={folder}", request]
        if number == WITH_WORKBOOK:
            command.append(f"--attach={data}/office/files/tuik-imports.xls")
        ask = subprocess.run(command, env=settings, stdout=subprocess.PIPE, text=True, check=False)
        seconds = time.monotonic() - started
        files = sorted(folder.glob("*.docx"), key=os.path.getmtime)
        lines = [
            line for line in ask.stdout.splitlines() if not re.match(r"[✓✗]|\[\^|\w+: /", line)
        ]
        if files:
            brief = docx.Document(str(files[-1]))
            cells = [cell for table in brief.tables for row in table.rows for cell in row.cells]
            lines = [part.text for part in brief.paragraphs] + [cell.text for cell in cells]
        written = figures("\n".join(lines))
        held = written & figures(" ".join(pages[name].text for name in opened))
        has_figures = bool(written if number == WITH_WORKBOOK else held)
        finished = ask.returncode == 0 and has_figures and (bool(files) or not wants_file)
        print(f"> {request}\n{ask.stdout}")
        print(
            f"{number}: {'finished' if finished else 'NOT finished'} in {seconds:.0f} s;"
            f" {len(opened)} pages read; {len(held)} of {len(written)} figures are on them"
            f" (others: {sorted(written - held)})\n",
            flush=True,
        )


if __name__ == "__main__":
    main()
