import base64
import io
import re
import subprocess
import sys
import time
from pathlib import Path

import docx
import openai
import pydantic
import pytest
from PIL import Image

QUESTION = "Türkiye'deki elektrikli araç pazarını araştırıp kısa bir Word özeti hazırlar mısın?"


class Sales(pydantic.BaseModel):
    brand: str
    sold: int


class Order(pydantic.BaseModel):
    number: str


FIND_ORDER = openai.pydantic_function_tool(Order, name="find_order")


def streamed(client, **request):
    with client.responses.stream(**request) as stream:
        events = list(stream)
        return events, stream.get_final_response()


def picture():
    Image.new("RGB", (60, 40), "teal").save(file := io.BytesIO(), "JPEG")
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()


def words_of(content):
    return " ".join(each.text for each in docx.Document(io.BytesIO(content)).paragraphs)


def test_the_demo_is_streamed_resumed_retrieved_continued_and_deleted(client):
    events, final = streamed(
        client, model="default", input=QUESTION, tools=[{"type": "web_search"}]
    )
    kinds = ["message", *["web_search_call"] * 7, "mcp_call", "message"]
    assert [item.type for item in final.output] == kinds
    [part] = final.output[-1].content
    cited, made = part.annotations
    assert part.text[cited.start_index : cited.end_index] == "[^1]" and cited.url.endswith(
        "/haber/1"
    )
    assert "105.315" in words_of(client.files.content(made.file_id).read())
    assert client.files.retrieve(made.file_id).filename == "EV pazarı özeti.docx"
    assert client.responses.retrieve(final.id).output_text == final.output_text

    numbers = [event.sequence_number for event in events]
    rest = client.responses.retrieve(final.id, stream=True, starting_after=9)
    assert [event.sequence_number for event in rest] == numbers[10:]
    rest, again = streamed(client, response_id=final.id, starting_after=9)
    assert [event.sequence_number for event in rest] == numbers[10:] and again == final

    later = client.responses.create(model="default", input="Recall", previous_response_id=final.id)
    assert later.output[0].content[0].annotations[0].url.endswith("/haber/2")
    client.responses.delete(later.id)
    with pytest.raises(openai.NotFoundError):
        client.responses.retrieve(later.id)


def test_a_list_instructions_input_items_and_an_unstored_response(client):
    turns = [
        ("developer", "Be brief."),
        ("user", "Repeat 1"),
        ("assistant", "No."),
        ("user", "Repeat 2"),
    ]
    request = {"model": "default", "input": [{"role": r, "content": c} for r, c in turns]}
    response = client.responses.create(**request, instructions="Be kind.", metadata={"a": "b"})
    assert (response.output_text, response.instructions) == (
        "Heard Repeat 1, Repeat 2.",
        "Be kind.",
    )
    listed = client.responses.input_items.list(response.id, limit=1, order="asc")
    assert [(item.role, item.content[0].text) for item in listed] == turns

    _, unstored = streamed(client, **request, store=False)
    assert unstored.output_text == response.output_text
    with pytest.raises(openai.NotFoundError):
        client.responses.retrieve(unstored.id)


def test_background_responses_are_polled_and_cancelled(client):
    response = client.responses.create(model="default", input="Table", background=True)
    while response.status in ("queued", "in_progress"):
        time.sleep(0.05)
        response = client.responses.retrieve(response.id)
    assert response.output_text.startswith("## Charging")

    with client.responses.stream(model="default", input="Hang", background=True) as stream:
        for event in stream:
            if event.type == "response.created":
                started = event.response
            if event.type == "response.output_text.delta":
                assert client.responses.cancel(started.id).status == "cancelled"
    assert (event.type, event.response.status) == ("response.incomplete", "cancelled")


@pytest.mark.parametrize("is_stored", [True, False])
def test_a_function_round_trip(client, is_stored):
    request = {"model": "default", "tools": [FIND_ORDER], "store": is_stored}
    asked = [{"role": "user", "content": "Where is it?"}]
    _, first = streamed(client, **request, input=asked)
    call = first.output[-1]
    assert (first.status, call.parsed_arguments) == ("completed", Order(number="A-17"))
    output = {"type": "function_call_output", "call_id": call.call_id, "output": "Shipped."}
    if is_stored:
        _, second = streamed(client, **request, input=[output], previous_response_id=first.id)
        assert [item.output for item in client.responses.input_items.list(second.id)] == [
            "Shipped."
        ]
    else:
        _, second = streamed(client, **request, input=[*asked, *first.output, output])
    assert second.id != first.id and second.output_text == "Shipped."


def test_structured_output(client):
    request, sales = (
        {"model": "default", "input": "Shape", "text_format": Sales},
        Sales(brand="Togg", sold=30093),
    )
    assert client.responses.parse(**request).output_parsed == sales
    assert streamed(client, **request)[1].output_parsed == sales
    messages = [{"role": "user", "content": "Shape"}]
    with client.chat.completions.stream(
        model="default", messages=messages, response_format=Sales
    ) as stream:
        assert stream.get_final_completion().choices[0].message.parsed == sales


