"""Long answers and long chats are drawn whole. With `-s` it prints their frame times, which it does not judge."""

import itertools
import statistics

import pytest
from playwright.sync_api import expect

RECORD = """() => {
    window.frameTimes = [];
    const note = time => { frameTimes.push(time); requestAnimationFrame(note) };
    requestAnimationFrame(note);
}"""


def report(tab, what):
    times = tab.page.evaluate("frameTimes.splice(0)")
    gaps = [later - earlier for earlier, later in itertools.pairwise(times)]
    cuts = statistics.quantiles(gaps, n=100)
    print(
        f"\n{what}: {len(gaps)} frames, median {cuts[49]:.0f} ms, p95 {cuts[94]:.0f}, p99 {cuts[98]:.0f}, worst {max(gaps):.0f}"
    )


def test_an_answer_of_20_000_words_looks_the_same_streamed_as_loaded(visit):
    tab = visit(390)
    tab.page.evaluate(RECORD)
    tab.send("Long")
    tab.page.wait_for_selector("article[data-status=completed]", timeout=120_000)
    report(tab, "A streamed answer")
    streamed = tab(".markdown").inner_html()
    assert len(tab(".markdown").inner_text().split()) > 20_000
    tab.page.reload()
    tab.ended()
    assert tab(".markdown").inner_html() == streamed


@pytest.mark.slow
def test_a_chat_of_200_turns(visit, server):
    run = {"conversation_id": None}
    for _ in range(200):
        run = server.post(
            "/v1/runs", json={"input": "Table", "conversation_id": run["conversation_id"]}
        ).json()
        while not run["finished_at"]:
            news = server.get(
                f"/v1/runs/{run['id']}?wait=25", headers={"If-None-Match": f'"{run["cursor"]}"'}
            )
            run = news.json()
    tab = visit(390)
    tab.page.goto(f"{server.base_url}#/chat={run['conversation_id']}")
    for turns in range(20, 200, 20):
        expect(tab("article")).to_have_count(turns)
        tab("#earlier").click()
    expect(tab("article")).to_have_count(200)
    tab.page.evaluate(RECORD)
    tab.page.evaluate("""async () => {
        for (let frame = 0; frame < 300; frame++) {
            document.getElementById("scroller").scrollTop += 300;
            await new Promise(requestAnimationFrame);
        }
    }""")
    report(tab, "Scrolling through 200 turns")
    tab.send("Count")
    tab.page.wait_for_selector("article:nth-child(201)[data-status=completed]")
    report(tab, "An answer after 200 turns")
