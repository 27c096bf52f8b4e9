"""Holds the OpenAI API's replies and events to the SDK's types, and to those of Open Responses."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import openresponses_types as spec
from openai.types import ErrorObject, FileDeleted, FileObject, Model
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseItemList, ResponseStreamEvent
from pydantic import TypeAdapter

adapter = cache(TypeAdapter)
BY_OBJECT = {
    "response": Response,
    "chat.completion": ChatCompletion,
    "chat.completion.chunk": ChatCompletionChunk,
    "file": FileObject,
    "model": Model,
}
SPEC_EVENTS = {
    next(iter(kind.model_fields["type"].annotation)).value: kind
    for name, kind in vars(spec).items()
    if name.endswith("StreamingEvent")
}
# What OpenAI has and Open Responses does not define.
BEYOND_SPEC = {
    *("web_search_call", "image_generation_call", "mcp_call", "mcp_approval_request"),
    *("file_path", "file_citation", "web_search", "image_generation", "mcp"),
}


def is_beyond_spec(value: object) -> bool:
    return isinstance(value, dict) and str(value.get("type")) in BEYOND_SPEC


def within_spec(value: object) -> object:
    if isinstance(value, list):
        return [within_spec(each) for each in value if not is_beyond_spec(each)]
    if not isinstance(value, dict):
        return value
    # Its type for an echoed schema is null, where the SDK's is an object.
    blank = {"schema": None} if value.get("type") == "json_schema" else {}
    return {name: within_spec(each) for name, each in value.items()} | blank


def strictly(kind: Any, value: object) -> None:
    adapter(kind).validate_json(json.dumps(value), strict=True)


def validate(value: dict[str, Any]) -> str:
    """Gives its kind."""
    kind: str = value.get("type") or value.get("object") or "error"
    if "sequence_number" in value:
        strictly(ResponseStreamEvent, value)
        if kind in SPEC_EVENTS and not any(map(is_beyond_spec, value.values())):
            strictly(SPEC_EVENTS[kind], within_spec(value))
    elif kind == "error":
        strictly(ErrorObject, value["error"])
    elif value.get("deleted"):
        assert kind == "response" or FileDeleted.model_validate(value)
    elif kind == "list" and any("type" in each for each in value["data"]):
        strictly(ResponseItemList, value)
    elif kind == "list":
        for each in value["data"]:
            validate(each)
    else:
        strictly(BY_OBJECT[kind], value)
        if kind == "response":
            strictly(spec.ResponseResource, within_spec(value))
    return kind


def events_in(lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    for line in lines:
        if line.startswith("data: {"):
            yield json.loads(line.removeprefix("data: "))
