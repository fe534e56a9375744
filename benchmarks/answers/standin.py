"""A scripted llama-server, so that Ptolemy's own time can be told from a model's.

It claims the first sentence of the first note. Its model file holds the seconds that a reply takes, and is read for
each reply. It has a slot for every caller, so any queueing is Ptolemy's. To a file beside the model's it adds the
seconds that it spent on each call, from the whole request to the whole reply.
"""

import argparse
import asyncio
import json
import re
import time
from pathlib import Path
from typing import Any, TextIO

SLOTS = 64
_FIRST_NOTE = re.compile(r"^(S\d+): (?:\([^()]*\) )?(.{0,300}?[.!?](?=\s)|.{0,300})", re.MULTILINE)


async def reply(path: str, request: dict[str, Any], model: Path) -> str:
    if path == "/tokenize":
        return json.dumps({"tokens": [{"id": 1, "piece": word} for word in request["content"].split()]})
    if path != "/v1/chat/completions":
        return json.dumps({"default_generation_settings": {"n_ctx": 4096 * SLOTS}, "total_slots": SLOTS})
    if seconds := float(model.read_text()):  # noqa: ASYNC240 - a thread would cost more than the read
        await asyncio.sleep(seconds)
    notes = _FIRST_NOTE.findall(request["messages"][-1]["content"])
    content = json.dumps({"claims": [{"cite": cite, "text": text} for cite, text in notes[:1]]})
    event = {"choices": [{"delta": {"content": content}, "finish_reason": "stop"}]}
    return f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n"


def spent_file(model: Path) -> Path:
    return model.with_suffix(".spent")


async def serve(port: int, model: Path, spent: TextIO) -> None:
    async def handle(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        length = re.search(r"(?i)content-length: (\d+)", head)
        content = await reader.readexactly(int(length[1])) if length else b""
        started = time.perf_counter()
        body = (await reply(head.split()[1], json.loads(content or "{}"), model)).encode()
        if content:  # a probe of its health is no part of an answer
            print(time.perf_counter() - started, file=spent, flush=True)
        writer.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        writer.close()

    async with await asyncio.start_server(handle, "127.0.0.1", port) as server:
        await server.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--model", type=Path, required=True)
    args, _ = parser.parse_known_args()
    with spent_file(args.model).open("a") as file:
        asyncio.run(serve(args.port, args.model, file))
