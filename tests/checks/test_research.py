"""Five researchers over sixty real pages, with a scripted model that repeats what it has read."""

import gzip
import json
import os
import re
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path

import docx
import httpx
import pytest
from reading import finish

DATA = Path(os.environ["MORATUS_TEST_DATA"])
# Each researcher reads twelve pages of its own, and two of the next one's.
PAGES, OWN, SHARED = 60, 12, 2
SENTENCE = re.compile(
    r"(?:^|(?<=[.!?] ))[A-Z][A-Za-z0-9 ,%$’'-]{40,260}\.(?= [A-Z]|$)", re.MULTILINE
)
AMOUNT = re.compile(r"\d,\d{3}|\d ?(%|percent|million|billion)")


def finding(page):
    stated = [it for it in SENTENCE.findall(page["text"]) if AMOUNT.search(it)]
    return " ".join(f"{it}[^{page['source']}]" for it in stated[:3])


def reply(messages):
    """The text and the calls."""
    question = messages[1]["content"]
    results = [json.loads(it["content"]) for it in messages if it["role"] == "tool"]
    if question.startswith("Part"):
        time.sleep(1)
        part = int(question.split()[1])
        if not results:
            return "", [("web_search", {"query": str(part), "max_results": OWN + SHARED})]
        urls = [hit["url"] for hit in results[0]["results"]][(len(results) - 1) * 2 :][:2]
        if urls:
            return "", [("read_webpage", {"urls": urls})]
        pages = [page for result in results[1:] for page in result["pages"]][:OWN]
        return "\n\n".join(["My findings follow.", *filter(None, map(finding, pages))]), []
    if not results:
        return "My plan has five parts.", [
            ("research", {"question": f"Part {n}"}) for n in range(5)
        ]
    sections = [f"## Part {'ABCDE'[n]}\n\n{it['notes']}" for n, it in enumerate(results[:5])]
    if len(results) == 5:
        return "", [("create_document", {"title": "Report", "markdown": sections[0]})]
    if len(results) < 10:
        file = results[-1]["files"][0]["id"]
        return "", [("edit_document", {"file_id": file, "append": sections[len(results) - 5]})]
    return "The report is ready.", []


@pytest.fixture
def outside():
    truth = json.loads((DATA / "aeb/ground-truth.json").read_text())
    names = sorted(
        truth, key=lambda it: not finding({"text": truth[it]["articleBody"], "source": 0})
    )
    names = [name for name in names if " the " in truth[name]["articleBody"]][:PAGES]
    prompts = []

    class Handler(BaseHTTPRequestHandler):
        def send(self, media_type, body):
            self.send_response(200)
            self.send_header("Content-Type", f"{media_type}; charset=utf-8")
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            if query := re.match(r"/search\?.*\bq=(\d)", self.path):
                numbers = [(int(query[1]) * OWN + n) % PAGES for n in range(OWN + SHARED)]
                hits = [{"url": f"http://{site}/{n}", "title": "A page"} for n in numbers]
                return self.send("application/json", json.dumps({"results": hits}).encode())
            if not self.path[1:].isdigit():
                return self.send_error(404)
            page = DATA / f"aeb/html/{names[int(self.path[1:])]}.html.gz"
            self.send("text/html", gzip.decompress(page.read_bytes()))

        def do_POST(self):
            messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
            prompts.append(messages)
            text, calls = reply(messages)
            calls = [
                {"index": n, "id": f"c{n}", "function": {"name": name, "arguments": json.dumps(it)}}
                for n, (name, it) in enumerate(calls)
            ]
            delta = {"content": text, "tool_calls": calls}
            choice = {"delta": delta, "finish_reason": "tool_calls" if calls else "stop"}
            chunk = json.dumps({"choices": [choice]})
            self.send("text/event-stream", f"data: {chunk}\n\ndata: [DONE]\n\n".encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        site = f"127.0.0.1:{server.server_port}"
        yield site, prompts, [truth[name]["articleBody"] for name in names]
        server.shutdown()


def test_sixty_pages_become_one_checked_report(serve, outside):
    site, prompts, articles = outside
    client = serve(
        MORATUS_MODEL_URL=f"http://{site}/v1",
        MORATUS_SEARCH_URL=f"http://{site}",
        MORATUS_WEB_ALLOW=site,
        MORATUS_WAIT_SECONDS="0",
    )
    run = finish(client, input="Write the report.", depth="deep")
    rows = [it for it in run["items"] if it["type"] == "tool"]
    assert [it["state"] for it in rows] == ["done"] * 10 and not run["warnings"]
    children = [client.get(f"/v1/runs/{it['run_id']}").json() for it in rows[:5]]
    assert max(it["created_at"] for it in children) < min(it["finished_at"] for it in children)

    sources = {it["source"]: it for it in run["sources"]}
    assert list(sources) == list(range(1, PAGES + 1))
    assert len({it["url"] for it in sources.values() if it["read"]}) == PAGES
    assert all(it["url"] == sources[it["source"]]["url"] for c in children for it in c["sources"])

    # The notes quote some sentences, and titles are listed. No other ten words in a row are there.
    last = [json.loads(it["content"]) for it in prompts[-1] if it["role"] == "tool"]
    allowed = " ".join([it["notes"] for it in last[:5]] + [it["title"] for it in sources.values()])
    sent = json.dumps([*prompts[-1], *last], ensure_ascii=False)
    for article in articles:
        words = article.split()
        phrases = [" ".join(words[at : at + 10]) for at in range(0, len(words) - 10, 10)]
        assert not [it for it in phrases if it in sent and it not in allowed]

    route = f"/v1/files/{run['files'][-1]['id']}"
    figures, after = [], ""
    while after is not None:
        page = client.get(f"{route}/figures", params={"limit": 100, "after": after}).json()
        figures, after = figures + page["items"], page["next"]
    statuses = Counter(it["status"] for it in figures)
    print(statuses, [it for it in figures if it["status"] != "supported"])
    # A number with no word for what it counts, as in "At 16, he went", is only found.
    assert set(statuses) <= {"supported", "found"}
    assert statuses["supported"] >= max(70, 0.98 * len(figures))
    for figure in figures:
        original = articles[int(sources[figure["source"]]["url"].rsplit("/", 1)[1])]
        assert figure["text"] in original

    cited = {int(it) for notes in last[:5] for it in re.findall(r"\[\^(\d+)\]", notes["notes"])}
    assert cited == {number for number, it in sources.items() if it["cited"]}
    report = httpx.get(client.get(route).json()["url"], trust_env=False).content
    parts = docx.Document(BytesIO(report)).part.package.iter_parts()
    links = {it.target_ref for part in parts for it in part.rels.values() if it.is_external}
    assert links == {sources[number]["url"] for number in cited}
