import json

from httpx_sse import connect_sse


def read(client, run, after, count=None):
    """One connection's events, through a public SSE client."""
    url, events = f"/v1/runs/{run['id']}/stream", []
    with connect_sse(client, "GET", url, headers={"Last-Event-ID": str(after)}) as source:
        for sse in source.iter_sse():
            if sse.data:
                events.append(json.loads(sse.data))
                assert sse.id == str(events[-1]["seq"])
            if len(events) == count:
                break
    return events


def test_a_public_client_resumes_from_every_event_during_a_run_and_after_it(serve):
    client = serve()
    run = client.post("/v1/runs", json={"input": "Araştır.", "locale": "tr"}).json()

    pieced = []
    while not pieced or pieced[-1]["type"] != "run_finished":
        pieced += read(client, run, len(pieced), count=1)

    whole = client.get(f"/v1/runs/{run['id']}/events").json()["events"]
    assert pieced == whole and whole[-1]["status"] == "completed"
    for n in range(len(whole)):
        assert whole[:n] + read(client, run, n) == whole
