"""A scripted llama-server, so that Ptolemy's own time can be told from a model's.

It claims the first sentence of the first note. Its model file holds the seconds that a reply takes, and is read for
each reply. It has a slot for every caller, so any queueing is Ptolemy's.
"""

import argparse
import asyncio
import json
import re
from pathlib import Path
from typing import Any

SLOTS = 64
_FIRST_NOTE = re.compile(r"^(S\d+): (?:\([^()]*\) )?(.{0,300}?[.!?](?=\s)|.{0,300})", re.MULTILINE)


async def reply(path: str, request: dict[str, Any], model: Path) -> str:
    if path == "/tokenize":
        return json.dumps({"tokens": [{"id": 1, "piece": word} for word in request["content"].split()]})
    if path != "/v1/chat/completions":
        return json.dumps({"default_generation_settings": {"n_ctx": 4096 * SLOTS}, "total_slots": SLOTS})
    await asyncio.sleep(float(await asyncio.to_thread(model.read_text)))
    notes = _FIRST_NOTE.findall(request["messages"][-1]["content"])
    content = json.dumps({"claims": [{"cite": cite, "text": text} for cite, text in notes[:1]]})
    event = {"choices": [{"delta": {"content": content}, "finish_reason": "stop"}]}
    return f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n"


async def serve(port: int, model: Path) -> None:
    async def handle(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        length = re.search(r"(?i)content-length: (\d+)", head)
        request = json.loads(await reader.readexactly(int(length[1]))) if length else {}
        body = (await reply(head.split()[1], request, model)).encode()
        writer.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        writer.close()

    async with await asyncio.start_server(handle, "127.0.0.1", port) as server:
        await server.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--model", type=Path, required=True)
    args, _ = parser.parse_known_args()
    asyncio.run(serve(args.port, args.model))
