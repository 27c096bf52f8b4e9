"""The peer of `tests/checks/bench`: LangGraph's agent, durable at each step in DynamoDB.

Usage: langgraph_agent.py MOCKS_URL TABLE whole|delta
Runs each line of its input as a question, and prints an empty line when that run has ended.
"""

import json
import sys
import uuid
from typing import Annotated, TypedDict

import httpx
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.channels import DeltaChannel
from langgraph.graph.message import _messages_delta_reducer
from langgraph_checkpoint_aws import DynamoDBSaver

MOCKS, TABLE, CHECKPOINTS = sys.argv[1:]
# The mock is plain HTTP, so the peer is spared the loading of certificates.
search_service = httpx.Client(base_url=MOCKS, verify=False)


class DeltaState(TypedDict):
    """LangGraph's beta channel, which keeps the chat out of each checkpoint."""

    messages: Annotated[list[object], DeltaChannel(_messages_delta_reducer)]


def web_search(query: str) -> str:
    """Searches the web."""
    found = search_service.get("/search", params={"q": query, "format": "json"})
    return json.dumps(found.json()["results"], ensure_ascii=False)


def main() -> None:
    agent = create_agent(
        ChatOpenAI(model="scripted", base_url=f"{MOCKS}/whole", api_key="none"),
        tools=[web_search],
        system_prompt="You are a research assistant.",
        checkpointer=DynamoDBSaver(table_name=TABLE, enable_checkpoint_compression=True),
        state_schema=DeltaState if CHECKPOINTS == "delta" else None,
    )
    for question in sys.stdin:
        config = {"configurable": {"thread_id": str(uuid.uuid4())}, "recursion_limit": 1000}
        agent.invoke({"messages": [("user", question)]}, config, durability="sync")
        print(flush=True)


if __name__ == "__main__":
    main()
