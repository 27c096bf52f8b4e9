"""A shop's server and a customer's phone, as in docs/your-product.md.

pip install openapi-python-client
openapi-python-client generate --url $URL/openapi.json --meta none --output-path moratus
python shop.py $URL $KEY
"""

import sys
from typing import TypeVar

from moratus import AuthenticatedClient, models
from moratus.api.default import (
    create_token,
    get_events,
    get_run,
    give_result,
    list_usage,
    put_assistant,
    start_run,
)

CUSTOMER = "customer-42"
ORDERS = {(CUSTOMER, "A-17"): "Order A-17 was shipped on Monday."}
SHOP = {
    "title": "Bike shop",
    "instructions": "You answer for a bike shop.",
    "tools": ["calculate"],
    "functions": [
        {
            "name": "find_order",
            "description": "Finds one of this customer's orders.",
            "input_schema": {"properties": {"number": {"type": "string"}}, "required": ["number"]},
        }
    ],
}
Reply = TypeVar("Reply")


def ok(reply: Reply | models.ErrorReply | None) -> Reply:
    if reply is None or isinstance(reply, models.ErrorReply):
        raise SystemExit(f"Refused: {reply}")
    return reply


def answer_functions(server: AuthenticatedClient, run_id: str, user: str) -> None:
    """What the server does when a webhook says `run.waiting`."""
    for row in ok(get_run.sync(run_id, client=server, moratus_user=user)).items:
        if isinstance(row, models.Row) and row.waits_for == "result" and row.arguments:
            order = ORDERS.get((user, row.arguments["number"]))
            result = {"content": order} if order else {"error": "There is no such order."}
            body = models.FunctionResult.from_dict(result)
            ok(give_result.sync(run_id, row.call_id, client=server, body=body, moratus_user=user))


def main(url: str, key: str) -> None:
    server = AuthenticatedClient(url, token=key)
    ok(put_assistant.sync("shop", client=server, body=models.AssistantRequest.from_dict(SHOP)))
    wanted = models.TokenRequest(user=CUSTOMER, assistant="shop")
    phone = AuthenticatedClient(url, token=ok(create_token.sync(client=server, body=wanted)).token)

    run = ok(start_run.sync(client=phone, body=models.RunRequest(input_="Where is order A-17?")))
    cursor, done = 0, False
    while not done:
        news = ok(get_events.sync(run.id, client=phone, after=cursor, wait=25, join=True))
        cursor, done = news.cursor, news.done
        for event in news.events:
            if isinstance(event, models.Text):
                print(event.delta, end="")
            elif isinstance(event, models.ToolProgress) and event.row.waits_for == "result":
                print(f" [{event.row.label}] ", end="")
                answer_functions(server, run.id, CUSTOMER)

    for line in ok(list_usage.sync(client=server)).items:
        print(f"\n{line.user} used {line.input_tokens + line.output_tokens} tokens")


if __name__ == "__main__":
    main(*sys.argv[1:])
