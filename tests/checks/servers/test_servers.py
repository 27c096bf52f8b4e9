"""What real servers refuse, and our own mocks would not."""

import json

import pytest
import xgrammar
from mistral_common.protocol.instruct.request import ChatCompletionRequest
from mistral_common.protocol.instruct.validator import MistralRequestValidatorV5, ValidationMode
from xgrammar.testing import _is_grammar_accept_string as accepts

WITHOUT_TOOLS = ["gemma3", "mistral_v2"]
TEMPLATES = ["qwen3", "qwen2_5", "gptoss", "mistral_large_4", "gemma4", *WITHOUT_TOOLS]
ARGUMENTS = {
    "web_search": {"query": 'Türkiye "elektrikli araç" 2025', "max_results": 5},
    "read_webpage": {"urls": ["https://example.org/a?b=1"], "focus": "net sales"},
    "read_file": {"file_id": "file_1_1_1", "focus": "net sales"},
    "calculate": {"formulas": [{"label": "Growth", "formula": "(39020-30093)/30093"}]},
    "query_table": {"source": 1, "sql": 'SELECT sum("Net sales") FROM t1'},
    "create_document": {"title": "Board brief", "markdown": '# Sales\n\n"39.020" cars.[^1]'},
    "edit_document": {"file_id": "file_1_1_1", "edits": [{"find": "a b", "replace": "c\nd"}]},
    "generate_image": {"prompt": "A harbour at dawn"},
    "generate_video": {"prompt": "A ferry leaves the quay"},
    "generate_music": {"prompt": "Calm piano, no voice"},
    "submit_result": {"code": "12a"},
}


@pytest.mark.parametrize("template", TEMPLATES)
def test_llama_server_takes_every_request_of_a_chat(template, conversation, llama_server):
    def refusal_of(request):
        reply = server.post("/v1/chat/completions", json=request | {"max_tokens": 1})
        if not reply.is_success:
            assert template in WITHOUT_TOOLS, reply.text
            return reply

    with llama_server(template) as server:
        requests = conversation(template, refusal_of)
        prompt = server.post("/apply-template", json=requests[-1]).json()["prompt"]
    for said in ["How long is the quay?", "The user stopped", "failed before", "haber/1"]:
        assert said in prompt


def test_mistral_s_own_validator_takes_every_request(conversation):
    validator = MistralRequestValidatorV5(ValidationMode.serving)
    for request in conversation("mistral-small-latest"):
        for message in request["messages"]:
            message.pop("reasoning_content", None)
        parts = {name: request[name] for name in ["messages", "tools", "model"]}
        validator.validate_request(ChatCompletionRequest.from_openai(**parts))


def test_xgrammar_takes_ordinary_arguments_for_every_tool(conversation):
    tools = [tool["function"] for tool in conversation("any")[-1]["tools"]]
    assert {tool["name"] for tool in tools} == set(ARGUMENTS)
    for tool in tools:
        grammar = xgrammar.Grammar.from_json_schema(tool["parameters"])
        assert accepts(grammar, json.dumps(ARGUMENTS[tool["name"]], ensure_ascii=False)), tool
