"""Our requests against the official SDKs' types, and our mocks against the official clients."""

import base64
import io
import json
import os
import re
from functools import cache
from urllib.parse import unquote

import anthropic
import boto3
import httpx
import jsonschema
import openai
import pytest
from anthropic.types import message_create_params
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.validate import validate_parameters
from openai.types.chat import completion_create_params
from openai.types.responses import response_create_params
from PIL import Image
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from reading import finish, upload

CLAUDE = "global.anthropic.claude-scripted-v1:0"
TYPES = {
    "anthropic": message_create_params.MessageCreateParamsStreaming,
    "chat": completion_create_params.CompletionCreateParamsStreaming,
    "openai": response_create_params.ResponseCreateParamsStreaming,
}


class Closed(GenerateJsonSchema):
    """A field that the SDK does not name is an error, and its file arguments are not JSON."""

    def typed_dict_schema(self, schema):
        return {"additionalProperties": False} | super().typed_dict_schema(schema)

    def handle_invalid_for_json_schema(self, schema, error_info):
        return {"not": {}}


@cache
def validator(provider):
    adapter = TypeAdapter(TYPES[provider])
    return jsonschema.Draft202012Validator(adapter.json_schema(schema_generator=Closed))


@pytest.fixture
def mock(mock_settings):
    return mock_settings["MORATUS_MODEL_URL"].removesuffix("/v1")


@pytest.fixture
def requests_of(serve, mock):
    """What a provider is sent in one chat: a photo, thoughts, parallel and broken calls, a limit, no tools."""

    def record(provider, **settings):
        before = len(httpx.get(f"{mock}/requests", trust_env=False).json())
        url = mock if provider in ("anthropic", "bedrock") else f"{mock}/v1"
        client = serve(MORATUS_MODEL=f"{provider}/{CLAUDE}", MORATUS_MODEL_URL=url, **settings)
        photo = io.BytesIO()
        Image.new("RGB", (40, 30)).save(photo, "PNG")
        chat = finish(
            client, input="Think", attachments=[upload(client, "a.png", photo.getvalue())]
        )["conversation_id"]
        for more in ({"limits": {"max_steps": 1}}, {"tools": []}):
            run = finish(client, input="Think again", conversation_id=chat, **more)
            assert run["status"] == "completed", run
        sent = httpx.get(f"{mock}/requests", trust_env=False).json()[before:]
        assert len(sent) == 6 and all(re.search('image_url|"image"', it["body"]) for it in sent)
        return sent

    return record


def bedrock_client(mock):
    keys = {"aws_access_key_id": "id", "aws_secret_access_key": "secret"}
    return boto3.client("bedrock-runtime", "us-east-1", endpoint_url=mock, **keys)


@pytest.mark.parametrize("provider", TYPES)
def test_requests_fit_the_official_types(provider, requests_of):
    for sent in requests_of(provider):
        body = json.loads(sent["body"])
        if provider == "chat":
            # Not OpenAI's, so it goes back only to a server that sent it, as this one did.
            for message in body["messages"]:
                message.pop("reasoning_content", None)
        validator(provider).validate(body)
    body["messages" if "messages" in body else "input"][-1]["unheard_of"] = 1
    assert not validator(provider).is_valid(body)


