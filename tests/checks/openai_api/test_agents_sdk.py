import asyncio
from concurrent.futures import ThreadPoolExecutor

import agents
import openai
import pytest


@agents.function_tool
def find_order(number: str) -> str:
    """Finds an order."""
    return f"Order {number} was shipped."


@pytest.mark.parametrize("model", [agents.OpenAIResponsesModel, agents.OpenAIChatCompletionsModel])
def test_an_agent_calls_its_function(api, monkeypatch, model):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    # It would send traces to OpenAI.
    agents.set_tracing_disabled(True)

    async def run():
        client = openai.AsyncOpenAI(base_url=api.url, api_key=api.key)
        agent = agents.Agent(
            name="Shop", instructions="Help.", tools=[find_order], model=model("default", client)
        )
        plain = await agents.Runner.run(agent, "Where is it?")
        again = [*plain.to_input_list(), {"role": "user", "content": "Where is it now?"}]
        streamed = agents.Runner.run_streamed(agent, again)
        async for _ in streamed.stream_events():
            pass
        return [plain.final_output, streamed.final_output]

    # Playwright keeps a loop running on the main thread.
    with ThreadPoolExecutor() as pool:
        assert pool.submit(asyncio.run, run()).result() == ["Order A-17 was shipped."] * 2
