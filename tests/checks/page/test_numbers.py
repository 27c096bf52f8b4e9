"""The numbers that a reader sees are the numbers that the model wrote.

Everything but a batch's cells is printed to PDF and read back, since a list's numbers and a
sheet's values exist only once a program has drawn them.
"""

import io
import subprocess
import time

import documents
import habits
import httpx
import openpyxl
import pytest

SEEDS = range(4)
# Leaves the answer alone on the page, where nothing clips it.
ISOLATE = """view => {
    for (const part of document.body.children) part.style.display = "none";
    document.body.append(view.cloneNode(true));
    for (const {style} of [document.documentElement, document.body]) {
        Object.assign(style, {display: "block", height: "auto", overflow: "visible"});
    }
}"""


@pytest.fixture(scope="module")
def texts():
    writers = [habits.Writer(seed) for seed in SEEDS]
    return [(writer.document(), writer.expected) for writer in writers]


def printed(pdf):
    return subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=pdf).decode()


def assert_kept(texts, shown):
    for seed, (_, expected), text in zip(SEEDS, texts, shown, strict=True):
        assert len(expected) > 50
        assert habits.missing(expected, text) == [], f"seed {seed}:\n{text}"


def create(server, folder, texts, format):
    # Every other text has its line breaks escaped.
    sent = [
        text.replace("\n", "\\n") if index % 2 else text for index, (text, _) in enumerate(texts)
    ]
    options = {"title": "Figures", "format": format, "language": "en"}
    return [documents.create(server, folder, markdown=text, **options) for text in sent]


@pytest.mark.parametrize("format", ["docx", "pdf", "xlsx", "pptx"])
def test_in_a_document(server, tmp_path, texts, format):
    files = [created.path for created in create(server, tmp_path, texts, format)]
    if format != "pdf":
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--convert-to", "pdf", "--outdir", tmp_path, *files]
        subprocess.run(command, check=True, capture_output=True)
    assert_kept(texts, [printed(file.with_suffix(".pdf").read_bytes()) for file in files])


def test_in_a_preview(server, browser, tmp_path, texts):
    shown = []
    with browser.new_page() as page:
        for created in create(server, tmp_path, texts, "docx"):
            page.set_content(created.preview)
            shown.append(printed(page.pdf()))
    assert_kept(texts, shown)


def test_on_the_page(visit, texts):
    shown = []
    for text, _ in texts:
        tab = visit()
        tab.ask(f"Item one\n\n{text}").locator(".markdown").evaluate(ISOLATE)
        shown.append(printed(tab.page.pdf()))
    assert_kept(texts, shown)


def test_in_a_batch_s_cells(server, texts):
    items = [{"input": f"Item one\n\n{text}"} for text, _ in texts]
    batch = server.post("/v1/batches", json={"items": items}).raise_for_status().json()
    deadline = time.monotonic() + 120
    while batch["status"] != "completed":
        assert time.monotonic() < deadline, batch
        time.sleep(0.2)
        batch = server.get(f"/v1/batches/{batch['id']}").json()
    link = server.get(f"/v1/files/{batch['results']['workbook']['id']}").json()["url"]
    sheet = openpyxl.load_workbook(io.BytesIO(httpx.get(link, trust_env=False).content)).active
    titles, *rows = sheet.values
    assert_kept(texts, [row[titles.index("Answer")] for row in rows])


def test_a_price_that_a_browser_prints_struck_out_is_read_as_such(browser, text_of, tmp_path):
    with browser.new_page() as page:
        page.set_content("<p>Was <s>1,200 lira</s>, now <u>950</u>. Sold: <del>10</del>12.</p>")
        page.pdf(path=tmp_path / "prices.pdf")
    text = text_of(tmp_path / "prices.pdf")
    assert "~~1,200~~ ~~lira~~" in text and "now 950." in text and "~~10~~ 12." in text, text
