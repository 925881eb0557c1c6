"""One conversation for each way in which an SDK gives a response. Prints how each ended."""

import asyncio
import json
import sys

import anthropic
import boto3
import openai
from google import genai
from toolc_client import AsyncGateway, Gateway

urls = json.loads(sys.argv[1])
responses = openai.OpenAI(base_url=urls["openai"], api_key="test").responses
chat = openai.OpenAI(base_url=urls["openai-chat"], api_key="test").chat.completions
messages = anthropic.Anthropic(base_url=urls["anthropic"], api_key="test").messages
google = genai.Client(api_key="test", http_options={"base_url": urls["gemini"]})
bedrock = boto3.client(
    "bedrock-runtime",
    endpoint_url=urls["bedrock"],
    region_name="us-east-1",
    aws_access_key_id="test",
    aws_secret_access_key="test",
)

TEXT = {"role": "user", "content": "Refund."}
FIRST = {
    "gemini": {"role": "user", "parts": [{"text": "Refund."}]},
    "bedrock": {"role": "user", "content": [{"text": "Refund."}]},
}


def final_response(**request):
    with responses.stream(**request) as stream:
        return stream.get_final_response()


def final_message(**request):
    with messages.stream(**request) as stream:
        return stream.get_final_message()


WAYS = [
    ("openai", responses.create, "input", {"model": "m"}),
    ("openai", responses.create, "input", {"model": "m", "stream": True}),
    ("openai", final_response, "input", {"model": "m"}),
    ("openai-chat", chat.create, "messages", {"model": "m"}),
    ("openai-chat", chat.create, "messages", {"model": "m", "stream": True}),
    ("anthropic", messages.create, "messages", {"model": "m", "max_tokens": 9}),
    ("anthropic", final_message, "messages", {"model": "m", "max_tokens": 9}),
    ("gemini", google.models.generate_content, "contents", {"model": "m"}),
    ("gemini", google.models.generate_content_stream, "contents", {"model": "m"}),
    ("bedrock", bedrock.converse, "messages", {"modelId": "m"}),
    ("bedrock", bedrock.converse_stream, "messages", {"modelId": "m"}),
]

with Gateway() as gateway:
    for index, (provider, ask, key, fields) in enumerate(WAYS):
        ids = {"conversation": str(index), "id": "1", "principal": "ada"}
        task = gateway.task(provider=provider, **ids)
        history = [FIRST.get(provider, TEXT)]
        waiting = task.handle(ask(**{key: history}, **fields, **task.request))
        gateway.approve(waiting.approvals[0].id, by="kim")
        turn = task.handle(waiting.response)
        history += turn.messages
        assert "parsed_" not in repr(history)
        last = task.handle(ask(**{key: history}, **fields, **task.request))
        print(provider, ask.__name__, turn.calls[0].state, last.next)


async def stream_async():
    create = anthropic.AsyncAnthropic(
        base_url=urls["anthropic"], api_key="test"
    ).messages.create
    fields = {"model": "m", "max_tokens": 9, "stream": True}
    async with AsyncGateway() as gateway:
        ids = {"conversation": "async", "id": "1", "principal": "ada"}
        task = await gateway.task(provider="anthropic", **ids)
        waiting = await task.handle(
            await create(messages=[TEXT], **fields, **task.request)
        )
        [approval] = await gateway.approvals(principal="ada")
        await gateway.approve(approval.id, by="kim")
        turn = await task.handle(waiting.response)
        history = [TEXT, *turn.messages]
        last = await task.handle(
            await create(messages=history, **fields, **task.request)
        )
        print("anthropic async", turn.calls[0].state, last.next)


asyncio.run(stream_async())
