"""Calls tools through the API."""

from typing import Any

import httpx

Page = dict[str, Any]


def call_tool(
    client: httpx.Client, chat: str | None, name: str, arguments: dict[str, object]
) -> tuple[str, dict[str, Any]]:
    """The chat's id, and the tool's result."""
    call = {"name": name, "arguments": arguments}
    run = client.post("/v1/runs", json={"tool_call": call, "conversation_id": chat}).json()
    route, page = f"/v1/runs/{run['id']}", {"cursor": 0, "done": False}
    while not page["done"]:
        page = client.get(f"{route}/events", params={"after": page["cursor"], "wait": 25}).json()
    result = client.get(f"{route}/calls/{run['items'][0]['call_id']}").json()["result"]
    return run["conversation_id"], result


def read(
    client: httpx.Client, chat: str | None = None, **arguments: object
) -> tuple[str, list[Page]]:
    chat, result = call_tool(client, chat, "read_webpage", arguments)
    return chat, result["pages"]


def upload(client: httpx.Client, name: str, content: bytes) -> str:
    """By signed link. Gives the file's id."""
    file = client.post("/v1/files", json={"name": name, "size": len(content)}).json()
    httpx.put(file["upload_url"], content=content, trust_env=False, timeout=120).raise_for_status()
    return str(file["id"])


def finish(client: httpx.Client, **request: object) -> dict[str, Any]:
    run: dict[str, Any] = client.post("/v1/runs", json=request).raise_for_status().json()
    while not run["finished_at"]:
        known = {"If-None-Match": f'"{run["cursor"]}"'}
        reply = client.get(f"/v1/runs/{run['id']}?wait=25", headers=known)
        run = reply.json() if reply.status_code == 200 else run
    return run


def whole_text(client: httpx.Client, chat: str, page: Page) -> str:
    text: str = page.get("text", "")
    while page.get("next_offset"):
        _, [page] = read(client, chat, urls=[page["url"]], offset=page["next_offset"])
        text += page["text"][page.get("repeated_chars", 0) :]
    return text
