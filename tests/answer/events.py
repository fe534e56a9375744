"""Reads server-sent events as a browser would."""

import json


async def events_of(response):
    name = None
    async for line in response.aiter_lines():
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))


async def streamed(client, body):
    async with client.stream("POST", "/api/agent/stream", json=body) as response:
        assert response.raise_for_status().headers["content-type"].startswith("text/event-stream")
        return [event async for event in events_of(response)]