def test_bedrock_requests_fit_botocore_s_model_and_are_signed_by_the_role(requests_of, mock):
    shape = bedrock_client(mock).meta.service_model.operation_model("ConverseStream").input_shape
    role = {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_SESSION_TOKEN": "t"}
    offline = {"AWS_REGION": "eu-west-1", "AWS_EC2_METADATA_DISABLED": "true"}
    for sent in requests_of("bedrock", MORATUS_MODEL_KEY="", **role, **offline):
        assert unquote(sent["path"]) == f"/model/{CLAUDE}/converse-stream"
        validate_parameters(json.loads(sent["body"]) | {"modelId": CLAUDE}, shape)

        credential, names, signature = sent["headers"]["authorization"].split(", ")
        assert credential.endswith("/eu-west-1/bedrock/aws4_request")
        signed = {name: sent["headers"][name] for name in names.split("=")[1].split(";")}
        request = AWSRequest("POST", mock + sent["path"], signed, sent["body"].encode())
        request.context["timestamp"] = signed["x-amz-date"]
        signer = SigV4Auth(Credentials(*role.values()), "bedrock", "eu-west-1")
        text = signer.string_to_sign(request, signer.canonical_request(request))
        assert signature == f"Signature={signer.signature(text, request)}"


def first_request(requests_of, provider):
    body = json.loads(requests_of(provider)[0]["body"])
    # boto3 encodes an image itself.
    for block in (
        (it for message in body["messages"] for it in message["content"])
        if provider == "bedrock"
        else ()
    ):
        if "image" in block:
            block["image"]["source"]["bytes"] = base64.b64decode(block["image"]["source"]["bytes"])
    body.pop("stream", None)
    return body


def test_anthropic_s_client_reads_the_mock(requests_of, mock, mock_settings):
    client = anthropic.Anthropic(base_url=mock, api_key=mock_settings["MORATUS_MODEL_KEY"])
    with client.messages.stream(**first_request(requests_of, "anthropic")) as stream:
        kinds = []
        for event in stream:
            if event.type == "content_block_start":
                kinds.append(event.content_block.type)
                # The last call is broken on purpose, and this client would raise on it.
                if len(kinds) == 5:
                    break
    assert kinds == ["thinking", "tool_use", "redacted_thinking", "text", "tool_use"]
    assert stream.current_message_snapshot.content[1].input == {"query": "1", "max_results": 1}


def test_openai_s_client_reads_both_mocks(requests_of, mock, mock_settings):
    client = openai.OpenAI(base_url=f"{mock}/v1", api_key=mock_settings["MORATUS_MODEL_KEY"])
    with client.responses.stream(**first_request(requests_of, "openai")) as stream:
        response = stream.get_final_response()
    assert response.output_text == "And another."
    assert json.loads(response.output[1].arguments) == {"query": "1", "max_results": 1}

    chunks = client.chat.completions.create(stream=True, **first_request(requests_of, "chat"))
    deltas = [choice.delta for chunk in chunks for choice in chunk.choices]
    assert "".join(delta.content or "" for delta in deltas) == "And another."
    assert {call.index for delta in deltas for call in delta.tool_calls or []} == {0, 1, 2}


def test_boto3_reads_the_mock(requests_of, mock):
    request = first_request(requests_of, "bedrock")
    events = list(bedrock_client(mock).converse_stream(modelId=CLAUDE, **request)["stream"])
    deltas = [each["contentBlockDelta"]["delta"] for each in events if "contentBlockDelta" in each]
    assert "".join(delta.get("text", "") for delta in deltas) == "And another."
    assert events[-2] == {"messageStop": {"stopReason": "tool_use"}}


@pytest.mark.slow
def test_the_smallest_real_model_makes_a_call_that_passes_the_gate(serve):
    """Downloads 270 MB from Hugging Face the first time."""
    hub = ("HOME", "XDG_CACHE_HOME", "HF_ENDPOINT", "SSL_CERT_FILE", "SSL_CERT_DIR")
    client = serve(
        MORATUS_MODEL="local/HuggingFaceTB/SmolLM2-135M-Instruct",
        MORATUS_MODEL_OPTIONS='{"tool_choice": "required", "max_tokens": 200}',
        **{name: os.environ[name] for name in hub if name in os.environ},
    )
    run = finish(client, input="Find electric cars.", tools=["web_search"], limits={"max_steps": 1})
    assert (run["items"][0]["name"], run["items"][0]["state"]) == ("web_search", "done"), run
    assert run["usage"]["cached_input_tokens"] > 0
