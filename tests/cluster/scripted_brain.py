#!/usr/bin/env python3
"""A Brain's `binary` that speaks llama-server's protocol, and replies with the same few actions."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ACTIONS = [
    {"action": "read", "path": "price.py", "line": 1},
    {"action": "search", "text": "tax"},
    {"action": "edit", "path": "price.py", "old": "net - tax", "new": "net + tax"},
    {"action": "finish", "summary": "Tax is added."},
]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        props = {"default_generation_settings": {"n_ctx": 8192}, "total_slots": 1, "status": "ok"}
        self.reply("application/json", json.dumps([] if self.path == "/slots" else props))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/tokenize":
            tokens = [{"id": 1, "piece": word} for word in request["content"].split()]
            self.reply("application/json", json.dumps({"tokens": tokens}))
        else:
            choice = {"delta": {"content": json.dumps(ACTIONS.pop(0))}, "finish_reason": "stop"}
            self.reply("text/event-stream", f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n")

    def reply(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())


if __name__ == "__main__":
    ThreadingHTTPServer(("", 8080), Handler).serve_forever()