def test_files_and_images_as_input(client):
    files = [
        client.files.create(file=(f"{n}.txt", f"Marker-00{n}".encode()), purpose="user_data")
        for n in (1, 2)
    ]
    assert list(client.files.list(limit=1)) == files[::-1]
    assert client.files.wait_for_processing(files[0].id) == files[0]
    content = [
        {"type": "input_text", "text": "See"},
        {"type": "input_file", "file_id": files[0].id},
        {"type": "input_image", "image_url": picture(), "detail": "auto"},
    ]
    _, response = streamed(client, model="default", input=[{"role": "user", "content": content}])
    assert re.fullmatch(r'1 pictures, \["001"\]\.\[\^\d\]', response.output_text)
    assert response.output[-1].content[0].annotations[0].filename == "1.txt"
    [message] = client.responses.input_items.list(response.id)
    assert [part.type for part in message.content] == [part["type"] for part in content]

    content = [
        {"type": "text", "text": "See"},
        {"type": "file", "file": {"file_id": files[1].id}},
        {"type": "image_url", "image_url": {"url": picture()}},
    ]
    completion = client.chat.completions.create(
        model="default", messages=[{"role": "user", "content": content}]
    )
    said = completion.choices[0].message.content
    assert re.match(r'1 pictures, \["002"\]\.\[\^(\d)\]\n\n\[\^\1\]: 2\.txt', said)
    assert all(client.files.delete(file.id).deleted for file in files)
    assert not list(client.files.list())


def test_approvals_and_media(client):
    for approve, said in ((True, "Sent."), (False, "It was not sent.")):
        _, asked = streamed(
            client, model="default", input="Mail", tools=[{"type": "mcp", "server_label": "mail"}]
        )
        answer = {
            "type": "mcp_approval_response",
            "approval_request_id": asked.output[-1].id,
            "approve": approve,
        }
        _, response = streamed(
            client, model="default", input=[answer], previous_response_id=asked.id
        )
        assert response.output_text == said
        assert client.responses.input_items.list(response.id).data[0].approve == approve

    _, response = streamed(client, model="default", input="Launch")
    [image] = [item for item in response.output if item.type == "image_generation_call"]
    assert Image.open(io.BytesIO(base64.b64decode(image.result))).format == "PNG"


def test_chat_completions_run_the_demo_and_a_function(client, download):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": QUESTION}]
    usage = {"include_usage": True}
    with client.chat.completions.stream(
        model="default", messages=messages, stream_options=usage
    ) as stream:
        completion = stream.get_final_completion()
    made, cited = re.findall(r"]\((.*?)\)", completion.choices[0].message.content)
    assert "105.315" in words_of(download(made)) and cited.endswith("/haber/1")
    assert completion.usage.total_tokens == 480 and not completion.choices[0].message.tool_calls

    request = {
        "model": "default",
        "messages": [{"role": "user", "content": "Where is it?"}],
        "tools": [FIND_ORDER],
    }
    with client.chat.completions.stream(**request) as stream:
        [choice] = stream.get_final_completion().choices
    [call] = choice.message.tool_calls
    assert (choice.finish_reason, call.function.parsed_arguments) == (
        "tool_calls",
        Order(number="A-17"),
    )
    request["messages"] += [
        choice.message,
        {"role": "tool", "tool_call_id": call.id, "content": "Shipped."},
    ]
    assert client.chat.completions.create(**request).choices[0].message.content == "Shipped."


def test_models_errors_and_the_sdks_own_retry(client, api):
    api.own.put("/v1/assistants/shop", json={"title": "Shop"})
    assert [model.id for model in client.models.list()] == ["default", "shop"]
    assert client.models.retrieve("shop").id == "shop"
    with pytest.raises(openai.BadRequestError) as refusal:
        client.chat.completions.create(
            model="shop", messages=[{"role": "user", "content": "Hi"}], n=2
        )
    assert refusal.value.param == "n"
    with pytest.raises(openai.NotFoundError) as refusal:
        client.responses.create(model="gpt", input="Hi")
    assert refusal.value.code == "model_not_found"
    with pytest.raises(openai.InternalServerError) as refusal:
        client.responses.create(model="shop", input="Refuse")
    assert refusal.value.code == "model_billing"
    *_, last = client.responses.create(model="shop", input="Refuse", stream=True)
    assert last.response.error.code == "server_error"
    _, failed = streamed(
        client,
        model="shop",
        input='Use create_document {"title":"T","markdown":"|a|\\n|-|\\n|{=1/0}|"}',
    )
    assert failed.output[0].status == "failed"

    client = client.with_options(default_headers={"x-lose-first": "yes"})
    retried = client.responses.with_raw_response.create(model="shop", input="Look")
    assert retried.retries_taken == 1 and retried.parse().status == "completed"
    titles = [chat["title"] for chat in api.own.get("/v1/conversations").json()["items"]]
    assert (titles.count("Look"), titles.count("Refuse")) == (1, 2)


def test_the_guides_examples_run(api, tmp_path):
    guide = (Path(__file__).parents[3] / "docs/openai.md").read_text()
    code = "".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL))
    code = code.replace("http://127.0.0.1:8080/openai/v1", api.url).replace("KEY", repr(api.key))
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env={}, text=True)
    assert printed.count("Özet hazır.") == 2
    assert "105.315" in words_of((tmp_path / "brief.docx").read_bytes())
