"""What `helm test` runs. It only reads, and wakes no Brain, so it is safe on a live installation."""

import os
import sys

import httpx

bearer = {"Authorization": f"Bearer {os.environ['TOKEN']}"}
checks = [
    ("GET", os.environ["HEALTH"] + "/health", {}, 200),
    ("GET", os.environ["API"] + "/api/observations?project=default&limit=1", bearer, 200),
    ("GET", os.environ["API"] + "/api/observations?project=default&limit=1", {}, 401),
    ("POST", os.environ["RAG"] + "/chat", bearer, 400),
    ("POST", os.environ["RAG"] + "/chat", {}, 401),
]
failed = False
for method, url, headers, expected in checks:
    reply = httpx.request(method, url, headers=headers, json={"query": " "} if method == "POST" else None, timeout=30)
    print(f"{method} {url} {'with' if headers else 'without'} the bearer: {reply.status_code}")
    if reply.status_code != expected:
        print(f"  expected {expected}: {reply.text}")
        failed = True
sys.exit(failed)
