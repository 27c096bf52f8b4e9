"""The OpenAI API through the gateway. It shares its stack with test_deployed.py, and runs after it."""

import json
import time

import openai
import pytest
from openai_shapes import events_in, validate
from test_deployed import QUESTION

RESPONSES = "/openai/v1/responses"


@pytest.fixture
def sdk(stack, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    url = f"{stack.address}/openai/v1"
    return openai.OpenAI(base_url=url, api_key=stack.key, _strict_response_validation=True)


def test_the_demo_is_streamed_and_its_file_is_read(sdk):
    with sdk.responses.stream(model="default", input=QUESTION) as stream:
        final = stream.get_final_response()
    made = final.output[-1].content[0].annotations[-1]
    assert sdk.files.content(made.file_id).read().startswith(b"PK")
    assert sdk.responses.retrieve(final.id).output_text == final.output_text
    sdk.responses.delete(final.id)


def test_a_background_response_reads_an_upload_and_calls_a_function(sdk):
    def finished(**request):
        tools = [{"type": "function", "name": "find_order"}]
        response = sdk.responses.create(model="default", background=True, tools=tools, **request)
        while response.status == "in_progress":
            time.sleep(0.2)
            response = sdk.responses.retrieve(response.id)
        return response

    file = sdk.files.create(file=("şube.txt", b"Marker-001"), purpose="user_data")
    content = [
        {"type": "input_text", "text": "Where is it?"},
        {"type": "input_file", "file_id": file.id},
    ]
    first = finished(input=[{"role": "user", "content": content}])
    assert (first.output[0].name, first.output[0].status) == ("read_file", "completed")
    output = {
        "type": "function_call_output",
        "call_id": first.output[-1].call_id,
        "output": "Gone.",
    }
    assert finished(input=[output], previous_response_id=first.id).output_text == "Gone."


def test_a_stream_says_that_its_function_is_out_of_time_and_is_resumed(stack, client, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(stack.functions["OpenaiFunction"].config, "Timeout", 8)
        reply = client.post(RESPONSES, json={"input": "Count", "stream": True})
    *events, error = events_in(reply.iter_lines())
    assert (validate(error), error["code"]) == ("error", "timeout")
    query = {"stream": "true", "starting_after": error["sequence_number"]}
    path = f"{RESPONSES}/{events[0]['response']['id']}"
    events += events_in(client.get(path, params=query).iter_lines())
    assert [event["sequence_number"] for event in events] == list(range(len(events)))
    assert events[-1]["response"] == client.get(path).json()


def test_errors_and_preflights_come_through(client):
    assert client.post(RESPONSES, json={"input": "Hi", "n": 2}).json()["error"]["param"] == "n"
    asked = {"Origin": "https://app.example", "Access-Control-Request-Method": "POST"}
    assert (
        client.options(RESPONSES, headers=asked).headers["access-control-allow-origin"]
        == asked["Origin"]
    )


@pytest.mark.slow
def test_a_plain_reply_outlasts_the_buffered_routes_and_is_never_silent_for_a_minute(client, sdk):
    with client.stream("POST", RESPONSES, json={"input": "Slow"}, timeout=50) as reply:
        body = reply.read()
    assert body.startswith(b"\n\n") and json.loads(body)["status"] == "completed"
    completion = sdk.chat.completions.create(
        model="default", messages=[{"role": "user", "content": "Slow"}]
    )
    assert completion.choices[0].message.content == "At last."
