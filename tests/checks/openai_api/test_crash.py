import itertools
import subprocess

import httpx
import openai
from openai_shapes import events_in, validate

KEY = "a-key-for-this-check"


def test_a_stream_resumes_after_a_kill_in_mid_sentence(
    binaries, mock_settings, tmp_path, monkeypatch
):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    command = [binaries / "moratus", "serve", "--port=0", "--data", tmp_path, f"--key=me={KEY}"]
    servers = []

    def start():
        servers.append(subprocess.Popen(command, env=mock_settings, stdout=subprocess.PIPE))
        url = servers[-1].stdout.readline().decode().split()[-1].rstrip("/") + "/openai/v1"
        return httpx.Client(base_url=url, headers={"Authorization": f"Bearer {KEY}"}, timeout=60)

    try:
        client = start()
        with client.stream("POST", "responses", json={"input": "Count", "stream": True}) as reply:
            before = list(itertools.islice(events_in(reply.iter_lines()), 9))
            servers[-1].kill()
        servers[-1].wait()
        assert before[-1]["type"] == "response.output_text.delta"

        client, path = start(), f"responses/{before[0]['response']['id']}"

        def events(**query):
            return list(events_in(client.get(path, params={"stream": "true"} | query).iter_lines()))

        whole = before + events(starting_after=before[-1]["sequence_number"])
        assert [event["sequence_number"] for event in whole] == list(range(len(whole)))
        added = [each for each in whole if validate(each) == "response.output_item.added"]
        assert [event["output_index"] for event in added] == [0, 1]
        assert whole == events() and whole[-1]["response"] == client.get(path).json()

        sdk = openai.OpenAI(base_url=str(client.base_url), api_key=KEY)
        with sdk.responses.stream(response_id=before[0]["response"]["id"]) as stream:
            assert stream.get_final_response().output_text.split() == [
                str(n) for n in range(1, 201)
            ]
    finally:
        for server in servers:
            server.kill()
            server.wait()
