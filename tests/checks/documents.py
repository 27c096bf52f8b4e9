"""Has a running deployment write a document."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx


@dataclass
class Created:
    path: Path | None
    error: dict[str, Any] | None
    warnings: list[dict[str, str]]
    preview: str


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
    return Created(Path(saved.name), None, run["items"][0]["warnings"], preview.text)
