"""A billing assistant. The model's part is scripted; the gateway and the executors are real."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from billing_client import Gateway
from billing_client.tools import credit_invoice, get_invoice


def completion(message: dict[str, Any], reason: str) -> dict[str, Any]:
    choice = {"message": {"role": "assistant", **message}, "finish_reason": reason}
    return {"id": os.urandom(8).hex(), "choices": [choice]}


def calling(name: str, **arguments: object) -> dict[str, Any]:
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": os.urandom(8).hex(), "type": "function", "function": function}
    return completion({"tool_calls": [call]}, "tool_calls")


# With a model, each is `openai.chat.completions.create(model=..., messages=messages, **task.request)`.
RESPONSES = [
    calling("credit_invoice", invoice_id="1", amount_cents=500, reason="outage"),
    calling("credit_invoice", invoice_id="inv_1", amount_cents=9000, reason="outage"),
    calling("credit_invoice", invoice_id="inv_1", amount_cents=500, reason="outage"),
    completion({"content": "I have credited 5 euros."}, "stop"),
]


def converse(gateway: Gateway) -> None:
    task = gateway.task(
        provider="openai-chat", conversation="c1", id="m1", principal="ada"
    )
    for response in RESPONSES:
        turn = task.handle(response)
        for approval in turn.approvals:
            if credit := approval.input_of(credit_invoice.TOOL):
                print(f"Approving {credit.amount_cents} cents for {credit.reason}.")
            gateway.approve(approval.id, by="kim")
        if turn.next == "approval":
            turn = task.handle(turn.response)
            print("Sent again:", task.handle(turn.response).calls[0].result)
        for call in turn.calls:
            print(f"{call.tool}: {call.error.code if call.error else call.state}")

    result = task.invoke(
        get_invoice.TOOL, get_invoice.Input(invoice_id="inv_1"), id="own"
    )
    if invoice := result.output_of(get_invoice.TOOL):
        print(f"Credited in all: {invoice.credited_cents} cents.")


if __name__ == "__main__":
    here = Path(__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BILLING_DB"] = f"{folder}/books.db"
        # A project that has toolc installed needs no `command`.
        toolc = ["node", str(here.parent.parent / "dist" / "cli.js")]
        ledger = ("--ledger", f"{folder}/ledger.db")
        with Gateway.local(here, *ledger, command=toolc) as gateway:
            converse(gateway)
