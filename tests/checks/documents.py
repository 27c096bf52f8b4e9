"""Has a running deployment write a document."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

SAMPLES = Path(__file__).parent / "samples"


@dataclass
class Created:
    path: Path | None
    error: dict[str, Any] | None
    warnings: list[dict[str, str]]
    preview: str
    pages: int | None = None


def call(
    client: httpx.Client, name: str, arguments: dict[str, Any], chat: str | None = None
) -> Any:
    """Runs one tool, and returns the finished run."""
    body = {"tool_call": {"name": name, "arguments": arguments}, "conversation_id": chat}
    reply = client.post("/v1/runs", json=body).raise_for_status()
    run = reply.json()
    while run["status"] == "running":
        headers = {"If-None-Match": reply.headers["ETag"]}
        reply = client.get(f"/v1/runs/{run['id']}", params={"wait": 25}, headers=headers)
        run = run if reply.status_code == 304 else reply.raise_for_status().json()
    return run


def create(
    client: httpx.Client, folder: Path, chat: str | None = None, **arguments: Any
) -> Created:
    """Saves the file in `folder`, under a name that no other has."""
    run = call(client, "create_document", arguments, chat)
    if run["error"]:
        return Created(None, run["error"], [], "")
    file = client.get(f"/v1/files/{run['files'][0]['id']}").json()
    # The links are plain HTTP on loopback, and loading certificates for each file is slow.
    with httpx.Client(trust_env=False, verify=False) as anonymous:
        content, preview = anonymous.get(file["url"]).content, anonymous.get(file["preview_url"])
    suffix = Path(file["name"]).suffix
    with tempfile.NamedTemporaryFile(suffix=suffix, dir=folder, delete=False) as saved:
        saved.write(content)
    return Created(
        Path(saved.name), None, run["items"][0]["warnings"], preview.text, file.get("pages")
    )


def board_paper(name: str) -> dict[str, Any]:
    """The arguments of a call that a model wrote from the tool's description. It cites six sources."""
    arguments: dict[str, Any] = json.loads((SAMPLES / f"board/{name}.json").read_text())
    return arguments | {"markdown": (SAMPLES / f"board/{name}.md").read_text()}


def chat_with_sources(client: httpx.Client, site: str) -> str:
    chat = None
    for numbers in ((1, 2, 3), (4, 5, 6)):
        pages = [f"{site}/haber/{number}" for number in numbers]
        chat = call(client, "read_webpage", {"urls": pages}, chat)["conversation_id"]
    return str(chat)
